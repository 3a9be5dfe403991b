"""Prints every comparison with a peer as Markdown tables, each ratio measured in this run."""

import argparse
import os
import tempfile
from pathlib import Path

import chart
import compare_cli
import compare_core
import compare_models
import compare_npu
import compare_planner
import compare_python
import compare_relax
import compare_scale
from measure import Setup, ratios

PARTS = {
    "core": compare_core.compare,
    "cli": compare_cli.compare,
    "models": compare_models.compare,
    "python": compare_python.compare,
    "relax": compare_relax.compare,
    "planner": compare_planner.compare,
    "npu": compare_npu.compare,
    "scale": compare_scale.compare,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--tvm-runtime", type=Path, help="classic TVM's libtvm_runtime.so")
    parser.add_argument("--minimalloc", type=Path, help="the minimalloc program")
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG file")
    args = parser.parse_args()
    corpus = Path(folder) if (folder := os.environ.get("FERRULE_CORPUS")) else None
    for name in args.only or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](
                Setup(
                    args.build.resolve(), Path(scratch), corpus, args.tvm_runtime, args.minimalloc
                )
            )

    if args.chart:
        args.chart.write_text(chart.draw(ratios), encoding="utf-8")


if __name__ == "__main__":
    main()
