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


def rotate_four(x, y, n):
    a, b, c, d = x + y, x - y, x * y, x * x
    for _ in range(n):
        a, b, c, d = b, c, d, a - c
    return [d]


def swap_while(x, y, n):
    a, b = x + y, x * y
    for _ in range(n):
        a, b = b, a - b
    return [a]


def swap_nested(x, y, n):
    a, b = x + y, x * y
    for i in range(n):
        for _ in range(i):
            a, b = b, a - b
        a = a + y
    return [a]


def swap_branch(x, y, mask, n):
    a, b = x + y, x * y
    for on in mask[:n]:
        a, b = (b, a) if on else (a + b, b)
    return [a]


def swap_call(x, y, n):
    a, b = x + y, x * y
    for _ in range(n):
        a, b = b, a - b
    return [a]


def butterfly(x, y, n):
    a, b = x + y, x * y
    for _ in range(n):
        a, b = a + b, a - b
    return [a - b]


def stencil_two_levels(x, y, n):
    old, u = x + y, x * y
    for _ in range(n):
        old[1:-1] = u[:-2] + u[2:] - old[1:-1]
        old, u = u, old
    return [u]


def stencil_branch(x, mask, n):
    u = x + x
    for on in mask[:n]:
        if on:
            u[1:-1] = u[:-2] - u[2:]
        else:
            u += x
    return [u]


def stencil_part(x, n):
    u = x + x
    for _ in range(n):
        u[101:109] = u[100:108] - u[102:110]
    return [u - x]


def even_odd_rows(x, n):
    t = x + x
    for _ in range(n):
        t[::2] += t[1::2]
        t[1::2] = t[::2] - t[1::2]
    return [t]


def quadrants(x, n):
    t = x + x
    nw, ne, sw, se = t[:128, :128], t[:128, 128:], t[128:, :128], t[128:, 128:]
    for _ in range(n):
        nw += se
        ne -= sw
        sw += ne
        se -= nw
    return [t]


def row_from_column(x, n):
    t = x + x
    for i in range(n):
        t[i + 1] = t[i + 1] + t[:, i]
    return [t]


def old_sum_after_update(x, n):
    t, total = x + x, np.zeros_like(x[0])
    for _ in range(n):
        total += t.sum(0)
        t += x
    return [t, total]


def old_row_with_new_sum(x, n):
    t, total = x + x, np.zeros_like(x[0])
    for i in range(n):
        old = t[i].copy()
        t[i] *= 2
        total += old * t.sum(0)
    return [t, total]


def pick_switch(x, y, n):
    return [x * y + sum([x, 2, y * y][i % 3] for i in range(n))]


def keep_best(x, y, mask, n):
    t, best = x * y, x + y
    for on in mask[:n]:
        t, best = t + y, t if on else best
    return [best]


def variable_row_carried(token, mask, n):
    return [256 + CALLS * int(mask[:n].sum()) * token]


def variable_in_callee(token, mask, n):
    return [int(mask[:n].sum()) * token]


def call_row_slice(x, n):
    t = x + x
    t[:n] *= x[:n]
    return [t]


def call_same_argument_twice(x, n):
    t = x + x
    for _ in range(n):
        t = t + t.T
    return [t]


def reshape_swap(x, y, n):
    a, b = x + y, x * y
    for _ in range(n):
        a, b = b, a - b
    return [a]


def concat_nested(x, y):
    return [np.block([[x + y, x - y], [np.maximum(x, y), 2 * x + y]])]


def concat_of_regions(x, mask, n):
    looped = (2 + int(n)) * x
    return [np.vstack([looped, looped + x if mask[0] else looped * x, x * x, looped])]


def keep_previous(x, y, n):
    previous, t = x + y, x * y
    for _ in range(n):
        previous, t = t, t + t
    return [t - previous]


def pad_carry(x, n):
    u = x + x
    for _ in range(n):
        u = np.pad(u[:-2, 1:-1] - u[2:, 1:-1], 1, constant_values=1)
    return [u - x]


def call_column_halves(x, n):
    t = x + x
    for _ in range(n):
        t[:, :128] += t[:, 128:]
        t[:, 128:] += t[:, :128]
    return [t]


def row_from_any_row(x, n):
    t = x + x
    for i in range(n):
        t[i] += t[i * i]
    return [t]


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
    rotate_four: [BIG, BIG, TRIPS],
    swap_while: [BIG, BIG, TRIPS],
    swap_nested: [BIG, BIG, TRIPS],
    swap_branch: [BIG, BIG, flags(8), TRIPS],
    swap_call: [BIG, BIG, TRIPS],
    butterfly: [BIG, BIG, TRIPS],
    stencil_two_levels: [BIG, BIG, TRIPS],
    stencil_branch: [BIG, flags(8), TRIPS],
    stencil_part: [BIG, TRIPS],
    even_odd_rows: [BIG, TRIPS],
    quadrants: [BIG, TRIPS],
    row_from_column: [BIG, TRIPS],
    old_sum_after_update: [BIG, TRIPS],
    old_row_with_new_sum: [BIG, TRIPS],
    pick_switch: [BIG, BIG, TRIPS],
    keep_best: [BIG, BIG, flags(8), TRIPS],
    variable_row_carried: [floats(256), flags(8), TRIPS],
    variable_in_callee: [floats(256), flags(8), TRIPS],
    call_row_slice: [BIG, TRIPS],
    call_same_argument_twice: [BIG, TRIPS],
    reshape_swap: [BIG, BIG, TRIPS],
    concat_nested: [floats(128, 128), floats(128, 128)],
    concat_of_regions: [floats(64, 256), flags(8), TRIPS],
    keep_previous: [BIG, BIG, TRIPS],
    pad_carry: [BIG, TRIPS],
    call_column_halves: [BIG, TRIPS],
    row_from_any_row: [BIG, TRIPS],
}

# The copies of each program, as (bytes, loop depth); one that is not listed has none. They follow from three rules:
# inputs are never written; each result and variable ends in its own buffer; and the first and the last trip of a loop
# use the same buffers as the others.
WHOLE, ROW = 256 * 256 * 4, 256 * 4
# A carry that the loop writes starts as an input.
FROM_INPUT = (WHOLE, 0)
# Carries trade buffers, so only the run tells which holds the result. This copy runs if that is not the output.
BACK_TO_OUTPUT = (WHOLE, 0)
COPIES = {
    # Either result may end in either buffer, so both may have to move.
    loop_swap: [FROM_INPUT, FROM_INPUT, BACK_TO_OUTPUT, (WHOLE, 0)],
    # Two carries start from one value, and both are written.
    loop_same_init_twice: [(WHOLE, 0)],
    # The carry is written, and its first value is read after the loop.
    loop_init_live_after: [(WHOLE, 0)],
    # The carry is written, and its first value is a result too.
    loop_zero_trip: [(WHOLE, 0)],
    loop_shared_empty: [FROM_INPUT],
    # The second buffer needs the first and the last row, which never change.
    loop_stencil_pingpong: [FROM_INPUT, (ROW, 0), (ROW, 0), BACK_TO_OUTPUT],
    # With no trips the result is an input, and one value is returned twice.
    while_forward_twice: [(WHOLE, 0), (WHOLE, 0)],
    slice_disjoint_halves: [FROM_INPUT],
    transpose_in_place: [FROM_INPUT, BACK_TO_OUTPUT],
    read_old_after_update: [FROM_INPUT],
    cache_row_nested: [FROM_INPUT],
    # Nothing computes the input, the constant, the repeated result or the row.
    main_returns_arg_and_const: [(WHOLE, 0), (16, 0), (WHOLE, 0), (ROW, 0)],
    # The 8x8 carry starts as an input.
    zero_sized: [(256, 0)],
    tosa_while_if_captured: [FROM_INPUT],
    # Both results and the next older value are the contents of a variable.
    tosa_variable_delay: [(WHOLE, 0)] * 3,
    rotate_four: [BACK_TO_OUTPUT],
    swap_while: [BACK_TO_OUTPUT],
    swap_nested: [BACK_TO_OUTPUT],
    swap_branch: [BACK_TO_OUTPUT],
    swap_call: [BACK_TO_OUTPUT],
    stencil_two_levels: [BACK_TO_OUTPUT],
    # The other arm changes the first and the last row, so each step of the stencil must take them along.
    stencil_branch: [(ROW, 1), (ROW, 1), BACK_TO_OUTPUT],
    # The new rows cannot overwrite the old ones, and changing buffers would move the other 248.
    stencil_part: [(8 * ROW, 1)],
    # The new row would overwrite an element of the column that it reads.
    row_from_column: [(ROW, 1)],
    # The old row is needed after a sum that needs the new one.
    old_row_with_new_sum: [(ROW, 1)],
    keep_best: [BACK_TO_OUTPUT],
    call_same_argument_twice: [BACK_TO_OUTPUT],
    reshape_swap: [BACK_TO_OUTPUT],
    # One value fills two places.
    concat_of_regions: [(64 * ROW, 0)],
}
REFERENCES = {reference.__name__: reference for reference in INPUTS}
PROGRAMS = {path.stem: path.read_text() for path in sorted(HAZARDS.glob("*.mlir"))}
WITH_INLINED_CALLS = [name for name, text in PROGRAMS.items() if "call @" in text and "no_inline" not in text]


def check_hazard(runner, program, name, seed, *flags):
    reference, draw = REFERENCES[name], Draw(seed)
    inputs = [make(seed, draw) for make in INPUTS[reference]]
    return runner.check(program, inputs, reference(*inputs), f"--repeat={CALLS}", *flags)


def copies_of(outcome):
    return sorted((copy["bytes"], copy["loop_depth"]) for copy in outcome.report["copies"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_hazard(exg, name, seed):
    check_hazard(exg, HAZARDS / f"{name}.mlir", name, seed)


@pytest.mark.parametrize("seed", [0, 3])
@pytest.mark.parametrize("name", PROGRAMS)
def test_hazard_interpreted(interp, name, seed):
    check_hazard(interp, HAZARDS / f"{name}.mlir", name, seed)


@pytest.mark.parametrize("seed", [0, 2, 3])
@pytest.mark.parametrize("name", WITH_INLINED_CALLS)
def test_hazard_with_its_calls_kept(backend, name, seed):
    program = without_inlining(PROGRAMS[name])
    assert program.count("no_inline") == program.count("func.func private") > 0
    check_hazard(backend, program, name, seed)


@pytest.mark.parametrize("name", PROGRAMS)
def test_copies(exg, name):
    copies = copies_of(check_hazard(exg, HAZARDS / f"{name}.mlir", name, 0, "--unroll-limit=0"))
    assert copies == sorted(COPIES.get(REFERENCES[name], []))


@pytest.mark.parametrize("name", WITH_INLINED_CALLS)
def test_keeping_calls_adds_no_copy(exg, name):
    copies = copies_of(check_hazard(exg, without_inlining(PROGRAMS[name]), name, 0, "--unroll-limit=0"))
    assert copies == sorted(COPIES.get(REFERENCES[name], []))
