"""A generator for each operator that Vela places on the U55 and U65, and for a small network."""

import sys
from functools import partial

import numpy as np
from tflite_graph import Graph, vela

SAME, VALID = 0, 1


def image(g, quantization=None):
    return g.input([1, g.between(5, 12), g.between(5, 12), g.between(2, 40)], quantization)


def like(g, x, shape=None):
    return g.tensor(g.shape(x) if shape is None else shape, g.quantization(x))


def slide(g, x, kernel, dilation=(1, 1)):
    """The options and the output's height and width."""
    strides = [1, 1] if dilation != (1, 1) else [g.between(1, 3), g.between(1, 3)]
    padding = g.pick(SAME, VALID)
    extents = [
        -(-(size - padding * (taps - 1) * gap) // stride)
        for size, taps, gap, stride in zip(g.shape(x)[1:3], kernel, dilation, strides, strict=True)
    ]
    return {"padding": padding, "strideH": strides[0], "strideW": strides[1]}, extents


def weights_and_bias(g, x, shape, axis, per_channel=True):
    channels = shape[axis]
    scale = 1 / 127 / np.sqrt(np.prod(shape) / channels)
    if g.dtype == np.uint8:
        weights = g.constant(g.values(shape), (scale, g.between(110, 140)))
    else:
        scale *= g.random.uniform(0.5, 1, channels if per_channel else 1)
        weights = g.constant(g.values(shape, np.int8).clip(-127), (scale, 0), axis * per_channel)
    bias = g.random.integers(-3000, 3000, channels).astype(
        np.int64 if g.dtype == np.int16 else np.int32
    )
    return weights, g.constant(bias, (scale * g.quantization(x)[0], 0))


def convolution(g, x=None, depthwise=False, dilation=(1, 1)):
    x = image(g) if x is None else x
    kernel = [g.between(1, 3), g.between(1, 3)] if dilation == (1, 1) else [3, 2]
    options, extents = slide(g, x, kernel, dilation)
    options.update(dilationHFactor=dilation[0], dilationWFactor=dilation[1])
    options.update(fusedActivationFunction=g.pick(0, 1, 3))
    depth = g.shape(x)[3]
    channels = depth if depthwise else g.between(1, 40)
    y = g.tensor([1, *extents, channels], g.spanning(3))
    if depthwise:
        inputs = [x, *weights_and_bias(g, x, [1, *kernel, depth], 3)]
        return g.op("DEPTHWISE_CONV_2D", inputs, y, "DepthwiseConv2D", depthMultiplier=1, **options)
    inputs = [x, *weights_and_bias(g, x, [channels, *kernel, depth], 0)]
    return g.op("CONV_2D", inputs, y, "Conv2D", **options)


def transpose_convolution(g):
    x, padding = image(g), g.pick(SAME, VALID)
    _, height, width, depth = g.shape(x)
    shape = [1, 2 * height + padding, 2 * width + padding, g.between(1, 20)]
    weights, bias = weights_and_bias(g, x, [shape[3], 3, 3, depth], 0)
    inputs, y = [g.constant(shape), weights, x, bias], g.tensor(shape, g.spanning(2))
    return g.op("TRANSPOSE_CONV", inputs, y, "TransposeConv", padding=padding, strideH=2, strideW=2)


def fully_connected(g):
    rows, depth, channels = g.pick(1, 4), g.between(1, 300), g.between(1, 70)
    x = g.input([rows, depth])
    inputs = [x, *weights_and_bias(g, x, [channels, depth], 0, per_channel=False)]
    y = g.tensor([rows, channels], g.spanning(3))
    return g.op("FULLY_CONNECTED", inputs, y, "FullyConnected")


def matrix_product(g):
    rows, depth, columns = g.between(1, 6), g.between(2, 20), g.between(1, 6)
    inputs = [g.input([1, rows, depth]), g.input([1, depth, columns])]
    return g.op("BATCH_MATMUL", inputs, g.tensor([1, rows, columns], g.spanning(40)), "BatchMatMul")


def pool(name, padding, g):
    x, kernel = image(g), [g.between(2, 4), g.between(2, 4)]
    options, extents = slide(g, x, kernel)
    while options["padding"] != padding:
        options, extents = slide(g, x, kernel)
    y = like(g, x, [1, *extents, g.shape(x)[3]])
    return g.op(name, [x], y, "Pool2D", filterHeight=kernel[0], filterWidth=kernel[1], **options)


def binary(name, options, reach, g):
    """Without `reach`, all three tensors share their quantisation."""
    x = image(g)
    shape = g.shape(x)
    other = g.pick(shape, [1, 1, 1, shape[3]], [1, shape[1], 1, 1], [1, 1, 1, 1])
    quantization = g.spanning(3) if reach else g.quantization(x)
    z = g.constant(g.values(other), quantization) if g.pick(0, 1) else g.input(other, quantization)
    y = g.tensor(shape, g.spanning(reach)) if reach else like(g, x)
    fields = {"potScaleInt16": False} if options in ("Add", "Sub") else {}
    return g.op(name, g.pick([x, z], [z, x]), y, options, **fields)


def unary(name, reach, g, options=None, **fields):
    x = image(g)
    y = g.tensor(g.shape(x), g.spanning(reach)) if reach else like(g, x)
    return g.op(name, [x], y, options, **fields)


def negate(g):
    """LiteRT ignores the zero point here, and wraps the lowest value around."""
    x = image(g, (1 / 32, 0))
    above_lowest = g.op(
        "MAXIMUM", [x, g.constant(np.array([-127], g.dtype), (1 / 32, 0))], like(g, x)
    )
    return g.op("NEG", [above_lowest], like(g, x))


def of_positives(name, g):
    x = image(g, (1 / 32, -128))
    return g.op(name, [x], g.tensor(g.shape(x), g.spanning(4)))


def squash(name, g, x=None):
    """These have a fixed output quantisation."""
    x = image(g, (1 / 4096, 0) if g.dtype == np.int16 else None) if x is None else x
    lowest = int(np.iinfo(g.dtype).min)
    fixed = (1 / 128, lowest + 128) if name == "TANH" else (1 / 256, lowest)
    y = g.tensor(g.shape(x), (1 / 32768, 0) if g.dtype == np.int16 else fixed)
    return g.op(name, [x], y, "Softmax", beta=1.0) if name == "SOFTMAX" else g.op(name, [x], y)


def prelu(g):
    x = image(g)
    alpha = g.constant(g.values([1, 1, g.shape(x)[3]]), g.spanning(1))
    return g.op("PRELU", [x, alpha], g.tensor(g.shape(x), g.spanning(4)))


def reduce(name, reach, g):
    # Given two axes, Vela 5.2 emits commands that sum over only one.
    x, axes = image(g), g.pick([1], [2], [3] if name == "SUM" else [1, 2])
    shape = [1 if axis in axes else size for axis, size in enumerate(g.shape(x))]
    y = g.tensor(shape, g.spanning(reach)) if reach else like(g, x, shape)
    return g.op(name, [x, g.constant(axes)], y, "Reducer", keepDims=True)


def arg_max(g):
    x = image(g)
    y = g.tensor(g.shape(x)[:3], None, np.int32)
    return g.op("ARG_MAX", [x, g.constant(3)], y, "ArgMax", outputType=2)


def move(name, rearrange, arguments, g, options=None, **fields):
    """An operator that only moves values; `rearrange` does the same to an array."""
    x = g.input([1, 6, 8, g.between(4, 40)])
    y = like(g, x, rearrange(np.empty(g.shape(x))).shape)
    return g.op(name, [x, *map(g.constant, arguments)], y, options, **fields)


def pad(name, g, options=None):
    widths = [[0, 0], [g.between(0, 2), 1], [2, g.between(0, 2)], [0, 0]]
    y = move(name, lambda a: np.pad(a, widths), [widths], g, options)
    if name == "PADV2":
        g.graph.operators[-1].inputs.append(g.constant(g.values([1]), g.quantization(y)))
    return y


def resize(name, options, g):
    factor = g.pick(2, 4)
    size = [6 * factor, 8 * factor]
    return move(name, lambda a: a.repeat(factor, 1).repeat(factor, 2), [size], g, options)


def join(name, combine, g):
    x, axis = g.input([g.between(2, 6), g.between(2, 6), g.between(2, 40)]), g.between(0, 2)
    y = like(g, x, combine([np.empty(g.shape(x))] * 2, axis).shape)
    fields = {"valuesCount": 2} if name == "PACK" else {}
    inputs = [x, g.input(g.shape(x), g.quantization(x))]
    return g.op(name, inputs, y, name.title(), axis=axis, **fields)


def split(name, g):
    x = g.input([1, 2, 5, 24])
    if name == "UNPACK":
        return g.op(name, [x], [like(g, x, [1, 5, 24]) for _ in "ab"], "Unpack", num=2, axis=1)
    sizes = [12, 12] if name == "SPLIT" else [7, 17]
    inputs = [g.constant(3), x] if name == "SPLIT" else [x, g.constant(sizes), g.constant(3)]
    outputs = [like(g, x, [1, 2, 5, size]) for size in sizes]
    return g.op(name, inputs, outputs, name.title().replace("_", ""), numSplits=2)


def lstm(g):
    steps, depth, units = g.between(1, 4), g.between(2, 20), g.between(2, 20)
    x, hidden = g.input([1, steps, depth]), (1 / 128, g.between(-5, 5))

    def weights(columns):
        return [g.constant(g.values([units, columns]).clip(-127), (1 / 512, 0)) for _ in "ifco"]

    scale = g.quantization(x)[0] / 512
    biases = [g.constant(g.values([units]).astype(np.int32), (scale, 0)) for _ in "ifco"]
    state = [g.tensor([1, units], hidden), g.tensor([1, units], (2**-12, 0), np.int16)]
    for tensor in state:
        g.graph.tensors[tensor].isVariable = True
    inputs = [x, *weights(depth), *weights(units), *[-1] * 3, *biases, -1, -1, *state, *[-1] * 4]
    y = g.tensor([1, steps, units], hidden)
    options = {"fusedActivationFunction": 4, "cellClip": 4.0}
    g.op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, y, "UnidirectionalSequenceLSTM", **options)
    g.graph.operators[-1].intermediates = [g.tensor([0], hidden) for _ in range(5)]
    return y


def network(g, side=64):
    x = convolution(g, g.input([1, side, side, 3]))
    x = convolution(g, convolution(g, x, depthwise=True))
    branch = g.op("LEAKY_RELU", [x], like(g, x), "LeakyRelu", alpha=0.25)
    y = g.tensor(g.shape(x), g.spanning(5))
    return convolution(g, g.op("ADD", [x, branch], y, "Add", potScaleInt16=False))


CASES = {
    "ABS": partial(unary, "ABS", 5),
    "ADD": partial(binary, "ADD", "Add", 6),
    "ARG_MAX": arg_max,
    "AVERAGE_POOL_2D": partial(pool, "AVERAGE_POOL_2D", VALID),
    "AVERAGE_POOL_2D.padded": partial(pool, "AVERAGE_POOL_2D", SAME),
    "BATCH_MATMUL": matrix_product,
    "CONCATENATION": partial(join, "CONCATENATION", np.concatenate),
    "CONV_2D": convolution,
    "CONV_2D.dilated": partial(convolution, dilation=(2, 2)),
    "DEPTHWISE_CONV_2D": partial(convolution, depthwise=True),
    "DEPTHWISE_CONV_2D.dilated": partial(convolution, depthwise=True, dilation=(2, 1)),
    "ELU": partial(unary, "ELU", 4),
    "EXP": partial(unary, "EXP", 50),
    "EXPAND_DIMS": partial(move, "EXPAND_DIMS", lambda a: a[None], [0]),
    "FULLY_CONNECTED": fully_connected,
    "GELU": partial(unary, "GELU", 4, options="Gelu"),
    "HARD_SWISH": partial(unary, "HARD_SWISH", 4),
    "LEAKY_RELU": partial(unary, "LEAKY_RELU", 3, options="LeakyRelu", alpha=0.2),
    "LOG": partial(of_positives, "LOG"),
    "LOGISTIC": partial(squash, "LOGISTIC"),
    "MAXIMUM": partial(binary, "MAXIMUM", None, None),
    "MAX_POOL_2D": partial(pool, "MAX_POOL_2D", VALID),
    "MAX_POOL_2D.padded": partial(pool, "MAX_POOL_2D", SAME),
    "MEAN": partial(reduce, "MEAN", 3),
    "MINIMUM": partial(binary, "MINIMUM", None, None),
    "MIRROR_PAD": partial(pad, "MIRROR_PAD", options="MirrorPad"),
    "MUL": partial(binary, "MUL", "Mul", 10),
    "NEG": negate,
    "PACK": partial(join, "PACK", np.stack),
    "PAD": partial(pad, "PAD"),
    "PADV2": partial(pad, "PADV2"),
    "PRELU": prelu,
    "QUANTIZE": partial(unary, "QUANTIZE", 6),
    "REDUCE_MAX": partial(reduce, "REDUCE_MAX", None),
    "REDUCE_MIN": partial(reduce, "REDUCE_MIN", None),
    "RELU": partial(unary, "RELU", 5),
    "RELU6": partial(unary, "RELU6", None),
    "RELU_0_TO_1": partial(unary, "RELU_0_TO_1", None),
    "RELU_N1_TO_1": partial(unary, "RELU_N1_TO_1", None),
    "RESHAPE": partial(move, "RESHAPE", lambda a: a.reshape(48, -1), [[48, -1]]),
    "RESIZE_BILINEAR": partial(resize, "RESIZE_BILINEAR", "ResizeBilinear"),
    "RESIZE_NEAREST_NEIGHBOR": partial(resize, "RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor"),
    "RSQRT": partial(of_positives, "RSQRT"),
    "SLICE": partial(move, "SLICE", lambda a: a[:, 1:4, 2:7, 1:4], [[0, 1, 2, 1], [1, 3, 5, 3]]),
    "SOFTMAX": partial(squash, "SOFTMAX"),
    "SPLIT": partial(split, "SPLIT"),
    "SPLIT_V": partial(split, "SPLIT_V"),
    "SQUARED_DIFFERENCE": partial(binary, "SQUARED_DIFFERENCE", None, 50),
    "SQUEEZE": partial(move, "SQUEEZE", lambda a: a[0], [], options="Squeeze", squeezeDims=[0]),
    "STRIDED_SLICE": partial(
        move,
        "STRIDED_SLICE",
        lambda a: a[:, 1:6:2, 0:7:3, 1:4],
        [[0, 1, 0, 1], [1, 6, 7, 4], [1, 2, 3, 1]],
        options="StridedSlice",
    ),
    "SUB": partial(binary, "SUB", "Sub", 6),
    "SUM": partial(reduce, "SUM", 40),
    "TANH": partial(squash, "TANH"),
    "TILE": partial(move, "TILE", lambda a: np.tile(a, [1, 2, 1, 1]), [[1, 2, 1, 1]]),
    "TRANSPOSE": partial(move, "TRANSPOSE", lambda a: a.transpose(0, 3, 1, 2), [[0, 3, 1, 2]]),
    "TRANSPOSE_CONV": transpose_convolution,
    "UNIDIRECTIONAL_SEQUENCE_LSTM": lstm,
    "UNPACK": partial(split, "UNPACK"),
    "network": network,
}


if __name__ == "__main__":
    # For the benchmarks: prints the path of a network that Vela has compiled for a square image.
    graph, side = Graph("int8", 5), int(sys.argv[1])
    print(vela(graph.save(network(graph, side)), "u65-256"))
