"""The steps that give a chain sizes that depend on data: selections, counts, and carries and arms that change."""

from collections.abc import Callable

from fuzzer.arithmetic_ops import COMPARISONS, Reduce
from fuzzer.compute_steps import along, partner
from fuzzer.control_moves import continuation, has_room, is_native
from fuzzer.control_ops import Branch, For, While
from fuzzer.control_steps import combine, next_carry
from fuzzer.elements import FLOATS, Shape
from fuzzer.extents import divide_up, greatest, least
from fuzzer.ir import Index, Tensor, Value
from fuzzer.open_chain import OpenChain
from fuzzer.open_steps import open_step
from fuzzer.selection_ops import Compress, CountUp, Loosen, RandomBits, SuppressBoxes, Unique
from fuzzer.shape_ops import Gather, Join, Refit, Scatter
from fuzzer.tensor_ops import Concat, ExtractSlice, Window

# No two boxes with small whole corners overlap by nearly so much.
OVERLAPS = [0.0, 0.0537109375, 0.3134765625, 1.0]
# How much longer than its init a carry is taken to get, when the work of a call is estimated.
GROWTH = 6

# Gives a tensor whose size differs along one axis, and only there.
Change = Callable[[OpenChain, Value, int], Value]


def draw_axis(c: OpenChain, x: Value) -> int:
    return c.b.random.choice([0, c.b.random.randrange(len(x.shape))])


def positions(n: int) -> Tensor:
    return Tensor((n,), element="i64")


# Selections


def draw_mask(c: OpenChain, x: Value, axis: int) -> Value:
    if c.inexact or c.b.chance(0.3):
        return c.fresh((x.shape[axis],), "i1", constant=0.1)
    if x.element != "i1":
        other = partner(c, x) if c.b.chance(0.5) else c.constant(c.b.random.choice([-2, 0, 0, 1]), x.element)
        x = c.apply(c.b.random.choice(list(COMPARISONS)), x, other, element="i1")
    others = tuple(k for k in range(len(x.shape)) if k != axis)
    return c.op(Reduce(c.b.random.choice(["all", "any"]), others), [x], (x.shape[axis],)) if others else x


def compress(c: OpenChain, x: Value, mask: Value, axis: int) -> list[Value]:
    n = c.data_size(x.shape[axis])
    return c.add(Compress(axis), [x, mask], [Tensor(along(x.shape, axis, (n,)), element=x.element), positions(n)])


def select(c: OpenChain, x: Value) -> Value:
    axis, way = draw_axis(c, x), c.b.random.choice(["values", "values", "indices", "gather", "update", "twice"])
    mask = draw_mask(c, x, axis)
    values, indices = compress(c, x, mask, axis)
    if way == "gather":
        return combine(c, values, c.op(Gather(axis, 0), [c.operand(x.shape, x.element), indices], values.shape))
    if way == "update":
        return c.op(Scatter(axis, 0), [x, indices, next_carry(c, values)], x.shape)
    if way == "twice":
        # The two sizes are equal, unless the masks differ and the call is to fail.
        mask = mask if c.b.chance(0.85) else draw_mask(c, x, axis)
        others = compress(c, c.operand(x.shape, x.element), mask, axis)[0]
        if len(x.shape) == 1 or c.b.chance(0.6):
            return c.apply("xor" if x.element == "i1" else "sub", values, others)
        k = (axis + 1) % len(x.shape)
        return c.op(Join(k), [values, others], along(values.shape, k, (2 * values.shape[k],)))
    return indices if way == "indices" and not c.inexact else values


def distinct(c: OpenChain, x: Value) -> Value | None:
    if c.inexact or x.element == "i1":
        return None
    axis = draw_axis(c, x)
    if x.element not in FLOATS:
        x = c.apply("rem", x, c.b.random.choice([2, 2, 5]))  # Makes ties.
    n = c.data_size(x.shape[axis])
    types = [Tensor(along(x.shape, axis, (n,)), element=x.element), *map(positions, (n, x.shape[axis], n))]
    values, first, inverse, counts = c.add(Unique(axis), [x], types)
    if c.b.chance(0.4):
        return c.op(Join(0), [first, inverse, counts], (2 * n + x.shape[axis],))
    return c.op(Gather(axis, 0), [values, inverse], x.shape) if c.b.chance(0.3) else values


def suppress(c: OpenChain, x: Value) -> Value:
    b, axis, element = c.b, draw_axis(c, x), c.b.random.choice(["f32", "f32", "f64"])
    n = x.shape[axis]
    scores = x if x.shape == (n,) and x.element == element and not c.inexact else c.fresh((n,), element, constant=0.1)
    boxes, overlap = c.fresh((n, 4), element, constant=0.1), c.constant(b.random.choice(OVERLAPS), element)
    limit = b.index(5) if b.chance(0.3) else b.number(b.random.choice([n, n, 2, 1000]))
    (kept,) = c.add(SuppressBoxes(), [boxes, scores, overlap, limit], [positions(c.data_size(n))])
    return c.op(Gather(axis, 0), [x, kept], along(x.shape, axis, kept.shape))


def count_up(c: OpenChain, x: Value, axis: int) -> Value:
    """The numbers below a size that follows from a count along an axis. A few such sizes are out of bounds."""
    n, choose = x.shape[axis], c.b.random.choice
    count = c.op(Reduce("sum", (0,)), [c.convert(draw_mask(c, x, axis), "i64")], ())
    if c.b.chance(0.4):
        return c.op(CountUp(choose([n, n, n, n + 3, divide_up(n, 2)])), [count], (c.data_size(n),))
    factor = choose([1, 1, 2, 3])
    count = c.apply("add", c.apply("mul", count, factor), choose([0, 0, 0, 1, 2, -1]))
    return c.op(CountUp(capacity=choose([None, None, "room"])), [count], (c.data_size(factor * n + 2),))


def read_size(c: OpenChain, x: Value) -> Value:
    axis = draw_axis(c, x)
    numbers = count_up(c, x, axis)
    if c.b.chance(0.3) and c.fits(shape := numbers.shape + x.shape):
        return c.op(Refit("broadcast"), [x], shape)
    return numbers if c.b.chance(0.2) and not c.inexact else c.resize(x, along(x.shape, axis, numbers.shape))


def random_bits(c: OpenChain, x: Value) -> Value | None:
    return None if c.inexact else c.op(RandomBits(), [c.fresh((), "i64"), c.convert(x, "i64")], x.shape)


# Changes of one size


def append(c: OpenChain, x: Value, axis: int) -> Value:
    """The new part is mostly short, and may come from `x` itself."""
    b, n = c.b, x.shape[axis]
    if b.chance(0.3):
        size = least(n, b.random.choice([1, 1, 2]))
        part = cut(c, x, axis, b.random.choice([0, n - size]), size)
        part = next_carry(c, part) if b.chance(0.6) else part
    else:
        part = c.operand(along(x.shape, axis, (b.random.choice([1, 1, 1, 2, 3, 0, least(c.extent(), 4)]),)), x.element)
    part = keep_some(c, part, axis) if b.chance(0.25) else part
    parts = b.random.choice([[x, part]] * 7 + [[part, x], [x, part, part], [x, x]])
    shape = along(x.shape, axis, (sum(y.shape[axis] for y in parts),))
    return c.op(Join(axis) if b.chance(0.85) else Concat(axis), parts, shape)


def cut(c: OpenChain, x: Value, axis: int, offset: int, size: int) -> Value:
    shape, rank = along(x.shape, axis, (size,)), len(x.shape)
    return c.op(ExtractSlice(Window(along((0,) * rank, axis, (offset,)), shape, (1,) * rank)), [x], shape)


def shorten(c: OpenChain, x: Value, axis: int) -> Value:
    n = x.shape[axis]
    size = c.b.random.choice([greatest(n - 1, 0), greatest(n - 1, 0), n // 2, least(n, 3)])
    return cut(c, x, axis, c.b.random.choice([0, n - size]), size)


def keep_some(c: OpenChain, x: Value, axis: int) -> Value:
    return compress(c, x, draw_mask(c, x, axis), axis)[0]


def fit_to_count(c: OpenChain, x: Value, axis: int) -> Value:
    return c.resize(x, along(x.shape, axis, count_up(c, x, axis).shape))


def start_over(c: OpenChain, x: Value, axis: int) -> Value:
    return c.operand(along(x.shape, axis, (c.b.random.choice([0, 1, 2, c.extent()]),)), x.element)


def change(c: OpenChain, x: Value, axis: int) -> Value:
    """Draws a `Change`, and now and then an update before or after it."""
    ways: list[Change] = [*[append] * 6, shorten, shorten, keep_some, keep_some, fit_to_count, start_over]
    ways += [differing_arms, differing_arms, differing_arms, changing_loop, changing_loop] * has_room(c.b)
    x = next_carry(c, x) if c.b.chance(0.15) else x
    c.values.append(x)
    x = c.b.random.choice(ways)(c, x, axis)
    return next_carry(c, x) if c.b.chance(0.15) else x


def open_axes(c: OpenChain, x: Value, axes: Shape, growth: int = 0) -> Tensor:
    shape = tuple(c.data_size(n + growth) if axis in axes else n for axis, n in enumerate(x.shape))
    return Tensor(shape, element=x.element)


def loosen(c: OpenChain, x: Value, axes: Shape) -> Value:
    return c.add(Loosen(), [x], [open_axes(c, x, axes)])[0]


def differing_arms(c: OpenChain, x: Value, axis: int) -> Value:
    """The condition follows from data, or from a size."""
    b, blocks = c.b, []
    n = b.random.choice([x.shape[axis], c.extent()])
    selector = b.index(2) if b.chance(0.7) else b.number(least(greatest(n - b.random.choice([0, 1, 3]), 0), 1))
    for is_changed in b.random.sample([True, b.chance(0.5)], 2):
        arm = c.within(b.nested())
        blocks.append(arm.b.close([loosen(arm, change(arm, x, axis) if is_changed else x, (axis,))]))
    return c.add(Branch(is_native(b)), [selector], [open_axes(c, x, (axis,), 2)], *blocks)[0]


def changing_loop(c: OpenChain, x: Value, axis: int, others: Shape = ()) -> Value:
    """Two carries may trade places. A `while` may test a size."""
    b, axes, native = c.b, (axis, *others), is_native(c.b)
    starts = [x, *([b.random.choice([x, start_over(c, x, axis)])] if b.chance(0.35) else [])]
    inits, (upper, counter) = [loosen(c, start, axes) for start in starts], c.trip_limit()

    def types() -> list[Tensor]:
        return [open_axes(c, start, axes, GROWTH) for start in starts]

    body = c.within(b.nested([counter, *types()]))
    state = body.b.block.arguments[1:]
    for k in range(len(state)):
        for changed in axes if k == 0 or b.chance(0.6) else ():
            state[k] = change(body, state[k], changed)
    if len(state) == 2 and not others and b.chance(0.3):
        state[1] = body.op(Join(axis), state[::-1], along(x.shape, axis, (sum(y.shape[axis] for y in state),)))
    state = [loosen(body, y, axes) for y in (state[::-1] if b.chance(0.3) else state)]
    if b.chance(0.7):
        kind = For(native, exits=native and b.chance(0.25))
        block = body.b.close([continuation(body.b), *state] if kind.exits else state)
        results = c.add(kind, [b.number(0), upper, *inits], types(), block)
    else:
        final = Index(counter.bound + 1)
        before = c.within(b.nested([final, *types()])).b
        carries = before.block.arguments[1:]
        n = carries[0].shape[axis]
        more = continuation(before) if b.chance(0.5) else before.number(b.random.choice([n, greatest(12 - n, 0)]))
        regions = before.close([more, *carries]), body.b.close(state)
        results = list(map(b.hide, b.add(While(native), [upper, *inits], [final, *types()], *regions)[1:]))
    c.values += results[1:]
    return results[0]


def branch(c: OpenChain, x: Value) -> Value | None:
    return differing_arms(c, x, draw_axis(c, x)) if has_room(c.b) else None


def loop(c: OpenChain, x: Value) -> Value | None:
    if not has_room(c.b):
        return None
    axis = draw_axis(c, x)
    others = ((axis + 1) % len(x.shape),) if len(x.shape) > 1 and c.b.chance(0.15) else ()
    if others or c.b.chance(0.7):
        return changing_loop(c, x, axis, others)
    # A list that starts empty, and is then joined to `x`.
    grown = changing_loop(c, c.operand(along(x.shape, axis, (0,)), x.element), axis)
    return c.op(Join(axis), [x, grown], along(x.shape, axis, (x.shape[axis] + grown.shape[axis],)))


STEPS = [
    open_step(select, 8),
    open_step(distinct, 3),
    open_step(suppress, 1.5),
    open_step(read_size, 4),
    open_step(branch, 3),
    open_step(loop, 8),
    open_step(random_bits, 1),
]
