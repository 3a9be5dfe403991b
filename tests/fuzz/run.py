"""Seeds each fuzzer from the tests' own fixtures, and runs it: run.py FUZZER SECONDS [TARGET...]"""

import io
import json
import os
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import models
import numpy as np
from conftest import ROOT, Ferrule
from examples import SAME_AS_IREE
from test_manifests import MANIFEST, tvn
from test_model_files import GRAPH, PARAMS, write_tar
from tflite_cases import CASES
from tflite_graph import Graph, schema, vela

OPERATORS = [
    "ADD",
    "AVERAGE_POOL_2D",
    "CONV_2D",
    "DEPTHWISE_CONV_2D",
    "FULLY_CONNECTED",
    "SOFTMAX",
    "TRANSPOSE_CONV",
]


def sized(content):
    return struct.pack("<Q", len(content)) + content


def symbol(library, name):
    """The linker puts read-only data at the file offset that is its address."""
    rows = map(str.split, subprocess.check_output(["nm", "-DS", library], text=True).splitlines())
    start, size = next((int(row[0], 16), int(row[1], 16)) for row in rows if row[-1] == name)
    return Path(library).read_bytes()[start : start + size]


def packed(path):
    Ferrule()("pack", path, "-o", "seed.frl")
    return Path("seed.frl").read_bytes()


def npu_seeds():
    for i, name in enumerate(OPERATORS):
        g = Graph("int8", i)
        path = vela(g.save(CASES[name](g)), ["u55-128", "u65-512"][i % 2])
        yield "npu_container", path.read_bytes()
        yield "package", packed(path)
        model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
        graph = model.subgraphs[0]
        payload, weights = (
            model.buffers[graph.tensors[t].buffer].data for t in graph.operators[0].inputs[:2]
        )
        yield "command_stream", sized(b"" if weights is None else bytes(weights)) + bytes(payload)
    yield "npu_container", Path(tvn(3)).read_bytes()


def relax_seeds():
    for name in models.CASES:
        blob = symbol(models.compiled(name), "__tvm_ffi__library_bin")
        yield "current_blob", blob
        yield "bytecode", blob.partition(b"relax.VMExecutable")[2][8:]
    yield "library", models.compiled("empty").read_bytes()


def classic_seeds():
    graph = json.dumps(GRAPH).encode()
    factory = sized(graph) + struct.pack("<Q", 1) + PARAMS[16:33] + PARAMS[41:] + sized(b"default")
    tree = struct.pack("<6Q", 3, 0, 1, 1, 1, 1)
    entries = [
        sized(b"GraphExecutorFactory"),
        factory,
        sized(b"_lib"),
        sized(b"_import_tree"),
        tree,
    ]
    yield "classic_blob", sized(struct.pack("<Q", 3) + b"".join(entries))
    yield "classic_blob", symbol(Ferrule().library("digits"), "__tvm_dev_mblob")
    yield "library", Ferrule().library("digits").read_bytes()
    yield "graph_json", graph
    yield "params", PARAMS
    write_tar({"mod.json": graph, "a/" * 60 + "long": b""})
    yield "tar", Path("m.tar").read_bytes()


def other_seeds():
    for save, array in [
        (np.save, np.ones((2, 3), ">i2").T),
        (np.save, np.zeros(2, "?")),
        (np.savez, np.ones(2)),
    ]:
        save(file := io.BytesIO(), array)
        yield "npy", file.getvalue()
    yield from (
        ("value_syntax", text.encode())
        for text, _ in [*SAME_AS_IREE, ("str=a\\n", ""), ("-1.5", "")]
    )
    macros = {
        "CONSTANT_MEM_SIZE": 64,
        "MUTABLE_MEM_SIZE": 192,
        "ACTIVATIONS_MEM_SIZE": 64,
        "MEM_ALIGN": 64,
    }
    header = (ROOT / "tests/fixtures/glow_header.txt").read_text()
    yield (
        "glow_header",
        (header + "".join(f"#define AFFINE_{k} {v}\n" for k, v in macros.items())).encode(),
    )
    yield "manifest", json.dumps(MANIFEST).encode()
    yield "plan_csv", b'id,lower,upper,size,alignment\na,0,3,40,8\n"b",2,5,4,1\nc,4,9,64,64\n'
    one_symbol = (
        sized(b"x")
        + struct.pack("<B2BH4Q3B", 1, 2, 32, 1, 1, 4, 0, 16, 1, 0, 0)
        + sized(b"")
        + b"\0"
    )
    yield (
        "bundle",
        b"FRLBNDLE" + struct.pack("<I4QBQ", 1, 0, 128, 0, 128, 0, 1) + one_symbol + b"\0",
    )


def fuzz(fuzzer, seconds, target):
    flags = [
        f"-max_total_time={seconds}",
        "-timeout=20",
        "-rss_limit_mb=2048",
        f"-artifact_prefix={target}-",
    ]
    environment = os.environ | {"FERRULE_FUZZ_TARGET": target}
    done = subprocess.run(
        [fuzzer, *flags, target],
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    lines = done.stderr.splitlines()
    shown = [line for line in lines if "DONE" in line] if done.returncode == 0 else lines[-60:]
    print(f"{target}:", *shown, sep="\n  ", flush=True)
    return done.returncode == 0


def main():
    fuzzer, seconds, *chosen = Path(sys.argv[1]).resolve(), *sys.argv[2:]
    work = fuzzer.parents[1] / "corpus"
    work.mkdir(exist_ok=True)
    os.chdir(work)
    seeds = [*npu_seeds(), *relax_seeds(), *classic_seeds(), *other_seeds()]
    for i, (target, content) in enumerate(seeds):
        Path(target).mkdir(exist_ok=True)
        Path(target, f"seed{i}").write_bytes(content)
    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count()))) as pool:
        results = list(
            pool.map(lambda target: fuzz(fuzzer, seconds, target), chosen or sorted(dict(seeds)))
        )
    sys.exit(0 if all(results) else f"findings are in {work}")


if __name__ == "__main__":
    main()
