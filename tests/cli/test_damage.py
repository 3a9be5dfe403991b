"""Every kind of model file, cut or damaged, gives a clear error with memory and time capped."""

import json
import random
import resource
import subprocess
from pathlib import Path

import models
import pytest
from conftest import BUILD, ROOT
from test_manifests import package, tvn
from test_model_files import GRAPH, PARAMS, write_tar
from tflite_cases import convolution
from tflite_graph import Graph, vela


def graph_files(ferrule):
    library = ferrule.library("graph_kernels").read_bytes()
    return {"mod.so": library, "mod.json": json.dumps(GRAPH).encode(), "mod.params": PARAMS}


def write(files):
    for name, content in files.items():
        Path(name).write_bytes(content)


def make(kind, ferrule):
    """The file to damage, and the model to name."""
    if kind in ("mod.json", "mod.params"):
        write(graph_files(ferrule))
        return kind, kind
    if kind == "m.tar":
        write_tar(graph_files(ferrule))
    elif kind == "m.frl":
        ferrule("pack", ferrule.library("digits"), "-o", kind)
    elif kind == "m.tvn":
        tvn(3)
    elif kind == "m.tflite":
        g = Graph("int8", 0)
        vela(g.save(convolution(g)), "u55-128").rename(kind)
    elif kind == "classic.so":
        write({kind: ferrule.library("digits").read_bytes()})
    elif kind == "relax.so":
        write({kind: models.compiled("dynamic").read_bytes()})
    elif kind == "p/metadata/MANIFEST":
        return kind, package(ferrule.library("aot_model"))
    else:
        header = (ROOT / "tests/fixtures/glow_header.txt").read_bytes()
        write(
            {
                "a.so": ferrule.library("glow_dynamic").read_bytes(),
                "a.h": header,
                "a.weights": bytes(64),
            }
        )
    return kind, kind


def inspect(ferrule, model):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        if BUILD.name not in ("asan", "tsan"):  # They reserve terabytes.
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    flags = ["--output-names=y"] if str(model).startswith("a.") else []
    done = subprocess.run(
        [ferrule.binary, "inspect", model, *flags], capture_output=True, preexec_fn=cap, check=False
    )
    assert done.returncode in (0, 2), done.stderr
    assert done.returncode == 0 or done.stderr.startswith(b"ferrule: error: inspecting")
    return done.returncode


# Damage to native code is no more survivable here than in any shared library.
WITH_CODE = ["m.tar", "classic.so", "relax.so"]
DATA_ONLY = [
    "mod.json",
    "mod.params",
    "m.frl",
    "m.tvn",
    "m.tflite",
    "p/metadata/MANIFEST",
    "a.h",
    "a.weights",
]


@pytest.mark.parametrize("kind", WITH_CODE + DATA_ONLY)
def test_a_cut_or_damaged_file(ferrule, kind):
    path, model = make(kind, ferrule)
    content, rng = Path(path).read_bytes(), random.Random(0)
    assert inspect(ferrule, model) == 0
    # A tar ends in padding, a .tvn in weights of no stated length, and a header in comments.
    needed = {
        "m.tar": len(content.rstrip(b"\0")),
        "m.tvn": 4196,
        "a.h": content.find(b"int affine"),
    }.get(kind, len(content) - 8)
    for length in [0, *rng.sample(range(needed), 12)]:
        Path(path).write_bytes(content[:length])
        assert inspect(ferrule, model) == 2, length
    for _ in range(30 if kind in DATA_ONLY else 0):
        at = rng.randrange(len(content))
        Path(path).write_bytes(
            content[:at] + rng.choice([b"\xff" * 8, b"9" * 8, bytes(8)]) + content[at + 8 :]
        )
        inspect(ferrule, model)
