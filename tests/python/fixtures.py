"""The libraries that the C++ build makes for the tests."""

import subprocess
import sys
import textwrap

import ferrule
import numpy as np
from conftest import BUILD


def library(name):
    return BUILD / "lib" / f"{name}.so"


def kernel(name, source="kernels"):
    return ferrule.load_module(library(source))[name]


def misaligned(values, dtype=np.float32):
    storage = ferrule.empty(len(values) + 1, dtype)[1:]
    storage[:] = values
    return storage


def run_script(text, *arguments, python=sys.executable):
    done = subprocess.run(
        [python, "-X", "dev", "-W", "ignore", "-c", textwrap.dedent(text), *arguments],
        capture_output=True,
        text=True,
        check=False,
        timeout=600,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout
