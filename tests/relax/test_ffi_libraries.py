"""Hand-written kernel libraries, with and without the real libtvm_ffi.so in the process."""

import subprocess
from pathlib import Path

import pytest
import tvm_ffi
from fixtures import run_script

PEER = Path(tvm_ffi.__file__).parent
IN_C = """#include <tvm/ffi/c_api.h>
int __tvm_ffi_greet(void* self, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
  const TVMFFIByteArray text = {"hello from C", 12};
  if (count == 0) return TVMFFIStringFromByteArray(&text, result);
  TVMFFIErrorSetRaisedFromCStr("ValueError", "no arguments, please");
  return -1;
}
int helper(int x) { return x; }
"""
SCRIPT = """
    import sys, ferrule, numpy as np, pytest
    {before}
    kernels = ferrule.load_module(sys.argv[1])
    {after}
    assert kernels["doubled"](np.arange(6, dtype="f4")[::2]).numpy().tolist() == [0, 4, 8]
    with pytest.raises(TypeError, match="not int64"):
        kernels["doubled"](np.arange(3))
    for text in ["hi", "more than seven bytes"]:
        *values, pick = kernels["describe"](text, [4, 5])
        assert values == [text + "!", text.encode(), 5, (4, 5)]
    assert pick(0) == 4
    with pytest.raises(IndexError):
        pick(2)
    assert kernels["apply"](lambda text, five: [text[2:6], five()]) == ["long", 5]
    with pytest.raises(TypeError, match="Map"):
        kernels["make_map"]()
    with pytest.raises(TypeError, match="Map"):
        kernels["describe"]("", [{{}}])
    assert kernels["kind_of_failure"](lambda: 1 / 0) == "ZeroDivisionError"
    error = LookupError()
    def fail(*_):
        raise error
    with pytest.raises(LookupError) as caught:
        kernels["apply"](fail)
    assert caught.value is error
    counter = kernels["make_counter"]()
    assert counter.type_key == "test.Counter"
    assert (kernels["count"](counter), kernels["count"](counter)) == (1, 2)
    assert ferrule.get_global_func("test.square")(7) == 49
    again = ferrule.load_module(kernels.to_bytes())
    assert (again["count"](counter), ferrule.get_global_func("test.square")(3)) == (3, 9)
    if "tvm_ffi" in sys.modules:
        assert tvm_ffi.convert(lambda x: [x])("still works")[0] == "still works"
"""


def compile_library(compiler, source, path, *flags):
    links = [f"-L{PEER}/lib", "-ltvm_ffi", "-Wl,-z,now"]
    subprocess.run(
        [compiler, "-shared", "-fPIC", f"-I{PEER}/include", *flags, source, *links, "-o", path],
        check=True,
    )
    return path


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    source = Path(__file__).with_name("kernels_on_tvm_ffi.cc")
    return compile_library(
        "c++", source, tmp_path_factory.mktemp("ffi") / "kernels.so", "-std=c++17"
    )


def test_a_library_in_c(ferrule):
    Path("greet.c").write_text(IN_C)
    path = compile_library("cc", "greet.c", "greet.so")
    assert "hello from C" in ferrule("run", path)
    assert "no arguments, please" in ferrule.error("run", path, "--input=1")
    assert "no function named 'helper'" in ferrule.error("run", path, "--function=helper")


def test_a_library_in_cpp_from_the_command_line(ferrule, kernels):
    ferrule("pack", kernels, "-o", "k.frl")
    assert (
        ferrule("run", "k.frl", "--function=doubled", "--input=2xf32=1 2")
        == "result[0]: 2xf32=2 4\n"
    )
    assert ferrule("call", f"--module={kernels}", "test.square", "i64=3") == "result[0]: i64=9\n"


@pytest.mark.release_build
@pytest.mark.parametrize("when", ["never", "before", "after"])
def test_everything_crosses_both_ways(kernels, when):
    run_script(SCRIPT.format(**{"before": "", "after": "", when: "import tvm_ffi"}), kernels)


@pytest.mark.release_build
def test_a_library_that_the_real_runtime_opened_first_still_reports_errors(kernels):
    script = """
        import sys, ferrule, tvm_ffi, numpy as np, pytest
        theirs = tvm_ffi.load_module(sys.argv[1])
        ours = ferrule.load_module(sys.argv[1])
        for module in (ours, theirs):
            assert module["describe"]("hi", [1])[0] == "hi!"
            with pytest.raises(TypeError, match="not int64"):
                module["doubled"](np.arange(3))
    """
    run_script(script, kernels)
