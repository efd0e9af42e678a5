"""The steps of a chain that work along one whole axis. Their algorithms change with its length."""

import math

import numpy as np

from fuzzer.axis_ops import Cumulative, Fourier, Order, Resample
from fuzzer.chain import Chain, Step
from fuzzer.compute_steps import along
from fuzzer.elements import FLOATS, hold, random_elements
from fuzzer.extents import is_open
from fuzzer.ir import Tensor, Value

# Lengths for any program, and further ones for large programs.
Lengths = tuple[list[int], list[int]]
# Top-k has a tournament beyond 128, with a second level from about 128 * 128 / k^2.
ORDER_LENGTHS: Lengths = [40, 65, 129, 200], [256, 511, 700, 1025, 3000, 17000]
# Floats are summed in f64 beyond 4,096.
RUNNING_LENGTHS: Lengths = [40, 129], [1000, 4096, 4097, 6000]
# Split once, a prime that is one product, split with such a prime, by a chirp, split with a chirp, and split twice.
FOURIER_LENGTHS: Lengths = [64, 65, 67, 96, 134], [251, 257, 263, 514, 1024, 1031, 4900]


def draw_axis(c: Chain, x: Value, lengths: Lengths) -> tuple[Value, int]:
    """An axis of `x`, or a long one of a new input."""
    b = c.b
    if b.depth or c.parameters is not None or b.settings.opens or b.chance(0.5):
        return x, b.random.randrange(len(x.shape))
    n = b.random.choice(lengths[b.settings.large and b.chance(0.8)])
    others = b.random.choice([(), (1,), (2,), (3,), (2, 3), (9,)])
    others = others if c.fits((n, *others)) else ()
    axis = b.random.randint(0, len(others))
    shape = (*others[:axis], n, *others[axis:])
    data = random_elements(b.random, shape, x.element)
    if x.element in FLOATS and not c.inexact and b.chance(0.6):
        # Among seven values, the first k would all be ties.
        data = hold(random_elements(b.random, shape, "i8"), x.element)
    return b.new_input(data, x.element), axis


def order(c: Chain, x: Value) -> Value | None:
    if c.inexact or not x.shape or x.element == "i1":
        return None
    b, (x, axis) = c.b, draw_axis(c, x, ORDER_LENGTHS)
    if x.element not in FLOATS and b.chance(0.4):
        x = c.apply("rem", x, 5)  # Makes ties.
    n, name = x.shape[axis], b.random.choice(["sort", "top_k", "top_k"])
    k = (
        n
        if name == "sort"
        else int(min(n, b.random.choice([0, 1, 1, 2, 3, 5, 8, 17, 33, 50, b.random.randint(0, n), n])))
    )
    types = [Tensor(along(x.shape, axis, (k,)), element=element) for element in (x.element, "i64")]
    values, indices = c.add(Order(name, axis, b.chance(0.5)), [x], types)
    return (
        b.random.choice([values, indices]) if b.chance(0.5) else c.apply("add", values, c.convert(indices, x.element))
    )


def cumulative(c: Chain, x: Value) -> Value | None:
    if not x.shape or x.element == "i1":
        return None
    b, (x, axis) = c.b, draw_axis(c, x, RUNNING_LENGTHS)
    kind = b.random.choice(["sum", "sum", "min", "max", "sum" if c.inexact else "product"])
    if kind == "product":
        x = c.apply("max", c.apply("min", x, 1), -1) if x.element in FLOATS else c.apply("or", x, 1)
    return c.op(Cumulative(kind, axis, b.chance(0.4), b.chance(0.4)), [x], x.shape)


def fourier(c: Chain, x: Value) -> Value | None:
    if not x.shape:
        return None
    b, (x, axis) = c.b, draw_axis(c, x, FOURIER_LENGTHS)
    parts = b.random.sample([x, c.operand(x.shape, x.element)], 2)
    real, imaginary = c.add(Fourier(axis, b.chance(0.4)), parts, [Tensor(x.shape, element=x.element)] * 2)
    return b.random.choice([real, imaginary]) if b.chance(0.4) else c.apply("sub", real, imaginary)


def resample(c: Chain, x: Value) -> Value | None:
    if not x.shape:
        return None
    source = c.b.random
    axis = source.randrange(len(x.shape))
    size = int(x.shape[axis])
    count = source.choice([2 * size, 3 * size, math.ceil(size / 2), c.static_extent()]) if size else 0
    if not c.fits(shape := along(x.shape, axis, (count,))):
        return None
    excludes = c.b.chance(0.3) and not is_open(x.shape[axis])
    # Without the elements outside, a position out there would have no weights at all.
    margin = 0.5 if excludes else 2
    scattered = [source.uniform(-margin, size - 1 + margin) for _ in range(count)]
    centres = (np.arange(count) + 0.5) * size / max(count, 1) - 0.5
    # Eighths often lie on an element, or halfway between two.
    positions = tuple((np.rint(8 * np.array(centres if c.b.chance(0.6) else scattered)) / 8).tolist())
    kind = source.choice(["nearest", "linear", "linear", "cubic", "cubic"]) if c.inexact else "nearest"
    stretch = source.choice([1, 1, 1, 1.25, 2, 2.5]) if size > 1 else 1
    return c.op(Resample(kind, axis, positions, stretch, source.choice([-0.75, -0.5]), excludes), [x], shape)


STEPS = [Step(order, 2.5), Step(cumulative, 1.5), Step(resample, 1.5)]
INEXACT_STEPS = [Step(fourier, 2.5), Step(resample, 1)]
