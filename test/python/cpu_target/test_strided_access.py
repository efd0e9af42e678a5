"""Transposes in square tiles, and loads of lanes that lie apart. test/CodeGen/CPU shows the code."""

import numpy as np
import pytest
from support.twins import check

ELEMENTS = ["i1", "i8", "i16", "f16", "f32", "f64", "i64"]


@pytest.mark.parametrize("element", ELEMENTS)
def test_transposes(draw, element):
    """Whole tiles of each side, and remainders along either axis."""
    shapes = [(4, 4), (3, 19), (5, 7), (8, 27), (32, 16), (35, 21)]
    check(lambda xp, *arrays: [x.T for x in arrays], *(draw.any(shape, element) for shape in shapes))


@pytest.mark.parametrize("threads", [1, 3])
def test_permutations_of_more_axes(draw, threads):
    orders = [(0, 3, 1, 2), (0, 2, 3, 1), (3, 2, 1, 0), (1, 3, 0, 2)]
    check(lambda xp, x: [xp.transpose(x, order) for order in orders], draw.any((5, 37, 18, 67)), threads=threads)


def arithmetic(xp, x, y):
    return [x.T * 2 + y, x.T - x.T * x[0][:, None] + y[0], xp.where(x.T > 0, y, 1)]


def mixed_widths(xp, x, y):
    return [x.astype(np.int8).T, x.T.astype(np.float64) + y.astype(np.float64), y < x.T]


def own_transpose(xp, x, y):
    """The product is a temporary, which the sum must not overwrite."""
    square = x @ y
    return [square + square.T, x[:19] - x[:19].T]


def views(xp, x, y):
    return [x[3:-1, 2:].T, x[::2].T, x[:, ::2].T, x[::-1].T, x[:, ::-1].T, xp.pad(x, [(1, 2), (3, 0)]).T]


def into_parts(xp, x, y):
    return [xp.concatenate([y, x.T, y], axis) for axis in (0, 1)]


def in_a_loop(xp, x, y):
    return [xp.for_loop(0, 3, lambda _, z: z.T + y[:, :19], x[:19])]


@pytest.mark.parametrize(
    "function", [arithmetic, mixed_widths, own_transpose, views, into_parts, in_a_loop], ids=lambda f: f.__name__
)
def test_transposes_with_other_work(draw, function):
    check(function, draw.whole((37, 19)), draw.whole((19, 37)))


@pytest.mark.parametrize("element", ELEMENTS)
def test_strided_loads(draw, element):
    """The first lane reads the first element of a row, or the last lane the last."""
    slices = [np.s_[:, start::stride] for stride in (2, 3, 4, 5) for start in (0, stride - 1)]

    def function(xp, *arrays):
        return [xp.where(x[part] == x[0, 0], x[1, 1], x[part]) for x in arrays for part in slices]

    check(function, draw.any((2, 21), element), draw.any((2, 300), element))


def test_interleaved_channels(draw):
    def function(xp, *images):
        return [y for x in images for y in (x[..., 0] - x[..., -1], xp.transpose(x, (2, 0, 1)))]

    check(function, *(draw.whole((3, 37, channels)) for channels in (2, 3, 4)))
