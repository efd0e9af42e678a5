"""Sizes that each call chooses, and sizes that depend on data."""

from __future__ import annotations

import numpy as np

from ..calls import Call, Case
from .sources import Source, encode, sixteenths


def open_sizes() -> Source:
    """Sizes come back after others, and two calls differ in their extents but not in the bytes of their first input."""
    text = """\
!matrix = tensor<?x?xf32>
exg.graph @main(%a: !matrix {exg.dims = ["m", "k"]}, %b: !matrix {exg.dims = ["k", "n"]})
    -> (!matrix, tensor<?xf32>, !matrix) {
  %product = exg.matmul %a, %b : !matrix, !matrix -> !matrix
  %tops = exg.reduce max %product axes [1] : !matrix -> tensor<?xf32>
  %turned = exg.transpose %a [1, 0] : !matrix -> !matrix
  exg.return %product, %tops, %turned : !matrix, tensor<?xf32>, !matrix
}
"""
    calls, rng = [], np.random.default_rng(0)
    for m, k, n in ((67, 131, 45), (1, 1, 1), (131, 67, 45), (0, 5, 3), (128, 64, 256), (3, 5003, 2), (67, 131, 45)):
        a, b = encode(sixteenths(rng, m, k), "f32"), encode(sixteenths(rng, k, n), "f32")
        calls.append(Call([a, b], [a @ b, (a @ b).max(1), a.T], extents=[m, k, n]))
    return Source(text, Case(calls))


def growing_result() -> Source:
    """Each trip appends the positive elements, and lowers all. The caller chooses the capacity, at last too small."""
    text = """\
!row = tensor<5003xi32>
!list = tensor<?xi32>
exg.graph @main(%start: !row) -> !list {
  %zero = arith.constant dense<0> : tensor<i32>
  %one = arith.constant dense<1> : tensor<i32>
  %c0 = arith.constant 0 : index
  %none = tensor.empty(%c0) : !list
  %end, %all = exg.while (%x = %start, %found = %none) : !row, !list {
    %top = exg.reduce max %x axes [0] : !row -> tensor<i32>
    %more = exg.elementwise gt %top, %zero : tensor<i32>, tensor<i32> -> tensor<i1>
    exg.condition(%more : tensor<i1>) %x, %found : !row, !list
  } do (%x, %found) {
    %mask = exg.elementwise gt %x, %zero : !row, tensor<i32> -> tensor<5003xi1>
    %kept, %places = exg.compress %x by %mask axis 0 : !row, tensor<5003xi1> -> !list, tensor<?xi64>
    %longer = tensor.concat dim(0) %found, %kept : (!list, !list) -> !list
    %lower = exg.elementwise sub %x, %one : !row, tensor<i32> -> !row
    exg.yield %lower, %longer : !row, !list
  }
  exg.return %all : !list
}
"""
    calls, rng = [], np.random.default_rng(0)
    for top, capacity in ((3, 9001), (0, 9001), (1, 9001), (2, 7001), (2, 2003)):
        start = rng.integers(-3, top + 1, 5003, np.int32)
        trips = start - np.arange(top, dtype=np.int32)[:, None]
        found = trips[trips > 0]
        failure = "outgrows the capacity" if found.size > capacity else ""
        calls.append(Call([start], [found], failure, extents=[capacity], rooms=[capacity]))
    return Source(text, Case(calls))
