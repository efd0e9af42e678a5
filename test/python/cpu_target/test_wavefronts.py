"""Loops of stencils take a band of rows through many trips, with the same results."""

import random

import numpy as np
import pytest
from support.twins import check

TILE_BYTES = 2048


def runs_in_bands(report, trips):
    return max(kernel["runs"] for kernel in report["kernels"]) > trips


def shifted(xp, x, offsets, fill=0):
    padded = xp.pad(x, [(max(-k, 0), max(k, 0)) for k in offsets], constant_values=fill)
    return padded[tuple(slice(max(k, 0), max(k, 0) + size) for k, size in zip(offsets, x.shape, strict=True))]


def update(xp, x, index, value):
    if isinstance(x, np.ndarray):
        x = x.copy()
        x[index] = value
        return x
    return x.at[index].set(value)


def wave(xp, _, now, before):
    around = sum(shifted(xp, now, offsets) for offsets in ((-1, 0), (1, 0), (0, -1), (0, 1)))
    return now * 3 - before + around, now


def inner_points(xp, _, u, v):
    return update(xp, u, np.s_[1:-1, 1:-1], u[:-2, 1:-1] + u[2:, 1:-1] - u[1:-1, :-2] + v[1:-1, 2:]), v


def leapfrog(xp, trip, u, v):
    u = u + shifted(xp, v, (1, 0)) - v
    return u, v + u - shifted(xp, u, (-1, 0)) + trip


def two_stages(xp, _, u, v):
    half = shifted(xp, u, (2, 0)) + shifted(xp, u, (-1, 1))
    return u + shifted(xp, half, (1, 0)) * shifted(xp, half, (-1, 0)), v


def loop_of(step, trips):
    return lambda xp, *grids: list(xp.for_loop(0, trips, lambda trip, carry: step(xp, trip, *carry), grids))


def grids(count, shape, seed=0):
    """Integers wrap around, so a wrong element never fades."""
    return np.random.default_rng(seed).integers(-99, 99, (count, *shape))


@pytest.mark.parametrize("step", [wave, inner_points, leapfrog, two_stages])
@pytest.mark.parametrize("trips", [2, 7, 131])
def test_stencils(step, trips):
    assert runs_in_bands(check(loop_of(step, trips), *grids(2, (203, 19)), tile_bytes=TILE_BYTES), trips)


@pytest.mark.parametrize("step", [wave, leapfrog])
def test_threads_share_a_band(step):
    assert runs_in_bands(check(loop_of(step, 9), *grids(2, (401, 150)), tile_bytes=TILE_BYTES, threads=3), 9)


@pytest.mark.parametrize("target", ["interp", "gpu-sim"])
def test_other_targets(target):
    check(loop_of(wave, 5), *grids(2, (67, 19)), tile_bytes=TILE_BYTES, target=target)


@pytest.mark.parametrize(
    "step",
    [
        lambda xp, _, u: (u + u[::-1],),
        lambda xp, _, u: (u + u[:1],),
        lambda xp, _, u: (u + u.sum(0),),
        lambda xp, _, u: (u + xp.take(u, xp.abs(u[:, 0] % 7), 0),),
    ],
    ids=["reversed", "first row", "sum", "gather"],
)
def test_rows_that_reach_far(step):
    assert not runs_in_bands(check(loop_of(step, 6), *grids(1, (203, 19)), tile_bytes=TILE_BYTES), 6)


def random_step(source, rank, count):
    def draw_term():
        return source.randrange(count), [source.randint(-2, 2) for _ in range(rank)], source.randint(0, 1)

    stages = [(source.randrange(count), [draw_term() for _ in range(source.randint(1, 3))]) for _ in range(2)]
    stages, order = stages[: source.randint(1, 2)], source.sample(range(count), count)

    def step(xp, _, *carries):
        carries = list(carries)
        for target, terms in stages:
            carries[target] = carries[target] + sum(shifted(xp, carries[k], *rest) for k, *rest in terms)
        return tuple(carries[k] for k in order)

    return step


def test_random_stencils():
    banded = 0
    for seed in range(40):
        source = random.Random(seed)
        shape, count = source.choice([(4001,), (150, 70), (181, 3), (130, 4, 9), (1, 160, 33)]), source.randint(1, 3)
        trips = source.randint(2, 40)
        function = loop_of(random_step(source, len(shape), count), trips)
        report = check(function, *grids(count, shape, seed), tile_bytes=source.choice([64, TILE_BYTES]), unroll_limit=0)
        banded += runs_in_bands(report, trips)
    assert banded >= 15
