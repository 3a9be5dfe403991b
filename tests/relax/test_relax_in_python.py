"""The Relax machine through the Python package, with real TVM in the same process."""

import threading
from concurrent.futures import ThreadPoolExecutor

import ferrule
import numpy as np
import pytest
from fixtures import library, misaligned, run_script
from models import CASES, W1, N, R, build, compiled, export, floats, relax, run_in_tvm, tensor, tvm

pytestmark = pytest.mark.release_build
X = np.array([1, 2, 3, 4], np.float32)


def test_results_belong_to_the_caller():
    export(CASES["shared"][0](), "m.so")
    ferrule.load("m.so").save("m.frl")
    model, x = ferrule.load("m.frl"), ferrule.empty(4)
    x[:] = X
    results = model(x)
    for i, result in enumerate(results):
        result[...] = -i
    np.testing.assert_array_equal(model(x)[1], W1)
    del model
    assert ([r.flat[0] for r in results], x.tolist()) == ([0, -1, -2, -3], X.tolist())


@pytest.mark.parametrize("mode", ["bytecode", "compiled"])
def test_results_go_into_out_if_it_fits(mode):
    model, x = ferrule.load(compiled("perceptron", "llvm", mode)), floats(2, 4)
    np.testing.assert_array_equal(model(x, out=np.empty((4, 2), "f4").T), model(x))
    with pytest.raises(ValueError, match=r"float32\[2, 4\]"):
        model(x, out=np.empty((3, 4), "f4"))


def test_memory_stays_bounded_as_shapes_vary_and_can_be_trimmed():
    script = """
        import ctypes, mmap, sys, pathlib, ferrule, numpy as np

        def resident():
            return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

        # As in a long-lived process, malloc keeps freed blocks of up to 32 MiB.
        M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 1 << 30)
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 32 << 20)
        model, x = ferrule.load(sys.argv[1]), ferrule.empty(16 << 20)
        x[:] = 1
        before = resident()
        for size in np.geomspace(1 << 20, len(x), 60).astype(int):
            assert model(x[:size])[-1] == 2
        print((resident() - before) / x.nbytes)
        model.trim()
        print((resident() - before) / x.nbytes)
    """
    path = export(build(lambda x: (x + x) * x, x=tensor((N,))), "m.so")
    held, trimmed = map(float, run_script(script, path).split())
    assert held < 3 * 2  # The largest run needs two tensors of that size.
    assert trimmed < 0.1


@pytest.mark.parametrize("mode", ["bytecode", "compiled"])
def test_tvms_function_table(mode):
    machine = ferrule.load_module(compiled("branches", "llvm", mode))["vm_load_executable"]()
    machine["vm_initialization"](1, 0, 2)
    with pytest.raises(NotImplementedError, match="CUDA"):
        machine["vm_initialization"](2, 0, 2, 1, 0, 2)
    assert (
        machine["get_function_arity"]("main"),
        machine["get_function_param_name"]("main", 1),
    ) == (2, "times")
    with pytest.raises(ValueError, match="call set_input"):
        machine["invoke_stateful"]("twice")
    machine["set_input"]("twice", misaligned(X))
    machine["invoke_stateful"]("twice")
    assert machine["get_output_arity"]("twice") == -1
    assert machine["get_output"]("twice").numpy().tolist() == [1, 8, 27, 64]
    machine["save_function"]("twice", "saved", True, X)
    assert machine["saved"]().numpy().tolist() == [1, 8, 27, 64]

    add = machine["adder"](X)
    assert machine["invoke_closure"](add, X).numpy().tolist() == [2, 4, 6, 8]
    del machine
    assert add(misaligned(X)).numpy().tolist() == [2, 4, 6, 8]


def test_a_model_calls_python_which_keeps_the_input():
    kept = []
    ferrule.register_func("test.keep", lambda x: kept.append(x) or x, override=True)

    def body(x):
        return R.call_pure_packed("test.keep", x, ty_args=x.ty) + x

    x = ferrule.empty(4)
    x[:] = X
    assert ferrule.load(export(build(body, x=tensor((4,))), "m.so"))(x).tolist() == [2, 4, 6, 8]
    x[:] = 0
    assert kept[0].numpy().tolist() == X.tolist()


def test_the_two_generations_call_each_other():
    from tvm.script import tirx as T

    @T.prim_func
    def forward(a: T.Buffer((4,), "float32"), b: T.Buffer((4,), "float32")):
        T.evaluate(T.call_packed("test.classic", a, b))

    tvm.compile(forward, "llvm").export_library("current.so")
    classic = ferrule.load_module(library("kernels"))
    ferrule.register_func("test.classic", classic["add_one"], override=True)
    ferrule.register_func("test.hook", ferrule.load_module("current.so")["forward"], override=True)
    y = np.zeros(4, np.float32)
    classic["call_hook"](X, y)
    assert y.tolist() == [2, 3, 4, 5]
    with pytest.raises(ValueError, match="shape"):
        classic["call_hook"](X, y[:3])


def test_sorting_and_sets_agree_with_numpy():
    call = ferrule.get_global_func
    random = np.random.default_rng(0)
    for dtype in ["i1", "u1", "i4", "u8", "f2", "f4", "f8", "?"]:
        x = random.integers(-3, 4, (4, 9, 3)).astype(dtype)
        if dtype.startswith("f"):
            x.flat[:4] = [np.nan, -0.0, np.inf, -np.inf]
        for axis in (0, 1, -1):
            order = np.empty(x.shape, np.int64)
            call("tvm.contrib.sort.argsort")(x, order, axis, True)
            np.testing.assert_array_equal(order, np.argsort(x, axis, kind="stable"))
        ours = call("relax.run.unique")(x, True, True, True, True)
        for a, e in zip(ours, np.unique(x.ravel(), True, True, True), strict=True):
            np.testing.assert_array_equal(a, e)
        np.testing.assert_array_equal(call("relax.run.nonzero")(x), np.nonzero(x))
    with pytest.raises(ValueError, match="shape of a sorted"):
        call("tvm.contrib.sort.sort")(X, np.empty(5, "f4"), 0, True)


def test_views_and_assertions():
    def body(x):
        return R.memory.ensure_zero_offset(
            R.memory.view(x, R.shape([2]), None, relax.prim_value(4))
        ) * R.const(2.0)

    assert ferrule.load(export(build(body, x=tensor((4,))), "m.so"))(X).tolist() == [4, 6]
    with pytest.raises(AssertionError, match="too big"):
        ferrule.get_global_func("relax.run.assert_op")(np.array(False), "too big")


@pytest.mark.parametrize("order", ["ours, theirs", "theirs, ours"])
def test_both_runtimes_use_one_file_whichever_comes_first(order):
    script = f"""
        import sys, numpy as np

        def ours():
            import ferrule
            return ferrule.load_module(sys.argv[1]), lambda x: x

        def theirs():
            import tvm
            module = tvm.runtime.load_module(sys.argv[1])
            return tvm.relax.VirtualMachine(module, tvm.cpu()), tvm.runtime.tensor

        for module, wrap in [load() for load in ({order})]:
            print(module["main"](wrap(np.ones((2, 4), "f4"))).numpy()[0, 0])
            try:
                module["main"](wrap(np.ones((2, 4), "f8")))
            except (TypeError, ValueError) as error:
                print("float64" in str(error))
    """
    path = compiled("perceptron", "llvm", "compiled")
    expected = run_in_tvm(path, [np.ones((2, 4), "f4")])[0][0, 0]
    assert run_script(script, path) == f"{expected!s}\nTrue\n" * 2


def test_recursion_on_a_small_stack_is_an_error():
    model = ferrule.load(compiled("branches"))
    usual = threading.stack_size(256 << 10)
    with ThreadPoolExecutor(1) as pool:
        shallow, deep = (pool.submit(model, X, np.array(n, "i4")) for n in (20, 1900))
    threading.stack_size(usual)
    np.testing.assert_array_equal(shallow.result(), X * 2**20)
    with pytest.raises(RuntimeError, match="this thread's stack"):
        deep.result()
