"""Each interface on a small and a large model, and jobs at ten times the usual size."""

import statistics
import sys
from pathlib import Path

import ferrule
import numpy as np
from compare_models import Comparison, unpack
from measure import (
    Command,
    Setup,
    median_times,
    print_head,
    run_json,
    seconds,
    size,
    time_statements,
)

JOBS = [
    ("register, find and call {:,} functions", "functions", 100_000),
    ("load and run a graph of {:,} nodes", "graph", 20_000),
    ("load {:,} MB of weights", "weights", 960),
    ("load a package of {:,} MB", "packed_weights", 960),
    ("build, save and load a tree of {:,} libraries", "module_tree", 1_000),
    ("make and run {:,} executors", "executors", 256),
    ("load an NPU network on {:,} pixels, and run it ten times", "npu", 90_601),
]


def compare_interfaces(setup: Setup, corpus: Path) -> None:
    print_head("One warm run, on one thread", "C++", "C", "Python", "A whole command")
    for name in ["digits", "aot_multi_io", "aot_int8", "graph_so", "large_mobilenet"]:
        folder = unpack(setup, corpus / "models/tvm-0.19" / name)
        comparison = Comparison(setup)
        comparison.runtimes = ["ferrule", "ferrule_c"]
        in_cpp, in_c = comparison.run(folder, 1, 3)
        inputs = sorted(folder.glob("in*.npy"))
        names = {"f": ferrule.load(folder, max_threads=1), "x": list(map(np.load, inputs))}
        in_python, _ = time_statements(["f(*x)", "pass"], [names, names])
        flags = ["--threads=1", *(f"--input=@{path}" for path in inputs)]
        (whole,) = median_times([[setup.program("ferrule"), "run", folder, *flags]], 21)
        print(f"| `{name}` |", *(f"{seconds(t or 0)} |" for t in (in_cpp, in_c, in_python, whole)))


def measure(setup: Setup, job: str, amount: int) -> list[float]:
    command: Command = [
        sys.executable,
        Path(__file__).with_name("scale_worker.py"),
        job,
        str(amount),
        setup.build,
    ]
    samples = [run_json(command, cwd=setup.scratch) for _ in range(3)]
    return [statistics.median(sample[key] for sample in samples) for key in ("seconds", "peak")]


def compare(setup: Setup) -> None:
    if setup.corpus is not None:
        compare_interfaces(setup, setup.corpus)
    growth = "Times that of a tenth"
    print_head("From Python", "Time", growth, "Peak memory added", growth)
    for label, job, amount in JOBS:
        small_time, small_peak = measure(setup, job, amount // 10)
        time, peak = measure(setup, job, amount)
        cells = [seconds(time), f"{time / small_time:.1f}", size(peak), f"{peak / small_peak:.1f}"]
        print("|", " | ".join([label.format(amount), *cells]), "|", flush=True)
