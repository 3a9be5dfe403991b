"""Relax models, beside current TVM's own runtime on the same files."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ferrule
import numpy as np
from measure import (
    Setup,
    heading,
    is_installed,
    median_of_turns,
    row,
    run_json,
    size,
    time_statements,
)

WORKER = [sys.executable, str(Path(__file__).with_name("relax_worker.py"))]
NETWORKS = Path(__file__).parents[2] / "tests/relax/real_networks.py"
TWO_THREADS = os.environ | {"TVM_NUM_THREADS": "2"}


def both(measure: Callable[[str], float], rounds: int) -> tuple[float, float]:
    ours, theirs = median_of_turns([partial(measure, name) for name in ("ferrule", "tvm")], rounds)
    return ours, theirs


def time_per_run(library: Path, inputs: Path, processes: int, callers: int, runtime: str) -> float:
    command = [*WORKER, runtime, "run", str(library), str(inputs), str(callers), "2.5"]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    workers = [subprocess.Popen(command, env=TWO_THREADS, **pipes) for _ in range(processes)]
    for worker in workers:
        assert worker.stdout is not None
        worker.stdout.readline()
    for worker in workers:
        assert worker.stdin is not None
        worker.stdin.close()
        worker.stdin = None
    return 1 / float(sum(json.loads(worker.communicate()[0]) for worker in workers))


def compare_small(
    setup: Setup, label: str, shape: tuple[int, ...], body: Callable[[Any], Any], mode: str
) -> None:
    import tvm
    from tvm import relax

    x = relax.Var("x", tvm.script.relax.Tensor(shape, "float32").asobject())
    builder = relax.BlockBuilder()
    with builder.function("main", [x]):
        builder.emit_func_output(body(x))
    path = str(setup.scratch / f"{len(label)}{mode}.so")
    relax.build(builder.get(), "llvm", exec_mode=mode).export_library(path)
    main = relax.VirtualMachine(tvm.runtime.load_module(path), tvm.cpu())["main"]
    array = ferrule.empty(shape)  # TVM refuses an array that is not aligned.
    array[...] = 1
    ours = {"f": ferrule.load(path), "x": array}
    with_numpy = {"f": main, "x": array, "to_numpy": np.from_dlpack}
    row(
        f"{label}, NumPy in and out",
        *time_statements(["f(x)", "to_numpy(f(x))"], [ours, with_numpy]),
    )
    with_own = {"f": main, "x": tvm.runtime.tensor(array)}
    row(f"{label}, TVM with its own tensors", *time_statements("f(x)", [ours, with_own]))


def chain(x: Any) -> Any:  # noqa: ANN401
    y = x
    for i in range(200):
        y = y + x if i % 2 else y * x
    return y


def perceptron(x: Any) -> Any:  # noqa: ANN401
    from tvm import relax

    first, second = (relax.const(np.ones(shape, "f4")) for shape in [(32, 24), (24, 10)])
    return relax.op.matmul(relax.op.nn.relu(relax.op.matmul(x, first)), second)


def compare_network(setup: Setup, label: str, name: str, inputs: list[Any]) -> None:
    library, archive = setup.build / f"{name}.so", setup.scratch / f"{name}.npz"
    if not library.exists():
        subprocess.run([sys.executable, NETWORKS, name, library], check=True, stdout=sys.stderr)
    np.savez(archive, *inputs)

    def load(key: str, runtime: str) -> float:
        return float(run_json([*WORKER, runtime, "load", library, archive], TWO_THREADS)[key])

    memory = run_json([setup.program("ferrule"), "inspect", "--json", library])["memory"]
    row(f"{label}: load", *both(partial(load, "load"), 5))
    ours, theirs = both(partial(load, "peak"), 1)
    needed = memory["constants"] + memory["activations"]
    row(
        f"{label}: peak memory added",
        ours,
        theirs,
        f"{ours / needed:.2f} times the weights and fixed activations",
        size,
    )
    for sharing, processes, callers in [
        ("alone", 1, 1),
        ("two callers", 1, 2),
        ("two processes", 2, 1),
    ]:
        row(
            f"{label}: time per run, {sharing}",
            *both(partial(time_per_run, library, archive, processes, callers), 3),
        )


def compare(setup: Setup) -> None:
    if not is_installed("tvm"):
        return
    heading("Relax", "TVM 0.27")
    compare_small(setup, "200 tiny operators", (8,), chain, "bytecode")
    compare_small(setup, "200 tiny operators in compiled mode", (8,), chain, "compiled")
    compare_small(setup, "a small MLP", (1, 32), perceptron, "bytecode")
    kernels = setup.build / "lib/bench_ffi_kernels.so"
    launches = both(lambda runtime: run_json([*WORKER, runtime, "launch", kernels], TWO_THREADS), 5)
    row("an empty parallel launch on two threads", *launches)
    if not all(map(is_installed, ["timm", "onnx", "huggingface_hub"])):
        return
    compare_network(setup, "ResNet-18", "resnet", [np.ones((1, 3, 224, 224), "f4")])
    tokens = np.arange(2000, 2032).reshape(1, -1)
    compare_network(
        setup, "MiniLM, 32 tokens", "minilm", [tokens, np.ones_like(tokens), 0 * tokens]
    )
