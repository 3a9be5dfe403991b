"""Folders with a MANIFEST, and .tvn files."""

import json
import shutil
import struct
from pathlib import Path

import pytest

MANIFEST = {
    "models": ["m.so", "m.so"],
    "pkg-inputs": ["0:0:0", "0:0:1", "1:0:1"],
    "pkg-outputs": ["1:0:0", "0:0:1"],
    "model-connect": [{"from": "0:0:0", "to": ["1:0:0"]}],
}


def package(model, **changes):
    Path("p/metadata").mkdir(parents=True)
    shutil.copy(model, "p/m.so")
    Path("p/metadata/MANIFEST").write_text(json.dumps(MANIFEST | changes))
    return "p"


def test_models_run_in_order(ferrule, model):
    inputs = [f"--input=4xf32={value}" for value in (5, 2, 100)]
    printed = ferrule("run", package(model), *inputs)
    assert "4xf32=107 107 107 107" in printed
    assert "2x2xf32=[3 3][3 3]" in printed


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"models": []}, "no models"),
        ({"models": ["m.so", "../m.so"]}, "leaves the package"),
        ({"pkg-inputs": ["0:0:0", "0:0:1"]}, "nothing feeds the input 1:0:1"),
        ({"pkg-inputs": ["0:0:0", "0:0:1", "1:0:1", "1:0:0"]}, "fed twice"),
        ({"pkg-outputs": ["1:0:9"]}, "there is no output"),
        ({"pkg-outputs": ["1:0"]}, "MODEL:0:INDEX"),
        ({"model-connect": [{"from": "1:0:0", "to": ["1:0:0"]}]}, "later model"),
        ({"model-connect": [{"from": "0:0:1", "to": ["1:0:0"]}]}, "[2, 2]"),
    ],
)
def test_a_bad_manifest_is_refused_at_load(ferrule, model, changes, cause):
    assert cause in ferrule.error("inspect", package(model, **changes))


def tvn(version, program_bytes=100):
    content = bytearray(4096 + 100 + 28)
    content[0], content[3:8] = version, b"UPNRS"
    struct.pack_into("<Q", content, 224, program_bytes)
    Path("m.tvn").write_bytes(content)
    return "m.tvn"


def test_a_tvn_file_is_described_and_says_what_it_needs(ferrule):
    assert "100 of program and 28 of weights" in ferrule("inspect", tvn(3))
    assert "needs a TRIV2 board" in ferrule.error("run", tvn(3))
    for version in (1, 2):
        assert f"of version {version}" in ferrule.error("run", tvn(version))
    assert "version 4 is unknown" in ferrule.error("inspect", tvn(4))
    assert "truncated" in ferrule.error("inspect", tvn(3, 2**64 - 1))
