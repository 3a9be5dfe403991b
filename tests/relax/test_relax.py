"""Models that the real compiler builds here, against its own machine."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT
from models import (
    CASES,
    W1,
    N,
    R,
    build,
    compiled,
    export,
    floats,
    perceptron,
    relax,
    run_in_tvm,
    tensor,
)

FORMS = [("llvm", "bytecode"), ("llvm", "compiled"), ("c", "bytecode")]
# TVM's `c` target writes code for these that does not compile.
BUILDS = [
    (n, *form) for n in CASES for form in FORMS if form[0] != "c" or n not in ("halves", "sorting")
]


def run(ferrule, path, inputs, *flags):
    np.savez("in.npz", *inputs)
    ferrule("run", path, "--input=@in.npz", "--output=@out.npz", *flags)
    return list(np.load("out.npz").values())


def assert_same(actual, expected):
    for a, e in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(a, e, strict=True)


def signature(ferrule, path):
    description = json.loads(ferrule("inspect", path, "--json"))
    return [
        [(t["name"], t["dtype"], t["shape"]) for t in description[k]] for k in ("inputs", "outputs")
    ]


@pytest.mark.parametrize(("name", "target", "mode"), BUILDS)
def test_results_are_tvms_before_and_after_packing(ferrule, name, target, mode):
    path, inputs = compiled(name, target, mode), CASES[name][1]
    expected = run_in_tvm(path, inputs)
    assert_same(run(ferrule, path, inputs), expected)
    ferrule("pack", path, "-o", "m.frl")
    assert_same(run(ferrule, "m.frl", inputs), expected)


@pytest.mark.peer
def test_the_oldest_release_on_pypi(ferrule):
    python = ROOT / ".venv/oldest-tvm/bin/python"
    subprocess.run([python, Path(__file__).with_name("models.py"), "."], check=True)
    built = sorted(Path().glob("*.so"))
    assert len(built) >= 2 * len(CASES)
    for path in built:
        expected = list(np.load(path.with_suffix(".npz")).values())
        assert_same(run(ferrule, path, CASES[path.stem.partition("_")[0]][1]), expected)
    assert signature(ferrule, "dynamic_llvm_bytecode.so") == signature(ferrule, compiled("dynamic"))


@pytest.mark.parametrize("mode", ["bytecode", "compiled"])
@pytest.mark.parametrize("name", ["perceptron", "shared", "branches", "sorting"])
def test_a_warm_run_of_fixed_shapes_allocates_nothing(ferrule, name, mode):
    np.savez("in.npz", *CASES[name][1])
    command = [
        ferrule.binary.with_name("count_allocations"),
        compiled(name, "llvm", mode),
        "@in.npz",
    ]
    assert subprocess.check_output(command, text=True) == "0\n"


def test_signatures_are_recovered_or_called_unknown(ferrule):
    assert signature(ferrule, compiled("dynamic", "llvm", "compiled")) == [
        [("x", "float32", ["n", 4]), ("y", "float32", ["n", 4])],
        [("output0", "float32", ["n", 4]), ("output1", "float32", ["n * 4"])],
    ]
    assert signature(ferrule, compiled("perceptron"))[1] == [("output0", "float32", [2, 4])]
    unknown = [("output0", "unknown", "unknown")]
    assert signature(ferrule, compiled("perceptron", "llvm", "compiled"))[1] == unknown
    loose = export(build(lambda x: x, x=R.Tensor(ndim=2).asobject()), "loose.so")
    assert signature(ferrule, loose)[0] == [("x", "unknown", ["unknown", "unknown"])]
    assert ferrule("run", loose, "--input=1x1xi8=3") == "result[0]: 1x1xi8=[3]\n"


def test_wrong_inputs_are_named(ferrule):
    def refusal(*values):
        return ferrule.error("run", compiled("dynamic"), *(f"--input={v}" for v in values))

    assert "expected ?x4xf32 (float32[n, 4]) but got 2x3xf32" in refusal("2x3xf32", "2x4xf32")
    assert "'y' of 'main' must be" in refusal("2x4xf32", "3x4xf32")
    assert "axis 0 should be 2" in refusal("2x4xf32", "3x4xf32")
    assert "need a shape and type" in refusal("1", "1")
    assert "give it with --input" in ferrule.error("bench", compiled("dynamic"))


def test_tuples_shapes_and_scalars_are_tensors_to_a_model(ferrule):
    def body(pair, shape, scale):
        return pair[0] + pair[1], scale, shape

    pair = R.Tuple(R.Tensor((4,), "float32"), R.Tensor((4,), "float32")).asobject()
    module = build(body, pair=pair, shape=R.Shape([2, 2]).asobject(), scale=N.ty)
    path = export(module, "m.so")
    assert [name for name, *_ in signature(ferrule, path)[0]] == [
        "pair.0",
        "pair.1",
        "shape",
        "scale",
    ]
    printed = ferrule("run", path, "--input=1", "--input=2", "--input=2 2", "--input=7")
    assert printed == "result[0]: 4xf32=3 3 3 3\nresult[1]: i64=7\nresult[2]: 2xi64=2 2\n"


@pytest.mark.parametrize("mode", ["bytecode", "compiled"])
def test_another_function_is_chosen_by_name(ferrule, mode):
    path, cubed = compiled("branches", "llvm", mode), "result[0]: 4xf32=8 8 8 8\n"
    assert ferrule("run", path, "--entry=twice", "--input=2") == cubed
    assert ferrule("run", path, "--function=twice", "--input=4xf32=2") == cubed
    ferrule("pack", path, "--entry=twice", "-o", "m.frl")
    assert ferrule("run", "m.frl", "--input=2") == cubed
    assert "no function named 'thrice'" in ferrule.error("run", path, "--entry=thrice")


def test_endless_recursion_in_bytecode_is_an_error(ferrule):
    assert "nest past the limit" in ferrule.error(
        "run", compiled("branches"), "--input=1", "--input=100000"
    )


@pytest.mark.parametrize("mode", ["bytecode", "compiled"])
def test_a_missing_built_in_is_named_at_load(ferrule, mode):
    def body(x):
        return relax.Call(relax.ExternFunc("vm.builtin.from_the_future"), [x], None, [x.ty])

    description = json.loads(
        ferrule("inspect", export(build(body, x=tensor((4,))), "m.so", mode=mode), "--json")
    )
    assert description["reason"].endswith("registered: 'vm.builtin.from_the_future'")
    assert description["inputs"][0]["name"] == "x"


def test_a_classic_and_a_relax_model_run_in_one_pipeline(ferrule, model):
    Path("p/metadata").mkdir(parents=True)
    shutil.copy(model, "p/classic.so")
    export(build(lambda x: R.matmul(x, R.const(W1)), x=tensor((4,))), "p/relax.so")
    manifest = {
        "models": ["classic.so", "relax.so"],
        "pkg-inputs": ["0:0:0", "0:0:1"],
        "pkg-outputs": ["1:0:0"],
        "model-connect": [{"from": "0:0:0", "to": ["1:0:0"]}],
    }
    Path("p/metadata/MANIFEST").write_text(json.dumps(manifest))
    a, b = floats(4), floats(4)
    ferrule("pack", "p", "-o", "p.frl")
    for path in ("p", "p.frl"):
        assert_same(run(ferrule, path, [a, b]), run_in_tvm("p/relax.so", [a + b]))
    # Replaced, not overwritten: TVM still has the old file mapped.
    export(build(lambda x: x, x=tensor((N,))), Path("dynamic.so")).replace("p/relax.so")
    assert "needs fixed types and shapes" in ferrule.error("run", "p")


def test_two_builds_are_compared_and_one_is_profiled(ferrule):
    ferrule(
        "compare", compiled("perceptron"), compiled("perceptron", "llvm", "compiled"), "--runs=2"
    )
    assert "matmul" in ferrule("bench", compiled("perceptron"), "--profile", "--runs=2")


@pytest.mark.release_build
@pytest.mark.parametrize("mode", ["bytecode", "compiled"])
def test_a_system_library_links_in(mode):
    module = build(perceptron, x=tensor((2, 4))).with_attr("system_lib_prefix", "perceptron_")
    relax.build(module, "llvm", exec_mode=mode, system_lib=True).export_library("net.tar")
    shutil.unpack_archive("net.tar", format="gztar")
    Path("main.c").write_text("""#include <ferrule/c_api.h>
        #include <stdio.h>
        int main() {
          float x[8] = {1};
          int64_t shape[] = {2, 4};
          const DLTensor input = {x, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape}, *output;
          FerruleModel* model; FerruleExecutor* executor;
          if (FerruleModelLoadLinked("perceptron_", NULL, &model) ||
              FerruleExecutorCreate(model, &executor) ||
              FerruleExecutorRun(executor, &input, 1, &output, NULL))
            return puts(FerruleLastError());
          return printf("%.9g", *(float*)output->data) < 0;
        }""")
    libraries = [BUILD / "lib/libferrule.a", "-lsimdjson", "-lstdc++", "-lm"]
    subprocess.run(
        ["cc", "main.c", f"-I{ROOT}/include", *Path().glob("*.o"), *libraries], check=True
    )
    expected = run_in_tvm(compiled("perceptron"), [np.eye(1, 8, dtype="f4").reshape(2, 4)])[0][0, 0]
    assert np.float32(subprocess.check_output(["./a.out"])) == expected
