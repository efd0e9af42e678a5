"""Sizes at the edges of the CPU's tiles, for vectors of 4, 8 and 16 floats. test/CodeGen/CPU shows the code."""

import numpy as np
import pytest
from support.mlir import DTYPES, Constant, constant_if
from support.network import Network


def check_products(runner, draw, sizes, *flags, element="f32", constant=True):
    net = Network()
    pairs = [(draw.whole((m, k), element), constant_if(constant, draw.whole((k, n), element))) for m, k, n in sizes]
    return net.check(runner, [net.matmul(a, b) for a, b in pairs], *flags)


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_rows_that_do_not_fill_their_tiles(cpu, draw, constant):
    check_products(cpu, draw, [(m, 9, 64) for m in (1, 2, 5, 7, 9, 13, 17, 25)], constant=constant)


@pytest.mark.parametrize(
    ("element", "columns"),
    [("f32", [2, 3, 5, 7, 11, 15, 17, 23, 47, 65, 77, 129]), ("f64", [3, 13, 35]), ("i8", [3, 67]), ("i32", [5, 83])],
)
def test_columns_that_do_not_fill_their_panels(cpu, draw, element, columns):
    check_products(cpu, draw, [((1, 6, 3)[n % 3], 8, n) for n in columns], element=element)


def test_padding_of_a_panel_reaches_no_result(cpu, draw):
    """An infinity times the padding is NaN. The bias and the neighbouring results have no padding to spare."""
    net, x = Network(), draw.whole((7, 9))
    x[3, 4] = np.inf
    with np.errstate(invalid="ignore"):
        parts = [net.matmul(x, Constant(draw.whole((9, n)) + 5)) for n in (3, 19, 7)]
    y = net.concat([net.elementwise("add", part, draw.whole(part.shape[1:])) for part in parts], 1)
    assert not np.isnan(y).any()
    net.check(cpu, [y])


def test_padding_of_a_panel_is_no_divisor(cpu, draw):
    x, w = draw.whole((7, 9), "i32", 1000), draw.between(1, 9, (9, 19), "i32")
    body = """
      %zero = arith.constant dense<0> : !r
      %r = linalg.generic {
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                           affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]} ins(%x, %w : !x, !w) outs(%zero : !r) {
      ^bb0(%a: i32, %b: i32, %sum: i32):
        %quotient = arith.floordivsi %a, %b : i32
        %next = arith.addi %sum, %quotient : i32
        linalg.yield %next : i32
      } -> !r"""
    cpu.check_body(body, {"x": x, "w": Constant(w)}, {"r": (x[..., None] // w).sum(1, np.int32)})


@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_products_with_extents_of_zero_and_one(cpu, draw, constant):
    sizes = [(m, k, n) for m in (0, 1, 7) for k in (0, 1, 9) for n in (0, 1, 19) if min(m, k, n) < 2]
    check_products(cpu, draw, sizes, constant=constant)


def test_empty_slices_of_reductions(cpu, draw):
    net, results = Network(), []
    for sizes in [0, 19], [7, 0], [1, 19], [7, 1]:
        product = net.matmul(draw.whole((7, 9)), Constant(draw.whole((9, 19))))
        results += [net.slice(y, [0, 0], sizes) for y in (product, net.reduce("sum", draw.whole((7, 9, 19)), 1))]
    net.check(cpu, results)


def test_sums_with_extents_of_zero_and_one(cpu, draw):
    net = Network()
    shapes = [(0, 9, 5), (7, 0, 5), (7, 9, 0), (1, 9, 5), (17, 1, 5), (17, 9, 1)]
    net.check(cpu, [net.reduce("sum", draw.whole(shape), axis) for shape in shapes for axis in (1, 2)])


@pytest.mark.parametrize(
    ("kind", "element", "shapes"),
    [
        ("sum", "f32", [(20, 4), (16, 16), (17, 33), (19, 7), (35, 100), (3, 21, 47), (67, 2051)]),
        ("sum", "f64", [(9, 19), (23, 8)]),
        ("sum", "i16", [(35, 67)]),
        ("max", "f32", [(19, 37), (32, 13)]),
        ("min", "i32", [(19, 37)]),
    ],
)
def test_rows_that_share_the_sum_across_lanes(cpu, draw, kind, element, shapes):
    """The values have one sign, so a lane that is filled with zero shows in a maximum or a minimum."""
    net = Network()
    rows = [
        draw.between(1, 400, shape, "i64").astype(DTYPES[element]) * (-1 if kind == "max" else 1) for shape in shapes
    ]
    totals = [net.reduce(kind, x, x.ndim - 1) for x in rows]
    net.check(cpu, [net.elementwise("sub", y, draw.whole(y.shape, element)) for y in totals], "--threads=1")


def test_nan_stays_in_its_row(cpu, draw):
    net, x = Network(), draw.whole((35, 37))
    x[[0, 5, 18, 34], [36, 0, 17, 35]] = np.nan
    net.check(cpu, [net.reduce(kind, x, 1) for kind in ("sum", "max")])


def test_short_reductions(cpu, draw):
    """Up to seven trips are unrolled."""
    net = Network()
    sums = [net.reduce("sum", draw.whole((5, k, 19)), 1) for k in (2, 7, 8)]
    products = [net.matmul(draw.whole((7, k)), Constant(draw.whole((k, 19)))) for k in (2, 7, 8)]
    net.check(cpu, [*sums, *products, net.reduce("sum", draw.whole((3, 19, 7, 5)), 0, 2)])


@pytest.mark.parametrize("threads", [1, 3])
def test_weights_large_enough_to_prefetch(cpu, draw, threads):
    check_products(cpu, draw, [(13, 257, 259), (70, 1031, 67)], f"--threads={threads}")


@pytest.mark.parametrize("threads", [2, 3, 5])
def test_several_tasks_for_each_thread(cpu, draw, threads):
    """The tasks share rows of two heights, columns with a remainder, and a batch."""
    net = Network()
    shapes = [((2003, 500), (500, 31)), ((50, 500), (500, 1301)), ((37, 50, 300), (37, 300, 64))]
    net.check(cpu, [net.matmul(draw.whole(a), draw.whole(b)) for a, b in shapes], f"--threads={threads}")


@pytest.mark.parametrize(("width", "reach"), [(3, 1), (16, 1), (33, 2), (96, 1), (100, 5), (128, 40), (30_001, 3)])
def test_edges_of_a_stencil(cpu, draw, width, reach):
    x = draw.whole((2, width))
    body = f"""
      %p = exg.pad %x low [0, {reach}] high [0, {reach}] value (7.0 : f32) : !x -> tensor<2x{width + 2 * reach}xf32>
      %a = tensor.extract_slice %p[0, 0] [2, {width}] [1, 1] : tensor<2x{width + 2 * reach}xf32> to !x
      %b = tensor.extract_slice %p[0, {2 * reach}] [2, {width}] [1, 1] : tensor<2x{width + 2 * reach}xf32> to !x
      %r = arith.subf %a, %b : !x"""
    padded = np.pad(x, [(0, 0), (reach, reach)], constant_values=7)
    cpu.check_body(body, {"x": x}, {"r": padded[:, :width] - padded[:, 2 * reach :]}, "--threads=3")
