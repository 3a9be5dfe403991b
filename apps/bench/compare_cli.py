"""The whole command, beside IREE's iree-run-module and beside doing nothing."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
from measure import Command, Setup, heading, median_times, row, seconds

IDENTITY = """
util.func public @identity(%x: !hal.buffer_view) -> !hal.buffer_view {
  util.return %x : !hal.buffer_view
}
"""


def iree_identity(setup: Setup) -> Command | None:
    """The native program itself, since the one on the PATH first starts Python."""
    spec = importlib.util.find_spec("iree")
    if spec is None or not spec.submodule_search_locations:
        return None
    module = setup.scratch / "identity.vmfb"
    target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"]
    compiler = Path(sys.executable).with_name("iree-compile")
    subprocess.run([compiler, "-", *target, "-o", module], input=IDENTITY, text=True, check=True)
    program = Path(next(iter(spec.submodule_search_locations)), "_runtime_libs/iree-run-module")
    return [program, f"--module={module}", "--device=local-sync"]


def compare(setup: Setup) -> None:
    iree = iree_identity(setup)
    if iree is None:
        print("\nSkipped IREE: iree-base-runtime and iree-base-compiler are not installed.")
    heading("Command line", "IREE")
    ferrule = setup.program("ferrule")
    kernels = setup.build / "lib/bench_kernels.so"
    identities: list[Command] = [[ferrule, "run", kernels], *([iree] if iree else [])]

    def both(name: str, *flags: str, rounds: int = 9) -> None:
        ours, *theirs = median_times(
            [[*command, "--function=identity", *flags] for command in identities], rounds
        )
        row(name, ours, theirs[0] if theirs else None)

    seven = Path(__file__).parents[1] / "examples/digits/seven.flags"
    digits: Command = [ferrule, "run", setup.build / "lib/digits.so", f"--flagfile={seven}"]
    ours, empty = median_times([digits, ["true"]], 201)
    row("classify a digit", ours, None, f"{seconds(ours - empty)} more than an empty program")
    both("echo one number", "--input=1xf32=1", rounds=201)

    values = np.random.default_rng(0).standard_normal(1_000_000, np.float32)
    text, array, huge = (setup.scratch / name for name in ("floats.txt", "floats.npy", "huge.npy"))
    text.write_text(f"--input={values.size}xf32={' '.join(map(str, values))}\n")
    np.save(array, values)
    both("parse a million floats", f"--flagfile={text}", "--output=")
    both("print a million floats", f"--input=@{array}", "--output_max_element_count=1000000")
    np.save(huge, np.ones(250_000_000, np.float32))
    both("read a 1 GB `.npy`", f"--input=@{huge}", "--output=", rounds=3)
    huge.unlink()
