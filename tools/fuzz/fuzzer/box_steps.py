"""The steps of a chain whose ops have scalar regions or run-time boxes. They take complex tensors too."""

from fuzzer.axis_ops import SortBy
from fuzzer.box_ops import Boxes, GatherSlices, ReduceWindows, ScatterSlices, ScatterWindows, Windows
from fuzzer.chain import Chain, Step
from fuzzer.combiners import combiners_for
from fuzzer.control_steps import combine
from fuzzer.elements import COMPLEX, INTEGERS, Shape
from fuzzer.extents import is_open, least
from fuzzer.ir import Tensor, Value

OTHER_ELEMENTS = ["i1", "i8", "i32", "i64", "f16", "f32", "f64"]
# For any program, and for large ones. A GPU sorts over 16 boxes, scans them in runs of 256, and merges over 2,048.
LIST_LENGTHS = [17, 33, 70], [17, 300, 2100]


def with_companion(c: Chain, x: Value) -> list[Value]:
    """Small numbers, whose sums are exact, and now and then a second tensor of them."""
    others = [c.operand(x.shape, c.b.random.choice(OTHER_ELEMENTS))] if c.b.chance(0.25) else []
    return list(map(c.tame, [x, *others]))


def join(c: Chain, results: list[Value]) -> Value:
    return combine(c, results[0], results[1]) if len(results) > 1 and c.b.chance(0.8) else results[0]


def draw_boxes(c: Chain, x: Value) -> tuple[Boxes, Value, Shape] | None:
    """Also the starts, of which some lie outside, and the shape of all boxes together."""
    source, free = c.b.random, c.free_axes(x)
    source.shuffle(free)
    batch_axes = (*c.kept_axes(x), *(free.pop() for _ in range(bool(free) and c.b.chance(0.3))))
    boxes = Boxes(tuple(free[: source.choice([1, 1, 1, 2, 2, 3, 0])]), batch_axes)
    listed = tuple(x.shape[axis] for axis in batch_axes) + c.shape(source.choice([0, 1, 1, 1, 2]))
    if c.b.chance(0.3):
        listed += (source.choice(LIST_LENGTHS[c.b.settings.large]),)
    sizes = tuple(source.choice([n, least(n, 1), least(n, 2), least(n, 3), n // 2]) for n in boxes.room(x.shape))
    sizes = tuple(1 if is_open(size) and c.b.chance(0.1) else size for size in sizes)  # An empty axis refuses it.
    if not c.fits(listed + sizes, (*listed, len(boxes.axes))):
        return None
    starts = c.fresh((*listed, len(boxes.axes)), source.choice(INTEGERS), constant=0.25)
    if c.b.chance(0.9):
        reach = max((int(x.shape[axis]) for axis in boxes.axes), default=1)
        starts = c.apply("sub", c.apply("abs", c.remainder(starts, min(reach, 100) + 2)), 1)
    return boxes, starts, listed + sizes


def gather_slices(c: Chain, x: Value) -> Value | None:
    if not (drawn := draw_boxes(c, x)):
        return None
    boxes, starts, shape = drawn
    return c.op(GatherSlices(boxes), [x, starts], shape)


def scatter_slices(c: Chain, x: Value) -> Value | None:
    if c.inexact or not (drawn := draw_boxes(c, x)):
        return None
    (boxes, starts, shape), dests = drawn, with_companion(c, x)
    updates = [c.fresh(shape, dest.element) for dest in dests]
    combiners = tuple(c.b.random.choice(combiners_for(dest.element)) for dest in dests)
    types = [Tensor(x.shape, element=dest.element) for dest in dests]
    return join(c, c.add(ScatterSlices(boxes, combiners, c.b.chance(0.5)), [starts, *updates, *dests], types))


def along_some_axes(c: Chain, x: Value, neutral: int, *lists: list[int]) -> list[Shape]:
    """Draws from each list for up to three axes, and gives the others `neutral`."""
    free = c.free_axes(x)
    axes = c.b.random.sample(free, min(len(free), c.b.random.randint(1, 3)))
    return [tuple(c.b.random.choice(ns) if k in axes else neutral for k in range(len(x.shape))) for ns in lists]


def reduce_windows(c: Chain, x: Value) -> Value | None:
    if c.inexact:
        return None
    windows, inputs = Windows(*along_some_axes(c, x, 1, [1, 2, 2, 3], [1, 1, 2, 3], [1, 1, 1, 2])), with_companion(c, x)
    combiners = tuple(c.b.random.choice(combiners_for(y.element, in_any_order=True)) for y in inputs)
    inits = [c.fresh((), y.element) for y in inputs]
    types = [Tensor(windows.counts(x.shape), element=y.element) for y in inputs]
    return join(c, c.add(ReduceWindows(windows, combiners), inputs + inits, types))


def real_like(c: Chain, x: Value) -> Value:
    """Keys with ties, and without NaN."""
    keys = x if x.element not in COMPLEX and c.b.chance(0.6) else c.operand(x.shape, c.b.random.choice(OTHER_ELEMENTS))
    return c.remainder(keys, 4) if keys.element in INTEGERS and c.b.chance(0.7) else c.tame(keys)


def scatter_windows(c: Chain, x: Value) -> Value | None:
    if c.inexact:
        return None
    choose = c.b.random.choice
    window, strides = along_some_axes(c, x, 1, [1, 2, 2, 3], [1, 1, 2, 3])
    low, high = along_some_axes(c, x, 0, [0, 0, 1, 2, -1], [0, 0, 1, 3, -1])
    windows = Windows(window, strides, low=low, high=high)
    if not c.fits(counts := windows.counts(x.shape)):
        return None
    kind = ScatterWindows(windows, choose(["ge", "ge", "gt", "le"]), choose(combiners_for(x.element, True)))
    return combine(c, x, c.op(kind, [c.fresh(counts, x.element), c.fresh((), x.element), real_like(c, x)], x.shape))


def sort_by(c: Chain, x: Value) -> Value | None:
    if c.inexact or not (free := c.free_axes(x)):
        return None
    b, keys = c.b, [real_like(c, x) for _ in range(c.b.random.choice([1, 1, 2]))]
    kind = SortBy(b.random.choice(free), len(keys), b.chance(0.4), b.chance(0.3))
    results = c.add(kind, [*keys, x], [Tensor(x.shape, element=y.element) for y in [*keys, x]])
    return join(c, [results[-1], results[0]])


STEPS = [
    Step(gather_slices, 1.2),
    Step(scatter_slices, 1.2),
    Step(reduce_windows, 0.8),
    Step(scatter_windows, 0.6),
    Step(sort_by, 0.8),
]
