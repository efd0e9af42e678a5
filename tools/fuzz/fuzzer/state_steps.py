"""Gives a program state: inputs whose next values are outputs, and which the compiler is to make variables of."""

from fuzzer.compute_steps import along, update_part
from fuzzer.control_steps import combine, next_carry
from fuzzer.data_steps import append, change, compress, draw_mask, loosen
from fuzzer.extents import least
from fuzzer.ir import Tensor, Value
from fuzzer.open_chain import OpenChain
from fuzzer.shape_ops import Join

# The length that a state which grows is taken to have, when the work of a call is estimated.
TYPICAL_LENGTH = 8


def new_state(c: OpenChain, type: Tensor) -> Value:
    past, arguments = Value(type), c.b.block.arguments
    arguments.insert(c.b.random.randint(0, len(arguments)), past)
    c.b.program.states.append(past)
    c.values.append(past)
    return past


def update(c: OpenChain, x: Value) -> Value:
    """Keeps the type. A state starts as zeros, so this mostly mixes in an input."""
    x = combine(c, x, c.fresh(x.shape, x.element, constant=0)) if c.b.chance(0.6) else x
    if c.b.chance(0.4) and (y := update_part(c, x)) and y.shape == x.shape:
        return y
    return next_carry(c, x) if c.b.chance(0.6) else x


def trade(c: OpenChain, values: list[Value]) -> list[Value]:
    """Two values may be swapped, or one may stand for both."""
    return c.b.random.choice([values, values, values[::-1], [values[0]] * len(values)])


def fixed_states(c: OpenChain, type: Tensor, count: int) -> list[Value]:
    pasts = [new_state(c, type) for _ in range(count)]
    return trade(c, [update(c, x) if c.b.chance(0.8) else x for x in pasts])


def growing_type(c: OpenChain, like: Tensor, axis: int) -> Tensor:
    return Tensor(along(like.shape, axis, (c.data_size(TYPICAL_LENGTH),)), element=like.element)


def add_rows(c: OpenChain, x: Value, axis: int, count: int) -> Value:
    """As a decoder adds to its cache."""
    rows = c.fresh(along(x.shape, axis, (count,)), x.element, constant=0)
    return c.op(Join(axis), [x, rows], along(x.shape, axis, (x.shape[axis] + count,)))


def draw_row_count(c: OpenChain) -> int:
    n = c.b.random.choice(c.sizes) if c.sizes else 2
    return c.b.random.choice([1, 1, 3, n, least(n, 4)])


def states_of_one_length(c: OpenChain, like: Tensor, axis: int, count: int) -> list[Value]:
    type, rows = growing_type(c, like, axis), draw_row_count(c)
    values = [new_state(c, type) for _ in range(count)]
    values = trade(c, values) if c.b.chance(0.3) else values
    values = [add_rows(c, update(c, x) if c.b.chance(0.15) else x, axis, rows) for x in values]
    c.values += values
    if c.b.chance(0.2):
        mask = draw_mask(c, values[0], axis)
        values = [compress(c, x, mask, axis)[0] for x in values]
    return trade(c, [update(c, x) if c.b.chance(0.3) else x for x in values])


def states_of_own_lengths(c: OpenChain, like: Tensor, axis: int, count: int) -> list[Value]:
    values = []
    for x in [new_state(c, growing_type(c, like, axis)) for _ in range(count)]:
        x = append(c, x, axis) if c.b.chance(0.4) else x
        for _ in range(c.b.random.choice([0, 1, 1, 2])):
            x = change(c, x, axis)
        x = add_rows(c, x, axis, draw_row_count(c)) if c.b.chance(0.3) else x
        values.append(loosen(c, x, (axis,)) if c.b.chance(0.8) else x)
    return trade(c, values)


def draw_states(c: OpenChain, element: str) -> list[Value]:
    """Returns the next value of each state, and then other results, which may read past and present values."""
    source, presents = c.b.random, []
    for _ in range(source.choice([1, 1, 2])):
        like = Tensor(tuple(source.choices([1, 2, 3, 4, 8, 17], k=source.choice([1, 2, 2, 3]))), element=element)
        count, axis = source.choice([1, 2]), source.randrange(len(like.shape))
        if c.b.chance(0.25):
            presents += fixed_states(c, like, count)
        else:
            presents += source.choice([states_of_one_length, states_of_own_lengths])(c, like, axis, count)
    readable = presents + c.b.program.states
    return presents + [c.extend(source.choice(readable), source.randint(0, 2)) for _ in range(source.randint(0, 2))]
