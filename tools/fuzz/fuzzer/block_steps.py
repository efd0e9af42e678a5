"""The steps that spell out the blocks of a transformer in small ops, which makes chains for the Tile phase.

Tile skips what a mask of -inf hides, so a NaN or an infinity there may or may not reach the result. The evaluator
allows both, since it accepts any result for the exponential of a NaN, and for an inexact weight times an infinity.
"""

import numpy as np

from fuzzer.arithmetic_ops import Elementwise, Reduce
from fuzzer.chain import Chain, Step
from fuzzer.compute_steps import after_product
from fuzzer.elements import Shape
from fuzzer.extents import broadcast_shapes, is_open
from fuzzer.ir import Value
from fuzzer.layer_ops import Attention, Gelu, Softmax
from fuzzer.linalg_ops import Iota
from fuzzer.product_ops import Matmul
from fuzzer.shape_ops import Permute, Refit


def tokens(c: Chain, element: str) -> Value:
    """Starts a chain with many short rows. A tile is no smaller than the weights that it reads."""
    batch = c.b.random.choice([(), (), (), (1,), (2,), (3,), (2, 2)])
    batch = tuple(c.length() if c.b.settings.opens and c.b.chance(0.4) else n for n in batch)
    return c.fresh((*batch, c.length(), c.b.random.choice([1, 2, 2, 3, 4])), element, constant=0)


def product(c: Chain, x: Value, y: Value) -> Value:
    return c.op(Matmul(), [x, y], (*x.shape[:-1], y.shape[-1]))


def across(c: Chain, kind: str, x: Value, axis: int) -> Value:
    return c.op(Reduce(kind, (axis,)), [x], tuple(1 if k == axis else n for k, n in enumerate(x.shape)))


def draw_band(c: Chain, rows: int, keys: int) -> tuple[str, int]:
    """A comparison and an offset: a key is seen if it compares so with its row plus the offset."""
    kind = c.b.random.choice(["le", "le", "le", "le", "lt", "lt", "ge", "ne"])
    return kind, c.b.random.choice([0, 0, 0, 1, 3, max(int(keys - rows), 0), -1]) + (kind == "lt")


def compared_positions(c: Chain, rows: int, keys: int) -> Value:
    (kind, offset), element, way = draw_band(c, rows, keys), c.b.random.choice(["i32", "i64"]), c.b.random.random()
    shapes = [(rows, keys)] * 2 if way < 0.4 else [(rows, 1), (1, keys)]
    row, key = (
        c.op(Iota(axis), [], shape, element)
        if way < 0.8 or is_open(*shape)
        else c.constant(np.indices(shape)[axis], element)
        for axis, shape in enumerate(shapes)
    )
    return c.apply(kind, key, c.apply("add", row, offset) if offset else row, element="i1")


def draw_table(c: Chain, rows: int, keys: int) -> np.ndarray:
    """Which keys each row sees: a triangle, a window, or all but some padding."""
    source, (row, key) = c.b.random, np.indices((rows, keys))
    if c.b.chance(0.2):
        return np.arange(keys) < source.randint(1, max(keys, 1))
    seen = key <= row + source.choice([0, 0, 0, 2, max(keys - rows, 0)])
    if c.b.chance(0.2):
        seen &= key > np.minimum(row, keys - 1) - 4
    if seen.size and c.b.chance(0.3):
        seen.flat[source.randrange(seen.size)] = True  # A hole, which no stretch may skip.
    return np.asarray(seen)


def select(c: Chain, seen: Value, x: Value, y: Value) -> Value:
    return c.op(Elementwise("select"), [seen, x, y], broadcast_shapes(seen.shape, x.shape, y.shape), x.element)


def padding(c: Chain, shape: Shape) -> Value:
    """A mask that only the run knows. It keeps the first key, so that few rows see nothing."""
    if is_open(shape[-1]):
        first = c.apply("eq", c.op(Iota(0), [], shape[-1:], "i32"), 0, element="i1")
    else:
        first = c.constant(np.arange(shape[-1]) == 0, "i1")
    seen = c.apply("or", c.fresh((*c.broadcastable(shape[:-2]), 1, shape[-1]), "i1", constant=0), first)
    return c.op(Refit("broadcast"), [seen], shape) if c.b.chance(0.4) else seen


def draw_mask(c: Chain, shape: Shape, element: str) -> Value:
    """Booleans that tell what is seen, or floats to add to the scores."""
    tables = [] if is_open(*shape[-2:]) else ["table", "terms"]
    way, hidden = c.b.random.choice(["indices", "indices", *tables, "padding"]), -np.inf
    if c.b.chance(0.1):
        hidden = -4  # It only weakens its keys, so none may be skipped.
    if way == "terms":
        return c.constant(np.where(draw_table(c, *shape[-2:]), 0, hidden), element)
    if way == "table":
        seen = c.constant(draw_table(c, *shape[-2:]), "i1")
    else:
        seen = padding(c, shape) if way == "padding" else compared_positions(c, *shape[-2:])
    if c.b.chance(0.2):
        seen = c.apply("and", seen, padding(c, shape))
    return select(c, seen, c.constant(0, element), c.constant(hidden, element)) if c.b.chance(0.3) else seen


def hide(c: Chain, scores: Value) -> Value:
    mask = draw_mask(c, scores.shape, scores.element)
    if mask.element != "i1":
        return c.apply("add", *c.b.random.sample([scores, mask], 2))
    lowest = c.constant(-np.inf, scores.element)
    return select(c, mask, scores, lowest) if c.b.chance(0.7) else select(c, c.apply("not", mask), lowest, scores)


def weigh(c: Chain, scores: Value, values: Value) -> Value:
    """A softmax and a product. Later steps may use what lies between, which a tile must then give out whole."""
    last = len(scores.shape) - 1
    if c.b.chance(0.4):
        c.values.append(weights := c.op(Softmax(last, logarithmic=False), [scores], scores.shape))
        return product(c, weights, values)
    powers = c.apply("exp", c.apply("sub", scores, across(c, "max", scores, last)))
    totals = across(c, "sum", powers, last)
    c.values += [powers, totals]
    if c.b.chance(0.5):
        return c.apply("div", product(c, powers, values), totals)
    return product(c, c.apply("div", powers, totals), values)


def masked_attention(c: Chain, x: Value) -> Value | None:
    if len(x.shape) < 2 or not x.shape[-1]:
        return None
    b, batch, (rows, depth) = c.b, x.shape[:-2], x.shape[-2:]
    count, width = rows if b.chance(0.6) else c.length(), b.random.choice([depth, 2])
    shapes, square = [(*c.broadcastable(batch), count, n) for n in (depth, width)], (*batch, rows, count)
    if not c.fits(*shapes, square, (*batch, rows, width)):
        return None
    keys, values = (c.operand(shape, x.element, constant=0.2) for shape in shapes)
    if b.chance(0.25):
        masks = [draw_mask(c, square, x.element)] if b.chance(0.6) else []
        return c.op(Attention(0.25, not masks or b.chance(0.4)), [x, keys, values, *masks], (*batch, rows, width))
    rank = len(keys.shape)
    keys = c.op(Permute((*range(rank - 2), rank - 1, rank - 2)), [keys], (*keys.shape[:-2], depth, count))
    scores = c.apply("mul", product(c, x, keys), 0.25) if b.chance(0.6) else product(c, c.apply("mul", x, 0.25), keys)
    c.values.append(scores)
    for _ in range(b.random.choice([0, 1, 1, 1, 1, 2])):
        scores = hide(c, scores)
    return weigh(c, scores, values)


def feed_forward(c: Chain, x: Value) -> Value | None:
    if len(x.shape) < 2 or x.element == "i1":
        return None
    b, depth, width = c.b, x.shape[-1], c.b.random.choice([4, 8, 9, 16, 33])
    if not c.fits((*x.shape[:-1], width), (depth, width)):
        return None

    def project(y: Value, size: int) -> Value:
        y = product(c, y, c.operand((y.shape[-1], size), x.element))
        return after_product(c, c.apply("add", y, c.operand((size,), x.element)) if b.chance(0.5) else y)

    hidden = project(x, width)
    hidden = c.op(Gelu(b.chance(0.5)), [hidden], hidden.shape) if c.inexact else c.apply("relu", hidden)
    if b.chance(0.3):
        hidden = c.apply("mul", hidden, project(x, width))
    c.values.append(hidden)
    y = project(hidden, depth)
    return c.apply("add", x, y) if b.chance(0.5) else y


def norm(c: Chain, x: Value) -> Value | None:
    if len(x.shape) < 2:
        return None
    axis = c.b.random.choice([len(x.shape) - 1, c.b.random.randrange(len(x.shape))])
    x = c.apply("sub", x, across(c, "mean", x, axis)) if c.b.chance(0.6) else x
    variance = c.apply("add", across(c, "mean", c.apply("mul", x, x), axis), 0.25)
    c.values.append(variance)
    y = c.apply("mul", x, c.apply("rsqrt", variance))
    return c.apply("mul", y, c.operand(x.shape[-1:], x.element)) if c.b.chance(0.5) else y


def block(c: Chain, element: str) -> Value:
    """Starts a chain with a block, at sizes that suit it."""
    steps = STEPS + INEXACT_STEPS * c.inexact
    (step,), x = c.b.random.choices(steps, [step.weight for step in steps]), tokens(c, element)
    return step.make(c, x) or x


STEPS = [Step(feed_forward, 1.5)]
INEXACT_STEPS = [Step(masked_attention, 6), Step(norm, 1.5)]
