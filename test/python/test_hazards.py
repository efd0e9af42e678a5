"""Programs that break bufferizers. Each file in hazards/ says what it computes and where the trap lies.

Inputs are small whole numbers and trip counts are small, so every value is exact in f32. A reference is named after
its program and never changes its arguments.
"""

from pathlib import Path

import numpy as np
import pytest
from support.draw import Draw
from support.mlir import without_inlining

HAZARDS = Path(__file__).parent / "hazards"
SEEDS = range(6)
CALLS = 3  # Stateless programs are called repeatedly too: an overwritten input or constant shows in the later calls.


def floats(*shape):
    return lambda seed, draw: draw.whole(shape, limit=8)


def flags(*shape):
    return lambda seed, draw: draw.any(shape, "i1")


def each_of(values, dtype=np.int32):
    """Takes the values in turn, so that the seeds together reach every path."""
    return lambda seed, draw: np.array(values[seed % len(values)], dtype)


BIG = floats(256, 256)
TRIPS = each_of([0, 1, 2, 3, 4, 7])


def loop_swap(a, b, n):
    for _ in range(n):
        a, b = b, a - b
    return [a, b]


def loop_same_init_twice(x, y, n):
    p = q = x + y
    for _ in range(n):
        p = p + y
        q = q - p
    return [p, q]


def loop_init_live_after(x, y, n):
    return [2 * x * y + int(n) * y]


def loop_zero_trip(x, y, n):
    last = np.full_like(x, n - 1) if n > 0 else x + y
    return [last - y, x + y]


def loop_shared_empty(x, acc, n):
    return [acc + int(n) * (5 - x) * x]


def loop_stencil_pingpong(u, n):
    for _ in range(n):
        u = np.concatenate([u[:1], u[:-2] - u[2:], u[-1:]])
    return [u]


def while_forward_twice(s, d, n):
    for _ in range(n):
        v = s + d
        s = (v + d) + v
    return [s, s]


def branch_input_or_fresh(x, y, keep):
    s = x + y
    return [(s if keep else s * y) - x, s]


def call_returns_arg_or_slice(x, y):
    s = x + y
    return [s * y, 2 * s[64:192, 32:160], s]


def call_returns_value_twice(x, y):
    return [x * y + x, x * y - y]


def call_mixed_liveness(x, y, n):
    s = x - y
    return [s + y * y + int(n) * x * x, 2 + s * s]


def slice_disjoint_halves(x, n):
    top, bottom = x[:128], x[128:]
    for _ in range(n):
        top = top + bottom
        bottom = top - bottom
    return [np.vstack([top, bottom])]


def transpose_in_place(x, y, n):
    for _ in range(n):
        x = x.T + y
    return [x]


def read_old_after_update(x):
    updated = x.copy()
    np.fill_diagonal(updated, np.arange(256))
    return [updated, np.asarray(np.trace(x))]


def cache_row_nested(cache, tokens, mask, pos):
    cache = cache.copy()
    for step, layer in np.argwhere(mask):
        cache[64 * layer + pos + step] += tokens[step]
    return [cache]


def main_returns_arg_and_const(x):
    return [x, np.array([7, -1, 0, 42], np.int32), x * x, x * x, x[9]]


def zero_sized(x, past, n):
    return [x * 2 ** int(n), past]


def tosa_while_if_captured(x, y, n):
    t = x
    for i in range(n):
        t = t + i * x if i % 2 else y - t
    return [t]


def tosa_variable_delay(x):
    newer, older = np.full_like(x, 1), np.full_like(x, -2)
    for _ in range(CALLS - 1):
        newer, older = newer + x, newer
    return [older, newer]


def tosa_concat_wide(x, y):
    return [x + np.arange(1, 65, dtype=np.float32)[:, None] * y]


INPUTS = {
    loop_swap: [BIG, BIG, TRIPS],
    loop_same_init_twice: [BIG, BIG, TRIPS],
    loop_init_live_after: [BIG, BIG, TRIPS],
    loop_zero_trip: [BIG, BIG, each_of([-2, 0, 1, 3])],
    loop_shared_empty: [BIG, BIG, TRIPS],
    loop_stencil_pingpong: [BIG, TRIPS],
    while_forward_twice: [BIG, BIG, TRIPS],
    branch_input_or_fresh: [BIG, BIG, each_of([False, True], bool)],
    call_returns_arg_or_slice: [BIG, BIG],
    call_returns_value_twice: [BIG, BIG],
    call_mixed_liveness: [BIG, BIG, TRIPS],
    slice_disjoint_halves: [BIG, TRIPS],
    transpose_in_place: [BIG, BIG, TRIPS],
    read_old_after_update: [BIG],
    cache_row_nested: [BIG, floats(8, 256), flags(8, 4), each_of([0, 17, 56])],
    main_returns_arg_and_const: [BIG],
    zero_sized: [floats(8, 8), floats(0, 8), TRIPS],
    tosa_while_if_captured: [BIG, BIG, TRIPS],
    tosa_variable_delay: [BIG],
    tosa_concat_wide: [floats(1, 256), floats(1, 256)],
}
REFERENCES = {reference.__name__: reference for reference in INPUTS}
PROGRAMS = {path.stem: path.read_text() for path in sorted(HAZARDS.glob("*.mlir"))}


def check_hazard(runner, program, name, seed):
    reference, draw = REFERENCES[name], Draw(seed)
    inputs = [make(seed, draw) for make in INPUTS[reference]]
    runner.check(program, inputs, reference(*inputs), f"--repeat={CALLS}")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_hazard(exg, name, seed):
    check_hazard(exg, HAZARDS / f"{name}.mlir", name, seed)


@pytest.mark.parametrize("seed", [0, 3])
@pytest.mark.parametrize("name", PROGRAMS)
def test_hazard_interpreted(interp, name, seed):
    check_hazard(interp, HAZARDS / f"{name}.mlir", name, seed)


@pytest.mark.parametrize("seed", [0, 2, 3])
@pytest.mark.parametrize("name", [name for name, text in PROGRAMS.items() if "call @" in text])
def test_hazard_with_its_calls_kept(backend, name, seed):
    program = without_inlining(PROGRAMS[name])
    assert program.count("no_inline") == program.count("func.func private") > 0
    check_hazard(backend, program, name, seed)
