"""Calls in both directions."""

import threading
import traceback
import weakref

import ferrule
import numpy as np
import pytest
from fixtures import kernel, library, misaligned, run_script

pytestmark = pytest.mark.release_build


@pytest.fixture
def hook():
    yield lambda function: ferrule.register_func("test.hook", function, override=True)
    ferrule.remove_global_func("test.hook")


def test_the_registry():
    @ferrule.register_func("test.twice")
    def twice(x):
        return 2 * x

    assert (twice(1), ferrule.get_global_func("test.twice")(2)) == (2, 4)
    assert "test.twice" in ferrule.list_global_func_names()
    with pytest.raises(ValueError, match="already registered"):
        ferrule.register_func("test.twice", print)
    with pytest.raises(KeyError, match=r"did you mean 'test\.twice'"):
        ferrule.get_global_func("test.twic")
    gone = weakref.ref(twice)
    del twice
    assert ferrule.remove_global_func("test.twice")
    assert gone() is None
    assert ferrule.get_global_func("test.twice", allow_missing=True) is None


def test_modules():
    module = ferrule.load_module(library("kernels"))
    assert ("add_one" in module, "other" in module) == (True, False)
    assert (module.type_key, module.imports) == ("library", [])
    module.import_module(ferrule.load_module(library("graph_kernels").read_bytes()))
    module.save("m.frl")
    assert "blend" in ferrule.load_module("m.frl").imports[0].list_functions()
    assert ferrule.system_lib("none_").list_functions() == []
    with pytest.raises(FileNotFoundError):
        ferrule.load_module("missing.so")


def test_a_cpp_plug_in_shares_the_runtime():
    ferrule.load_module(library("plugin"))
    assert ferrule.get_global_func("demo.add")(1, 2) == 3
    with pytest.raises(OverflowError, match="int8"):
        ferrule.get_global_func("demo.add")(1, 200)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ferrule.empty(4),
        lambda: misaligned([0] * 4),
        lambda: np.zeros(8, np.float32)[::-2],
        lambda: np.zeros(4, ">f4"),
        lambda: np.zeros(4, "u1,f4")["f1"],
    ],
)
def test_a_kernel_reads_and_writes_any_array(make):
    x, y = make(), make()
    x[:] = [1, 2, 3, 4]
    kernel("add_one")(x, y)
    kernel("add_one")(y, y)
    assert (x.tolist(), y.tolist()) == ([1, 2, 3, 4], [3, 4, 5, 6])


def test_a_read_only_array_is_read_and_never_written():
    x, y = ferrule.empty(2), ferrule.empty(2)
    x[:] = 1
    x.flags.writeable = False
    kernel("add_one")(x, y)
    with pytest.raises(ValueError, match="read-only"):
        kernel("add_one")(y, x)
    ferrule.from_dlpack(x).numpy()[:] = 9
    assert (x.tolist(), y.tolist()) == ([1, 1], [2, 2])


def test_a_callee_may_keep_an_array():
    kept = []
    array = np.arange(3.0)
    ferrule.convert(kept.append)(array)
    ferrule.convert(len)(np.zeros(5).tolist())
    gone = weakref.ref(array)
    del array
    assert kept[0].numpy().tolist() == [0, 1, 2]
    kept.clear()
    assert gone() is None


def test_generated_code_calls_python_by_name(hook):
    kept = []

    def fill(tensor):
        kept.append(tensor)
        np.asarray(tensor)[:] = 7

    hook(fill)
    x = misaligned([1, 2])
    kernel("call_hook")(x)
    assert x.tolist() == [7, 7]
    del x
    assert kept[0].numpy().tolist() == [7, 7]


def test_worker_threads_call_python(hook):
    threads = set()
    together = threading.Barrier(3, timeout=60)
    hook(lambda: threads.add((together.wait(), threading.get_ident())[1]))
    ferrule.set_num_threads(3)
    try:
        kernel("call_hook_in_parallel")()
    finally:
        ferrule.set_num_threads(0)
    assert len(threads) == 3


@pytest.mark.parametrize("name", ["call_hook", "call_hook_in_parallel"])
def test_an_exception_comes_back_as_itself(hook, name):
    error = KeyboardInterrupt("mine")

    def raises_it():
        raise error

    hook(raises_it)
    with pytest.raises(KeyboardInterrupt) as caught:
        kernel(name)()
    assert caught.value is error
    assert "raises_it" in [frame.name for frame in traceback.extract_tb(error.__traceback__)]


def test_errors_are_ordinary_exceptions():
    with pytest.raises(IndexError, match=r"^far$"):
        kernel("fail")("IndexError: far")
    with pytest.raises(RuntimeError, match="OddError: what"):
        kernel("fail")("OddError: what")


def test_the_gil_is_released_unless_the_caller_opts_out():
    import ctypes

    address = ctypes.cast(ctypes.pythonapi.PyGILState_Check, ctypes.c_void_p)
    holds_gil = kernel("call_address")
    assert holds_gil(address) == 0
    holds_gil.release_gil = False
    assert holds_gil(address) == 1


def test_a_million_calls_leak_nothing():
    script = """
        import pathlib, sys, ferrule, numpy as np
        kernels, model = ferrule.load_module(sys.argv[1]), ferrule.load(sys.argv[2])
        add_one, identity, fail = kernels["add_one"], kernels["identity"], kernels["fail"]
        echo, divide = ferrule.convert(lambda v: v), ferrule.convert(lambda: 1 / 0)
        x, image = np.zeros(8, np.float32), np.zeros((8, 8), np.uint8)
        ferrule.set_num_threads(1)

        def work(times):
            for i in range(times):
                add_one(x, x[::-1]), identity("text"), identity(i), model(image)
                model.inputs[0].name
                np.from_dlpack(echo(x)), echo([x, {"k": b"v"}, print]), echo(x).__dlpack__()
                for failing, args in (fail, ["no"]), (divide, []):
                    try:
                        failing(*args)
                    except (RuntimeError, ZeroDivisionError):
                        pass
            # Not getrusage, whose peak starts at the parent's.
            resident = pathlib.Path("/proc/self/status").read_text().split("VmRSS:")[1].split()[0]
            return int(resident), sys.getallocatedblocks(), sys.getrefcount(x)

        print(*np.subtract(*[work(2000), work(100_000)][::-1]))
    """
    kilobytes, blocks, references = map(
        int, run_script(script, library("kernels"), library("digits")).split()
    )
    assert (kilobytes < 1000, blocks < 200, references) == (True, True, 0)
