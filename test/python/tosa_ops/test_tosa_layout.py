"""TOSA's operators that move data: concat, pad, reshape, reverse, slice, tile, transpose, gather and scatter."""

import numpy as np
import pytest
from support.mlir import DTYPES, Constant, constant_if, single, wrap_tosa

ELEMENTS = ["f32", "f16", "i8", "i16", "i32", "i1"]


def typed(*cases):
    """Every case in f32, and the first in the other types too."""
    return [(*case, "f32") for case in cases] + [(*cases[0], element) for element in ELEMENTS[1:]]


@pytest.mark.parametrize(
    ("shapes", "axis", "element"),
    typed(
        ([(7, 17), (7, 1), (7, 100)], 1),
        ([(333,)], 0),
        ([(1, 7), (17, 7)], 0),
        ([(2, n, 3) for n in (1, 7, 1, 2, 17)], 1),
    ),
)
def test_concat(exg, draw, shapes, axis, element):
    parts = [draw.any(shape, element) for shape in shapes]
    exg.check_tosa("concat", parts, [np.concatenate(parts, axis)], axis=axis)


@pytest.mark.parametrize(
    ("shape", "padding", "element"),
    typed(((7, 17), (1, 2, 0, 5)), ((1,), (100, 17)), ((7, 7), (0, 0, 0, 0)), ((2, 3, 7, 5), (0, 1, 1, 1, 2, 0, 0, 0))),
)
def test_pad(exg, draw, shape, padding, element):
    x = draw.any(shape, element)
    expected = np.pad(x, np.reshape(padding, (-1, 2)), constant_values=-3)
    exg.check_tosa("pad", [x, padding, single(-3, element)], [expected])


def test_pad_with_a_run_time_value(exg, draw):
    x, value = draw.any((7, 17)), draw.any((1,))
    exg.check_tosa("pad", [x, (2, 2, 2, 2), value], [np.pad(x, 2, constant_values=value[0])])


@pytest.mark.parametrize(
    ("source", "target"),
    [((7, 6), (3, 14)), ((), (1, 1)), ((1, 1, 1), ()), ((333,), (3, 1, 111)), ((2, 7, 17), (238,)), ((7, 4), (-1, 2))],
)
def test_reshape(exg, draw, source, target):
    x = draw.any(source)
    exg.check_tosa("reshape", [x, target], [x.reshape(target)])


@pytest.mark.parametrize(("shape", "axis", "element"), typed(((7, 17), 1), ((333,), 0), ((1, 7), 0), ((3, 7, 17), 1)))
def test_reverse(exg, draw, shape, axis, element):
    x = draw.any(shape, element)
    exg.check_tosa("reverse", [x], [np.flip(x, axis)], axis=axis)


@pytest.mark.parametrize(
    ("shape", "start", "size", "element"),
    typed(
        ((17, 100), (3, 7), (7, 33)),
        ((333,), (332,), (1,)),
        ((7, 17), (0, 0), (7, 17)),
        ((3, 7, 17), (1, 0, 16), (2, 7, 1)),
    ),
)
def test_slice(exg, draw, shape, start, size, element):
    x = draw.any(shape, element)
    exg.check_tosa("slice", [x, start, size], [x[tuple(map(slice, start, np.add(start, size)))]])


@pytest.mark.parametrize(
    ("shape", "multiples", "element"),
    typed(((7, 3), (2, 7)), ((1,), (333,)), ((7, 17), (1, 1)), ((2, 1, 17), (1, 7, 2))),
)
def test_tile(exg, draw, shape, multiples, element):
    x = draw.any(shape, element)
    exg.check_tosa("tile", [x, multiples], [np.tile(x, multiples)])


@pytest.mark.parametrize(
    ("shape", "perms", "element"),
    typed(
        ((17, 100), (1, 0)),
        ((333, 333), (1, 0)),
        ((1, 7), (1, 0)),
        ((7, 17), (0, 1)),
        ((3, 7, 17), (2, 0, 1)),
        ((2, 17, 7, 3), (0, 3, 1, 2)),
        ((2, 3, 1, 7, 2, 5), (4, 0, 3, 2, 5, 1)),
    ),
)
def test_transpose(exg, draw, shape, perms, element):
    x = draw.any(shape, element)
    exg.check_tosa("transpose", [x], [x.transpose(perms)], perms=f"array<i32: {', '.join(map(str, perms))}>")


def test_transpose_of_a_constant(exg, draw):
    x = draw.any((3, 7, 17))
    exg.check_tosa("transpose", [Constant(x)], [x.transpose(1, 2, 0)], perms="array<i32: 1, 2, 0>")


# batches, rows, indices in each batch, channels, element type
INDEXED = [
    (1, 1, 1, 1, "f32"),
    (1, 333, 1, 100, "f32"),
    (3, 17, 7, 1, "f32"),
    (2, 100, 100, 17, "f32"),
    *((2, 17, 7, 33, element) for element in ["f16", "i8", "i16", "i32"]),
]


@pytest.mark.parametrize(("n", "k", "w", "c", "element"), [*INDEXED, (2, 3, 333, 7, "f32")])
def test_gather(exg, draw, n, k, w, c, element):
    values, indices = draw.any((n, k, c), element), draw.between(0, k - 1, (n, w), "i32")
    indices[-1, -1] = k - 1
    exg.check_tosa("gather", [values, indices], [values[np.arange(n)[:, None], indices]])


def test_gather_with_a_constant_operand(exg, draw):
    values, indices = draw.any((1, 17, 7)), draw.between(0, 16, (1, 5), "i32")
    exg.check_tosa("gather", [Constant(values), indices], [values[:, indices[0]]])
    exg.check_tosa("gather", [values, Constant(indices)], [values[:, indices[0]]])


@pytest.mark.parametrize(
    ("n", "k", "w", "c", "element", "constant"), [*((*case, False) for case in INDEXED), (2, 17, 7, 5, "f32", True)]
)
def test_scatter(exg, draw, n, k, w, c, element, constant):
    values, updates = draw.any((n, k, c), element), draw.any((n, w, c), element)
    indices = np.array([draw.rng.permutation(k)[:w] for _ in range(n)], np.int32)
    expected = values.copy()
    expected[np.arange(n)[:, None], indices] = updates
    exg.check_tosa("scatter", [constant_if(constant, values), indices, updates], [expected])


def test_scatter_leaves_its_operand_intact(exg, draw):
    x, rows, indices = draw.any((1, 7, 17)), draw.any((1, 2, 17)), np.array([[5, 0]], np.int32)
    body = """
      %before = tosa.abs %x : (!x) -> !x
      %after = tosa.scatter %before, %indices, %rows : (!x, !indices, !rows) -> !x
      %old = tosa.gather %before, %indices : (!x, !indices) -> !rows"""
    after = np.abs(x)
    after[:, [5, 0]] = rows
    exg.check_body(body, {"x": x, "rows": rows, "indices": indices}, {"after": after, "old": np.abs(x)[:, [5, 0]]})


@pytest.mark.parametrize("index", [-1, 7, 2**31 - 1, -(2**31)])
@pytest.mark.parametrize("count", [1, 5])
def test_index_out_of_range_is_unpredictable(exg, draw, count, index):
    values, rows = draw.any((2, 7, 17)), draw.any((2, count, 17))
    indices = np.tile(np.arange(count, dtype=DTYPES["i32"]), (2, 1))
    indices[1, -1] = index
    exg.run(*wrap_tosa("gather", [values, indices], [rows])).expect_unpredictable()
    exg.run(*wrap_tosa("scatter", [values, indices, rows], [values])).expect_unpredictable()


@pytest.mark.parametrize("constant", [False, True])
def test_pad_that_shifts(backend, constant):
    x = constant_if(constant, np.int32([1, 2, 3, 4]))
    backend.check_tosa("pad", [x, (1, -1), single(0, "i32")], [np.int32([0, 1, 2, 3])])
