import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / os.environ.get("FERRULE_BUILD", "build")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Ferrule:
    """Runs the command, and insists on the exit status."""

    binary = BUILD / "bin/ferrule"

    def run(self, *args, status=0, **options):
        done = subprocess.run(
            [self.binary, *args],
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
            timeout=300,
            **options,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def __call__(self, *args, status=0):
        return self.run(*args, status=status).stdout

    def error(self, *args):
        done = self.run(*args, status=2)
        assert done.stdout == ""
        return done.stderr

    def library(self, name):
        return BUILD / "lib" / f"{name}.so"

    def demo(self, name):
        """The start of a command line that calls a function of the plug-in."""
        return ["call", f"--module={self.library('plugin')}", f"demo.{name}"]


@pytest.fixture
def ferrule():
    return Ferrule()


@pytest.fixture
def model(ferrule):
    """(a:0, b) -> (a + b, a - b, a - b), from float32[4] to [4], [2, 2] and [2, 2]."""
    return ferrule.library("aot_model")


@pytest.fixture
def corpus():
    if not os.environ.get("FERRULE_CORPUS"):
        pytest.skip("FERRULE_CORPUS is not set")
    return Path(os.environ["FERRULE_CORPUS"])


@pytest.fixture(autouse=True)
def _work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    """For tests in which `ferrule` is the Python package."""
    return Ferrule()
