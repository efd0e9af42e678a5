"""Loops that keep their small tensors in registers, and batches of small systems that run in lanes."""

import exg
import numpy as np
import pytest
from exg import ops
from fuzzer.registers import observe_registers
from support.runner import TOOLS

STEPS = 7


def build(function, *arrays):
    builder = exg.Builder()
    builder.graph(*(exg.tensor(x.shape, x.dtype) for x in arrays), name="main")(function)
    return builder.module()


def check(module, *arrays, rtol=0.0, **settings):
    """The program gives what the interpreter gives. Returns its report."""
    program = exg.compile(module, threads=1, poison=True, profile=True, **settings)
    for got, want in zip(program(*arrays), exg.compile(module, "interp")(*arrays), strict=True):
        np.testing.assert_allclose(got, want, rtol, rtol, strict=True)
    return program.report


def repeated_kernels(report):
    return [kernel["description"] for kernel in report["kernels"] if kernel["runs"] > 1]


def runs_in_lanes(module):
    return observe_registers(TOOLS, str(module)).batches


def repeat(step):
    return lambda x, *others: ops.for_loop(0, STEPS, lambda i, y: step(y, *others), x)


# Loops in registers

SMALL_STEPS = {
    "product": lambda x: x @ x.T @ x + 1,
    "shift": lambda x: ops.pad(x[1:, :-1], [(0, 1), (1, 0)]) + x,
    "extremes": lambda x: x.max(1, keepdims=True) - x.min(0) * x,
    "reshape": lambda x: x.T.reshape(x.shape) * 3 - x.max(),
    "choice": lambda x: ops.cond(x[0, 0] > 0, lambda: x - x[1], lambda: ops.where(x < 0, -x, x * x)),
}


@pytest.mark.parametrize("name", SMALL_STEPS)
@pytest.mark.parametrize("shape", [(2, 3), (4, 4), (3, 5)])
def test_a_small_state_needs_no_kernel_and_no_arena(draw, name, shape):
    x = draw.any(shape, "i32")
    module = build(repeat(SMALL_STEPS[name]), x)
    report = check(module, x)
    assert (repeated_kernels(report), report["arena_bytes"]) == ([], 0)


def test_a_limit_of_zero_leaves_the_kernels(draw):
    x = draw.any((2, 3), "i32")
    report = check(build(repeat(SMALL_STEPS["product"]), x), x, unroll_limit=0)
    assert repeated_kernels(report) and report["arena_bytes"] > 0


@pytest.mark.parametrize("element", ["i8", "i64", "f16", "f32", "f64"])
@pytest.mark.parametrize("length", [4, 7, 17, 20])
def test_rows_that_do_not_fill_their_vectors(draw, element, length):
    """The lanes beyond a row must not reach its sum or its extremes."""

    def step(x):
        return ops.clip(x.sum(1, keepdims=True).astype(x.dtype) - x, -4, -1) + x.max() - x.min(0)

    x = draw.whole((2, length), element)
    check(build(repeat(step), x), x)


def test_nan_reaches_an_extreme_from_any_lane():
    module = build(repeat(lambda x: ops.minimum(x + 1, x.max())), np.zeros(19, np.float32))
    for lane in (0, 9, 18):
        assert not repeated_kernels(check(module, np.where(np.arange(19) == lane, np.nan, np.arange(19, dtype="f4"))))


def test_a_filter_with_a_solve(draw):
    def kalman(mean, covariance, readings):
        def step(state, reading):
            mean, covariance = state
            factor = ops.cholesky(covariance[:2, :2] + np.eye(2))
            gain = ops.solve_triangular(factor.T, ops.solve_triangular(factor, covariance[:2], lower=True)).T
            mean = mean + gain @ (reading - mean[:2])
            return (mean, covariance - gain @ covariance[:2] + 0.1 * np.eye(3)), mean

        return ops.scan(step, (mean, covariance), readings)

    arrays = draw.any(3, "f64"), np.eye(3) + 0.5, draw.any((50, 2), "f64")
    report = check(build(kalman, *arrays), *arrays, rtol=1e-12)
    assert (repeated_kernels(report), report["arena_bytes"]) == ([], 0)


def test_a_short_inner_loop_indexes_registers(draw):
    def step(x):
        return ops.for_loop(1, 5, lambda i, y: y.at[i].set(y[i] * y[i - 1] + y[4 - i]), x)

    x = draw.any((5, 2), "i32")
    report = check(build(repeat(step), x), x)
    assert (repeated_kernels(report), report["arena_bytes"]) == ([], 0)


def test_an_index_that_depends_on_data_is_still_checked():
    module = build(repeat(lambda x: x + ops.take(x, x[:2] % 8).sum()), np.zeros(4, np.int64))
    check(module, np.int64([1, 2, 4, 8]) * 8)
    with pytest.raises(exg.UnpredictableError):
        exg.compile(module)(np.int64([1, 6, 0, 0]))


def test_a_small_state_beside_a_large_one(draw):
    def step(i, state):
        small, large = state
        return small * 3 + large.sum(0), large + small

    arrays = draw.any(3, "i64"), draw.any((700, 3), "i64")
    check(build(lambda *state: ops.for_loop(0, STEPS, step, state), *arrays), *arrays)


# Batches in lanes

SYSTEM_STEPS = {
    "product": lambda x: x @ ops.swapaxes(x, 1, 2) @ x + 1,
    "shift": lambda x: ops.pad(x[:, 1:, :-1], [(0, 0), (0, 1), (1, 0)]) + x,
    "reshape": lambda x: x * 3 - (x.reshape(-1, 6)[:, 1:4] * x[:, 0])[:, None],
    "regroup": lambda x: ops.swapaxes(x, 1, 2).reshape(x.shape) * 3 - x,
    "numbered": lambda x: x * 3 + ops.arange(x.shape[0], dtype=x.dtype)[:, None, None],
    "mirror": lambda x: x * x[:, ::-1] - x.max((1, 2), keepdims=True),
}
MIXING_STEPS = {
    "total": lambda x: x * 3 + x.max(0),
    "neighbour": lambda x: x * 3 + ops.concatenate([x[1:], x[:1]]),
    "mirror": lambda x: x * 3 + x[::-1],
    "first": lambda x: x * 3 + x[0],
    "reshape": lambda x: x * 3 + ops.moveaxis(x.reshape(2, 3, -1), 2, 0),
    "gather": lambda x: x + ops.take(x, x[:, 0, 0] % x.shape[0], 0),
    "branch": lambda x: ops.cond(x[5, 0, 0] > 0, lambda: x * 3, lambda: x * x + 1),
}


@pytest.mark.parametrize("name", SYSTEM_STEPS)
@pytest.mark.parametrize("count", [8, 37])
def test_independent_systems_run_in_lanes(draw, name, count):
    x = draw.any((count, 2, 3), "i32")
    module = build(repeat(SYSTEM_STEPS[name]), x)
    assert runs_in_lanes(module)
    check(module, x)


@pytest.mark.parametrize("name", MIXING_STEPS)
def test_systems_that_see_each_other_stay_together(draw, name):
    x = draw.any((37, 2, 3), "i32")
    module = build(repeat(MIXING_STEPS[name]), x)
    assert not runs_in_lanes(module)
    check(module, x)


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_shared_carry_and_stacked_outputs(draw, axis):
    """The last group repeats some systems, and each group repeats the shared work."""

    def main(x, rows, clock):
        def step(state, row):
            x, clock = state
            x = x * row + x.max((axis + 1) % 3, keepdims=True) + clock
            return (x, clock * 5 + 1), (x, clock)

        return ops.scan(step, (x, clock), rows)

    shape = np.roll([70, 2, 3], axis).tolist()
    arrays = draw.any(shape, "i32"), draw.any([STEPS, *shape], "i32"), draw.any((), "i32")
    module = build(main, *arrays)
    assert runs_in_lanes(module)
    check(module, *arrays)


def test_a_variable_in_the_loop_changes_once_a_trip(draw):
    builder, x = exg.Builder(), draw.any((70, 3), "i32")
    trips = builder.variable("trips", np.int32(0))

    @builder.graph(exg.tensor(x.shape, x.dtype))
    def main(x):
        def step(i, y):
            trips.write(trips.read() + 1)
            return y * y.max(1, keepdims=True) + trips.read()

        return ops.for_loop(0, STEPS, step, x), trips.read()

    check(builder.module(), x)


def test_a_failure_in_the_last_system_fails_the_call():
    x = np.ones((37, 3), np.int32)
    program = exg.compile(build(repeat(lambda y: y * 6 // y), x))
    assert (program(x)[0] == 6).all()
    x[-1, -1] = 0
    with pytest.raises(exg.UnpredictableError):
        program(x)
