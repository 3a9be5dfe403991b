"""One runtime's side of a Relax measurement, in a process of its own. It prints JSON.

Usage: relax_worker.py ferrule|tvm load|run|launch LIBRARY [INPUTS.npz CALLERS SECONDS]
"""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from measure import peak_added_by

runtime, action, library, *rest = sys.argv[1:]
package: Any = __import__(runtime)


def load() -> Callable[..., object]:
    """A function of NumPy arrays, with the activations of one caller."""
    if runtime == "ferrule":
        executor: Callable[..., object] = package.load(library).create_executor()
        return executor
    main = package.relax.VirtualMachine(package.runtime.load_module(library), package.cpu())["main"]
    return lambda *inputs: main(*map(package.runtime.tensor, inputs)).numpy()


def rate(function: Callable[..., object], inputs: list[Any], seconds: float) -> float:
    runs, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        function(*inputs)
        runs += 1
    return runs / elapsed


def measure_load(inputs: list[Any]) -> dict[str, float]:
    result: dict[str, float] = {}

    def load_and_run() -> None:
        start = time.perf_counter()
        function = load()
        result["load"] = time.perf_counter() - start
        function(*inputs)

    result["peak"] = peak_added_by(load_and_run)
    return result


def measure_rate(inputs: list[Any], callers: int, seconds: float) -> float:
    functions = [load() for _ in range(callers)]
    for function in functions:
        function(*inputs)
    # Processes that are to share the cores all start when their input is closed.
    print(flush=True)
    sys.stdin.read()
    if callers == 1:
        return rate(functions[0], inputs, seconds)
    with ThreadPoolExecutor(callers) as pool:
        return sum(pool.map(lambda function: rate(function, inputs, seconds), functions))


def measure_launch() -> float:
    launch = (package if runtime == "ferrule" else package.runtime).load_module(library)["launch"]
    launch(1000)
    return 1 / (1000 * rate(launch, [1000], 0.3))


if runtime == "tvm":
    __import__("tvm.relax")
if action == "launch":
    print(json.dumps(measure_launch()))
else:
    arrays = list(np.load(rest[0]).values())
    print(
        json.dumps(
            measure_load(arrays)
            if action == "load"
            else measure_rate(arrays, int(rest[1]), float(rest[2]))
        )
    )
