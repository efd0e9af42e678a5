"""Loops, branches and run-time checks."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..calls import Call, Case
from .sources import Source, encode, sixteenths


def trip_count() -> Source:
    """The trips differ from call to call, so a replay of the last call's launches is wrong."""
    text = """\
!grid = tensor<301x301xf32>
exg.graph @main(%start: !grid) -> !grid {
  %one = arith.constant dense<1.0> : tensor<f32>
  %half = arith.constant dense<0.5> : tensor<f32>
  %end = exg.while (%x = %start) : !grid {
    %top = exg.reduce max %x axes [0, 1] : !grid -> tensor<f32>
    %more = exg.elementwise gt %top, %one : tensor<f32>, tensor<f32> -> tensor<i1>
    exg.condition(%more : tensor<i1>) %x : !grid
  } do (%x) {
    %turned = exg.transpose %x [1, 0] : !grid -> !grid
    %next = exg.elementwise mul %turned, %half : !grid, tensor<f32> -> !grid
    exg.yield %next : !grid
  }
  exg.return %end : !grid
}
"""
    calls, rng = [], np.random.default_rng(0)
    for scale in (8, 1 / 8, 1, 64):
        x = start = encode(sixteenths(rng, 301, 301) * scale, "f32")
        while x.max() > 1:
            x = x.T / 2
        calls.append(Call([start], [x]))
    return Source(text, Case(calls))


def branching_for(side: int = 301, trips: int = 300, calls: int = 2) -> Source:
    """Each trip has launches of its own, since an arm adds the counter. Each call takes other arms."""
    text = f"""\
!grid = tensor<{side}x{side}xi32>
exg.graph @main(%start: !grid, %turns: tensor<{trips}xi1>) -> !grid {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant {trips} : index
  %three = arith.constant dense<3> : tensor<i32>
  %end = exg.for %i = %c0 to %trips step %c1 carry (%x = %start) : !grid {{
    %turn = tensor.extract %turns[%i] : tensor<{trips}xi1>
    %next = exg.if %turn -> !grid {{
      %number = arith.index_cast %i : index to i32
      %counter = tensor.from_elements %number : tensor<i32>
      %turned = exg.transpose %x [1, 0] : !grid -> !grid
      %sum = exg.elementwise add %turned, %counter : !grid, tensor<i32> -> !grid
      exg.yield %sum : !grid
    }} else {{
      %tripled = exg.elementwise mul %x, %three : !grid, tensor<i32> -> !grid
      exg.yield %tripled : !grid
    }}
    exg.yield %next : !grid
  }}
  exg.return %end : !grid
}}
"""
    rng = np.random.default_rng(0)

    def call() -> Call:
        x = start = rng.integers(-1000, 1000, (side, side), np.int32)
        turns = rng.random(trips) < 0.5
        for i, turn in enumerate(turns):
            x = x.T + np.int32(i) if turn else x * 3
        return Call([start, turns], [x])

    return Source(text, Case([call() for _ in range(calls)]))


def branching_while(side: int = 301, scales: Sequence[float] = (512, 1 / 8, 8)) -> Source:
    """Too large for one block. Both arms change the sign that chooses between them. There is a call for each scale."""
    text = f"""\
!grid = tensor<{side}x{side}xf32>
exg.graph @main(%start: !grid) -> !grid {{
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %one = arith.constant dense<1.0> : tensor<f32>
  %half = arith.constant dense<-0.5> : tensor<f32>
  %quarter = arith.constant dense<-0.25> : tensor<f32>
  %end = exg.while (%x = %start) : !grid {{
    %top = exg.reduce max %x axes [0, 1] : !grid -> tensor<f32>
    %more = exg.elementwise gt %top, %one : tensor<f32>, tensor<f32> -> tensor<i1>
    exg.condition(%more : tensor<i1>) %x : !grid
  }} do (%x) {{
    %corner = tensor.extract %x[%c0, %c0] : !grid
    %turn = arith.cmpf ogt, %corner, %zero : f32
    %next = exg.if %turn -> !grid {{
      %turned = exg.transpose %x [1, 0] : !grid -> !grid
      %halved = exg.elementwise mul %turned, %half : !grid, tensor<f32> -> !grid
      exg.yield %halved : !grid
    }} else {{
      %quartered = exg.elementwise mul %x, %quarter : !grid, tensor<f32> -> !grid
      exg.yield %quartered : !grid
    }}
    exg.yield %next : !grid
  }}
  exg.return %end : !grid
}}
"""
    calls, rng = [], np.random.default_rng(0)
    for scale in scales:
        x = start = encode(sixteenths(rng, side, side) * scale, "f32")
        while x.max() > 1:
            x = x.T / -2 if x[0, 0] > 0 else x / -4
        calls.append(Call([start], [x]))
    return Source(text, Case(calls))


def failed_check() -> Source:
    """An index that only the device knows goes out of range in the third trip. The next call must be valid again."""
    text = """\
!row = tensor<5003xi32>
exg.graph @main(%next: !row, %start: !row) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %end = exg.for %i = %c0 to %c5 step %c1 carry (%at = %start) : !row {
    %moved = exg.gather %next[%at] axis 0 : !row, !row -> !row
    exg.yield %moved : !row
  }
  exg.return %end : !row
}
"""
    size = 5003
    chain, start = np.arange(1, size + 1, dtype=np.int32), np.arange(size, dtype=np.int32) % 4000
    near_the_end = start.copy()
    near_the_end[4321] = size - 2
    valid = Call([chain, start], [start + 5])
    return Source(text, Case([valid, Call([chain, near_the_end], valid.outputs, failure="index is outside"), valid]))
