"""Concatenations that extend each other are built in one tensor."""

import exg
import numpy as np
import pytest
from support.twins import TARGETS, Twins, check

LAYERS, GROWTH = 4, 16


def dense_block(draw, channels_first):
    axis = 1 if channels_first else 3
    filters = [np.moveaxis(draw.whole((GROWTH, 3, 3, GROWTH * max(k, 1))), 3, axis) for k in range(LAYERS + 1)]

    def block(xp, x):
        def layer(y, w):
            return xp.clip(xp.conv(y, w, padding=1, channels_first=channels_first), -3, 3)

        parts = [layer(x, filters[0])]
        for w in filters[1:]:
            parts.append(layer(xp.concatenate(parts, axis), w))
        return [parts[-1]]

    return block


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("channels_first", [False, True], ids=["last", "first"])
def test_dense_block(draw, channels_first, target):
    x = draw.whole((2, GROWTH, 4, 5) if channels_first else (2, 4, 5, GROWTH))
    report = check(dense_block(draw, channels_first), x, target=target)
    if target == "cpu":
        # The input is padded where its channels come first.
        assert [copy["reason"] for copy in report["copies"]] in ([], ["a tensor is padded"])
        assert report["arena_bytes"] < 2 * LAYERS * x.nbytes


def test_dense_block_of_open_size(draw):
    twins = Twins(dense_block(draw, True), exg.tensor(("n", GROWTH, "h", 5), np.float32))
    for n, h in (2, 4), (1, 1), (0, 3):
        twins.check(draw.whole((n, GROWTH, h, 5)))


def grow(xp, x, axis=1):
    """Each part depends on the concatenation before it."""
    parts, wholes = [x + 1, x * 2], []
    for _ in range(3):
        wholes.append(xp.concatenate(parts, axis))
        parts.append(x - xp.max(wholes[-1], axis=axis, keepdims=True))
    return wholes


def all_returned(xp, x):
    return [*grow(xp, x, 0), *grow(xp, x, 1)]


def longest_unused(xp, x):
    return grow(xp, x)[:-1]


def used_late(xp, x):
    short, middle, long = grow(xp, x)
    return [short * xp.sum(long), middle[:, ::-1] + long[:, : middle.shape[1]]]


def updated(xp, x):
    """An update of one must show in no other."""

    def overwrite(whole, value):
        if isinstance(whole, np.ndarray):
            return np.concatenate([np.full_like(whole[:1], value), whole[1:]])
        return whole.at[0].set(value)

    a, b = x + 1, x * 2
    early = overwrite(xp.concatenate([a, b], 1), 7)
    c = early[:, 2 : 2 + x.shape[1]] - x
    middle, long = xp.concatenate([a, b, c], 1), xp.concatenate([a, b, c, x], 1)
    return [early, overwrite(long, 9) * 2, middle * 3, a]


def branching(xp, x):
    """Only some extend each other, and a part may repeat."""
    a, b, c = x + 1, x * 2, x - 3
    lists = [a, b], [a, b, c], [a, b, x], [a, c], [a, b, c, a], [a, b, c, a, x[:, :0]], [a, b]
    return [xp.concatenate(parts, 1) * (k + 2) for k, parts in enumerate(lists)]


def inside_a_loop(xp, x):
    def step(_, carry):
        y, earlier = carry
        short, _, long = grow(xp, y)
        return xp.clip(long[:, -y.shape[1] :] + earlier[:, 1 : 1 + y.shape[1]], -50, 50), short

    return list(xp.for_loop(0, 3, step, (x, xp.concatenate([x, x], 1))))


def around_a_loop(xp, x):
    a, b = x + 1, x * 2
    short = xp.for_loop(0, 3, lambda _, y: y + y[::-1], xp.concatenate([a, b], 1))
    return [xp.concatenate([a, b, short], 1)]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "function",
    [all_returned, longest_unused, used_late, updated, branching, inside_a_loop, around_a_loop],
    ids=lambda f: f.__name__,
)
def test_other_uses_of_the_shorter_ones(draw, function, target):
    check(function, draw.whole((3, 5)), target=target)
