"""The straight-line steps of a chain: one for each family of compute ops."""

import math

import numpy as np

from fuzzer.arithmetic_ops import BITWISE, COMPARISONS, INEXACT, Elementwise, LinalgSum, Reduce
from fuzzer.chain import Chain, Step
from fuzzer.elements import FLOATS, INTEGERS, Shape
from fuzzer.extents import broadcast_shapes, greatest, is_open
from fuzzer.ir import Tensor, Value
from fuzzer.layer_ops import Attention, Gelu, Norm, Recurrent, Softmax
from fuzzer.product_ops import Conv, Matmul, Pool, Sliding
from fuzzer.shape_ops import Gather, Join, Permute, Refit, Scatter
from fuzzer.tensor_ops import ExtractSlice, InsertSlice


def partner(c: Chain, x: Value) -> Value:
    return c.operand(c.broadcastable(x.shape), x.element)


def arithmetic(c: Chain, x: Value) -> Value:
    kinds = list(BITWISE) * (x.element not in FLOATS)
    kinds += ["add", "add", "sub", "mul", "mul", "min", "max", "neg", "abs", "relu", "relu"] * (x.element != "i1")
    kind = c.b.random.choice(kinds)
    if kind in ("not", "neg", "abs", "relu"):
        return c.apply(kind, x)
    return c.apply(kind, *c.b.random.sample([x, partner(c, x)], 2))


def spoil(c: Chain, x: Value) -> Value | None:
    """Makes one element of floats infinite or NaN, all along any open axes."""
    if x.element not in FLOATS or 0 in x.shape:
        return None
    terms = np.zeros(c.closed(x.shape))
    terms.flat[c.b.random.randrange(terms.size)] = c.b.random.choice([np.inf, -np.inf, np.nan])
    return c.apply("add", x, c.constant(terms, x.element))


def jump(c: Chain, x: Value) -> Value | None:
    """Divides or rounds to a whole number."""
    if c.inexact or x.element == "i1":
        return None
    choose = c.b.random.choice
    if x.element in FLOATS:
        kind = choose(["floor", "ceil", "round", "rem"])
        return (
            c.apply(kind, x, choose([3, -5]))
            if kind == "rem"
            else c.apply(kind, c.apply("mul", x, choose([0.5, 0.75])))
        )
    if c.b.chance(0.5):
        return c.apply(choose(["div", "rem"]), x, choose([1, 2, 3, -4, 7]))
    # A divisor that ends in the bits 01 is neither 0 nor -1.
    return c.apply(choose(["div", "rem"]), x, c.apply("or", c.apply("and", partner(c, x), -3), 1))


def compare(c: Chain, x: Value) -> Value:
    if c.inexact:
        mask = c.fresh(c.broadcastable(x.shape), "i1")
    else:
        kind = c.b.random.choice(["eq", "ne"] if x.element == "i1" else list(COMPARISONS))
        mask = c.apply(kind, x, partner(c, x), element="i1")
        if c.b.chance(0.3):
            return mask
    return c.op(Elementwise("select"), [mask, *c.b.random.sample([x, partner(c, x)], 2)], x.shape, x.element)


def convert(c: Chain, x: Value) -> Value:
    element = c.b.random.choice([e for e in (FLOATS if c.inexact else [*FLOATS, *INTEGERS, "i1"]) if e != x.element])
    return c.narrow(x, element) if x.element in INTEGERS[1:] and element in FLOATS else c.convert(x, element)


def function(c: Chain, x: Value) -> Value:
    """Keeps the operands inside the domain, where the error is bounded."""
    kind = c.b.random.choice(list(INEXACT))
    if kind in ("log", "sqrt", "rsqrt", "reciprocal"):
        return c.apply(kind, c.apply("add", c.apply("abs", x), 1))
    if kind == "div":
        return c.apply(kind, x, c.apply("add", c.apply("abs", partner(c, x)), 1))
    if kind == "pow":
        base, exponent = (c.fresh(c.broadcastable(x.shape), x.element, scale) for scale in (1, 0.5))
        return c.apply("add", x, c.apply(kind, c.apply("add", base, 4), exponent))
    return c.apply(kind, c.apply("min", x, 3) if kind == "exp" else x)


def reduce(c: Chain, x: Value) -> Value | None:
    if not (free := c.free_axes(x)):
        return None
    source = c.b.random
    axes = tuple(source.sample(free, source.choice([1, 1, source.randint(1, len(free))])))
    kinds = ["sum", "sum", "min", "max", "sum_squares", "mean" if c.inexact else "product"]
    kind = source.choice(["all", "any"] if x.element == "i1" else kinds)
    if kind == "product" and x.element in FLOATS:
        x = c.apply("max", c.apply("min", x, 1), -1)
    elif kind == "product":
        x = c.apply("or", x, 1)  # Even factors would soon make it zero.
    kept = tuple(1 if k in axes else n for k, n in enumerate(x.shape))
    if source.random() < 0.5:
        return c.op(Reduce(kind, axes), [x], tuple(n for k, n in enumerate(x.shape) if k not in axes))
    result = c.op(Reduce(kind, axes), [x], kept)
    return c.apply("xor" if x.element == "i1" else "sub", x, result) if c.b.chance(0.6) else result


def linalg_sum(c: Chain, x: Value) -> Value | None:
    """Some are long enough to be summed in blocks."""
    if x.element not in FLOATS or not x.shape:
        return None
    source = c.b.random
    if c.b.depth == 0 and c.parameters is None and not is_open(*x.shape) and c.b.chance(0.3):
        x = c.fresh(source.choice([(4099, 2), (70, 67, 1), (2, 4500)]), x.element, constant=0)
        axes = tuple(k for k, n in enumerate(x.shape) if n > 2)
    else:
        axes = tuple(sorted(source.sample(range(len(x.shape)), source.randint(1, len(x.shape)))))
    shape = tuple(n for k, n in enumerate(x.shape) if k not in axes)
    return c.op(LinalgSum("sum", axes), [x, c.filled(shape, 0, x.element)], shape)


def rearrange(c: Chain, x: Value) -> Value | None:
    source, rank, size = c.b.random, len(x.shape), math.prod(x.shape)
    way = source.choice(["transpose", "transpose", "reshape", "reshape", "broadcast", "resize", "resize", "concat"])
    if way == "transpose":
        order = tuple(source.sample(range(rank), rank))
        return c.op(Permute(order), [x], tuple(x.shape[axis] for axis in order))
    if way == "reshape":
        shape = c.regrouped(x.shape)
        return c.op(Refit(way), [x], () if size == 1 and c.b.chance(0.5) else shape) if c.fits(shape) else None
    if way == "broadcast":
        shape = c.shape(source.randint(0, 1)) + tuple(c.extent() if n == 1 else n for n in x.shape)
        return c.op(Refit(way), [x], shape) if c.fits(shape) else None
    if way == "resize":
        shape = tuple(map(c.nudged, x.shape))
        return c.resize(x, shape) if c.fits(shape) and shape != x.shape else None
    if not rank:
        return None
    axis = source.randrange(rank)
    extents = [source.choice([x.shape[axis], c.extent()]) for _ in range(source.choice([0, 1, 1, 2]))]
    shape = along(x.shape, axis, (x.shape[axis] + sum(extents),))
    if not c.fits(shape):
        return None
    parts = [x, *(c.operand(along(x.shape, axis, (n,)), x.element) for n in extents)]
    return c.op(Join(axis), source.sample(parts, len(parts)), shape)


def along(shape: Shape, axis: int, extents: Shape) -> Shape:
    return (*shape[:axis], *extents, *shape[axis + 1 :])


def update_part(c: Chain, x: Value) -> Value | None:
    """Takes a strided window at a run-time place, and mostly puts what becomes of it back."""
    if not x.shape or 0 in x.shape:
        return None
    place = c.place(x.shape)
    part = c.op(ExtractSlice(place.window), [x, *place.at], place.shape)
    if c.b.chance(0.25):
        return part
    part = c.conform(c.extend(part, 1), part) if c.b.chance(0.7) else part
    place = place if c.b.chance(0.5) else c.place(x.shape, place.shape)
    return c.op(InsertSlice(place.window), [part, x, *place.at], x.shape)


def index(c: Chain, x: Value) -> Value | None:
    if not x.shape:
        return None
    source = c.b.random
    axis = source.randrange(len(x.shape))
    batch_dims, bound, picks = source.choice([0, source.randint(0, axis)]), x.shape[axis], c.shape(source.randint(0, 2))
    picks = picks if bound else (0,)
    gathered, shape = along(x.shape, axis, picks), x.shape[:batch_dims] + picks
    if not c.fits(gathered):
        return None
    element = source.choice(INTEGERS[2:] if is_open(bound) else INTEGERS if bound < 128 else INTEGERS[1:])
    if not is_open(bound, *shape) and c.b.chance(0.3):
        indices = c.constant(np.reshape([source.randrange(bound) for _ in range(math.prod(shape))], shape), element)
    else:
        indices = c.fresh(shape, element, constant=0)
        indices = c.apply("abs", c.apply("rem", indices, c.measure(greatest(bound, 1), element)))
    if c.b.chance(0.5):
        return c.op(Gather(axis, batch_dims), [x, indices], gathered)
    return c.op(Scatter(axis, batch_dims), [x, indices, c.operand(gathered, x.element)], x.shape)


def after_product(c: Chain, y: Value) -> Value:
    return c.tame(y) if c.b.chance(0.8 if y.element == "f16" else 0.3) else y


def matmul(c: Chain, x: Value) -> Value | None:
    """`x` is mostly on the left. The weights may be stored transposed."""
    if not x.shape or x.element == "i1":
        return None
    b, on_left = c.b, c.b.chance(0.8)
    inner = x.shape[-1] if on_left else x.shape[-2:][0]
    batch = b.random.choice([(), (), c.broadcastable(x.shape[:-2]), c.shape(1) + x.shape[:-2]])
    n = inner if b.chance(0.3) else c.extent()
    other = (inner,) if b.chance(0.1) else (*batch, inner, n) if on_left else (*batch, n, inner)
    left, right = (x.shape, other) if on_left else (other, x.shape)
    shape = broadcast_shapes(left[:-2], right[:-2]) + left[-2:-1] + right[1:][-1:]
    if not c.fits(other, shape):
        return None
    if len(other) == 2 and b.chance(0.3):
        weights = c.op(Permute((1, 0)), [c.operand(other[::-1], x.element)], other)
    else:
        weights = c.operand(other, x.element)
    return after_product(c, c.op(Matmul(), [x, weights] if on_left else [weights, x], shape))


def draw_sliding(c: Chain, x: Value) -> tuple[Sliding, Shape, int] | None:
    """A window that fits `x`, with the extents of the result and the channels of `x`."""
    rank, choose = len(x.shape) - 2, c.b.random.choice
    if rank < 1 or x.element == "i1":
        return None

    def each(*choices: int) -> Shape:
        return (choose(choices),) * rank if c.b.chance(0.6) else tuple(choose(choices) for _ in range(rank))

    first = c.channels_first != c.b.chance(0.1)
    sliding = Sliding(
        each(1, 2, 3, 3, 3, 5), each(1, 1, 1, 2, 3), each(1, 1, 1, 2), each(0, 1, 1, 2), each(0, 1, 1), first
    )
    extents = sliding.extents(x.shape[2:] if first else x.shape[1:-1])
    return (sliding, extents, x.shape[1 if first else -1]) if min(extents) > 0 else None


def convolve(c: Chain, x: Value, kind: Conv, filters: Shape, shape: Shape, constant: float = 0.6) -> Value:
    weights = c.operand(filters, x.element, constant)
    return c.op(kind, [x, weights, *([c.fresh(filters[:1], x.element)] if c.b.chance(0.5) else [])], shape)


def conv(c: Chain, x: Value) -> Value | None:
    if not (drawn := draw_sliding(c, x)) or is_open(drawn[2]):
        return None
    (sliding, extents, channels), choose = drawn, c.b.random.choice
    groups = choose([1, 1, 1, max(channels, 1), choose([n for n in range(1, 5) if channels % n == 0])])
    kind, count = Conv(sliding, groups), groups * choose([1, 2, c.static_extent()]) if groups > 1 else c.static_extent()
    filters, shape = sliding.shape(count, sliding.window, channels // groups), sliding.shape(x.shape[0], extents, count)
    if not c.fits(filters, shape) or (kind.may_transform(x.element, count, channels // groups) and not c.inexact):
        return None
    return after_product(c, convolve(c, x, kind, filters, shape))


def wide_conv(c: Chain) -> Value:
    """Starts an inexact chain with enough channels and pixels for Winograd's algorithm to pay."""
    source = c.b.random
    (channels, count), image = source.choices([57, 64, 65, 80], k=2), tuple(source.choices(range(19, 29), k=2))
    low, high = (tuple(source.choices([0, 1, 1, 1, 2], k=2)) for _ in range(2))
    sliding = Sliding((3, 3), (1, 1), (1, 1), low, high, c.channels_first)
    x = c.fresh(sliding.shape(1, image, channels), "f32", constant=0)
    x = (c.b.chance(0.2) and spoil(c, x)) or x
    filters, shape = sliding.shape(count, (3, 3), channels), sliding.shape(1, sliding.extents(image), count)
    return convolve(c, x, Conv(sliding, 1), filters, shape, constant=1)


def pool(c: Chain, x: Value) -> Value | None:
    if not (drawn := draw_sliding(c, x)):
        return None
    sliding, extents, channels = drawn
    kind = "average" if c.inexact and c.b.chance(0.6) else "max"
    # A window of nothing but padding has no finite result.
    if any(max(low, high) >= n for low, high, n in zip(sliding.low, sliding.high, sliding.window, strict=True)):
        return None
    counts_padding = kind == "average" and c.b.chance(0.5)
    return c.op(Pool(kind, sliding, counts_padding), [x], sliding.shape(x.shape[0], extents, channels))


def layer(c: Chain, x: Value) -> Value:
    b, rank = c.b, len(x.shape)
    if not rank or b.chance(0.2):
        return c.op(Gelu(b.chance(0.5)), [x], x.shape)
    axis = b.random.choice([rank - 1, b.random.randrange(rank)])
    if b.chance(0.5):
        return c.op(Softmax(axis, b.chance(0.4)), [x], x.shape)
    roles = tuple(role for role in ("scale", "bias") if b.chance(0.6))
    kind = Norm(b.random.choice(["layer_norm", "rms_norm"]), axis, b.random.choice([1e-5, 0.25]), roles)
    return c.op(kind, [x, *(c.operand(c.broadcastable(x.shape[axis:]), x.element) for _ in roles)], x.shape)


def attention(c: Chain, x: Value) -> Value | None:
    if len(x.shape) < 2 or not x.shape[-1]:
        return None
    b, batch, (rows, depth) = c.b, x.shape[:-2], x.shape[-2:]
    count, width = b.random.choice([rows, c.extent()]), b.random.choice([depth, c.extent()])
    shapes, scores = [(*c.broadcastable(batch), count, n) for n in (depth, width)], (*batch, rows, count)
    if not c.fits(*shapes, scores, (*batch, rows, width)):
        return None
    operands = [x, *(c.operand(shape, x.element, constant=0.2) for shape in shapes)]
    if b.chance(0.4):
        operands.append(c.fresh(c.broadcastable(scores), b.random.choice(["i1", x.element])))
    return c.op(Attention(b.random.choice([None, 0.25]), b.chance(0.4)), operands, (*batch, rows, width))


def recurrent(c: Chain, x: Value) -> Value | None:
    """The sequence is short and the weights are small, because the bound of the error grows with each row."""
    if len(x.shape) != 3 or x.shape[0] > 9:
        return None
    (length, batch, inputs), size, name = x.shape, c.static_extent(), c.b.random.choice(["lstm", "gru"])
    width, states = (4 * size, 2) if name == "lstm" else (3 * size, 1)
    if size > 17 or not c.fits((inputs, width), (length, batch, size)):
        return None
    shapes = [(inputs, width), (size, width), *[(width,)] * (3 - states), *[(batch, size)] * states]
    scales = [2.0 ** -shape[0].bit_length() if k < 2 else 0.25 for k, shape in enumerate(shapes)]
    operands = [x, *(c.fresh(shape, x.element, scale) for shape, scale in zip(shapes, scales, strict=True))]
    types = [Tensor(shape, element=x.element) for shape in [(length, batch, size), *shapes[-states:]]]
    outputs, *finals = c.add(Recurrent(name, c.b.chance(0.3)), operands, types)
    return c.b.random.choice([outputs, *finals]) if c.b.chance(0.6) else c.apply("add", outputs, finals[-1])


STEPS = [
    Step(arithmetic, 5),
    Step(spoil, 0.7),
    Step(jump, 1),
    Step(compare, 1.2),
    Step(convert, 1.2),
    Step(reduce, 2.5),
    Step(linalg_sum, 1),
    Step(rearrange, 5),
    Step(update_part, 1.5),
    Step(index, 2),
    Step(matmul, 4),
    Step(conv, 8),
    Step(pool, 5),
]
INEXACT_STEPS = [Step(function, 4), Step(layer, 5), Step(attention, 2), Step(recurrent, 15)]
