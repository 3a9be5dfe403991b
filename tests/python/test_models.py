"""Loading and calling models."""

import lzma
import multiprocessing
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ferrule
import numpy as np
import pytest
from fixtures import library, misaligned
from test_corpus import folders

pytestmark = pytest.mark.release_build
A = np.array([1, 2, 3, 4], np.float32)
B = np.ones(4, np.float32)


@pytest.fixture
def model():
    return ferrule.load(library("aot_model"))


def test_a_model_describes_itself(model):
    assert [(t.name, t.dtype, t.shape) for t in model.inputs][1] == ("b", "float32", (4,))
    assert repr(model).startswith(
        "<ferrule.Model (a_0: float32[4], b: float32[4]) -> (output0: float32[4], "
    )


def test_calls_by_position_and_by_name(model):
    first = model(A, B)
    for result in (model(b=B, a_0=A), model(misaligned(A), b=B), model.create_executor()(A, B)):
        assert [r.tolist() for r in result] == [[2, 3, 4, 5], [[0, 1], [2, 3]], [[0, 1], [2, 3]]]
    for _ in range(3):
        model(B, B)
    model.trim()
    assert first[0].tolist() == [2, 3, 4, 5]


def test_results_go_into_out(model):
    out = (misaligned(B), np.empty((2, 2), np.float32).T, np.empty((2, 2), ">f4"))
    assert model(A, B, out=out) is out
    assert [r.ravel().tolist() for r in out] == [[2, 3, 4, 5], [0, 1, 2, 3], [0, 1, 2, 3]]
    a = A.copy()
    model(a, B, out={"output1": out[1], "output2": out[2], "output0": a})
    assert a.tolist() == [2, 3, 4, 5]
    a.flags.writeable = False
    with pytest.raises(ValueError, match="output 0 is read-only"):
        model(A, B, out=(a, *out[1:]))


def test_wrong_inputs_are_named(model):
    for call, error, cause in [
        (lambda: model(A), ValueError, "'b' is missing"),
        (lambda: model(A, B[:3]), ValueError, "wrong shape"),
        (lambda: model(A, np.ones(4)), TypeError, "wrong dtype"),
        (lambda: model(A, c=B), KeyError, "no input named 'c'"),
        (lambda: model(A, [1, 2, 3, 4]), TypeError, "input 1 must be an array"),
        (lambda: ferrule.load(b"nonsense"), ValueError, "loading from memory"),
        (lambda: ferrule.load("a\0b"), ValueError, "NUL"),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_every_source_loads(model):
    content = library("aot_model").read_bytes()
    model.save(Path("m.frl"))
    for source in ["m.frl", content, memoryview(content), {"m.so": content}, model.module]:
        assert ferrule.load(source)(A, B)[0].tolist() == [2, 3, 4, 5]


def test_many_threads_call_one_model(model):
    def wrong_answers(i):
        return sum(model(A * i, B)[0][3] != 4 * i + 1 for _ in range(2000))

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(wrong_answers, range(8))) == 0


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_model_pickles_by_content(method):
    Path("m.so").write_bytes(library("aot_model").read_bytes())
    model = ferrule.load("m.so")
    Path("m.so").unlink()
    assert pickle.loads(pickle.dumps(model))(A, B)[0][0] == 2
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply(model, (A, B))[0][0] == 2


@folders("tvm-0.*9/aot_*", "tvm-0.*9/graph_*", "tvm-0.*9/digits", "tvm-0.19/large_*")
def test_the_corpus(folder):
    packed = folder / "model.so.xz"
    model = ferrule.load(lzma.decompress(packed.read_bytes()) if packed.exists() else folder)
    results = model(*map(np.load, sorted(folder.glob("in*.npy"))))
    results = results if isinstance(results, tuple) else [results]
    for result, path in zip(results, sorted(folder.glob("out*.npy")), strict=True):
        np.testing.assert_allclose(result, np.load(path), rtol=1e-5, strict=True)


@folders("tvm-0.*9/kernels_parallel")
def test_the_corpus_kernels(folder):
    kernels = ferrule.load_module(folder / "model.so")
    a, b = (np.load(folder / f"in{i}.npy") for i in range(2))
    calls = {"vadd": [], "axpy": [0.5, 3], "reverse_workspace": [], "reverse_barrier": [a.copy()]}
    for i, (name, extra) in enumerate(calls.items()):
        result = np.empty_like(a)
        kernels[name](a, b, *extra, result)
        np.testing.assert_allclose(result, np.load(folder / f"out{i}.npy"), rtol=1e-6)


@folders("tvm-0.*9/kernel_call_packed")
def test_the_corpus_kernel_that_calls_its_host(folder):
    @ferrule.register_func("demo.scale", override=True)
    def scale(source, target, factor, shift, text):
        assert text == "hello"
        np.asarray(target)[...] = np.asarray(source) * factor + shift

    result = np.empty((2, 5), np.float32)
    ferrule.load_module(folder / "model.so")["with_callback"](np.load(folder / "in0.npy"), result)
    np.testing.assert_allclose(result, np.load(folder / "out0.npy"), rtol=1e-5)


def test_a_system_library_registers_itself_when_it_is_loaded(corpus):
    folder = corpus / "models/tvm-0.19/system_lib_prefix"
    subprocess.run(["cc", "-shared", folder / "lib0.o", "-o", "system.so"], check=True)
    ferrule.load_module("system.so")
    result = np.empty(16, np.float32)
    ferrule.system_lib("demo_")["scale"](np.load(folder / "in0.npy"), result)
    np.testing.assert_array_equal(result, np.load(folder / "out0.npy"))


def test_the_npu_corpus(corpus):
    for path in sorted(corpus.glob("models/**/*_vela.tflite")):
        model = ferrule.load(path.read_bytes())
        golden = corpus / "models/tflite/golden" / path.name.removesuffix("_vela.tflite")
        inputs = np.fromfile(f"{golden}.inputs.bin", np.int8).reshape(-1, *model.inputs[0].shape)
        assert (
            b"".join(model(x).tobytes() for x in inputs)
            == Path(f"{golden}.outputs.bin").read_bytes()
        )
