"""Variables, which last from call to call."""

from __future__ import annotations

import numpy as np

from ..calls import Call, Case
from .sources import Source, encode


def variable() -> Source:
    text = """\
!row = tensor<5003xi32>
exg.variable @total = dense<7> : !row
exg.graph @main(%x: !row) -> (!row, tensor<i32>) {
  %old = exg.read @total : !row
  %new = exg.elementwise add %old, %x : !row, !row -> !row
  exg.write @total, %new : !row
  %sum = exg.reduce sum %new axes [0] : !row -> tensor<i32>
  exg.return %old, %sum : !row, tensor<i32>
}
"""
    calls, total = [], np.full(5003, 7, np.int32)
    for x in np.random.default_rng(0).integers(-1000, 1000, (4, 5003), np.int32):
        calls.append(Call([x], [total, encode((total + x).sum(), "i32")]))
        total = total + x
    return Source(text, Case(calls))
