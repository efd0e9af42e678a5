"""Loops on a small state, and loops on a batch of small systems, with the steps that they take."""

import math
from collections.abc import Callable

from fuzzer import axis_steps, box_steps, complex_steps, compute_steps, control_steps, matrix_steps
from fuzzer.box_ops import Boxes, GatherSlices
from fuzzer.builder import Builder
from fuzzer.chain import Chain, Step
from fuzzer.compute_steps import after_product, along
from fuzzer.control_moves import continuation, is_native, types_of
from fuzzer.control_ops import For, While
from fuzzer.control_steps import combine, nesting, tensor_type
from fuzzer.elements import FLOATS, Shape
from fuzzer.ir import Index, Tensor, Value
from fuzzer.linalg_ops import Iota
from fuzzer.loop_chains import BatchChain, SmallChain
from fuzzer.product_ops import Matmul
from fuzzer.shape_ops import Gather, Join, Permute, Refit
from fuzzer.tensor_moves import band
from fuzzer.tensor_ops import ExtractSlice, InsertSlice

COUNTS = [8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 40, 47, 64, 65, 70, 100]
MAX_SWEPT = 17

# Loops


def next_state(c: Chain, carries: list[Value], shared: Chain) -> list[Value]:
    """Each new carry may depend on those after it. One without the batch is computed by `shared`."""
    state = []
    for k, carry in enumerate(carries):
        own = c if c.kept_axes(carry) or not isinstance(c, BatchChain) else shared
        new = own.extend(carry, c.b.random.randint(1, 3))
        if k + 1 < len(carries) and c.b.chance(0.7):
            new = influence(own, new, c.b.random.choice(carries[k + 1 :]))
        new = combine(own, carry, new) if c.b.chance(0.7) else own.conform(new, carry)
        state.append(own.tame(new) if c.b.chance(0.7) else new)
    return state


def influence(c: Chain, x: Value, other: Value) -> Value:
    """What all systems share reaches each of them."""
    if (axes := c.kept_axes(x)) and not c.kept_axes(other):
        like = Value(Tensor(along(x.shape, axes[0], (1,)), element=x.element))
        other = c.op(Refit("broadcast"), [c.conform(other, like)], x.shape)
    return combine(c, x, other)


def iterate(c: Chain, inits: list[Value]) -> list[Value]:
    """A loop of any kind. The first carry may take in a row of an input on each trip, and leave one in an output."""
    b, x, trips = c.b, inits[0], c.b.random.randint(2, 5)
    rows = c.fresh((trips, *x.shape), x.element) if b.chance(0.3) else None
    stacks = [c.fresh((trips, *x.shape), x.element)] if b.chance(0.3) else []
    body = c.within(b.nested([Index(trips), *types_of(inits + stacks)]))
    i, *carries = body.b.block.arguments
    carries, outputs, row = carries[: len(inits)], carries[len(inits) :], band((trips, *x.shape), 0, i, 1).window
    if rows:
        carries[0] = combine(body, carries[0], body.op(ExtractSlice(row), [rows, i], x.shape))
    shared = SmallChain(body.b, ELEMENTWISE_STEPS, c.inexact, c.channels_first)
    state = next_state(body, carries, shared)
    state += [body.op(InsertSlice(row), [state[0], stack, i], stack.shape) for stack in outputs]

    limit, inits = b.number(trips) if b.chance(0.7) else b.index(trips + 1), inits + stacks
    if b.chance(0.2):
        before = c.within(b.nested([Index(trips + 1), *types_of(inits)])).b
        regions = before.close([continuation(before), *before.block.arguments[1:]]), body.b.close(state)
        results = b.add(While(is_native(b)), [limit, *inits], [Index(trips + 1), *types_of(inits)], *regions)
        return list(map(b.hide, results[1:]))
    kind = For(native := is_native(b), exits=native and b.chance(0.15))
    block = body.b.close([continuation(body.b), *state] if kind.exits else state)
    return c.add(kind, [b.number(0), limit, *inits], list(map(tensor_type, inits)), block)


def loops(c: Chain, shapes: list[Shape], element: str) -> list[Value]:
    """One loop or two in a row, with steps around them. Gives all that they compute."""
    b = c.b
    elements = [b.random.choice([element, element, "f32" if c.inexact else "i32"]) for _ in shapes]
    state = [c.fresh(shape, own, constant=0.15) for shape, own in zip(shapes, [element, *elements[1:]], strict=True)]
    stacks: list[Value] = []
    for _ in range(b.random.choice([1, 1, 2])):
        first = c.conform(c.extend(state[0], b.random.choice([0, 0, 1])), state[0])
        results = iterate(c, [first, *state[1:]])
        state, stacks = results[: len(shapes)], stacks + results[len(shapes) :]
    return [c.extend(state[0], b.random.choice([0, 0, 1])), *state[1:], *stacks]


# Steps


def sweep(c: Chain, x: Value) -> Value | None:
    """A counted loop that updates each slice along an axis from another."""
    if not (axes := [k for k in c.free_axes(x) if 1 < x.shape[k] <= MAX_SWEPT]) or 0 in x.shape:
        return None
    b, axis = c.b, c.b.random.choice(axes)
    n, shape = x.shape[axis], along(x.shape, axis, (1,) * b.chance(0.3))
    body = c.within(b.nested([Index(n), x.type]))
    i, carry = body.b.block.arguments
    window = band(x.shape, axis, i, 1).window
    own, other = (body.op(ExtractSlice(window), [carry, at], shape) for at in (i, body.b.index(n)))
    new = body.tame(combine(body, own, body.extend(other, b.random.choice([0, 0, 1]))))
    block = body.b.close([body.op(InsertSlice(window), [new, carry, i], x.shape)])
    kind = For(is_native(b), step=2 if b.chance(0.15) else 1)
    return c.add(kind, [b.number(b.random.choice([0, 0, 1])), b.number(n), x], [tensor_type(x)], block)[0]


def add_positions(c: Chain, x: Value) -> Value | None:
    if not x.shape:
        return None
    axis = c.b.random.choice([*c.kept_axes(x), *c.kept_axes(x), c.b.random.randrange(len(x.shape))])
    positions = c.op(Iota(axis), [], x.shape, "i32")
    return combine(c, x, c.narrow(positions, x.element) if x.element in FLOATS else positions)


def rearrange_systems(c: BatchChain, x: Value, batch: int) -> Value | None:
    source, rank = c.b.random, len(x.shape)
    way = source.choice(["transpose", "reshape", "resize", "concat"]) if rank > 1 else "reshape"
    if way == "transpose":
        order = tuple(source.sample(range(rank), rank))
        return c.op(Permute(order), [x], tuple(x.shape[axis] for axis in order))
    if way == "reshape":
        before, after = (
            () if math.prod(own) == 1 and c.b.chance(0.5) else c.regrouped(own)
            for own in (x.shape[:batch], x.shape[batch + 1 :])
        )
        return c.reshape(x, shape) if c.fits(shape := (*before, c.count, *after)) else None
    if way == "resize":
        return c.resize(x, shape) if c.fits(shape := tuple(map(c.nudged, x.shape))) else None
    axis, n = source.choice(c.free_axes(x)), c.extent()
    if not c.fits(shape := along(x.shape, axis, (x.shape[axis] + n,))):
        return None
    return c.op(Join(axis), source.sample([x, c.operand(along(x.shape, axis, (n,)), x.element)], 2), shape)


def gather_systems(c: BatchChain, x: Value, batch: int) -> Value | None:
    """Each system indexes its own elements, or a table that all share."""
    if len(x.shape) < 2 or 0 in x.shape:
        return None
    source = c.b.random
    axis, picks = source.choice(c.free_axes(x)), (c.count, *c.shape(source.randint(0, 1)))
    starts = c.remainder(c.fresh((*picks, 1), "i32", constant=0), x.shape[axis] + 1)
    if c.b.chance(0.3):
        table = c.fresh(x.shape[axis : axis + 1], x.element)
        return combine(c, x, c.op(GatherSlices(Boxes((0,))), [table, starts], (*picks, 1)))
    boxes = Boxes((axis,), (batch,))
    return (
        c.op(GatherSlices(boxes), [x, starts], shape)
        if c.fits(shape := picks + boxes.room(along(x.shape, axis, (1,))))
        else None
    )


def multiply_systems(c: BatchChain, x: Value, batch: int) -> Value | None:
    """By a matrix for each system, or one for all."""
    if len(x.shape) < 2 or x.element == "i1" or not c.fits(x.shape + (columns := c.shape(1))):
        return None
    x = c.move_batch(x, 0)
    weights = c.operand(x.shape[:-2] * c.b.chance(0.6) + x.shape[-1:] + columns, x.element)
    return after_product(c, c.op(Matmul(), [x, weights], x.shape[:-1] + columns))


def mix_systems(c: BatchChain, x: Value, batch: int) -> Value:
    """What looks like a batch is none, if some system sees another."""
    way, plain = c.b.random.choice(["rotate", "index", "any", "any"]), Chain(c.b, MIXING_STEPS, c.inexact, False)
    if way == "rotate":
        bands = band(x.shape, batch, 1, c.count - 1), band(x.shape, batch, 0, 1)
        return c.op(Join(batch), [c.op(ExtractSlice(part.window), [x], part.shape) for part in bands], x.shape)
    if way == "index":
        positions = c.op(Iota(0), [], (c.count,), "i32")
        return c.op(Gather(batch, 0), [x, c.apply("sub", c.constant(c.count - 1, "i32"), positions)], x.shape)
    return combine(c, x, plain.extend(x, 1))


def on_systems(make: Callable[[BatchChain, Value, int], Value | None], weight: float) -> Step:
    def guarded(c: Chain, x: Value) -> Value | None:
        assert isinstance(c, BatchChain)
        return make(c, x, *c.kept_axes(x)) if c.kept_axes(x) else None

    return Step(guarded, weight)


ELEMENTWISE_STEPS = [
    Step(compute_steps.arithmetic, 6),
    Step(compute_steps.jump, 0.5),
    Step(compute_steps.compare, 1.5),
    Step(compute_steps.convert, 1),
    Step(add_positions, 1.5),
]
MIXING_STEPS = [Step(compute_steps.rearrange, 5), Step(compute_steps.reduce, 3), Step(compute_steps.index, 2)]
COMMON_STEPS = [
    *ELEMENTWISE_STEPS,
    *matrix_steps.STEPS,
    *(Step(step.make, step.weight / 2) for step in box_steps.STEPS),
    Step(compute_steps.spoil, 0.3),
    Step(compute_steps.update_part, 2),
    nesting(sweep, 4),
    nesting(control_steps.branch, 1.5),
    nesting(control_steps.for_loop, 1),
]
SMALL_STEPS = [
    *COMMON_STEPS,
    *MIXING_STEPS,
    *complex_steps.STEPS,
    Step(compute_steps.matmul, 4),
    Step(compute_steps.linalg_sum, 1),
    Step(compute_steps.conv, 1),
    Step(compute_steps.pool, 1),
    Step(axis_steps.cumulative, 0.7),
    Step(axis_steps.order, 0.5),
    nesting(control_steps.over_rows, 2),
    nesting(control_steps.call, 1.5),
]
BATCH_STEPS = [
    *COMMON_STEPS,
    Step(compute_steps.reduce, 2.5),
    on_systems(rearrange_systems, 7),
    on_systems(gather_systems, 2),
    on_systems(multiply_systems, 2.5),
    on_systems(mix_systems, 1),
]


def small_loops(b: Builder, element: str, inexact: bool) -> list[Value]:
    inexact_steps = [Step(compute_steps.function, 5), Step(compute_steps.layer, 2)] * inexact
    c = SmallChain(b, SMALL_STEPS + inexact_steps, inexact, b.chance(0.5))
    shapes = [c.shape(b.random.choice([0, 1, 1, 2, 2, 2, 3])) for _ in range(b.random.choice([1, 1, 2, 3]))]
    return loops(c, shapes, element)


def batch_loops(b: Builder, element: str, inexact: bool) -> list[Value]:
    steps = BATCH_STEPS + [Step(compute_steps.function, 5)] * inexact
    c = BatchChain(b, steps, inexact, b.chance(0.5), count=b.random.choice(COUNTS))
    shapes = [c.batched_shape() for _ in range(b.random.choice([1, 1, 2]))]
    return loops(c, shapes + [c.shape(b.random.randint(0, 1))] * b.chance(0.35), element)
