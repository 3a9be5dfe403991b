"""Loading and running real models, beside classic TVM's runtime."""

import contextlib
import json
import lzma
import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

from measure import Setup, heading, row, run_json, seconds, size, stripped_size

WEIGHT_BYTES = 96 * 2**20


def unpack(setup: Setup, source: Path) -> Path:
    folder = setup.scratch / source.name
    folder.mkdir()
    for path in source.iterdir():
        if path.suffix == ".xz":
            (folder / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        elif path.is_file():
            shutil.copyfile(path, folder / path.name)
    return folder


def as_three_files(setup: Setup, source: Path) -> Path:
    """The same kernels, with the embedded model hidden by renaming its symbol."""
    folder = shutil.copytree(source, setup.scratch / "three_files")
    subprocess.run([setup.program("graph_tool"), "split", source / "model.so", folder], check=True)
    library = folder / "model.so"
    library.write_bytes(library.read_bytes().replace(b"__tvm_dev_mblob", b"__tvm_dev_mbloB"))
    return folder


class Comparison:
    def __init__(self, setup: Setup) -> None:
        self.program = setup.program("model_bench")
        self.runtimes = ["ferrule", *([str(setup.tvm_runtime)] if setup.tvm_runtime else [])]

    def load(self, folder: Path, rounds: int) -> dict[str, tuple[float, float | None]]:
        """Each load is in a new process, with the files in the page cache."""
        samples = [
            [run_json([self.program, "load", runtime, folder]) for runtime in self.runtimes]
            for _ in range(rounds)
        ]
        return {
            key: self.medians([[side[key] for side in sample] for sample in samples])
            for key in samples[0][0]
        }

    def run(
        self, folder: Path, threads: int, rounds: int, less_direct: bool = False
    ) -> tuple[float, float | None]:
        def time(runtime: str) -> float:
            command = [
                self.program,
                "run",
                runtime,
                folder,
                "--benchmark_format=json",
                "--benchmark_min_time=0.3",
            ]
            result = run_json(
                [str(part) for part in command], {**os.environ, "TVM_NUM_THREADS": str(threads)}
            )
            return float(result["benchmarks"][0]["real_time"]) * 1e-9

        samples = []
        for _ in range(rounds):
            floor = time("direct") if less_direct else 0
            samples.append([time(runtime) - floor for runtime in self.runtimes])
        return self.medians(samples)

    @staticmethod
    def medians(samples: list[list[float]]) -> tuple[float, float | None]:
        ours, *theirs = (statistics.median(column) for column in zip(*samples, strict=True))
        return ours, theirs[0] if theirs else None


def memory_of_processes(package: Path, count: int) -> list[dict[str, int]]:
    """What loading and running adds to each of several processes that are alive together."""
    script = [sys.executable, str(Path(__file__).with_name("hold_model.py")), str(package)]
    with contextlib.ExitStack() as stack:
        holders = [
            stack.enter_context(
                subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
            )
            for _ in range(count)
        ]
        for _ in range(2):
            # The first answer says that it has run, and the second comes once all have.
            answers = []
            for holder in holders:
                assert holder.stdin is not None and holder.stdout is not None
                holder.stdin.write(b"\n")
                answers.append(json.loads(holder.stdout.readline()))
        return answers


def compare_package(setup: Setup, comparison: Comparison, name: str, folder: Path) -> None:
    package = folder / "model.frl"
    subprocess.run(
        [setup.program("ferrule"), "pack", folder / "model.so", "-o", package], check=True
    )
    row(f"{name}: load, checksum included", *comparison.load(folder, 15)["load"])
    processes = memory_of_processes(package, 8)
    row(
        f"{name}: anonymous and memfd memory",
        max(p["private"] for p in processes),
        None,
        f"{size(processes[0]['after_run'])} with a run's activations and scratch",
        size,
    )
    held = sum(p["share_of_package"] for p in processes)
    row(
        f"{name}: held by eight processes",
        held,
        None,
        f"{held / WEIGHT_BYTES:.2f} times the weights",
        size,
    )
    package.unlink()


def compare(setup: Setup) -> None:
    if setup.corpus is None:
        print("\nSkipped the models: FERRULE_CORPUS is not set.")
        return
    if setup.tvm_runtime is None:
        print("\nSkipped classic TVM: give --tvm-runtime=libtvm_runtime.so.")
    heading("Models", "TVM 0.19")
    sources = setup.corpus / "models/tvm-0.19"
    models = {
        path.name: unpack(setup, path)
        for pattern in ("large_*", "*_chain200")
        for path in sources.glob(pattern)
    }
    comparison = Comparison(setup)

    row(
        "the whole library, stripped",
        stripped_size(setup, setup.build / "lib/libferrule.so"),
        stripped_size(setup, setup.tvm_runtime) if setup.tvm_runtime else None,
        unit=size,
    )

    for name, folder in [
        ("96 MiB graph model", models["large_graph_96mb"]),
        ("96 MiB AOT model", models["large_aot_usmp_96mb"]),
        ("96 MiB graph model as three files", as_three_files(setup, models["large_graph_96mb"])),
    ]:
        loads = comparison.load(folder, 9)
        row(
            f"{name}: load and first run",
            *loads["load_and_run"],
            f"{seconds(loads['load'][0])} of it loading",
        )
        row(
            f"{name}: peak memory",
            *loads["peak"],
            f"{loads['peak'][0] / WEIGHT_BYTES:.2f} times the weights",
            size,
        )

    for name, key in [("graph", "large_graph_96mb"), ("AOT", "large_aot_usmp_96mb")]:
        compare_package(setup, comparison, f"96 MiB {name} model, packed", models[key])

    chain = models["graph_chain200"]
    row("200-node graph: load", *comparison.load(chain, 51)["load"])
    row("200-node graph: run", *comparison.run(chain, 1, 5))
    row("200-node graph: run, above direct calls", *comparison.run(chain, 1, 9, less_direct=True))
    row("200-node AOT model: run", *comparison.run(models["aot_chain200"], 1, 5))

    for name, folder in [
        ("ResNet-18", models["large_resnet18"]),
        ("MobileNet", models["large_mobilenet"]),
    ]:
        counts = run_json([setup.program("graph_tool"), "activations", folder / "model.so"])
        note = f"{counts['ferrule'] / counts['live']:.3f} times the peak of live bytes"
        row(f"{name}: activations", counts["ferrule"], counts["tvm"], note, size)
        row(f"{name}: run on one thread", *comparison.run(folder, 1, 9))
        row(f"{name}: run on two threads", *comparison.run(folder, 2, 9))
