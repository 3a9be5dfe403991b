"""Real compiler output gives its recorded results."""

import json
import lzma
import os
from pathlib import Path

import numpy as np
import pytest

MODELS = Path(os.environ.get("FERRULE_CORPUS", "")) / "models"


def folders(*patterns):
    found = [path for pattern in patterns for path in sorted(MODELS.glob(pattern))]
    return pytest.mark.parametrize(
        "folder", found, ids=lambda path: f"{path.parent.name}/{path.name}"
    )


def check(ferrule, folder, model):
    """As it is, and then packed and moved elsewhere."""
    compare(ferrule, folder, model)
    ferrule("pack", model, "-o", "model.frl")
    Path("elsewhere").mkdir()
    moved = Path("model.frl").rename("elsewhere/moved.frl")
    compare(ferrule, folder, moved)
    moved.unlink()


def compare(ferrule, folder, model):
    expected = [np.load(path) for path in sorted(folder.glob("out*.npy"))]
    inputs = [f"--input=@{path}" for path in sorted(folder.glob("in*.npy"))]
    for threads in (1, 3):
        ferrule(
            "run",
            model,
            f"--threads={threads}",
            *inputs,
            *(f"--output=@{i}.npy" for i in range(len(expected))),
        )
        for i, wanted in enumerate(expected):
            np.testing.assert_allclose(np.load(f"{i}.npy"), wanted, rtol=1e-5, strict=True)


@folders("tvm-0.*9/aot_*", "tvm-0.*9/graph_*", "tvm-0.*9/digits")
def test_small_models(ferrule, folder):
    check(ferrule, folder, folder)


@folders("tvm-0.19/large_*")
def test_large_models(ferrule, folder):
    Path("model.so").write_bytes(lzma.decompress((folder / "model.so.xz").read_bytes()))
    check(ferrule, folder, "model.so")
    Path("model.so").unlink()


@folders("tvm-0.19-aarch64/*")
def test_another_architecture_is_refused_but_described(ferrule, folder):
    assert "aarch64 architecture" in ferrule.error("run", folder)
    foreign = json.loads(ferrule("inspect", folder, "--json"))
    native = json.loads(ferrule("inspect", MODELS / "tvm-0.19" / folder.name, "--json"))
    assert not foreign["runnable"]
    assert all(foreign[key] == native[key] for key in ("format", "inputs", "outputs"))


def test_two_compilers_and_two_executors_agree(ferrule, corpus):
    ferrule(
        "compare",
        corpus / "models/tvm-0.9/aot_usmp",
        corpus / "models/tvm-0.19/graph_so",
        "--runs=2",
    )


def test_an_unsupported_device_is_named(ferrule, corpus):
    assert "OpenCL device is unsupported" in ferrule(
        "inspect", corpus / "models/tvm-0.19/kernel_opencl_import"
    )
