"""Calls, lookups, build time and size, beside tvm-ffi."""

import importlib.util
from pathlib import Path

from measure import Setup, heading, median_times, row, run_json, seconds, size, stripped_size

OPERATIONS = [
    ("call with three integers", "call_ints", 1),
    ("call with three tensors", "call_tensors", 1),
    ("registry lookup (`Get`), one thread", "get_global", 1),
    ("registry lookup (`Get`), two threads", "get_global", 2),
    ("owning lookup (`Find`), one thread", "find_global", 1),
    ("owning lookup (`Find`), two threads", "find_global", 2),
    ("module function lookup", "module_function", 1),
    ("make and free a small tensor", "small_tensor", 1),
    ("an error through a call", "error", 1),
]
OURS = """#include <ferrule/core/registry.h>
FERRULE_REGISTER_GLOBAL("demo.add").set_body([](int a, int b) { return a + b; });
"""
THEIRS = """#include <tvm/ffi/reflection/registry.h>
TVM_FFI_STATIC_INIT_BLOCK() {
  tvm::ffi::reflection::GlobalDef().def("demo.add", [](int a, int b) { return a + b; });
}
"""


def compile_command(setup: Setup, name: str, source: str, include: Path) -> list[str | Path]:
    path = setup.scratch / f"{name}.cc"
    path.write_text(source)
    return ["c++", "-std=c++20", "-O2", f"-I{include}", "-c", path, "-o", path.with_suffix(".o")]


def compare(setup: Setup) -> None:
    heading("Core", "tvm-ffi")
    flags = ["format=json", "repetitions=9", "min_time=0.1", "enable_random_interleaving=true"]
    results = run_json([setup.program("core_bench"), *(f"--benchmark_{flag}" for flag in flags)])
    times = {
        (*result["run_name"].split("/")[:2], result["threads"]): result["cpu_time"] * 1e-9
        for result in results["benchmarks"]
        if result.get("aggregate_name") == "median"
    }
    for label, name, threads in OPERATIONS:
        ours, plain = times[name, "ferrule", threads], times.get((name, "pointer", threads))
        note = f"{ours / plain:.2f} times a plain pointer's {seconds(plain)}" if plain else ""
        row(label, ours, times.get((name, "peer", threads)), note)

    spec = importlib.util.find_spec("tvm_ffi")
    if spec is None or spec.origin is None:
        print("Skipped: apache-tvm-ffi is not installed.")
        return
    peer = Path(spec.origin).parent
    commands = [
        compile_command(setup, "ours", OURS, Path(__file__).parents[2] / "include"),
        compile_command(setup, "theirs", THEIRS, peer / "include"),
    ]
    ours, theirs = median_times(commands, 5)
    row("compile a file that registers one function", ours, theirs)
    libraries = [setup.build / "lib/libferrule_core.so", peer / "lib/libtvm_ffi.so"]
    ours, theirs = (stripped_size(setup, library) for library in libraries)
    row("`ferrule::core`, stripped", ours, theirs, unit=size)
