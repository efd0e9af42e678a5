"""The steps of a chain with narrow types: quantizing, and products whose operands have few bits."""

from fuzzer.chain import Chain, Step
from fuzzer.compute_steps import after_product, along, draw_sliding, rearrange
from fuzzer.elements import FLOATS, Shape
from fuzzer.extents import broadcast_shapes, is_open
from fuzzer.ir import Value
from fuzzer.narrow_operands import (
    BLOCKS,
    center,
    dequantize,
    draw_weights,
    look_up,
    moved_integers,
    quantize,
    widened,
)
from fuzzer.product_ops import Conv, Matmul
from fuzzer.quantization_ops import Unpack
from fuzzer.shape_ops import Permute

ELEMENTS = {"f32": 12, "f16": 1.5, "bf16": 1.5, "f64": 0.5, "i32": 4}
# Multiples of blocks, and what fills neither a dot product nor a vector.
WIDTHS = [1, 2, 3, 4, 6, 8, 12, 16, 16, 16, 19, 19, 24, 32, 32, 32, 32, 37, 48, 64, 64, 64, 70, 96, 128]
# For the type of one operand, those of the other and of the result that a product accepts.
MIXED_TYPES = {
    "i8": [("i8", "i32"), ("i8", "i32"), ("i8", "i16"), ("i8", "i64"), ("i16", "i32"), ("i8", "f32"), ("f16", "f32")],
    "i16": [("i8", "i32"), ("i16", "i32"), ("i16", "i64")],
    "i32": [("i8", "i32"), ("i8", "i64")],
    "f16": [("f16", "f32"), ("i8", "f16"), ("f32", "f32")],
    "bf16": [("bf16", "f32"), ("i8", "bf16")],
    "f32": [("f16", "f32"), ("bf16", "f32"), ("i8", "f32"), ("f16", "f64")],
}


def start(c: Chain, element: str) -> Value:
    """Rows or an image, which often has all the values of a byte."""
    b, choose = c.b, c.b.random.choice
    while True:
        if b.chance(0.3):
            batch, spatial = choose([1, 1, 2]), [choose([c.length(), 3, 5, 7]) for _ in range(choose([1, 2, 2]))]
            channels = choose([1, 3, 4, 6, 8, 8, 16, 16, 19, 32])
            shape = (batch, channels, *spatial) if c.channels_first else (batch, *spatial, channels)
        else:
            rows = choose([(1,), (c.extent(),), (c.length(),), (c.length(),), (c.extent(), c.extent()), ()])
            shape = (*rows, choose(WIDTHS))
        if c.fits(shape):
            break
    if element not in FLOATS or b.chance(0.6):
        return c.fresh(shape, element, constant=0)
    return dequantize(c, c.fresh(shape, "i8", constant=0), element, len(shape) - 1, b.chance(0.5))


def can_quantize(c: Chain, x: Value) -> bool:
    return x.element in FLOATS and not c.inexact


def draw_block(c: Chain, depth: int) -> int | None:
    fitting = [block for block in BLOCKS if is_open(depth) or depth % block == 0]
    return c.b.random.choice(fitting[-4:] if c.b.chance(0.85) else BLOCKS) if c.b.chance(0.35) else None


def round_trip(c: Chain, x: Value) -> Value | None:
    """Quantizes, and mostly dequantizes again."""
    if not can_quantize(c, x):
        return None
    q, restore = quantize(c, x, len(x.shape) - 1)
    c.values.append(q)
    if c.b.chance(0.25):
        return q
    return restore(c.apply("max", q, 0) if c.b.chance(0.1) else q)


def widen(c: Chain, x: Value) -> Value | None:
    """Dequantizes what the chain has computed."""
    if x.element not in ("i8", "i16", "i32"):
        return None
    if x.element == "i8" and x.shape and c.b.chance(0.4):
        axis = c.b.random.randrange(len(x.shape))
        x = c.op(Unpack(axis, c.b.chance(0.5)), [x], along(x.shape, axis, (2 * x.shape[axis],)))
    y = dequantize(c, x, c.b.random.choice(["f32", "f32", "f32", "f16", "f64"]), len(x.shape) - 1, c.b.chance(0.4))
    return (c.b.chance(0.3) and rearrange(c, y)) or y


def mix_in(c: Chain, x: Value) -> Value | None:
    """A reader that is no product."""
    if not x.shape or x.element not in (*FLOATS, "i32"):
        return None
    return c.apply(c.b.random.choice(["add", "mul", "max"]), x, draw_weights(c, x.shape, len(x.shape) - 1, x.element))


def as_activations(c: Chain, x: Value, depth: int, block: int | None) -> Value:
    """Mostly rounds `x` to 8 bits, and widens it again."""
    if x.element not in FLOATS:
        return center(c, c.convert(x, "i8"), depth, c.b.chance(0.5))
    if not can_quantize(c, x) or c.b.chance(0.15):
        return x
    q, restore = quantize(c, x, depth, block)
    return restore(q)


def finish(c: Chain, y: Value) -> Value:
    """What a quantized layer does to its sums."""
    if y.element == "i32" and c.b.chance(0.4):
        y = c.apply("mul", c.convert(y, "f32"), 2.0**-10)
    if y.element in FLOATS and c.b.chance(0.3):
        y = c.apply("add", y, c.fresh(y.shape[-1:], y.element))
    y = c.apply("relu", y) if c.b.chance(0.15) else y
    return (c.b.chance(0.35) and round_trip(c, y)) or after_product(c, y)


def draw_factors(c: Chain, x: Value, shape: Shape, depths: tuple[int, int]) -> tuple[Value, Value, str]:
    """The two operands of a product, and the type of its result. `depths` are the axes of each that it sums over."""
    if c.b.chance(0.2) and x.element in MIXED_TYPES:
        x = c.convert(x, "i8") if x.element == "i32" and c.b.chance(0.7) else x
        element, result = c.b.random.choice(MIXED_TYPES[x.element])
        if element == "i8":
            return x, moved_integers(c, shape, depths[1], is_unsigned=False), result
        return x, c.fresh(shape, element, constant=0.8), result
    block = draw_block(c, x.shape[depths[0]])
    x = as_activations(c, x, depths[0], block)
    return x, draw_weights(c, shape, depths[1], x.element, block), x.element


def matmul(c: Chain, x: Value) -> Value | None:
    if not x.shape or x.element == "i1":
        return None
    b, on_left = c.b, c.b.chance(0.85)
    depth = len(x.shape) - 1 if on_left else max(len(x.shape) - 2, 0)
    batch, n = x.shape[:-2] if b.chance(0.15) else (), c.extent() if b.chance(0.15) else b.random.choice(WIDTHS)
    other = (*batch, x.shape[depth], n) if on_left else (*batch, n, x.shape[depth])
    left, right = (x.shape, other) if on_left else (other, x.shape)
    shape = broadcast_shapes(left[:-2], right[:-2]) + left[-2:-1] + right[1:][-1:]
    if not c.fits(other, shape):
        return None
    x, weights, element = draw_factors(c, x, other, (depth, len(other) - 1 - on_left))
    y = c.op(Matmul(), [x, weights] if on_left else [weights, x], shape, element)
    if on_left and x.element == weights.element == element and b.chance(0.25):
        # One operand has two readers, as the input of an attention has.
        others = [x, draw_weights(c, other, len(other) - 2, element)]
        others = [as_activations(c, c.fresh(x.shape, element), depth, None), weights] if b.chance(0.4) else others
        y = c.apply("sub", y, c.op(Matmul(), others, shape))
    return finish(c, y)


def conv(c: Chain, x: Value) -> Value | None:
    if not (drawn := draw_sliding(c, x)) or is_open(drawn[2]) or not drawn[2]:
        return None
    (sliding, extents, channels), choose = drawn, c.b.random.choice
    groups = choose([1, 1, 1, channels, choose([n for n in range(1, 5) if channels % n == 0])])
    kind, count = Conv(sliding, groups), groups * choose([1, 1, 2, 3]) if groups > 1 else choose(WIDTHS)
    filters, shape = sliding.shape(count, sliding.window, channels // groups), sliding.shape(x.shape[0], extents, count)
    if not c.fits(filters, shape):
        return None
    depth = 1 if sliding.channels_first else len(shape) - 1
    x, weights, element = draw_factors(c, x, filters, (depth, depth))
    bias = [c.fresh((count,), element)] if c.b.chance(0.4) else []
    return finish(c, c.op(kind, [x, weights, *bias], shape, element))


def tied_table(c: Chain, x: Value) -> Value | None:
    """Adds rows of a table to `x`, and multiplies by the same table, as a language model does."""
    if not x.shape or x.element not in (*FLOATS, "i32") or is_open(width := x.shape[-1]):
        return None
    count, block = c.b.random.choice(WIDTHS), draw_block(c, width)
    if not c.fits((count, width), shape := (*x.shape[:-1], count)):
        return None
    table = widened(c, (count, width), 1, x.element, block)
    x = as_activations(c, c.apply("add", x, look_up(c, table, 0, x.shape[:-1])), len(shape) - 1, block)
    return finish(c, c.op(Matmul(), [x, c.op(Permute((1, 0)), [table], (width, count))], shape))


STEPS = [Step(round_trip, 8), Step(widen, 12), Step(mix_in, 5), Step(matmul, 60), Step(conv, 150), Step(tied_table, 12)]
