import json
import os
import pty
import subprocess
from pathlib import Path

import numpy as np


def test_bench_reports_each_figure(ferrule, model):
    done = ferrule.run("bench", model, "--runs=50", "--executors=3", "--json", "--trace=trace.json")
    report = json.loads(done.stdout)
    latency = report["latency_seconds"]
    assert done.stderr == ""
    assert latency["runs"] == 50
    assert (
        0 < latency["min"] <= latency["p50"] <= latency["p90"] <= latency["p99"] <= latency["max"]
    )
    assert report["throughput"]["executors"] == 3
    assert min(report["load_seconds"], report["first_run_seconds"], report["peak_memory_bytes"]) > 0
    assert [(k["name"], k["calls_per_run"]) for k in report["kernels"]] == [
        ("tvmgen_default___tvm_main__", 1)
    ]
    assert {event["ph"] for event in json.loads(Path("trace.json").read_text())["traceEvents"]} == {
        "X"
    }
    assert "tvm_main" in ferrule("bench", model, "--duration=0.01", "--profile", "--input=b=1")


def test_progress_shows_on_a_terminal(ferrule, model):
    ours, theirs = pty.openpty()
    subprocess.run(
        [ferrule.binary, "bench", model, "--runs=1"],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        check=True,
    )
    assert b"latency: 0%" in os.read(ours, 4096)


def test_a_million_runs_leave_memory_flat(ferrule):
    def peak(runs):
        return json.loads(
            ferrule("bench", ferrule.library("digits"), f"--runs={runs}", "--executors=1", "--json")
        )["peak_memory_bytes"]

    # Both runs fill the fixed sample of latencies that `bench` keeps.
    assert peak(1_100_000) < peak(100_000) + (1 << 20)


def test_compare_finds_changed_weights(ferrule):
    digits = ferrule.library("digits")
    assert "[SUCCESS]" in ferrule("compare", digits, digits, "--runs=2")

    content = bytearray(digits.read_bytes())
    biases = (
        content.index(np.array([10, 40], np.int64).tobytes()) + 16
    )  # After a record's shape and size.
    content[biases : biases + 4] = np.float32(1000).tobytes()
    Path("changed.so").write_bytes(content)
    flags = ["--runs=2", "--input=3"]
    report = json.loads(ferrule("compare", digits, "changed.so", *flags, "--json", status=1))
    assert not report["match"]
    assert report["outputs"][1]["max_abs_difference"] > 0.5
    assert report["a"]["memory"] == report["b"]["memory"]


def test_compare_needs_the_same_inputs(ferrule, model):
    assert "has 2 inputs but" in ferrule.error("compare", model, ferrule.library("digits"))
