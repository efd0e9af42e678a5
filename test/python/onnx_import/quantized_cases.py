"""Small quantized models, with the results that NumPy gives for them."""

from dataclasses import dataclass
from functools import partial

import ml_dtypes
import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx_text import normal

f32, i8, u8, i32 = np.float32, np.int8, np.uint8, np.int32
CASES = {}


@dataclass
class Case:
    """The nodes give `y`. An integer result may be `slack` away, where floats round on the way to it."""

    nodes: str
    inputs: dict
    weights: dict
    expected: np.ndarray
    slack: float = 0
    functions: str = ""
    # The inputs whose first dimension is open.
    batched: tuple = ()

    def model(self):
        header = '<ir_version: 10, opset_import: ["" : 23, "com.microsoft" : 1, "my" : 1]>'
        model = onnx.parser.parse_model(f"{header} g () => (y) {{ {self.nodes} }} {self.functions}")
        for name, array in self.inputs.items():
            shape = ["batch", *array.shape[1:]] if name in self.batched else array.shape
            code = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
            model.graph.input.append(onnx.helper.make_tensor_value_info(name, code, shape))
        model.graph.initializer.extend(onnx.numpy_helper.from_array(np.asarray(w), k) for k, w in self.weights.items())
        return model

    def check(self, y):
        assert (y.shape, y.dtype) == (self.expected.shape, self.expected.dtype)
        if y.dtype.kind in "iu":
            np.testing.assert_allclose(y.astype(int), self.expected, rtol=0, atol=self.slack)
            assert np.mean(y != self.expected) < 0.05
        else:
            tolerance = (self.slack or {2: 2e-3, 4: 1e-5}[y.itemsize]) * float(abs(self.expected).max())
            np.testing.assert_allclose(y, self.expected, rtol=0, atol=tolerance)


def cases(**variants):
    """Registers a function that makes a case, or a variant of it for each set of keywords."""

    def register(make):
        for name, keywords in (variants or {"": {}}).items():
            CASES[f"{make.__name__}-{name}".rstrip("-")] = partial(make, **keywords)
        return make

    return register


def integers(dtype, *shape, seed=0):
    limits = ml_dtypes.iinfo(dtype)
    return np.random.default_rng([seed, *shape]).integers(limits.min, limits.max + 1, shape).astype(dtype)


def scales(*shape):
    return np.random.default_rng(shape).uniform(0.01, 0.03, shape).astype(f32)


def quantize(x, scale, zero_point):
    limits = np.iinfo(zero_point.dtype)
    return np.clip(np.rint(x / scale) + zero_point, limits.min, limits.max).astype(zero_point.dtype)


def dequantize(x, scale, zero_point=0):
    return (x.astype(f32) - np.asarray(zero_point).astype(f32)) * scale


def quantize_dynamically(x):
    low, high = min(x.min(), 0), max(x.max(), 0)
    scale = f32(high - low) / 255 if high > low else f32(1)
    zero_point = quantize(-low, scale, u8(0))
    return dequantize(quantize(x, scale, zero_point), scale, zero_point)


def spread(parameter, block, size, axis=-1):
    return parameter.repeat(block, axis).take(range(size), axis)


def pack(values, bits):
    """Packs the last axis, padded to whole bytes."""
    count = 8 // bits
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % count)])
    return (padded.reshape(*values.shape[:-1], -1, count) << np.arange(0, 8, bits)).sum(-1).astype(u8)


def windows(x, size, padding, fill=0):
    padded = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)], constant_values=fill)
    return sliding_window_view(padded, (size, size), (2, 3))


def correlate(x, filters):
    return np.einsum("ncyxij,fcij->nfyx", windows(x, 3, 1), filters)


# ONNX's own operators.


@cases(
    int8={"dtype": i8},
    uint8_channels={"dtype": u8, "axis": 1},
    int16={"dtype": np.int16},
    int4={"dtype": ml_dtypes.int4},
    int4_blocks={"dtype": ml_dtypes.int4, "axis": 0, "block": 32},
    uint4_channels={"dtype": ml_dtypes.uint4, "axis": 1},
    uint4_odd={"dtype": ml_dtypes.uint4, "axis": 0, "block": 32, "depth": 101},
)
def dequantized_weights(dtype, axis=None, block=0, depth=128):
    x, w = normal(3, depth), integers(dtype, depth, 256)
    shape = (-(-depth // block), 256) if block else () if axis is None else (256,)
    s, z = scales(*shape), integers(dtype, *shape)
    reals = dequantize(w, *(spread(p, block, depth, 0) if block else p for p in (s, z)))
    nodes = f"d = DequantizeLinear<axis = {axis or 0}, block_size = {block}>(w, s, z)  y = MatMul(x, d)"
    return Case(nodes, {"x": x}, {"w": w, "s": s, "z": z}, x @ reals, batched=("x",))


@cases(int8={"dtype": i8}, int4={"dtype": ml_dtypes.int4})
def weights_through_a_function(dtype):
    x, w = normal(3, 128), integers(dtype, 256, 2, 64)
    body = "r = Reshape(w, shape)  t = Transpose(r)  d = DequantizeLinear(t, s)  y = MatMul(x, d)"
    function = f'<domain: "my", opset_import: ["" : 23]> F (x, w, s, shape) => (y) {{ {body} }}'
    weights = {"w": w, "s": f32(0.5), "shape": np.array([256, 128])}
    expected = x @ dequantize(w, f32(0.5)).reshape(256, 128).T
    return Case("y = my.F(x, w, s, shape)", {"x": x}, weights, expected, functions=function)


@cases(float16={"dtype": np.float16}, bfloat16={"dtype": ml_dtypes.bfloat16}, int4={"dtype": ml_dtypes.int4})
def cast_weights(dtype):
    x, w = normal(3, 128), integers(ml_dtypes.int4, 256, 128).astype(f32)
    return Case("c = Cast<to = 1>(w)  y = Gemm<transB = 1>(x, c)", {"x": x}, {"w": w.astype(dtype)}, x @ w.T)


@cases()
def weights_that_the_model_quantizes():
    x, w = normal(3, 128), normal(128, 256)
    nodes = "q = QuantizeLinear(w, s, z)  d = DequantizeLinear(q, s, z)  y = MatMul(x, d)"
    weights = {"w": w, "s": f32(0.02), "z": i8(3)}
    return Case(nodes, {"x": x}, weights, x @ dequantize(quantize(w, f32(0.02), i8(3)), f32(0.02), 3))


@cases()
def quantized_convolution_of_floats():
    x, w, s, b = normal(2, 4, 5, 5), integers(i8, 6, 4, 3, 3), scales(6), integers(np.int16, 6).astype(i32)
    nodes = """q = QuantizeLinear(x, sx, zx)  dx = DequantizeLinear(q, sx, zx)
        dw = DequantizeLinear<axis = 0>(w, s)  db = DequantizeLinear<axis = 0>(b, sb)
        c = Conv<pads = [1, 1, 1, 1]>(dx, dw, db)  y = QuantizeLinear(c, sy, zx)"""
    weights = {"sx": f32(0.02), "zx": u8(120), "w": w, "s": s, "b": b, "sb": s * f32(0.02), "sy": f32(0.25)}
    image = dequantize(quantize(x, f32(0.02), u8(120)), f32(0.02), 120)
    y = correlate(image, dequantize(w, s[:, None, None, None])) + dequantize(b, weights["sb"])[:, None, None]
    return Case(nodes, {"x": x}, weights, quantize(y, f32(0.25), u8(120)), slack=1, batched=("x",))


@cases(uint8={"dtype": u8}, int8={"dtype": i8}, negative_scale={"dtype": i8, "scale": -0.5}, rescaled={"ratio": 3})
def max_pool(dtype=u8, scale=0.1, ratio=1):
    x, s, t, z = integers(dtype, 2, 3, 6, 6), f32(scale), f32(scale * ratio), dtype(100)
    nodes = """d = DequantizeLinear(x, s, z)  p = MaxPool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>(d)
        y = QuantizeLinear(p, t, z)"""
    y = windows(dequantize(x, s, z), 3, 1, -np.inf).max((4, 5))
    return Case(nodes, {"x": x}, {"s": s, "t": t, "z": z}, quantize(y, t, z), batched=("x",))


@cases(mixed={"shift": 0}, positive={"shift": 9}, zeros={"factor": 0})
def dynamic_quantize_linear(shift=0, factor=1):
    x = factor * normal(3, 20) + shift
    nodes = "q, s, z = DynamicQuantizeLinear(x)  y = DequantizeLinear(q, s, z)"
    return Case(nodes, {"x": x}, {}, quantize_dynamically(x), batched=("x",))


@cases(plain={"points": ""}, columns={"points": ", za, zw"})
def matmul_integer(points):
    x, w, za, zw = integers(u8, 3, 128), integers(i8, 128, 256), u8(201), integers(i8, 256)
    expected = (x.astype(i32) - za) @ (w.astype(i32) - zw) if points else x.astype(i32) @ w
    return Case(f"y = MatMulInteger(x, w{points})", {"x": x}, {"w": w, "za": za, "zw": zw}, expected, batched=("x",))


@cases()
def qlinear_matmul():
    x, w, s = integers(u8, 2, 3, 128), integers(i8, 128, 256) // 2, scales(256)
    weights = {"sx": f32(0.03), "zx": u8(99), "w": w, "s": s, "z": np.zeros(256, i8), "sy": f32(0.3), "zy": u8(128)}
    y = quantize(((x.astype(i32) - 99) @ w).astype(f32) * (f32(0.03) * s / f32(0.3)), 1, u8(128))
    return Case("y = QLinearMatMul(x, sx, zx, w, s, z, sy, zy)", {"x": x}, weights, y, batched=("x",))


@cases()
def qlinear_conv():
    x, w, s, b = integers(u8, 2, 32, 4, 4), integers(u8, 64, 32, 3, 3), scales(64), integers(np.int16, 64).astype(i32)
    weights = {"sx": f32(0.03), "zx": u8(99), "w": w, "s": s, "z": np.full(64, 128, u8), "sy": f32(0.9), "b": b}
    sums = correlate(x.astype(i32) - 99, w.astype(i32) - 128) + b[:, None, None]
    y = quantize(sums.astype(f32) * (f32(0.03) * s / f32(0.9))[:, None, None], 1, u8(99))
    return Case("y = QLinearConv<pads = [1, 1, 1, 1]>(x, sx, zx, w, s, z, sy, zx, b)", {"x": x}, weights, y)


# ONNX Runtime's operators on blocks.


def blocks_of(rows, depth, bits, block, points, dtype=f32):
    """Returns the reals of a table, and its packed integers, scales and zero points."""
    count = -(-depth // block)
    w, s = integers(u8, rows, count * block) >> 8 - bits, scales(rows, count).astype(dtype)
    z = integers(u8, rows, count) >> 8 - bits if points else np.full((rows, count), 1 << bits - 1, u8)
    z = (z + normal(rows, count)).astype(dtype) if points == "float" else z
    reals = dequantize(w[:, :depth], spread(s, block, depth).astype(f32), spread(z, block, depth))
    return reals, {"w": pack(w, bits).reshape(rows, count, -1), "s": s, "z": z if points == "float" else pack(z, bits)}


def round_blocks(x, block):
    padded = np.pad(x, [(0, 0), (0, 0), (0, -x.shape[2] % block)]).reshape(*x.shape[:2], -1, block)
    s = abs(padded).max(-1, keepdims=True) / 127
    return (np.rint(padded / np.where(s, s, 1)) * s).reshape(*x.shape[:2], -1)[..., : x.shape[2]]


@cases(
    plain={},
    int8_activations={"level": 4},
    zero_points={"points": "packed", "depth": 96, "level": 4},
    float_zero_points={"points": "float", "level": 4},
    ragged={"depth": 70, "points": "packed", "level": 4, "block": 16},
    eight_bits={"bits": 8, "points": "packed", "level": 4},
    two_bits={"bits": 2, "points": "packed", "depth": 96},
    float16={"dtype": np.float16},
    weights_as_inputs={"points": "packed", "depth": 96, "given": "wsz"},
    two_bits_as_inputs={"bits": 2, "given": "w"},
)
def matmul_n_bits(bits=4, depth=128, block=32, points=None, level=0, dtype=f32, given=""):
    reals, weights = blocks_of(256, depth, bits, block, points, dtype)
    x, weights["b"] = normal(2, 3, depth).astype(dtype), normal(256).astype(dtype)
    x[0, 1, :block] = 0
    attributes = f"K = {depth}, N = 256, bits = {bits}, block_size = {block}, accuracy_level = {level}"
    nodes = f"y = com.microsoft.MatMulNBits<{attributes}>(x, w, s, {'z' * bool(points)}, , b)"
    y = (round_blocks(x, block) if level == 4 and points != "float" else x) @ reals.T + weights["b"]
    return Case(nodes, {"x": x} | {name: weights.pop(name) for name in given}, weights, y.astype(dtype), batched=("x",))


@cases(plain={}, zero_points={"points": "packed"}, eight_bits={"bits": 8}, two_bits={"bits": 2, "points": "packed"})
def gather_bytes(bits=4, points=None):
    reals, weights = blocks_of(256, 96, bits, 32, points)
    weights["w"], x = weights["w"].reshape(256, -1), np.array([[0, 255, -1], [17, -256, 17]])
    nodes = f"y = com.microsoft.GatherBlockQuantized<bits = {bits}, block_size = 32>(w, x, s{', z' * bool(points)})"
    return Case(nodes, {"x": x}, weights, reals[x], batched=("x",))


@cases(int4={"dtype": ml_dtypes.int4}, uint4={"dtype": ml_dtypes.uint4}, columns={"axis": 1, "points": ", z"})
def gather_nibbles(dtype=ml_dtypes.int4, axis=0, points=""):
    w, s, z, x = integers(dtype, 9, 41), scales(9, 3), integers(dtype, 9, 3), i32([8, -2, 99, -99])
    reals = dequantize(w, spread(s, 16, 41), spread(z, 16, 41) if points else 0)
    nodes = f"y = com.microsoft.GatherBlockQuantized<gather_axis = {axis}, block_size = 16>(w, x, s{points})"
    y = np.concatenate([reals.take(x[:2], axis), 0 * reals.take(x[:2], axis)], axis)
    return Case(nodes, {"x": x}, {"w": w, "s": s, "z": z}, y)


@cases()
def shared_table():
    reals, weights = blocks_of(512, 64, 4, 32, None)
    nodes = """table = Reshape(w, shape)  rows = com.microsoft.GatherBlockQuantized<block_size = 32>(table, x, s)
        y = com.microsoft.MatMulNBits<K = 64, N = 512, block_size = 32, accuracy_level = 4>(rows, w, s)"""
    x = np.array([[5, 500]])
    weights = {"w": weights["w"], "s": weights["s"], "shape": np.array([512, 32])}
    return Case(nodes, {"x": x}, weights, round_blocks(reals[x], 32) @ reals.T, slack=2e-3)


# ONNX Runtime's operators between quantized tensors.


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def channels_last(function):
    return lambda x: np.moveaxis(function(np.moveaxis(x, 3, 1)), 1, 3)


def average(x, padding=0, fill=np.nan):
    return np.nanmean(windows(x, 3, padding, fill), (4, 5))


def _unary(call, function, scale=0.037, dtype=u8):
    return {"call": f"{call}(a, sa, za, sy, zy)", "function": lambda a, b: function(a), "scale": scale, "dtype": dtype}


@cases(
    add={"call": "Add(a, sa, za, b, sb, zb, sy, zy)", "function": np.add},
    mul={"call": "Mul(a, sa, za, b, sb, zb, sy, zy)", "function": np.multiply, "dtype": i8},
    where={"call": "Where(c, a, sa, za, b, sb, zb, sy, zy)", "function": partial(np.where, np.arange(6) % 3 == 0)},
    concat={"call": "Concat<axis = -4>(sy, zy, a, sa, za, b, sb, zb)", "function": lambda a, b: np.concatenate([a, b])},
    sigmoid=_unary("Sigmoid", lambda x: 1 / (1 + np.exp(-x)), 1 / 256),
    leaky_relu=_unary("LeakyRelu<alpha = 0.2>", lambda x: np.maximum(x, 0.2 * x), dtype=i8),
    softmax=_unary("Softmax<axis = 1, opset = 13>", partial(softmax, axis=1), 1 / 256),
    flat_softmax=_unary("Softmax<axis = 2, opset = 11>", partial(softmax, axis=(2, 3)), 1 / 256, i8),
    average=_unary("AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1]>", partial(average, padding=1)),
    average_with_padding=_unary(
        "AveragePool<kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1, channels_last = 1>",
        channels_last(partial(average, padding=1, fill=0)),
    ),
    average_beyond_padding=_unary(
        "AveragePool<kernel_shape = [3, 3], strides = [3, 3], ceil_mode = 1, count_include_pad = 1>",
        lambda x: average(np.pad(x, [(0, 0), (0, 0), (0, 1), (0, 0)]))[..., ::3, ::3],
    ),
    global_average=_unary("GlobalAveragePool", lambda x: x.mean((2, 3), keepdims=True), dtype=i8),
    global_average_last=_unary("GlobalAveragePool<channels_last = 1>", lambda x: x.mean((1, 2), keepdims=True)),
)
def qlinear(call, function, scale=0.037, dtype=u8):
    a, b = integers(dtype, 2, 4, 5, 6), integers(dtype, 1, 4, 5, 6)
    lowest = np.iinfo(dtype).min
    za, zb, zy = dtype(lowest + 120), dtype(lowest + 10), dtype(lowest if scale == 1 / 256 else lowest + 60)
    weights = {"sa": f32(0.031), "za": za, "sb": f32(0.013), "zb": zb, "sy": f32(scale), "zy": zy}
    y = quantize(function(dequantize(a, f32(0.031), za), dequantize(b, f32(0.013), zb)), f32(scale), zy)
    inputs = {"a": a, "b": b, "c": np.arange(6) % 3 == 0}
    return Case(f"y = com.microsoft.QLinear{call}", inputs, weights, y, slack=1, batched=("a",))


@cases()
def qlinear_add_without_zero_points():
    a = integers(i8, 3, 8)
    nodes = "y = com.microsoft.QLinearAdd(a, s, , a, s, , t)"
    return Case(nodes, {"a": a}, {"s": f32(1), "t": f32(0.5)}, quantize(4.0 * a, 1, i8(0)))


@cases(quantized={"output": ", sy, zy"}, floats={"output": ""}, transposed={"output": ", sy, zy", "transposes": 1})
def qgemm(output, transposes=0):
    x, w, s, c = integers(u8, 3, 128), integers(i8, 128, 256) // 2, scales(256), integers(np.int16, 256).astype(i32)
    y = ((x.astype(i32) - 99) @ w + c).astype(f32) * (f32(0.5) * f32(0.03) * s)
    x, w = (x.T.copy(), w.T) if transposes else (x, w)
    weights = {"sx": f32(0.03), "zx": u8(99), "w": w, "s": s, "z": np.zeros(256, i8), "c": c}
    attributes = f"alpha = 0.5, transA = {transposes}, transB = {transposes}"
    nodes = f"y = com.microsoft.QGemm<{attributes}>(x, sx, zx, w, s, z, c{output})"
    expected = quantize(y, f32(0.2), u8(128)) if output else y
    return Case(nodes, {"x": x}, weights | {"sy": f32(0.2), "zy": u8(128)}, expected, slack=1 if output else 0)


@cases(dynamic={"is_dynamic": True}, given={"is_dynamic": False})
def product_to_floats(is_dynamic):
    weights = {"w": integers(u8, 128, 256), "s": scales(256), "z": integers(u8, 256), "b": normal(256)}
    reals = dequantize(weights["w"], weights["s"], weights["z"])
    if is_dynamic:
        x, nodes = normal(2, 3, 128), "y = com.microsoft.DynamicQuantizeMatMul(x, w, s, z, b)"
        return Case(nodes, {"x": x}, weights, quantize_dynamically(x) @ reals + weights["b"], batched=("x",))
    x, nodes = integers(u8, 2, 3, 128), "y = com.microsoft.MatMulIntegerToFloat(x, w, sx, s, zx, z, b)"
    y = dequantize(x, f32(0.03), 99) @ reals + weights["b"]
    return Case(nodes, {"x": x}, weights | {"sx": f32(0.03), "zx": u8(99)}, y)


@cases()
def own_quantize_and_dequantize():
    x, s, z = 500 * normal(2, 3, 4), scales(3), integers(np.uint16, 3)
    nodes = "q = com.microsoft.QuantizeLinear<axis = 1>(x, s, z)  y = com.microsoft.DequantizeLinear<axis = 1>(q, s, z)"
    parameters = s[:, None], z[:, None]
    return Case(nodes, {"x": x}, {"s": s, "z": z}, dequantize(quantize(x, *parameters), *parameters))


@cases(forward={"direction": "forward", "shape": (1,)}, both={"direction": "bidirectional", "shape": (2, 256)})
def dynamic_quantize_lstm(direction, shape):
    count, x = shape[0], normal(4, 2, 48)
    w, r, b = integers(u8, count, 48, 256), integers(u8, count, 64, 256), normal(count, 512)
    s, z = scales(*shape) / 10, np.full(shape, 128, u8)
    y = np.zeros((4, count, 2, 64), f32)
    for d in range(count):
        hidden = cell = np.zeros((2, 64), f32)
        inputs = quantize_dynamically(x) @ dequantize(w[d], s[d], z[d]) + b[d, :256] + b[d, 256:]
        for time in range(4)[:: -1 if d else 1]:
            gates = np.split(inputs[time] + quantize_dynamically(hidden) @ dequantize(r[d], s[d], z[d]), 4, 1)
            admit, emit, forget = (1 / (1 + np.exp(-gate)) for gate in gates[:3])
            cell = forget * cell + admit * np.tanh(gates[3])
            y[time, d] = hidden = emit * np.tanh(cell)
    attributes = f'hidden_size = 64, direction = "{direction}"'
    nodes = f"y = com.microsoft.DynamicQuantizeLSTM<{attributes}>(x, w, r, b, , , , , s, z, s, z)"
    return Case(nodes, {"x": x}, {"w": w, "r": r, "b": b, "s": s, "z": z}, y, slack=1e-3)
