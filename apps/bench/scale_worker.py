"""One job at one size, in a process of its own: scale_worker.py JOB SIZE BUILD. It prints JSON."""

import json
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import ferrule
import numpy as np
from measure import peak_added_by

Job = Callable[[], object]
KERNELS = Path(sys.argv[3], "lib/bench_kernels.so")


def write_graph(nodes: int, weights: int = 0) -> str:
    """A chain of calls with skip connections, beside weights of 16 MB each."""
    names = ["x", *(f"w{i}" for i in range(weights))]
    graph: list[object] = [{"op": "null", "name": name, "inputs": []} for name in names]
    for i in range(len(names), len(names) + nodes):
        inputs = [[i - 1, 0], [max(0, i - 7), 0]]
        graph.append(
            {"op": "tvm_op", "name": f"n{i}", "inputs": inputs, "attrs": {"func_name": "identity"}}
        )
    shapes = [[8], *[[4_000_000]] * weights, *([8 + i * 37 % 500] for i in range(nodes))]
    attributes = {
        "dltype": ["float32"] * len(graph),
        "shape": shapes,
        "storage_id": list(range(len(graph))),
    }
    description = {
        "nodes": graph,
        "arg_nodes": list(range(len(names))),
        "heads": [[len(graph) - 1, 0]],
        "node_row_ptr": list(range(len(graph) + 1)),
        "attrs": {key: ["", value] for key, value in attributes.items()},
    }
    Path("m.so").write_bytes(KERNELS.read_bytes())
    Path("m.json").write_text(json.dumps(description))
    with Path("m.params").open("wb") as file:
        file.write(struct.pack("<3Q", 0xF7E58D4F05049CB7, 0, weights))
        file.writelines(struct.pack("<Q", len(name)) + name.encode() for name in names[1:])
        file.write(struct.pack("<Q", weights))
        for i in range(weights):
            file.write(
                struct.pack(
                    "<2Q3i2BH2q", 0xDD5E40F096B4A13F, 0, 1, 0, 1, 2, 32, 1, 4_000_000, 16_000_000
                )
            )
            file.write(np.full(4_000_000, i, "f4").data)
    return "m.json"


def load_and_run(path: str) -> Job:
    return lambda: ferrule.load(path)(np.zeros(8, "f4"))


def functions(size: int) -> Job:
    names = [f"scale.function{i}" for i in range(size)]

    def register_and_call() -> None:
        for name in names:
            ferrule.register_func(name, abs)
            ferrule.get_global_func(name)(1)

    return register_and_call


def packed_weights(megabytes: int) -> Job:
    ferrule.load(write_graph(1, megabytes // 16)).save("m.frl")
    return load_and_run("m.frl")


def module_tree(size: int) -> Job:
    def save_and_load() -> object:
        modules = [ferrule.load_module(KERNELS) for _ in range(size)]
        for i in range(1, size):
            modules[(i - 1) // 3].import_module(modules[i])
        modules[0].save("m.frl")
        return ferrule.load_module("m.frl")["identity"](1)

    return save_and_load


def executors(size: int) -> Job:
    model = ferrule.load(write_graph(200))
    return lambda: [
        (executor, executor(np.zeros(8, "f4")))
        for executor in (model.create_executor() for _ in range(size))
    ]


def npu(pixels: int) -> Job:
    script = Path(__file__).parents[2] / "tests/cli/tflite_cases.py"
    path = subprocess.check_output(
        [sys.executable, script, str(round(pixels**0.5))], text=True
    ).strip()

    def run() -> object:
        model = ferrule.load(path)
        return [model(np.zeros(model.inputs[0].shape, "i1")) for _ in range(10)][-1]

    return run


JOBS: dict[str, Callable[[int], Job]] = {
    "functions": functions,
    "graph": lambda size: load_and_run(write_graph(size)),
    "weights": lambda megabytes: load_and_run(write_graph(1, megabytes // 16)),
    "packed_weights": packed_weights,
    "module_tree": module_tree,
    "executors": executors,
    "npu": npu,
}

job = JOBS[sys.argv[1]](int(sys.argv[2]))
start = time.perf_counter()
peak = peak_added_by(job)
print(json.dumps({"seconds": time.perf_counter() - start, "peak": peak}))
