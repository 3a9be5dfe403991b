"""Holds the examples to real IREE, wherever we mean to agree with it."""

import subprocess
import sys
from pathlib import Path

import examples
import pytest

pytestmark = pytest.mark.peer

TOOLS = Path(sys.executable).parent
IDENTITY = """
util.func public @same(%x: !hal.buffer_view) -> !hal.buffer_view {
  util.return %x : !hal.buffer_view
}
"""


@pytest.fixture(scope="module")
def iree(tmp_path_factory):
    module = tmp_path_factory.mktemp("iree") / "same.vmfb"
    target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=vmvx"]
    subprocess.run(
        [TOOLS / "iree-compile", "-", *target, "-o", module], input=IDENTITY, text=True, check=True
    )
    command = [
        TOOLS / "iree-run-module",
        f"--module={module}",
        "--device=local-sync",
        "--function=same",
    ]
    return lambda *flags: subprocess.run(
        [*command, *flags], capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize(("text", "printed"), examples.SAME_AS_IREE)
def test_examples(iree, text, printed):
    assert iree(f"--input={text}").stdout.splitlines()[-1] == printed


@pytest.mark.parametrize(("text", "limit", "printed"), examples.ELIDED)
def test_elision(iree, text, limit, printed):
    assert (
        iree(f"--input={text}", f"--output_max_element_count={limit}").stdout.splitlines()[-1]
        == printed
    )


@pytest.mark.parametrize("text", [text for text, _ in examples.REFUSED])
def test_refusals(iree, text):
    assert iree(f"--input={text}").returncode != 0


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ("1xf32=1", "1xf32=1.0001"),
        ("1xf32=1", "1xf32=1.0002"),
        ("1xf32=1000", "1xf32=1000.009"),
        ("1xf16=1", "1xf16=1.002"),
        ("1xbf16=1", "1xbf16=1.008"),
        ("1xf32=nan", "1xf32=nan"),
        ("1xf32=inf", "1xf32=-inf"),
        ("1xi32=1", "1xi32=2"),
    ],
)
def test_tolerances(ferrule, iree, actual, expected):
    status = iree(f"--input={actual}", f"--expected_output={expected}").returncode
    ferrule(*ferrule.demo("tensor"), actual, f"--expected_output={expected}", status=status)
