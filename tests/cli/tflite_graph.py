"""Writes small TensorFlow Lite models, compiles them with Vela, and runs them with LiteRT."""

import subprocess
import sys
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

ACCELERATORS = ["u55-32", "u55-64", "u55-128", "u55-256", "u65-256", "u65-512"]


def filled(kind, **fields):
    table = getattr(schema, kind + "T")()
    for name, value in fields.items():
        assert hasattr(table, name), name
        setattr(table, name, value)
    return table


class Graph:
    """Tensors are indices. What is not given is drawn from the seeded generator."""

    def __init__(self, dtype, seed):
        self.dtype = np.dtype(dtype)
        self.random = np.random.default_rng(seed)
        self.graph = filled("SubGraph", tensors=[], operators=[], inputs=[], outputs=[])
        self.model = filled(
            "Model", version=3, subgraphs=[self.graph], operatorCodes=[], buffers=[filled("Buffer")]
        )

    def between(self, lowest, highest):
        return int(self.random.integers(lowest, highest + 1))

    def pick(self, *choices):
        return choices[self.between(0, len(choices) - 1)]

    def values(self, shape, dtype=None):
        limits = np.iinfo(dtype or self.dtype)
        return self.random.integers(limits.min, limits.max + 1, shape).astype(limits.dtype)

    def spanning(self, reach):
        """A scale and zero point for values of about -reach to reach."""
        limits = np.iinfo(self.dtype)
        scale = self.random.uniform(0.8, 1.2) * 2 * reach / (limits.max - limits.min)
        middle = (limits.max + limits.min + 1) // 2
        return scale, 0 if limits.bits == 16 else middle + self.between(-20, 20)

    def shape(self, tensor):
        return list(self.graph.tensors[tensor].shape)

    def quantization(self, tensor):
        found = self.graph.tensors[tensor].quantization
        return found.scale[0], found.zeroPoint[0]

    def tensor(self, shape, quantization, dtype=None, axis=0):
        tensor = filled(
            "Tensor",
            name=f"t{len(self.graph.tensors)}",
            shape=list(shape),
            type=getattr(schema.TensorType, np.dtype(dtype or self.dtype).name.upper()),
        )
        if quantization:
            scales = np.atleast_1d(quantization[0]).tolist()
            tensor.quantization = filled(
                "QuantizationParameters",
                scale=scales,
                zeroPoint=[quantization[1]] * len(scales),
                quantizedDimension=axis,
            )
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def input(self, shape, quantization=None):
        self.graph.inputs.append(self.tensor(shape, quantization or self.spanning(4)))
        return self.graph.inputs[-1]

    def constant(self, array, quantization=None, axis=0):
        array = array if isinstance(array, np.ndarray) else np.array(array, np.int32)
        tensor = self.tensor(array.shape, quantization, array.dtype, axis)
        self.graph.tensors[tensor].buffer = len(self.model.buffers)
        self.model.buffers.append(filled("Buffer", data=np.frombuffer(array.tobytes(), np.uint8)))
        return tensor

    def op(self, name, inputs, outputs, options=None, **fields):
        code = getattr(schema.BuiltinOperator, name)
        operator = filled(
            "Operator",
            opcodeIndex=len(self.model.operatorCodes),
            inputs=inputs,
            outputs=np.atleast_1d(outputs).tolist(),
        )
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            operator.builtinOptions = filled(options + "Options", **fields)
        self.model.operatorCodes.append(
            filled("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127))
        )
        self.graph.operators.append(operator)
        return outputs

    def save(self, outputs, path="model.tflite"):
        self.graph.outputs = np.atleast_1d(outputs).tolist()
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        Path(path).write_bytes(builder.Output())
        return Path(path)


def vela(source, accelerator, *flags):
    done = subprocess.run(
        [
            *[sys.executable, "-m", "ethosu.vela", source, "--output-dir=."],
            *[f"--accelerator-config=ethos-{accelerator}", *flags],
        ],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return Path(source.stem + "_vela.tflite")


def reference(source, inputs, runs=1):
    interpreter = Interpreter(str(source), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    interpreter.allocate_tensors()
    for _ in range(runs):
        for details, value in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], value)
        interpreter.invoke()
    return [interpreter.get_tensor(o["index"]) for o in interpreter.get_output_details()]


def emulate(ferrule, compiled, inputs, outputs=1, flags=()):
    for i, value in enumerate(inputs):
        np.save(f"in{i}.npy", value)
    ferrule(
        *["run", compiled, *flags],
        *[f"--input=@in{i}.npy" for i in range(len(inputs))],
        *[f"--output=@out{i}.npy" for i in range(outputs)],
    )
    return [np.load(f"out{i}.npy") for i in range(outputs)]
