"""The exg ops that move elements: reshape, broadcast, transpose, concat, pad, slice, gather and scatter."""

from functools import partial

import numpy as np
import pytest
from support.batch import Batch, cases_for
from support.elements import ALL, FLOATS, INTEGERS, sample
from support.mlir import constant_if

RESHAPES = [((4, 6), (3, 8)), ((2, 3), (2, 3)), ((), (1, 1)), ((1, 1), ()), ((2, 3, 4), (24,)), ((0, 3), (5, 0, 2))]
BROADCASTS = [((3, 1), (2, 3, 17)), ((), (5,)), ((), ()), ((3,), (3,)), ((3,), (1, 3)), ((1, 3), (0, 3))]
TRANSPOSES = [((2, 3, 17), [2, 0, 1]), ((7, 7), [1, 0]), ((3, 4), [0, 1]), ((), []), ((0, 3), [1, 0])]
CONCATS = [([(3, 2), (3, 0), (3, 17)], 1), ([(5,)], 0), ([(1, 2, 3), (4, 2, 3)], 0), ([(0, 2), (0, 3)], 1)]
PADS = [((3, 5), [1, 0], [2, 13]), ((4,), [0], [0]), ((0, 2), [1, 1], [1, 0]), ((0, 2), [0, 1], [0, 1]), ((), [], [])]
SLICES = [
    ((5, 19), [1, 2], [3, 17]),
    ((3, 4), [0, 0], [3, 4]),
    ((3, 4), [2, 3], [1, 1]),
    ((3, 4), [3, 0], [0, 4]),
    ((), [], []),
]
# The first case of each table runs in every type, and the others in these.
THOROUGH = ["f32", "i1"]
VARIANTS = [*((element, False) for element in ALL), ("f32", True), ("i1", True)]


def pad_value(element):
    if element == "i1":
        return "true", True
    return (f"-2.5 : {element}", -2.5) if element in FLOATS else (f"-3 : {element}", -3)


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
def test_rearranging(backend, draw, element, constant):
    def tensor(shape):
        return constant_if(constant, sample(draw, shape, element))

    batch, cases = Batch(), slice(None if element in THOROUGH else 1)
    for shape, new in RESHAPES[cases]:
        batch.add("reshape {}", [tensor(shape)], lambda x, new=new: x.reshape(new))
    for shape, new in BROADCASTS[cases]:
        batch.add("broadcast {}", [tensor(shape)], partial(np.broadcast_to, shape=new))
    for shape, order in TRANSPOSES[cases]:
        batch.add(f"transpose {{}} {order}", [tensor(shape)], partial(np.transpose, axes=order))
    for shapes, axis in CONCATS[cases]:
        op = f"concat {', '.join(['{}'] * len(shapes))} axis {axis}"
        batch.add(op, list(map(tensor, shapes)), lambda *parts, axis=axis: np.concatenate(parts, axis))
    literal, value = pad_value(element)
    for shape, low, high in PADS[cases]:
        for suffix, fill in [("", 0), (f"value ({literal})", value)]:
            pad = partial(np.pad, pad_width=np.transpose([low, high]), constant_values=fill) if shape else np.asarray
            batch.add(f"pad {{}} low {low} high {high} {suffix}", [tensor(shape)], pad)
    for shape, offsets, sizes in SLICES[cases]:
        box = tuple(slice(at, at + n) for at, n in zip(offsets, sizes, strict=True))
        batch.add(f"slice {{}} offsets {offsets} sizes {sizes}", [tensor(shape)], lambda x, box=box: x[box])
    batch.check(backend)


def test_rearrangements_in_a_row(backend, draw):
    body = """
      %t = exg.transpose %x [1, 2, 0] : !x -> tensor<3x4x2xi32>
      %u = exg.transpose %t [0, 2, 1] : tensor<3x4x2xi32> -> tensor<3x2x4xi32>
      %flat = exg.reshape %u : tensor<3x2x4xi32> -> tensor<24xi32>
      %rows = exg.reshape %flat : tensor<24xi32> -> tensor<4x6xi32>
      %p = exg.pad %rows low [1, 0] high [0, 1] value (7 : i32) : tensor<4x6xi32> -> tensor<5x7xi32>
      %q = exg.pad %p low [0, 1] high [1, 0] : tensor<5x7xi32> -> tensor<6x8xi32>
      %s = exg.slice %q offsets [0, 2] sizes [6, 6] : tensor<6x8xi32> -> tensor<6x6xi32>
      %c = exg.concat %s, %rows, %s axis 0 : tensor<6x6xi32>, tensor<4x6xi32>, tensor<6x6xi32> -> tensor<16x6xi32>
      %r = exg.broadcast %c : tensor<16x6xi32> -> !r"""
    x = draw.any((2, 3, 4), "i32")
    rows = x.transpose(1, 0, 2).reshape(4, 6)
    s = np.pad(np.pad(rows, [(1, 0), (0, 1)], constant_values=7), [(0, 1), (1, 0)])[:, 2:]
    backend.check_body(body, {"x": x}, {"r": np.broadcast_to(np.vstack([s, rows, s]), (2, 16, 6))})


# The shapes of the table and of the indices, axis, batch_dims. More indices than rows make some of them repeat.
INDEXED = [
    ((5, 17), (9,), 0, 0),
    ((3, 5, 2), (2, 4), 1, 0),
    ((3, 5), (), 1, 0),
    ((5,), (), 0, 0),
    ((2, 5, 3), (2, 7), 1, 1),
    ((2, 3, 4, 5), (2, 3), 3, 2),
    ((2, 3, 4, 2), (2, 6), 2, 1),
    ((5, 3), (0,), 0, 0),
    ((0, 3), (0,), 0, 0),
    ((5, 0), (2,), 0, 0),
]


def positions(shape, indices, axis, batch_dims):
    """The row-major position in the table of each gathered element."""
    table = np.arange(np.prod(shape)).reshape(shape)
    result = np.empty(shape[:axis] + indices.shape[batch_dims:] + shape[axis + 1 :], int)
    for b in np.ndindex(shape[:batch_dims]):
        result[b] = table[b].take(indices[b], axis - batch_dims)
    return result


def scatter(updates, table, _, at):
    result = table.copy()
    for position, update in zip(at.flat, updates.flat, strict=True):
        result.flat[position] = update
    return result


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
def test_gather_and_scatter(backend, draw, element, constant):
    batch = Batch()
    for k, (shape, index_shape, axis, batch_dims) in enumerate(cases_for(INDEXED, element, 2)):
        indices = draw.between(0, max(shape[axis] - 1, 0), index_shape, INTEGERS[k % len(INTEGERS)])
        at = positions(shape, indices, axis, batch_dims)
        table, indices = constant_if(constant, sample(draw, shape, element)), constant_if(constant and k % 2, indices)
        where = f"{{}}[{{}}] axis {axis} batch_dims {batch_dims}"
        batch.add(f"gather {where}", [table, indices], lambda table, _, at=at: table.ravel()[at])
        updates = sample(draw, at.shape, element)
        batch.add(f"scatter {{}} into {where}", [updates, table, indices], partial(scatter, at=at))
    batch.check(backend, "--repeat=2")


def test_narrow_indices_into_a_long_axis(backend, draw):
    """The length of the axis does not fit the type of the indices."""
    batch = Batch()
    batch.add("gather {}[{}] axis 0", [draw.any((300,)), np.int8([0, 127, 50])], np.take)
    batch.check(backend)
