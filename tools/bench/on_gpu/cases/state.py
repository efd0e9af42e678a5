"""Variables, which last from call to call."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..calls import Call, Case
from .attention import ATTENTION_TOLERANCES, attend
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


def growing_cache() -> Source:
    """A prompt, single tokens, and more tokens that fill the cache. One more does not fit."""
    text = """\
!heads = tensor<3x?x40xf32>
exg.graph @main(%q: !heads {exg.dims = ["", "tokens", ""]},
                %k: !heads {exg.dims = ["", "tokens", ""]},
                %v: !heads {exg.dims = ["", "tokens", ""]},
                %past_k: !heads {exg.dims = ["", "past", ""]},
                %past_v: !heads {exg.dims = ["", "past", ""]}) -> (!heads, !heads, !heads) {
  %keys = tensor.concat dim(1) %past_k, %k : (!heads, !heads) -> !heads
  %values = tensor.concat dim(1) %past_v, %v : (!heads, !heads) -> !heads
  %y = exg.attention %q, %keys, %values : (!heads, !heads, !heads) -> !heads
  exg.return %y, %keys, %values : !heads, !heads, !heads
}
"""
    steps, rng = (133, 1, 1, 1, 165), np.random.default_rng(0)
    q, k, v = rng.standard_normal((3, 3, sum(steps), 40), np.float32)
    calls = []
    for count, end in zip(steps, np.cumsum(steps), strict=True):
        new = [x[:, end - count : end] for x in (q, k, v)]
        calls.append(Call(new, [attend(new[0], k[:, :end], v[:, :end])], extents=[count]))
    calls.append(replace(calls[1], failure="outgrows the capacity 'past'"))
    flags = ["--state=3:1", "--state=4:2", f"--bound=past:{sum(steps)}"]
    return Source(text, Case(calls, ATTENTION_TOLERANCES["f32"]), flags)
