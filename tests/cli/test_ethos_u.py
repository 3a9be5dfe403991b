"""The emulator against golden outputs, and against LiteRT on models that Vela compiles here."""

import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from tflite_cases import CASES, convolution, network
from tflite_graph import ACCELERATORS, Graph, emulate, reference, schema, vela

TYPES = ["int8", "uint8", "int16"]
LSTM = "UNIDIRECTIONAL_SEQUENCE_LSTM"

# LiteRT has no reference kernel for these, or Vela keeps them off the NPU.
MISSING = {
    "uint8": f"ABS BATCH_MATMUL ELU EXP LOG NEG PRELU RSQRT SQUARED_DIFFERENCE {LSTM}",
    "int16": "ARG_MAX BATCH_MATMUL ELU GELU HARD_SWISH LOG PRELU RELU_0_TO_1 RELU_N1_TO_1 RSQRT "
    f"SQUARED_DIFFERENCE {LSTM}",
}
# For this, Vela 5.2 emits a clamp to 0..127.
MISCOMPILED = {"uint8": "TRANSPOSE"}
# These may be off by one; docs/npu.md says why.
INEXACT = {
    "int8": f"FULLY_CONNECTED SUM {LSTM}",
    "uint8": "FULLY_CONNECTED SUM",
    "int16": "FULLY_CONNECTED LEAKY_RELU LOGISTIC MUL RELU SUM TANH",
}


def listed(table, name, dtype):
    return name in table.get(dtype, "").split()


def cases():
    """`make test` takes each case once; `make test-full` takes it on every accelerator."""
    pairs = [(name, dtype) for name in CASES for dtype in TYPES]
    for index, (name, dtype) in enumerate(pairs):
        if listed(MISSING, name, dtype) or listed(MISCOMPILED, name, dtype):
            continue
        for seed in range(len(ACCELERATORS)):
            quick = seed == (index + index // 6) % len(ACCELERATORS)
            yield pytest.param(name, dtype, seed, marks=[] if quick else pytest.mark.peer)


def largest_error(ferrule, g, source, compiled):
    inputs = [g.values(g.shape(tensor)) for tensor in g.graph.inputs]
    expected = reference(source, inputs)
    actual = emulate(ferrule, compiled, inputs, len(expected))
    assert [(a.shape, a.dtype) for a in actual] == [(e.shape, e.dtype) for e in expected]
    return max(abs(a.astype(int) - e).max() for a, e in zip(actual, expected, strict=True))


@pytest.mark.parametrize(("name", "dtype", "seed"), list(cases()))
def test_an_operator_matches_the_reference_kernel(ferrule, name, dtype, seed):
    g = Graph(dtype, seed)
    source = g.save(CASES[name](g))
    error = largest_error(ferrule, g, source, vela(source, ACCELERATORS[seed]))
    assert error <= listed(INEXACT, name, dtype)


@pytest.mark.parametrize(
    "flags",
    ["--optimise=Size", "--cop-format=COP2 --separate-io-regions", "--debug-force-legacy-core"],
)
def test_velas_options_do_not_change_the_result(ferrule, flags):
    g = Graph("int8", 7)
    source = g.save(network(g))
    assert largest_error(ferrule, g, source, vela(source, "u65-512", *flags.split())) == 0


@pytest.mark.parametrize("without", ["AVX512F", "AVX2", "SSE4_2"])
def test_each_instruction_set_gives_the_same_result(ferrule, monkeypatch, without):
    g = Graph("int8", 8)
    source = g.save(network(g))
    compiled = vela(source, "u55-128")
    monkeypatch.setenv("GLIBC_TUNABLES", f"glibc.cpu.hwcaps=-{without}")
    assert largest_error(ferrule, g, source, compiled) == 0


def assert_golden(ferrule, corpus, compiled):
    golden = corpus / "models/tflite/golden" / compiled.name.removesuffix("_vela.tflite")
    shape = json.loads(ferrule("inspect", compiled, "--json"))["inputs"][0]["shape"]
    inputs = np.fromfile(f"{golden}.inputs.bin", np.int8).reshape(-1, *shape)
    actual = [emulate(ferrule, compiled, [sample])[0] for sample in inputs]
    assert np.array(actual).tobytes() == Path(f"{golden}.outputs.bin").read_bytes(), compiled
    ferrule("pack", compiled, "-o", "packed.frl")
    np.testing.assert_array_equal(emulate(ferrule, "packed.frl", [inputs[0]])[0], actual[0])


def test_files_from_older_vela_give_the_golden_outputs(ferrule, corpus):
    files = sorted(corpus.glob("models/**/*_vela.tflite"))
    assert files
    for compiled in files:
        assert_golden(ferrule, corpus, compiled)


@pytest.mark.parametrize("accelerator", ["u55-128", "u65-512"])
def test_files_from_current_vela_give_the_golden_outputs(ferrule, corpus, accelerator):
    sources = [f for f in corpus.glob("models/tflite/*.tflite") if "_vela" not in f.name]
    assert sources
    for source in sources:
        assert_golden(ferrule, corpus, vela(source, accelerator))


def test_cpu_operators_around_and_between_npu_operators(ferrule):
    g = Graph("int8", 1)
    shape = [1, 9, 9, 4]
    g.graph.inputs = [g.tensor(shape, None, np.float32)]
    x = g.graph.inputs[0]
    for _ in range(2):
        x = convolution(g, g.op("QUANTIZE", [x], g.tensor(g.shape(x), g.spanning(3))))
        x = g.op("DEQUANTIZE", [x], g.tensor(g.shape(x), None, np.float32))
    source = g.save(x)
    inputs = [g.random.normal(size=shape).astype(np.float32)]
    compiled = vela(source, "u55-64")
    assert ferrule("inspect", compiled).split().count("npu") == 2
    np.testing.assert_array_equal(emulate(ferrule, compiled, inputs), reference(source, inputs))


def test_an_executor_keeps_state_between_runs(ferrule):
    g = Graph("int8", 2)
    source = g.save(CASES[LSTM](g))
    inputs = [g.values(g.shape(g.graph.inputs[0]))]
    inputs[0].tofile("x.bin")
    runs = 3
    command = [
        ferrule.binary.with_name("run_repeatedly"),
        vela(source, "u55-128"),
        "x.bin",
        str(runs),
    ]
    actual = np.frombuffer(subprocess.check_output(command), np.int8).reshape(2, runs, -1)
    expected = np.array([reference(source, inputs, n + 1)[0].ravel() for n in range(runs)], int)
    assert abs(expected[0] - expected[1]).max() > 1
    assert abs(actual - expected).max() <= 1
    compiled = vela(source, "u55-128", "--cop-format=COP2", "--separate-io-regions")
    assert "without --separate-io-regions" in ferrule.error("run", compiled)


def test_state_that_is_also_an_input_is_refused(ferrule):
    g = Graph("int8", 2)
    compiled = vela(g.save(CASES[LSTM](g)), "u55-128")
    model = schema.ModelT.InitFromPackedBuf(compiled.read_bytes(), 0)
    graph = model.subgraphs[0]
    graph.inputs = [*graph.inputs, next(i for i, t in enumerate(graph.tensors) if t.isVariable)]
    g.model, g.graph = model, graph
    assert "both an input and state" in ferrule.error("run", g.save(graph.outputs))


def test_floats_are_converted_as_litert_converts_them(ferrule):
    def model(with_floats):
        g = Graph("int8", 2)
        x = g.input([1, 9, 9, 4], (0.25, 3))
        if with_floats:
            g.graph.inputs = [g.tensor(g.shape(x), None, np.float32)]
            g.op("QUANTIZE", g.graph.inputs, x)
        y = convolution(g, x)
        if with_floats:
            y = g.op("DEQUANTIZE", [y], g.tensor(g.shape(y), None, np.float32))
        return g.save(y, f"floats_{with_floats}.tflite")

    # Every other value is a tie, and the ends are out of range.
    inputs = [(np.arange(-162, 162, dtype=np.float32) * 0.375).reshape(1, 9, 9, 4)]
    actual = emulate(ferrule, vela(model(False), "u55-32"), inputs, flags=["--float-outputs"])
    np.testing.assert_array_equal(actual, reference(model(True), inputs))


def test_what_cannot_run_says_what_to_do(ferrule):
    g = Graph("int8", 3)
    x = convolution(g)
    x = g.op("DEQUANTIZE", [x], g.tensor(g.shape(x), None, np.float32))
    source = g.save(g.op("SIN", [x], g.tensor(g.shape(x), None, np.float32)))
    assert "vela model.tflite" in ferrule.error("run", source)
    assert "U85" in ferrule.error("run", vela(source, "u85-128"))
    assert "tflite.op.SIN" in ferrule.error("run", vela(source, "u55-128"))


def test_a_damaged_file_runs_or_is_refused(ferrule):
    g = Graph("int8", 4)
    x = convolution(g, convolution(g, g.input([1, 9, 9, 3])), depthwise=True)
    content = vela(g.save(CASES["SOFTMAX"](g, x)), "u55-128").read_bytes()
    np.save("x.npy", g.values([1, 9, 9, 3]))
    stream, rng, outcomes = content.index(b"COP1"), random.Random(0), set()
    for _ in range(400):
        damaged = bytearray(content)
        at = rng.choice([rng.randrange(len(content)), stream + rng.randrange(1500)])
        damaged[at] ^= 1 << rng.randrange(8)
        Path("damaged.tflite").write_bytes(damaged)
        command = [ferrule.binary, "run", "damaged.tflite", "--input=@x.npy"]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode in (0, 2), (at, done.stderr)
        outcomes.add("outside" if b"lie outside region" in done.stderr else done.returncode)
    assert outcomes == {0, 2, "outside"}
