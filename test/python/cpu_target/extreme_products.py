"""Products and convolutions of 8-bit and 4-bit integers at the ends of their ranges, with their exact results.

Each is a function of `m`, which is either `exg.ops` or `Exact`. Scales are powers of two and sums stay below 2^24 of
the least one, so that floats are exact in any order too.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import exg
import numpy as np
from exg import ops
from numpy import float32 as f32
from numpy import int8 as i8
from numpy import int32 as i32
from numpy import uint8 as u8
from support import reference
from support.batch import array_of
from support.mlir import Constant, constant_if, wrap_body

OPEN_ROWS = 11
# With bytes of 255, pmaddubsw saturates once two neighbouring weights of one sign add up to more than 128.
SAFE_PAIRS = [(64, 64), (-64, -64), (127, 1), (0, -128), (127, -128), (-1, -127)]


class Exact:
    """What the cases use of `exg.ops`, in NumPy."""

    @staticmethod
    def matmul(x, y):
        return (reference.widen(x) @ reference.widen(y)).astype(x.dtype)

    @staticmethod
    def conv(x, filters, strides=1, padding=0, dilations=1, groups=1):
        window = (strides,) * 2, (dilations,) * 2, (padding,) * 4
        parts = zip(np.split(x, groups, -1), np.split(filters, groups), strict=True)
        return np.concatenate([reference.conv(*part, *window) for part in parts], -1).astype(x.dtype)

    @staticmethod
    def dequantize(x, scale, zero=0, block=1):
        scale, zero = (np.repeat(p, block, -1) if np.ndim(p) else p for p in (scale, zero))
        return ((reference.widen(x) - zero) * scale).astype(f32)

    @staticmethod
    def quantize(x, scale, zero):
        return reference.saturate(np.rint(x / scale) + zero, zero.dtype)

    @staticmethod
    def unpack_nibbles(x):
        return np.stack([x << 4 >> 4, x >> 4], -1).reshape(*x.shape[:-1], -1)


@dataclass(frozen=True)
class Product:
    name: str
    function: Callable
    operands: list  # arrays, which become inputs, and constants
    has_open_rows: bool = False


@dataclass(frozen=True)
class Model:
    text: str
    inputs: list[np.ndarray]
    expected: dict[str, np.ndarray]
    open_rows: int | None = None


# Operands


def ends(dtype):
    """That of the larger magnitude comes first."""
    return sorted(map(dtype, (np.iinfo(dtype).min, np.iinfo(dtype).max)), key=lambda n: -abs(int(n)))


def repeating(patterns, dtype, shape):
    """The lines along the last axis take the patterns in turn."""
    lines = [np.resize(np.array(pattern, dtype), shape[-1]) for pattern in patterns]
    return np.resize(lines, shape)


def extreme(dtype, *shape):
    """The noise tells apart what the patterns would confuse, and a seventh pattern keeps tiles from being alike."""
    far, near = ends(dtype)
    noise = np.random.default_rng(shape).integers(0, 256, (2, shape[-1])).astype(dtype)
    return repeating(
        [[far], [near], noise[0], [far, near], [near, far], [far, far, near, near], noise[1]], dtype, shape
    )


def with_pairs(weights, *pairs):
    """Spreads the pairs over the weights, from the very last pair back, and so that lines get them in twos."""
    weights = weights.copy()
    lines = weights.reshape(len(weights), -1, weights.shape[-1])
    for k, pair in enumerate(pairs):
        end = weights.shape[-1] // 2 * 2 - 2 * k
        lines[-1 - k // 2 * 7, -1 - k % lines.shape[1], end - 2 : end] = pair
    return weights


def powers_of_two(*shape):
    return np.resize(f32([0.5, 0.25, 1]), shape)


# Functions. Weights have their depth last, as the filters of a convolution do.


def integer_product(m, x, w, x_zero=None, w_zero=None):
    x, w = (
        y.astype(i32) if zero is None else y.astype(i32) - zero.astype(i32) for y, zero in [(x, x_zero), (w, w_zero)]
    )
    return m.matmul(x, w.T)


def integer_conv(m, x, filters, x_zero, filter_zero, **window):
    return m.conv(x.astype(i32) - x_zero.astype(i32), filters.astype(i32) - filter_zero.astype(i32), **window)


def requantized_product(m, x, w, x_zero, w_scale, bias, y_zero):
    y = m.matmul(m.dequantize(x, f32(0.5), x_zero), m.dequantize(w, w_scale).T) + bias
    return m.quantize(y, f32(256), y_zero)


def requantized_conv(m, x, filters, x_zero, filter_scale, y_zero, **window):
    y = m.conv(m.dequantize(x, f32(0.5), x_zero), m.dequantize(filters, filter_scale), **window)
    return m.quantize(y, f32(128), y_zero)


def block_product(m, x, w, x_scale, w_scale, *w_zero, block, is_packed):
    w = m.dequantize(m.unpack_nibbles(w) if is_packed else w, w_scale, *w_zero, block=block)
    return m.matmul(m.dequantize(x, x_scale, block=block), w.T)


# Cases


def products_of_each_sign():
    shapes = itertools.cycle([(1, 67, 70), (9, 70, 19), (15, 129, 70)])
    for x_type, w_type, is_constant in itertools.product([u8, i8], [u8, i8], [True, False]):
        rows, depth, columns = next(shapes)
        operands = [extreme(x_type, rows, depth), constant_if(is_constant, extreme(w_type, columns, depth))]
        name = f"{x_type.__name__} by {'constant' if is_constant else 'given'} {w_type.__name__}"
        yield Product(name, integer_product, operands)
    for rows, depth, columns in [(7, 35, 3), (8, 64, 1)]:
        operands = [extreme(u8, rows, depth), Constant(extreme(i8, columns, depth))]
        yield Product(f"width {columns}", integer_product, operands)


def products_near_saturation():
    safe = repeating(SAFE_PAIRS, i8, (19, 38))
    for name, x_type, rows, weights in [
        ("safe pairs", u8, 7, safe),
        ("safe pairs by signed rows", i8, 7, safe),
        ("one pair over 128", u8, 1, with_pairs(safe, (64, 65))),
        ("one pair under -128", i8, 7, with_pairs(safe, (-128, -1))),
        ("one unsigned pair over 256", i8, 7, with_pairs(np.full((19, 38), 128, u8), (128, 129))),
    ]:
        yield Product(name, integer_product, [extreme(x_type, rows, 38), Constant(weights)])


def products_with_outliers():
    """Without VNNI, a few weights that could saturate are multiplied apart from the others."""
    outliers = [(127, 127), (-128, -128), (2, 127), (-65, -64)]
    weights = with_pairs(repeating(SAFE_PAIRS, i8, (19, 70)), *outliers)
    operands = [extreme(i8, OPEN_ROWS, 70), *map(Constant, [weights, i8(127), extreme(i8, 19, 1)])]
    yield Product("outliers, with zero points", integer_product, operands, has_open_rows=True)
    for name, groups, window in [("padded", 1, {"padding": 1, "strides": 2}), ("grouped", 2, {"dilations": 2})]:
        filters = with_pairs(repeating(SAFE_PAIRS, i8, (34, 3, 3, 10)), *outliers)
        operands = [extreme(u8, 1, 7, 6, 10 * groups), *map(Constant, [filters, u8(200), i8(0)])]
        yield Product(f"outliers, {name}", partial(integer_conv, groups=groups, **window), operands)


def products_with_zero_points():
    for name, x_type, w_type, x_zero, w_zero, is_constant in [
        ("for tensors", u8, i8, u8(255), i8(127), True),
        ("for tensors, given", i8, u8, i8(127), u8(255), False),
        ("for rows and columns", u8, u8, extreme(u8, 9, 1), extreme(u8, 19, 1)[::-1], True),
        ("for rows and columns, given", i8, i8, extreme(i8, 9, 1)[::-1], extreme(i8, 19, 1), False),
    ]:
        others = (constant_if(is_constant, np.asarray(y)) for y in (extreme(w_type, 19, 37), x_zero, w_zero))
        yield Product(f"zero points {name}", integer_product, [extreme(x_type, 9, 37), *others])
    operands = [extreme(u8, OPEN_ROWS, 37), Constant(extreme(i8, 70, 37)), np.asarray(u8(3))]
    yield Product("open rows", integer_product, operands, has_open_rows=True)


def products_of_blocks():
    for name, w_type, is_packed, rows, block, zero in [
        ("unsigned nibbles", u8, True, 1, 32, [u8(8)]),
        ("unsigned nibbles in long blocks", u8, True, 7, 128, [extreme(u8, 19, 2) % 16]),
        ("signed nibbles", i8, True, OPEN_ROWS, 16, []),
        ("blocks of bytes", i8, False, 7, 32, []),
    ]:
        depth = 2 * block
        w = extreme(w_type, 19, depth // 2 if is_packed else depth)
        operands = [extreme(i8, rows, depth), Constant(w), powers_of_two(2), Constant(powers_of_two(19, 2))]
        function = partial(block_product, block=block, is_packed=is_packed)
        yield Product(name, function, [*operands, *map(Constant, zero)], has_open_rows=rows == OPEN_ROWS)


def convolutions():
    for name, x_type, image, filters, zeros, window in [
        ("padded", u8, (1, 6, 7, 5), extreme(i8, 19, 3, 3, 5), (u8(255), i8(0)), {"padding": 1}),
        ("strided", i8, (2, 7, 7, 8), extreme(u8, 17, 3, 3, 8), (i8(127), u8(255)), {"strides": 2, "padding": 1}),
        ("grouped", u8, (1, 7, 6, 16), extreme(i8, 34, 2, 2, 8), (u8(1), i8(127)), {"groups": 2, "dilations": 2}),
        ("depthwise", i8, (1, 6, 6, 19), extreme(i8, 19, 3, 3, 1), (i8(127), i8(0)), {"groups": 19, "padding": 1}),
        # Pairs are safe within a pixel, but not from one to the next.
        ("odd channels", u8, (1, 5, 9, 3), repeating([(127, 0, 127)], i8, (19, 3, 3, 3)), (u8(0), i8(0)), {}),
    ]:
        x = extreme(x_type, *image[:2], image[2] * image[3]).reshape(image)
        yield Product(name, partial(integer_conv, **window), [x, *map(Constant, [filters, *zeros])])


def requantized():
    bias = np.arange(19, dtype=f32) * 64  # which makes some quotients lie halfway
    constants = [extreme(i8, 19, 37), u8(128), powers_of_two(19, 1), bias, u8(100)]
    yield Product("requantized product", requantized_product, [extreme(u8, 9, 37), *map(Constant, constants)])
    constants = [extreme(i8, 19, 3, 3, 4), i8(-128), powers_of_two(19, 1, 1, 1), i8(-5)]
    operands = [extreme(i8, 1, 6, 5, 4), *map(Constant, constants)]
    yield Product("requantized convolution", partial(requantized_conv, padding=1), operands)


FAMILIES = [
    products_of_each_sign,
    products_near_saturation,
    products_with_outliers,
    products_with_zero_points,
    products_of_blocks,
    convolutions,
    requantized,
]


def all_products():
    """As one model, since much of a compile's time is fixed."""
    products, inputs, types = [product for family in FAMILIES for product in family()], [], []
    for product in products:
        for k, x in enumerate(product.operands):
            if not isinstance(x, Constant):
                inputs.append(x)
                types.append(
                    exg.tensor(("rows", *x.shape[1:]) if product.has_open_rows and not k else x.shape, x.dtype)
                )
    builder = exg.Builder()

    @builder.graph(*types)
    def main(*arguments):
        given = iter(arguments)
        return [
            p.function(ops, *(ops.asarray(x.array) if isinstance(x, Constant) else next(given) for x in p.operands))
            for p in products
        ]

    expected = {p.name: p.function(Exact, *map(array_of, p.operands)) for p in products}
    return Model(str(builder.module()), inputs, expected, OPEN_ROWS)


def tosa_layer():
    x, filters, bias = extreme(i8, 1, 6, 7, 5), extreme(i8, 19, 3, 3, 5), np.arange(19, dtype=i32) * 1001
    multipliers, shifts = i32(2**30 + 12345 * np.arange(19)), np.resize(i8([39, 41, 43]), 19)
    sums = reference.conv(reference.widen(x) + 128, filters, (1, 1), pad=(1, 1, 1, 1)) + bias
    y = reference.saturate(reference.apply_scale(sums, multipliers, shifts) - 3, i8)
    body = """
      %sums = tosa.conv2d %x, %w, %bias, %x_zero, %w_zero
          {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
          : (!x, !w, !bias, !x_zero, !w_zero) -> tensor<1x6x7x19xi32>
      %y = tosa.rescale %sums, %multipliers, %shifts, %sum_zero, %y_zero
          {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false,
           output_unsigned = false}
          : (tensor<1x6x7x19xi32>, !multipliers, !shifts, !sum_zero, !y_zero) -> !y"""
    constants = {"w": filters, "bias": bias, "multipliers": multipliers, "shifts": shifts}
    constants |= {"x_zero": i8([-128]), "w_zero": i8([0]), "sum_zero": i32([0]), "y_zero": i8([-3])}
    operands = {"x": x} | {name: Constant(array) for name, array in constants.items()}
    return Model(*wrap_body(body, operands, {"y": y}, '"tosa.const"() <{{values = {}}}> : () -> !{}'), {"layer": y})
