"""Calls from Python, beside tvm-ffi and ONNX Runtime."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import ferrule
import numpy as np
from measure import (
    Command,
    Setup,
    heading,
    is_installed,
    median_of_turns,
    row,
    run_json,
    seconds,
    time_statements,
)


def import_time(name: str) -> float:
    # tvm-ffi imports these two if it can, which is no cost of its own.
    script = f"""import sys, numpy, time
sys.modules["torch"] = sys.modules["ml_dtypes"] = None
start = time.perf_counter()
import {name}
print(time.perf_counter() - start)"""
    return float(subprocess.check_output([sys.executable, "-c", script]))


def compare_calls(setup: Setup) -> None:
    import tvm_ffi

    heading("Python", "tvm-ffi")
    path = setup.build / "lib/bench_ffi_kernels.so"
    modules = ferrule.load_module(path), tvm_ffi.load_module(str(path))
    arrays = [ferrule.empty(16) for _ in range(3)]
    cases: dict[str, list[list[Any]]] = {
        "three integers": [[1, 2, 3]] * 2,
        "three of its own tensors": [
            list(map(own.from_dlpack, arrays)) for own in (ferrule, tvm_ffi)
        ],
        "three NumPy arrays": [arrays] * 2,
    }
    if is_installed("torch"):
        import torch

        cases["three PyTorch tensors"] = [[torch.zeros(16) for _ in range(3)]] * 2
    for label, arguments in cases.items():
        for release in (True, False):
            sides = []
            for module, (a, b, c) in zip(modules, arguments, strict=True):
                function = module["nothing"]
                function.release_gil = release
                sides.append({"f": function, "a": a, "b": b, "c": c})
            row(
                f"call with {label}, {'releasing' if release else 'holding'} the GIL",
                *time_statements("f(a, b, c)", sides),
            )

    sides = [
        {"f": module["call_back"], "g": own.convert(lambda a, b, c: None)}
        for module, own in zip(modules, (ferrule, tvm_ffi), strict=True)
    ]
    row("a callback into Python", *time_statements("f(g, 1, 2, 3)", sides))

    from tvm_ffi.testing import TestIntPair

    ours = ferrule.load(setup.build / "lib/digits.so").metadata
    row(
        "reading an integer field",
        *time_statements(["x.version", "x.a"], [{"x": ours}, {"x": TestIntPair(1, 2)}]),
    )
    mine, theirs = median_of_turns(
        [partial(import_time, name) for name in ("ferrule", "tvm_ffi")], 7
    )
    row("import, beyond NumPy's", mine, theirs)


def digits_in_onnx() -> bytes:
    """The example's network, with other weights."""
    from onnx import TensorProto, helper, numpy_helper

    random = np.random.default_rng(0)
    shapes = {"scale": (), "w1": (64, 24), "b1": (24,), "w2": (24, 10), "b2": (10,)}
    weights = [
        numpy_helper.from_array(np.asarray(random.normal(size=s), "f4"), n)
        for n, s in shapes.items()
    ]
    nodes = [
        helper.make_node("Cast", ["image"], ["a"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["a", "scale"], ["b"]),
        helper.make_node("Flatten", ["b"], ["c"], axis=0),
        helper.make_node("Gemm", ["c", "w1", "b1"], ["d"]),
        helper.make_node("Relu", ["d"], ["e"]),
        helper.make_node("Gemm", ["e", "w2", "b2"], ["f"]),
        helper.make_node("Softmax", ["f"], ["scores"]),
        helper.make_node("ArgMax", ["scores"], ["digit"], axis=1, keepdims=0),
    ]
    inputs = [helper.make_tensor_value_info("image", TensorProto.UINT8, [8, 8])]
    outputs = [helper.make_empty_tensor_value_info(name) for name in ("digit", "scores")]
    graph = helper.make_graph(nodes, "digits", inputs, outputs, weights)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    return bytes(model.SerializeToString())


def compare_digits(setup: Setup) -> None:
    import onnxruntime

    heading("Python", "ONNX Runtime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    seven = Path(__file__).parents[1] / "examples/digits/seven.flags"
    bench: Command = [setup.program("ferrule"), "bench", setup.build / "lib/digits.so", "--json"]
    in_cpp = run_json([*bench, f"--flagfile={seven}", "--duration=0.2"])
    image = np.full((8, 8), 5, np.uint8)
    sides = [
        {"model": ferrule.load(setup.build / "lib/digits.so"), "x": image},
        {
            "run": onnxruntime.InferenceSession(digits_in_onnx(), options).run,
            "x": image,
            "y": ["digit", "scores"],
        },
    ]
    row(
        "`model(x)` on digits, NumPy in and out",
        *time_statements(["model(x)", "run(y, {'image': x})"], sides),
        f"the same run takes {seconds(in_cpp['latency_seconds']['p50'])} in C++",
    )


def compare(setup: Setup) -> None:
    if is_installed("tvm_ffi"):
        compare_calls(setup)
    if is_installed("onnxruntime") and is_installed("onnx"):
        compare_digits(setup)
