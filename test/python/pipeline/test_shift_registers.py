"""State that drops its oldest rows moves an index, and keeps its meaning."""

import itertools

import exg
import numpy as np
import pytest
from exg import ops
from support.twins import TARGETS

ROWS, WIDTH = 13, 5


def along(axis, part):
    return (slice(None),) * axis + (part,)


def shift(xp, old, new, axis, at_end, cuts_first):
    """Returns the next state, and what was concatenated."""
    count = new.shape[axis]
    kept = along(axis, slice(count, None) if at_end else slice(ROWS - count if cuts_first else ROWS))
    parts = [old[kept] if cuts_first else old, new]
    joined = xp.concatenate(parts if at_end else parts[::-1], axis)
    return (joined if cuts_first else joined[kept]), joined


READERS = {
    "taps": lambda old, next, joined, axis: old[along(axis, 0)] - 2 * old[along(axis, -1)] + next[along(axis, 5)],
    "all rows": lambda old, next, joined, axis: joined.sum(axis) + old[along(axis, slice(1, None, 4))].sum(axis),
}
FORMS = list(itertools.product([0, 1], [True, False], [True, False], [1, 3]))


def draw_rows(draw, axis, *counts):
    return np.moveaxis(draw.whole((*counts, WIDTH)), -2, axis - 2).copy()


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(("axis", "at_end", "cuts_first", "count"), FORMS)
def test_variables(draw, tmp_path, axis, at_end, cuts_first, count, reader):
    def step(xp, old, new):
        next, joined = shift(xp, old, new, axis, at_end, cuts_first)
        return next, READERS[reader](old, next, joined, axis)

    start, steps = draw_rows(draw, axis, ROWS), draw_rows(draw, axis, 2 * ROWS, count)
    builder = exg.Builder()
    variable = builder.variable("state", start)

    @builder.graph(exg.tensor(steps[0].shape, steps.dtype))
    def main(new):
        next, result = step(ops, variable.read(), new)
        variable.write(next)
        return result

    program = exg.compile(builder.module(), threads=1, poison=True, max_copy_bytes=steps[0].nbytes)
    assert list(program.variables) == ["state"]
    state = start
    for number, new in enumerate(steps):
        if number == ROWS + 2:
            program.variables["state"] = state = -state
        state, expected = step(np, state, new)
        np.testing.assert_array_equal(program(new)[0], expected)
        np.testing.assert_array_equal(program.variables["state"], state)

    # The file holds the value, as one from a program without a ring does.
    program.save_variables(tmp_path / "state.npz")
    plain = exg.compile(builder.module(), "interp")
    plain.restore_variables(tmp_path / "state.npz")
    np.testing.assert_array_equal(plain.variables["state"], state)
    program.reset_variables()
    np.testing.assert_array_equal(program.variables["state"], start)


def check_loop(draw, target, step, count, axis=0, **settings):
    def run(xp, loop, start, steps):
        def trip(number, carry):
            next, result = step(xp, carry[0], steps[number])
            return next, result - carry[1]

        return loop(0, 2 * ROWS + 1, trip, (start, start.sum(axis)))

    def in_python(begin, end, body, carry):
        for number in range(begin, end):
            carry = body(number, carry)
        return carry

    arrays = draw_rows(draw, axis, ROWS), draw_rows(draw, axis, 2 * ROWS + 1, count)
    builder = exg.Builder()
    types = (exg.tensor(x.shape, x.dtype) for x in arrays)
    builder.graph(*types, name="main")(lambda *values: run(ops, ops.for_loop, *values))
    program = exg.compile(builder.module(), target, 1, poison=True, **settings)
    for got, expected in zip(program(*arrays), run(np, in_python, *arrays), strict=True):
        np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("target", "axis", "at_end", "cuts_first", "count"),
    [*(("cpu", *form) for form in FORMS), *((target, 0, True, False, 3) for target in TARGETS[1:])],
)
def test_carries(draw, target, axis, at_end, cuts_first, count, reader):
    def step(xp, old, new):
        next, joined = shift(xp, old, new, axis, at_end, cuts_first)
        return next, READERS[reader](old, next, joined, axis)

    check_loop(draw, target, step, count, axis, max_loop_copy_bytes=count * WIDTH * 4)


@pytest.mark.parametrize(
    "make_new", [lambda old, x: old[:1], lambda old, x: old[:1] - old[7:8] + x], ids=["rotation", "feedback"]
)
def test_new_rows_from_old_ones(draw, make_new):
    def step(xp, old, x):
        return xp.concatenate([old[1:], make_new(old, x)]), old[3]

    check_loop(draw, "cpu", step, 1, max_loop_copy_bytes=WIDTH * 4)
