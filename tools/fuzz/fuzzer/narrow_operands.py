"""Operands of few bits: how they are drawn, scaled and widened, and moved on the way to their reader."""

import math
from collections.abc import Callable

import numpy as np

from fuzzer.chain import Chain
from fuzzer.compute_steps import along
from fuzzer.elements import FLOATS, Shape, random_elements
from fuzzer.extents import divide_up, is_open
from fuzzer.ir import Value
from fuzzer.quantization_ops import Dequantize, Quantize, Unpack, ZeroExtend
from fuzzer.shape_ops import Gather, Permute, Refit

# Makes a tensor of a shape, given the axis that a product will sum over.
Maker = Callable[[Shape, int], Value]

BLOCKS = [1, 2, 3, 4, 4, 8, 8, 16, 16, 32, 32, 64]
# The compiler chooses instructions by the range of constant weights.
BYTE_CHOICES = [range(-128, 128), range(-64, 65), range(-64, 65), range(-64, 66), (-128, 127), (-1, 0), range(128)]


def draw_bytes(c: Chain, shape: Shape) -> Value:
    if is_open(*shape) or c.b.chance(0.3 if c.parameters is None else 0.7):
        return c.fresh(shape, "i8", constant=0.2)
    source = c.b.random
    data = np.array(source.choices(source.choice(BYTE_CHOICES), k=math.prod(shape)))
    for _ in range(source.choice([0, 0, 1, 2, 5]) if data.size else 0):
        data[source.randrange(data.size)] = source.choice([-128, 127])  # an outlier, if the others are small
    return c.constant(data.reshape(shape), "i8")


def draw_integers(c: Chain, shape: Shape, depth: int, is_unsigned: bool) -> Value:
    """Bytes, or nibbles that are mostly packed along the depth."""
    axis = depth if c.b.chance(0.75) else c.b.random.randrange(len(shape))
    if is_open(shape[axis]) or shape[axis] % 2 or c.b.chance(0.55):
        return draw_bytes(c, shape)
    packed = draw_bytes(c, along(shape, axis, (shape[axis] // 2,)))
    return c.op(Unpack(axis, is_unsigned != c.b.chance(0.1)), [packed], shape)


# Scales and zero points


def draw_granularity(c: Chain, shape: Shape, depth: int, block: int | None) -> tuple[Shape, int | None, int]:
    """The shape of the scale, the block and its axis. Most are such that a product can be summed in integers."""
    source = c.b.random
    if not shape:
        return (), None, 0
    if block and c.b.chance(0.8):
        return along(shape, depth, (divide_up(shape[depth], block),)), block, depth
    way = source.choice([*["tensor"] * 5, "lines", "lines", "filters" if len(shape) > 2 else "lines", "channel", "any"])
    if way == "tensor":
        return (1,) * source.choice([0, 0, 0, 1, len(shape)]), None, 0
    if way == "lines":
        return along(shape, depth, (1,)), None, 0
    axis = 0 if way == "filters" else source.randrange(len(shape))
    if way != "any":
        return (shape[axis],) + (1,) * (len(shape) - axis - 1), None, 0
    block = source.choice([None, *BLOCKS])
    entries = along(shape, axis, (divide_up(shape[axis], block or 1),))
    return tuple(1 if c.b.chance(0.25) else n for n in entries), block, axis


def draw_scale(c: Chain, shape: Shape, element: str, typical: float, may_round: bool) -> Value:
    if is_open(*shape) or c.b.chance(0.25):
        return c.apply("add", c.apply("abs", c.fresh(shape, element, typical, constant=0)), typical)
    factors = [1, 1, 2, 0.5, -1, *[0.3, 1.7] * may_round]
    scales = typical * np.reshape(c.b.random.choices(factors, k=math.prod(shape)), shape)
    return c.constant(FLOATS[element].round(scales), element)


def draw_zero_point(c: Chain, entries: Shape, element: str) -> Value:
    shape = entries if c.b.chance(0.6) else ()
    if c.b.chance(0.4):
        return c.constant(np.full(c.closed(shape), c.b.random.choice([0, 8, -128, 127, -1])), element)
    return c.fresh(shape, element, constant=0.6)


def dequantize(c: Chain, q: Value, element: str, depth: int, is_unsigned: bool, block: int | None = None) -> Value:
    entries, block, axis = draw_granularity(c, q.shape, depth, block)
    scale = draw_scale(c, entries, element, 2.0**-6 if q.element == "i8" else 2.0**-14, c.inexact)
    zeros = [draw_zero_point(c, entries, q.element)] if c.b.chance(0.5) else []
    return c.op(Dequantize(is_unsigned, block, axis), [q, scale, *zeros], q.shape, element)


def quantize(c: Chain, x: Value, depth: int, block: int | None = None) -> tuple[Value, Callable[[Value], Value]]:
    """Gives the integers, and a function that dequantizes such integers with the same scale and zero point."""
    b, integers = c.b, "i8" if c.b.chance(0.92) else "i16"
    entries, block, axis = draw_granularity(c, x.shape, depth, block)
    parameters = [draw_scale(c, entries, x.element, 2.0 ** b.random.randint(-6, 0), may_round=b.chance(0.15))]
    parameters += [draw_zero_point(c, entries, integers)] if b.chance(0.2 if block else 0.7) else []
    attributes = b.chance(0.5 if parameters[1:] else 0.1), block, axis
    q = c.op(Quantize(*attributes), [x, *parameters], x.shape, integers)
    return q, lambda y: c.op(Dequantize(*attributes), [y, *parameters], x.shape, x.element)


def center(c: Chain, q: Value, depth: int, is_unsigned: bool) -> Value:
    """Widens bytes to i32, and mostly subtracts a zero point."""

    def widen(y: Value) -> Value:
        return c.op(ZeroExtend(), [y], y.shape, "i32") if is_unsigned else c.convert(y, "i32")

    if c.b.chance(0.3):
        return widen(q)
    entries = c.b.random.choice([(), along(q.shape, depth, (1,)), along(q.shape, depth, (1,)), q.shape[-1:]])
    return c.apply("sub", widen(q), widen(draw_zero_point(c, entries, "i8")))


# Moves


def moved(c: Chain, shape: Shape, depth: int, make: Maker, chance: float) -> Value:
    """What `make` gives, perhaps for another shape, from which ops that only move elements lead to this one."""
    source, rank = c.b.random, len(shape)
    if is_open(*shape) or 0 in shape or not c.b.chance(chance):
        return make(shape, depth)

    def before(shape: Shape, depth: int) -> Value:
        return moved(c, shape, depth, make, chance / 2)

    way = source.choice(["transpose", "transpose", "transpose", "reshape", "resize", "gather"])
    if way == "transpose":
        order = tuple(source.sample(range(rank), rank)) if rank > 2 else tuple(range(rank))[::-1]
        stored = tuple(shape[order.index(axis)] for axis in range(rank))
        return c.op(Permute(order), [before(stored, order[depth])], shape)
    if way == "reshape":
        other = c.regrouped(shape)
        return c.op(Refit("reshape"), [before(other, len(other) - 1)], shape)
    if way == "resize":
        return c.resize(before(tuple(map(c.nudged, shape)), depth), shape)
    axis, count = source.randrange(rank), source.choice([1, 2, 6])
    return look_up(c, before(along(shape, axis, (count,)), depth), axis, shape[axis : axis + 1])


def look_up(c: Chain, table: Value, axis: int, picks: Shape) -> Value:
    count = table.shape[axis]
    if is_open(*picks) or c.b.chance(0.6):
        indices = c.apply("abs", c.apply("rem", c.fresh(picks, "i32", constant=0), count))
    else:
        indices = c.constant(random_elements(c.b.random, picks) % count, "i64")
    return c.op(Gather(axis, 0), [table, indices], along(table.shape, axis, picks))


# Weights


def moved_integers(c: Chain, shape: Shape, depth: int, is_unsigned: bool) -> Value:
    return moved(c, shape, depth, lambda shape, depth: draw_integers(c, shape, depth, is_unsigned), 0.2)


def widened(c: Chain, shape: Shape, depth: int, element: str, block: int | None = None) -> Value:
    """A tensor of i32 or of floats, which one op or a few have made from a narrow one."""
    is_unsigned = c.b.chance(0.4)
    if element in FLOATS and c.b.chance(0.15):
        return c.convert(c.fresh(shape, c.b.random.choice(["f16", "bf16"]), 0.25, constant=0.8), element)
    if element in ("f32", "f64") and c.b.chance(0.05):
        return dequantize(c, c.fresh(shape, "i16", constant=0.8), element, depth, is_unsigned, block)
    q = moved_integers(c, shape, depth, is_unsigned)
    if element not in FLOATS:
        return center(c, q, depth, is_unsigned)
    return c.convert(q, element) if c.b.chance(0.07) else dequantize(c, q, element, depth, is_unsigned, block)


def draw_weights(c: Chain, shape: Shape, depth: int, element: str, block: int | None = None) -> Value:
    return moved(c, shape, depth, lambda shape, depth: widened(c, shape, depth, element, block), 0.45)
