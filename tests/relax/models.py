"""Small Relax models, and what the real compiler and its own machine make of them."""

import functools
import sys
import tempfile
from pathlib import Path

import numpy as np
import tvm
from tvm import relax
from tvm.script import ir as I
from tvm.script import relax as R

INCLUDE = Path(__file__).resolve().parents[2] / "include"
SCRATCH = tempfile.TemporaryDirectory()
RANDOM = np.random.default_rng(0)
W1, W2 = RANDOM.normal(size=(4, 300)).astype("f4"), RANDOM.normal(size=(300, 4)).astype("f4")


def floats(*shape):
    return RANDOM.normal(size=shape).astype("f4")


def build(make, **parameters):
    """One function, `main`, whose body is `make` applied to its parameters."""
    variables = [relax.Var(name, kind) for name, kind in parameters.items()]
    builder = relax.BlockBuilder()
    with builder.function("main", variables):
        builder.emit_func_output(make(*variables))
    return builder.get()


def perceptron(x):
    return R.matmul(R.nn.relu(R.matmul(x, R.const(W1))), R.const(W2))


def tensor(shape, dtype="float32"):
    return R.Tensor(shape, dtype).asobject()


N = tvm.tirx.Var("n", "int64")


@I.ir_module
class Control:
    @R.function
    def main(x: R.Tensor((4,), "float32"), times: R.Tensor((), "int32")) -> R.Tensor(
        (4,), "float32"
    ):
        if R.greater(times, R.const(0, "int32")):
            y = Control.main(R.add(x, x), R.subtract(times, R.const(1, "int32")))
        else:
            y = x
        return y

    @R.function
    def adder(x: R.Tensor((4,), "float32")):
        @R.function
        def add(y: R.Tensor((4,), "float32")) -> R.Tensor((4,), "float32"):
            return R.add(x, y)

        return add

    @R.function
    def twice(x: R.Tensor((4,), "float32")):
        @R.function
        def multiply(y: R.Tensor((4,), "float32")) -> R.Tensor((4,), "float32"):
            return R.multiply(x, y)

        return multiply(multiply(x))


def unique(x):
    return R.unique(x, sorted=False, return_index=True, return_inverse=True, return_counts=True)


TIES = RANDOM.integers(-3, 4, (3, 17, 2))
CASES = {
    "perceptron": (lambda: build(perceptron, x=tensor((2, 4))), [floats(2, 4)]),
    "dynamic": (
        lambda: build(
            lambda x, y: (perceptron(x + y), R.reshape(x, (-1,))),
            x=tensor((N, 4)),
            y=tensor((N, 4)),
        ),
        [floats(5, 4), floats(5, 4)],
    ),
    "empty": (lambda: build(lambda x: x + x, x=tensor((N, 4))), [floats(0, 4)]),
    "shared": (
        lambda: build(lambda x: (x, R.const(W1), R.reshape(x, (2, 2)), x), x=tensor((4,))),
        [floats(4)],
    ),
    "bools": (
        lambda: build(
            lambda c, x: R.logical_and(c, x > x * x), c=tensor((9,), "bool"), x=tensor((9,))
        ),
        [floats(9) > 0, floats(9)],
    ),
    "halves": (lambda: build(lambda x: x * x, x=tensor((9,), "float16")), [floats(9).astype("f2")]),
    "branches": (lambda: relax.transform.LambdaLift()(Control), [floats(4), np.array(3, "i4")]),
    "sorting": (
        lambda: build(
            lambda x: (
                R.sort(x, 1, True),
                R.argsort(x, 1),
                R.argsort(x, 0, True, "int64"),
                R.topk(x, 3, 1),
                R.topk(x, 1, -1, "indices", False),
                R.topk(x, 2, 0, "values"),
            ),
            x=tensor((3, 17, 2)),
        ),
        [TIES.astype("f4")],
    ),
    "sets": (
        lambda: build(
            lambda x, y: (R.unique(x), unique(y), R.unique(x, axis=1), R.nonzero(x)),
            x=tensor((3, 17, 2), "int64"),
            y=tensor((102,)),
        ),
        [TIES // 4, TIES.ravel().astype("f4")],
    ),
}


def export(module, path, target="llvm", mode="bytecode"):
    """The `c` target's code is compiled against our headers alone."""

    def with_our_headers(output, sources, **_):
        tvm.support.cc.create_shared(output, sources, options=[f"-I{INCLUDE}", "-w"])

    with tvm.transform.PassContext(config={"tirx.disable_vectorize": target == "c"}):
        executable = relax.build(module, target, exec_mode=mode)
    executable.export_library(
        str(path), **({"fcompile": with_our_headers} if target == "c" else {})
    )
    return path


@functools.cache
def compiled(name, target="llvm", mode="bytecode"):
    return export(CASES[name][0](), Path(SCRATCH.name, f"{name}_{target}_{mode}.so"), target, mode)


def flatten(value):
    if isinstance(value, tvm.runtime.Tensor):
        return [value.numpy()]
    return [leaf for item in value for leaf in flatten(item)]


def run_in_tvm(path, inputs, function="main"):
    machine = relax.VirtualMachine(tvm.runtime.load_module(str(path)), tvm.cpu())
    return flatten(machine[function](*map(tvm.runtime.tensor, inputs)))


if __name__ == "__main__":
    for name, (make, inputs) in CASES.items():
        for mode in ("bytecode", "compiled"):
            path = export(make(), Path(sys.argv[1], f"{name}_llvm_{mode}.so").resolve(), mode=mode)
            np.savez(path.with_suffix(".npz"), *run_in_tvm(path, inputs))
