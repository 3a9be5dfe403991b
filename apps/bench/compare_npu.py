"""The Ethos-U emulator on Vela's output, beside LiteRT on the source model, at one thread."""

import statistics
import subprocess
import sys
import timeit
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from measure import Setup, heading, row, run_json, seconds

MODELS = {
    "keyword spotting": "kws_ref_model",
    "visual wake words": "vww_96_int8",
    "ResNet": "pretrainedResnet_quant",
    "anomaly detection": "ad01_int8",
}


def litert(source: Path, kernels: OpResolverType) -> float:
    interpreter = Interpreter(str(source), num_threads=1, experimental_op_resolver_type=kernels)
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], np.zeros(tensor["shape"], tensor["dtype"]))
    return statistics.median(timeit.repeat(interpreter.invoke, number=1, repeat=100))


def compare(setup: Setup) -> None:
    if not setup.corpus:
        return
    heading("Ethos-U emulator", "LiteRT's reference kernels")
    for title, name in MODELS.items():
        source = setup.corpus / f"models/tflite/{name}.tflite"
        vela = [sys.executable, "-m", "ethosu.vela", "--accelerator-config=ethos-u55-128"]
        subprocess.run(
            [*vela, source, "--output-dir", setup.scratch], capture_output=True, check=True
        )
        compiled = setup.scratch / f"{name}_vela.tflite"
        report = run_json([setup.program("ferrule"), "bench", compiled, "--json", "--duration=0.2"])
        ours = report["latency_seconds"]["p50"]
        xnnpack = litert(source, OpResolverType.AUTO)
        note = f"with XNNPACK {seconds(xnnpack)}, a ratio of {xnnpack / ours:.2f}"
        row(title, ours, litert(source, OpResolverType.BUILTIN_REF), note)
