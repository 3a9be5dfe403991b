"""The exact search beside MiniMalloc, and the heuristic at scale."""

import random
import resource
import subprocess
from collections.abc import Callable

from measure import Command, Setup, heading, row

COUNT = 100_000
# How long a buffer lives, in steps.
LIFETIMES: dict[str, Callable[[random.Random], int]] = {
    "a network with skip connections": lambda draw: draw.choice([2, 2, 2, 4, 7]),
    "25 live at once": lambda draw: draw.randint(1, 50),
    "a third of them live at once": lambda draw: draw.randint(1, COUNT * 2 // 3),
}


def cpu_time(command: Command) -> tuple[float, str]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def compare(setup: Setup) -> None:
    if setup.minimalloc is None:
        print("\nSkipped MiniMalloc: give --minimalloc=PROGRAM.")
    heading("Planner, in CPU time", "MiniMalloc")
    output = setup.scratch / "plan.csv"
    plan: Command = [setup.program("ferrule"), "plan", "-o", output]

    if setup.corpus is not None:
        files, fit = sorted(setup.corpus.glob("planner/*.csv")), "--capacity=1048576"
        theirs = None
        if peer := setup.minimalloc:
            theirs = sum(
                cpu_time([peer, fit, f"--input={file}", f"--output={output}"])[0] for file in files
            )
        row(
            f"fit the {len(files)} hard instances",
            sum(cpu_time([*plan, file, fit])[0] for file in files),
            theirs,
        )

    for name, lifetime in LIFETIMES.items():
        draw = random.Random(0)
        rows = [
            f"{i},{i},{i + lifetime(draw)},{draw.randint(1, 1000) * 1024}\n" for i in range(COUNT)
        ]
        (setup.scratch / "buffers.csv").write_text("id,lower,upper,size\n" + "".join(rows))
        time, summary = cpu_time([*plan, setup.scratch / "buffers.csv"])
        height, peak = (int(part.split()[-1]) for part in summary.split(",")[1:])
        row(
            f"100,000 buffers, {name}",
            time,
            None,
            f"{height / peak:.3f} times the peak of live bytes",
        )
