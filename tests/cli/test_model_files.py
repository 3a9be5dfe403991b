"""Recognising files and folders, and describing them."""

import io
import json
import shutil
import struct
import tarfile
from pathlib import Path

import numpy as np
import pytest

RESULT = "result[0]: 6xf32=3 3 3 3 3 3\n"
GRAPH = {
    "nodes": [
        {"op": "null", "name": 'x "\x1b[31m', "inputs": []},
        {"op": "null", "name": "w", "inputs": []},
        {"op": "tvm_op", "name": "y", "inputs": [[0, 0], [1, 0]], "attrs": {"func_name": "blend"}},
    ],
    "arg_nodes": [0, 1],
    "heads": [[2, 0]],
    "node_row_ptr": [0, 1, 2, 3],
    "attrs": {
        "dltype": ["list_str", ["float32"] * 3],
        "shape": ["list_shape", [[6]] * 3],
        "storage_id": ["list_int", [0, 1, 2]],
    },
}
PARAMS = (
    struct.pack("<4Q1sQ", 0xF7E58D4F05049CB7, 0, 1, 1, b"w", 1)
    + struct.pack("<2Q3i2BH2q", 0xDD5E40F096B4A13F, 0, 1, 0, 1, 2, 32, 1, 6, 24)
    + np.ones(6, np.float32).tobytes()
)


@pytest.fixture
def parts(ferrule):
    return {
        "so": ferrule.library("graph_kernels").read_bytes(),
        "json": json.dumps(GRAPH).encode(),
        "params": PARAMS,
    }


def write_parts(parts, *names):
    Path("m").mkdir(exist_ok=True)
    for name in names:
        Path("m", name).write_bytes(parts.get(name.rpartition(".")[2], b"{}"))


def write_tar(files, mode="w", **options):
    with tarfile.open("m.tar", mode, **options) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


def inspect(ferrule, *args):
    return json.loads(ferrule("inspect", *args, "--json"))


def test_three_files_by_folder_or_any_name(ferrule, parts):
    names = ["deploy_lib.so", "deploy_graph.json", "deploy_param.params"]
    write_parts(parts, *names)
    for name in ["", *names]:
        assert ferrule("run", f"m/{name}", "--input=1") == RESULT
    assert ferrule.run("run", names[1], "--input=1", cwd="m").stdout == RESULT


def test_models_sharing_a_folder_are_not_mixed(ferrule, parts):
    write_parts(parts, "a.so", "a.json", "a.params", "b.so")
    assert ferrule("run", "m/a.params", "--input=1") == RESULT
    assert "not a model" in ferrule.error("run", "m/b.so", "--input=1")
    assert "cannot tell which of 'm/a.so', 'm/b.so'" in ferrule.error("run", "m", "--input=1")


def test_a_neo_folder_names_its_outputs(ferrule, parts):
    write_parts(
        parts,
        "compiled.so",
        "compiled_model.json",
        "compiled.params",
        "libdlr.so",
        "model-shapes.json",
        "dlr.h",
    )
    Path("m/compiled.meta").write_text(json.dumps({"Model": {"Outputs": [{"name": "scores"}]}}))
    ferrule("run", "m/compiled.so", "--input=1", "--expected_output=scores=3")
    assert inspect(ferrule, "m")["container"] == "SageMaker Neo folder"


@pytest.mark.parametrize("form", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_an_archive_is_read_where_it_lies(ferrule, parts, tmp_path, form):
    files = {f"./mod.{suffix}": content for suffix, content in parts.items()}
    write_tar({**files, "../escape": b"x", "d" * 120 + "/mod.json": b"not this one"}, format=form)
    assert ferrule("run", "m.tar", "--input=1") == RESULT
    assert [path.name for path in tmp_path.iterdir()] == ["m.tar"]
    assert not (tmp_path.parent / "escape").exists()

    whole = Path("m.tar").read_bytes()
    Path("m.tar").write_bytes(whole[:3000])
    assert "truncated" in ferrule.error("run", "m.tar", "--input=1")


@pytest.mark.parametrize(
    ("names", "mode", "advice"),
    [
        (["lib.so", "code.ro"], "w", "Relay VM"),
        (["mod.tar", "mod.json", "mod.params"], "w", "link it"),
        (["lib0.o", "devc.o"], "w:gz", "link them"),
        (["./metadata.json", "./codegen/host/src/default_lib0.c"], "w", "Model Library Format"),
        (["notes.txt"], "w", "has no mod.so"),
    ],
)
def test_archives_that_cannot_run_say_what_to_do(ferrule, names, mode, advice):
    write_tar(dict.fromkeys(names, b"x"), mode)
    assert advice in ferrule.error("run", "m.tar")


def test_other_forms_that_cannot_run_say_what_to_do(ferrule, parts):
    write_parts(parts, "lib.so", "code.ro")
    assert "Relay VM" in ferrule.error("run", "m")
    assert "C-only interface" in ferrule.error("run", ferrule.library("c_interface"))
    Path("notes.txt").write_text("hello")
    for command in ["run", "inspect"]:
        assert "not a shared library" in ferrule.error(command, "notes.txt")
        assert "No such file" in ferrule.error(command, "none.so")


def test_a_glow_bundle(ferrule, request):
    shutil.copy(ferrule.library("glow_dynamic"), "affine.so")
    shutil.copy(request.config.rootpath / "tests/fixtures/glow_header.txt", "affine.h")
    np.full(16, 10, np.float32).tofile("affine.weights.bin")
    for path in [".", "affine.h", "affine.weights.bin"]:
        printed = ferrule(
            "run", path, "--output-names=y", "--input=x=1 2 3 4 5 6", "--input=bias=1"
        )
        assert printed == "result[0]: 2x3xf32=[11 21 31][41 51 61]\n"
    assert inspect(ferrule, ".", "--output-names=y")["inputs"][1]["quantization"] == {
        "scale": 0.5,
        "zero_point": -8,
    }
    assert "--output-names" in inspect(ferrule, ".")["reason"]


def test_inspect_tells_inputs_from_weights_and_keeps_names_as_text(ferrule, parts):
    write_parts(parts, "a.so", "a.json", "a.params")
    report = inspect(ferrule, "m")
    assert report["format"] == "tvm-graph"
    assert [(x["name"], x["dtype"], x["shape"]) for x in report["inputs"]] == [
        (GRAPH["nodes"][0]["name"], "float32", [6])
    ]
    assert [w["name"] for w in report["weights"]] == ["w"]
    assert "\x1b" not in ferrule("inspect", "m")


def test_inspect_reads_a_foreign_library_from_its_bytes(ferrule):
    native = inspect(ferrule, ferrule.library("digits"))
    assert native["runnable"]
    assert [m["type_key"] for m in native["modules"]] == [
        "AotExecutorFactory",
        "metadata_module",
        "library",
    ]
    assert native["memory"]["activations"] == 6596

    content = bytearray(ferrule.library("digits").read_bytes())
    content[18] = 243  # The ELF machine number of RISC-V.
    Path("foreign.so").write_bytes(content)
    foreign = inspect(ferrule, "foreign.so")
    assert "RISC-V" in foreign["reason"]
    assert foreign == {
        **native,
        "architecture": "RISC-V",
        "runnable": False,
        "reason": foreign["reason"],
    }


def test_inspect_says_why_a_library_cannot_run(ferrule):
    assert "TVMBackendUnheardOf" in inspect(ferrule, ferrule.library("needs_unknown"))["reason"]
    Path("odd.so").write_bytes(
        ferrule.library("digits").read_bytes().replace(b"metadata_module", b"vendor_module_x")
    )
    assert "unknown module kind 'vendor_module_x'" in ferrule("inspect", "odd.so")
