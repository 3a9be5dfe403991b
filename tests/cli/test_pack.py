"""`ferrule pack`, and what its packages promise."""

import json
import os
import platform
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from test_manifests import package as manifest_folder
from test_model_files import GRAPH, PARAMS, RESULT, write_parts
from tflite_graph import emulate

INPUTS = [f"--input=4xf32={value}" for value in (5, 2, 100)]


def pack(ferrule, source, *flags, name="m.frl"):
    ferrule("pack", source, "-o", name, *flags)
    return Path(name)


def test_a_pipeline_is_packed_whole_and_reproducibly(ferrule, model):
    folder = manifest_folder(model)
    packed = pack(ferrule, folder)
    assert ferrule("run", packed, *INPUTS) == ferrule("run", folder, *INPUTS)
    kinds = [m["type_key"] for m in json.loads(ferrule("inspect", packed, "--json"))["modules"]]
    assert kinds == ["pipeline", "library"]
    assert pack(ferrule, folder, name="again.frl").read_bytes() == packed.read_bytes()
    assert pack(ferrule, packed, name="twice.frl").read_bytes() == packed.read_bytes()


def test_a_neo_folder_keeps_its_output_names(ferrule):
    parts = {
        "so": ferrule.library("graph_kernels").read_bytes(),
        "json": json.dumps(GRAPH).encode(),
        "params": PARAMS,
        "meta": b'{"Model": {"Outputs": [{"name": "scores"}]}}',
    }
    write_parts(parts, "m.so", "m.json", "m.params", "m.meta")
    packed = pack(ferrule, "m").rename("no_suffix")
    assert ferrule("run", packed, "--input=6xf32=1") == RESULT
    assert "scores" in ferrule("inspect", packed)


def test_a_kernel_library_is_packed(ferrule):
    packed = pack(ferrule, ferrule.library("kernels"))
    assert ferrule("run", packed, "--function=version") == "result[0]: i64=1\n"


def test_a_package_cannot_take_the_place_of_its_source(ferrule, model):
    Path("m.so").write_bytes(model.read_bytes())
    assert "exists and is not a package" in ferrule.error("pack", "m.so", "-o", "m.so")
    for _ in range(2):
        ferrule("run", pack(ferrule, "m.so", name="any.name"), *INPUTS[:2])


@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_leaves_the_old_file(ferrule, model, killed):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if killed else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    Path("m.frl").write_text("old")
    status = -signal.SIGXFSZ if killed else 2
    ferrule.run(
        "pack", model, "-o", "m.frl", status=status, preexec_fn=limit, restore_signals=False
    )
    assert Path("m.frl").read_text() == "old"
    assert os.listdir() == ["m.frl"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the features are x86's")
def test_cpu_features_are_checked_by_name(ferrule, model):
    ferrule("run", pack(ferrule, model, "--cpu-features=+SSE4_2, pni"), *INPUTS[:2])
    # Only the Xeon Phi had this one.
    packed = pack(ferrule, pack(ferrule, model, "--cpu-features=sse3,avx512er"), name="again.frl")
    assert ferrule.error("run", packed, *INPUTS[:2]).endswith("lacks: 'avx512er'\n")
    assert "avx512er" in json.loads(ferrule("inspect", packed, "--json"))["reason"]
    for name in ["avx3", "-avx2", "neon"]:
        assert "not a CPU feature" in ferrule.error(
            "pack", model, f"--cpu-features={name}", "-o", "x.frl"
        )


def test_code_for_another_machine_is_packed(ferrule, corpus):
    packed = pack(ferrule, corpus / "models/tvm-0.19-aarch64/aot_usmp", "--cpu-features=dotprod")
    description = json.loads(ferrule("inspect", packed, "--json"))
    assert (description["architecture"], description["runnable"]) == ("aarch64", False)
    assert description["weights"]


def test_a_container_without_proc_says_so(ferrule, model):
    def without_proc(*command):
        script = 'mount -t tmpfs none /proc && exec "$@"'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", *command]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    if without_proc(ferrule.binary, "--version").returncode != 0:
        pytest.skip("the command cannot run in a mount namespace here")
    assert "needs /proc" in without_proc(ferrule.binary, "run", pack(ferrule, model)).stderr


def test_a_version_1_package_still_runs(ferrule):
    """Never remake this file: it stands for what users have stored."""
    lines = Path(__file__).with_name("version_1_package.txt").read_text().splitlines()
    with Path("old.frl").open("wb") as file:
        for offset, row in (line.split(":") for line in lines if not line.startswith("#")):
            file.seek(int(offset, 16))
            file.write(bytes.fromhex(row))
    x = np.linspace(-2, 2, 8, dtype=np.float32).reshape(1, 2, 2, 2)
    from_litert = [
        0.0755827,
        -3.4768052,
        -2.4186471,
        1.2093235,
        2.3430643,
        -0.2645395,
        0.6046618,
        3.7413447,
    ]
    np.testing.assert_allclose(emulate(ferrule, "old.frl", [x])[0].ravel(), from_litert, atol=1e-6)
