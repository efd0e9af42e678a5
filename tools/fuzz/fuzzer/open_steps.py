"""The steps that only an open chain takes: extents that must agree, and updates that could be made in place.

A static program gets its aliasing hazards from the builder's moves, which need tensors that have elements.
"""

import math
from collections.abc import Callable

from fuzzer.axis_ops import Resample
from fuzzer.chain import Chain, Step
from fuzzer.compute_steps import after_product, along
from fuzzer.control_moves import has_room, is_native, read, write
from fuzzer.control_ops import After, For, Select
from fuzzer.control_steps import combine, tensor_type
from fuzzer.elements import FLOATS, random_elements
from fuzzer.extent_ops import Admit
from fuzzer.extents import divide_up, is_open
from fuzzer.ir import Value, Variable
from fuzzer.linalg_ops import Generic, Iota, Named
from fuzzer.open_chain import OpenChain
from fuzzer.product_ops import Matmul
from fuzzer.shape_ops import Crop, Join, Refit
from fuzzer.tensor_ops import Cast, Concat, Empty, ExtractSlice, InsertSlice, Reshape

# Extents that must agree


def meet(c: OpenChain, x: Value) -> Value | None:
    """Joins `x` with a tensor that has a size of its own, which only a check on entry can compare."""
    b, axis = c.b, c.b.random.randrange(len(x.shape))
    ways = ["broadcast", "broadcast", *["matmul"] * (x.element != "i1"), *["concat"] * (len(x.shape) > 1)]
    way = b.random.choice(ways)
    if way == "matmul":
        columns = c.extent()
        if not c.fits(shape := (*x.shape[:-1], columns), (x.shape[-1], columns)):
            return None
        weights = c.fresh((c.lookalike(x.shape[-1]), columns), x.element, constant=0)
        return after_product(c, c.op(Matmul(), [x, weights], shape))
    y = c.fresh(along(x.shape, axis, (c.lookalike(x.shape[axis]),)), x.element, constant=0)
    if way == "broadcast":
        return c.apply("xor" if x.element == "i1" else "sub", *b.random.sample([x, y], 2))
    return c.op(Join(k := (axis + 1) % len(x.shape)), [x, y], along(x.shape, k, (2 * x.shape[k],)))


def demand(c: OpenChain, x: Value) -> Value | None:
    """An op that takes only some values of an extent."""
    b, axis = c.b, c.b.random.randrange(len(x.shape))
    if not is_open(n := x.shape[axis]):
        return None
    way = b.random.choice(["admit", "halve", "crop"])
    if way == "admit":
        b.add(Admit(*b.random.choice([(2, n), (n, 40), (n, c.extent() + 20)])), [], [])
        return x
    if way == "halve":
        return c.op(Refit("reshape"), [x], shape) if c.fits(shape := along(x.shape, axis, (n // 2, 2))) else None
    shape = tuple(b.random.randint(1, 2) if is_open(m) else m for m in x.shape)
    return c.op(Crop(along((0,) * len(shape), axis, (b.random.randint(0, 1),))), [x], shape)


def forget(c: OpenChain, x: Value) -> Value | None:
    """Casts an input whose static extent is open in its type."""
    axis = c.b.random.randrange(len(x.shape))
    if is_open(x.shape[axis]) or x.shape[axis] == 1 or not c.b.sees_inputs():
        return None
    y = c.fresh(along(x.shape, axis, (c.lookalike(x.shape[axis]),)), x.element, constant=0)
    return combine(c, x, c.op(Cast(), [y], x.shape))


# Upstream's ops


def rearrange_upstream(c: OpenChain, x: Value) -> Value | None:
    axis = c.b.random.randrange(len(x.shape))
    if len(x.shape) > 1 and c.b.chance(0.5):
        flat = c.op(Reshape(), [x], (math.prod(x.shape),)) if 0 not in x.shape else None
        return flat and (c.op(Reshape(), [flat], x.shape[::-1]) if c.b.chance(0.6) else flat)
    if not c.fits(shape := along(x.shape, axis, (2 * x.shape[axis],))):
        return None
    return c.op(Concat(axis), c.b.random.sample([x, c.operand(x.shape, x.element)], 2), shape)


def generic(c: OpenChain, x: Value) -> Value | None:
    """Overwrites or updates a destination, which may be an operand or be read again."""
    if c.inexact:
        return None
    b, x, loops = c.b, c.convert(x, "i32"), tuple(range(len(x.shape)))
    way = b.random.choice(["map", "map", "update", "reduce", "matmul" if len(loops) == 2 else "map"])
    if way == "matmul":
        (m, n), k = x.shape, c.extent()
        return c.op(Named("matmul"), [c.operand((m, k), "i32"), c.operand((k, n), "i32"), x], x.shape)
    read = tuple(b.random.sample(loops, b.random.choice([len(loops), b.random.randint(0, len(loops))])))
    if way == "reduce":
        order = tuple(b.random.sample(loops, len(loops)))
        shape = tuple(x.shape[order.index(loop)] for loop in loops[: b.random.randrange(len(loops))])
        return c.op(Generic((order,), accumulates=True), [x, c.operand(shape, "i32")], shape)
    shape = tuple(x.shape[loop] for loop in read)
    y = x if shape == x.shape and b.chance(0.5) else c.operand(shape, "i32")
    if way == "update":
        return c.op(Generic((read,), accumulates=True), [y, x], x.shape)
    destination = x if b.chance(0.5) else c.op(Empty(), [], x.shape, "i32")
    return c.op(Generic((loops, read)), [x, y, destination], x.shape)


def rescale(c: OpenChain, x: Value) -> Value | None:
    """Resizes at the centres of as many elements as follow from the extent."""
    source, axis = c.b.random, c.b.random.randrange(len(x.shape))
    n = x.shape[axis]
    count, ratio = source.choice([(2 * n, 0.5), (3 * n, 0.375), (divide_up(n, 2), 2), (c.extent(), 1.25)])
    if n == 0 or not c.fits(shape := along(x.shape, axis, (count,))):
        return None
    numbers = c.convert(c.op(Iota(0), [], (count,), "i64"), "f64")
    positions = c.apply("add", c.apply("mul", numbers, ratio), ratio / 2 - 0.5)
    kind = source.choice(["nearest", "linear", "linear", "cubic"]) if c.inexact else "nearest"
    excludes, stretch = ratio == 0.5 and c.b.chance(0.5), source.choice([1, 1, 1, 2, 2.5]) if n > 1 else 1
    return c.op(Resample(kind, axis, None, stretch, -0.75, excludes), [x, positions], shape)


# Aliasing


def shuffle_parts(c: OpenChain, x: Value, target: Value | None = None) -> Value:
    """Moves, combines or swaps two windows, which may overlap at some sizes only."""
    places = [c.place(x.shape)]
    places.append(c.place(x.shape, places[0].shape))
    first, second = (c.op(ExtractSlice(place.window), [x, *place.at], place.shape) for place in places)
    parts = c.b.random.choice([[second], [second, first], None]) or [combine(c, first, second)]
    result = target or x
    for part, place in zip(parts, places, strict=False):
        result = c.op(InsertSlice(place.window), [part, result, *place.at], x.shape)
    return result


def ping_pong(c: OpenChain, x: Value) -> Value | None:
    """Each trip updates one carry from the other, and swaps them."""
    if not has_room(c.b):
        return None
    (upper, counter), spare = c.trip_limit(), c.operand(x.shape, x.element)
    body = c.within(c.b.nested([counter, x.type, x.type]))
    _, source, target = body.b.block.arguments
    new = shuffle_parts(body, source, target) if c.b.chance(0.5) else body.tame(combine(body, source, target))
    operands, block = [c.b.number(0), upper, x, spare], body.b.close([new, source])
    return c.b.random.choice(c.add(For(is_native(c.b)), operands, [tensor_type(x)] * 2, block))


def revisit(c: OpenChain, x: Value) -> Value | None:
    """Reads an earlier value again, which no update may then have overwritten."""
    if not (earlier := [y for y in c.values if y is not x and (y.shape, y.element) == (x.shape, x.element)]):
        return None
    y, way = c.b.random.choice(earlier), c.b.random.random()
    if way < 0.1:
        return c.op(Select(), [c.b.index(2), x, y], x.shape, x.element)
    return combine(c, x, c.op(After(c.b.chance(0.3)), [y, x], y.shape) if way < 0.25 else y)


def remember(c: OpenChain, x: Value) -> Value:
    """Adds a corner of `x` to a variable. Later calls see it, unless this one is refused."""
    variable = Variable(random_elements(c.b.random, (2,) * len(x.shape), x.element), x.element)
    c.b.context.outlets.append(variable)
    old = c.b.hide(read(c.b, variable))
    new = combine(c, old, x)
    write(c.b, variable, c.tame(new) if x.element in FLOATS else new)
    return combine(c, x, old) if c.b.chance(0.5) else x


def open_step(make: Callable[[OpenChain, Value], Value | None], weight: float) -> Step:
    def guarded(c: Chain, x: Value) -> Value | None:
        assert isinstance(c, OpenChain)
        return make(c, x) if x.shape else None

    return Step(guarded, weight)


STEPS = [
    open_step(meet, 2.5),
    open_step(demand, 1.2),
    open_step(forget, 0.4),
    open_step(rearrange_upstream, 1),
    open_step(generic, 4),
    open_step(rescale, 1.5),
    open_step(shuffle_parts, 2.5),
    open_step(ping_pong, 1),
    open_step(revisit, 5),
    open_step(remember, 0.7),
]
