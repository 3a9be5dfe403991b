"""What the comparisons share: running programs, timing them, and printing rows."""

import importlib.util
import json
import statistics
import subprocess
import time
import timeit
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]

# Of every table and every row so far, for the chart.
peers: list[str] = []
ratios: list[tuple[str, float]] = []


@dataclass(frozen=True)
class Setup:
    build: Path
    scratch: Path
    corpus: Path | None
    tvm_runtime: Path | None
    minimalloc: Path | None

    def program(self, name: str) -> Path:
        return self.build / "bin" / name


def run_json(command: Command, env: dict[str, str] | None = None, cwd: Path | None = None) -> Any:  # noqa: ANN401
    return json.loads(subprocess.check_output(command, env=env, cwd=cwd))


def stripped_size(setup: Setup, library: Path) -> int:
    subprocess.run(["strip", "-o", setup.scratch / "stripped", library], check=True)
    return (setup.scratch / "stripped").stat().st_size


def peak_added_by(work: Callable[[], object]) -> int:
    def status(key: str) -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0])

    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = status("VmRSS")
    work()
    return status("VmHWM") - before


def wall_time(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def median_of_turns(measures: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Takes turns, so that a busy moment on the machine falls on all alike."""
    samples = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def median_times(commands: Sequence[Command], rounds: int) -> list[float]:
    return median_of_turns([partial(wall_time, command) for command in commands], rounds)


def time_statements(
    statements: str | list[str], sides: list[dict[str, Any]]
) -> tuple[float, float]:
    """Our side's and the peer's statement, each with its own local variables."""

    def measure(statement: str, names: dict[str, Any]) -> Callable[[], float]:
        timer = timeit.Timer(
            statement, f"{', '.join(names)}, = given", globals={"given": names.values()}
        )
        number = max(1, int(0.05 / (min(timer.repeat(3, 2)) / 2)))
        return lambda: timer.timeit(number) / number

    texts = [statements] * 2 if isinstance(statements, str) else statements
    ours, theirs = median_of_turns(list(map(measure, texts, sides)), 15)
    return ours, theirs


def is_installed(name: str) -> bool:
    found = importlib.util.find_spec(name) is not None
    if not found:
        print(f"\nSkipped what needs {name}, which is not installed.")
    return found


def seconds(value: float) -> str:
    for scale, unit in [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]:
        if abs(value) >= scale:
            return f"{value / scale:.3g} {unit}"
    return f"{value * 1e9:.3g} ns"


def size(value: float) -> str:
    return f"{value / 1e6:.4g} MB" if value >= 1e6 else f"{value / 1e3:.4g} KB"


def print_head(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|", flush=True)


def heading(title: str, peer: str) -> None:
    peers.append(peer)
    print_head(title, "Ferrule", peer, "Peer ÷ Ferrule", "Note")


def row(
    name: str,
    ours: float,
    theirs: float | None,
    note: str = "",
    unit: Callable[[float], str] = seconds,
) -> None:
    peer = f"{unit(theirs)} | {theirs / ours:.2f}" if theirs is not None else "not run | "
    if theirs is not None:
        ratios.append((f"{name} ({peers[-1]})", theirs / ours))
    print(f"| {name} | {unit(ours)} | {peer} | {note} |", flush=True)
