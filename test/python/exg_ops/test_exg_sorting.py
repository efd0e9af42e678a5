"""exg.sort and exg.top_k."""

from functools import partial

import numpy as np
import pytest
from support.batch import Batch, array_of
from support.draw import SPECIAL_FLOATS
from support.elements import FLOATS, FORMATS, NUMBERS, decode, encode, sample
from support.mlir import ELEMENTS, Constant


def order_row(row, descending):
    """Python's sort is stable, also in reverse."""
    keys = [(1, 0) if x != x else (0, x) for x in row.tolist()]
    return sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)


def first(x, k, axis, descending):
    order = np.apply_along_axis(order_row, axis, x, descending) if x.size else np.zeros(x.shape, int)
    order = order.take(np.arange(k), axis)
    return [np.take_along_axis(x, order, axis), order]


def add(batch, op, x, **arguments):
    batch.add(op, [x], partial(first, **arguments), element=[ELEMENTS[array_of(x).dtype], "i64"])


def add_sort(batch, x, axis, descending):
    op = f"sort {{}} axis {axis}{' descending' * descending}"
    add(batch, op, x, k=array_of(x).shape[axis], axis=axis, descending=descending)


def add_top_k(batch, x, k, axis, descending):
    op = f"top_k {k} of {{}} axis {axis}{' smallest' * (not descending)}"
    add(batch, op, x, k=k, axis=axis, descending=descending)


def extremes(element):
    if element not in FLOATS:
        limits = np.iinfo(element.replace("i", "int"))
        return encode([limits.min, limits.min + 1, -1, 0, 1, limits.max - 1, limits.max], element)
    digits, least = FORMATS[element]
    return encode([*SPECIAL_FLOATS, -np.nan, 2.0**least, -(2.0**least), 1 + 2.0 ** (1 - digits)], element)


@pytest.mark.parametrize("element", NUMBERS)
def test_extremes_and_ties(backend, draw, element):
    """A row of nothing but one extreme must still beat what the algorithms pad it with."""
    batch, values = Batch(), extremes(element)
    x = np.concatenate(
        [draw.rng.choice(values, (1, 131)), sample(draw, (1, 131), element), np.tile(values, (131, 1)).T]
    )
    for descending in (False, True):
        add_sort(batch, x[:, :21], 1, descending)
        add_top_k(batch, x, 3, 1, descending)
    batch.check(backend)


def test_zeros_keep_their_signs(backend):
    x = np.float32([0, -0.0, 1, -0.0, 0])
    body = "%values, %indices = exg.sort %x axis 0 : !x -> !values, !indices"
    outcome = backend.check_body(body, {"x": x}, {"values": x[[0, 1, 3, 4, 2]], "indices": np.int64([0, 1, 3, 4, 2])})
    assert np.signbit(decode(outcome.results[0])).tolist() == [False, True, True, False, False]


def test_lengths_around_whole_chunks(backend, draw):
    batch = Batch()
    for n in (1, 2, 7, 8, 9, 15, 16, 17, 24, 33, 63, 65, 200):
        add_sort(batch, draw.whole((2, n), limit=n // 2), 1, n % 3 == 0)
    batch.check(backend)


def test_axes_and_empty_tensors(backend, draw):
    batch, x = Batch(), draw.whole((5, 1, 9, 3), "i32")
    for axis, n in enumerate(x.shape):
        add_sort(batch, x, axis, axis % 2 == 0)
        add_top_k(batch, x, (n + 1) // 2, axis, axis % 2 == 1)
    for axis in (0, 1):
        add_sort(batch, draw.any((0, 3)), axis, False)
        add_top_k(batch, draw.any((0, 3)), 2 * axis, axis, True)
    add_sort(batch, Constant(draw.any(10)), 0, True)
    batch.check(backend)


# Beyond 128 there is a tournament. A key of 64 bits needs a second word for its position.
@pytest.mark.parametrize(
    ("element", "cases"),
    [
        ("f32", [(11, 0), (11, 1), (11, 11), (128, 1), (129, 1), (129, 32), (129, 33), (700, 40)]),
        ("i64", [(130, 2), (1000, 20)]),
    ],
    ids=["f32", "i64"],
)
def test_values_of_k(backend, draw, element, cases):
    batch = Batch()
    for n, k in cases:
        # In a sorted row all winners lie together, and in the last row they lie in one column.
        ramp = np.arange(n)
        rows = [sample(draw, n, element), draw.whole(n, element), ramp, -ramp, ramp % 4 == 0]
        add_top_k(batch, np.stack([encode(row, element) for row in rows]), k, 1, k != 2)
    batch.check(backend)


def test_long_rows(exg, draw):
    batch = Batch()
    add_sort(batch, draw.with_nans((2, 5003)), 1, False)
    add_top_k(batch, draw.any(70001, "f16"), 50, 0, True)
    batch.check(exg, "--threads=3", "--poison")
