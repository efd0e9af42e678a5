"""Matrix products and convolutions."""

from __future__ import annotations

from functools import partial

import numpy as np

from .sources import Ops, Shape, Source, encode, sixteenths

# Less than a tile, ragged and unaligned, ragged with aligned rows, whole tiles, one row, and a long sum.
MATMUL_SIZES = [(5, 3, 7), (67, 131, 45), (130, 72, 200), (128, 256, 128), (1, 300, 257), (17, 2051, 9)]
MATMUL = "exg.matmul {a}, {b} : {A}, {B} -> {R}"
ACCUMULATE = "linalg.matmul ins({a}, {b} : {A}, {B}) outs({c} : {C}) -> {R}"


def add_product(ops: Ops, left: Shape, right: Shape, element: str = "f32") -> None:
    a, b = sixteenths(ops.rng, *left), sixteenths(ops.rng, *right)
    ops.add(MATMUL, encode(a @ b, element), a=encode(a, element), b=encode(b, element))


def matmul(element: str) -> Source:
    ops, typed = Ops(), partial(encode, element=element)
    for left, right in [*(((m, k), (k, n)) for m, k, n in MATMUL_SIZES), ((3, 33, 50), (3, 50, 41))]:
        add_product(ops, left, right, element)
    a, b, c = (sixteenths(ops.rng, *shape) for shape in ((75, 99), (99, 83), (75, 83)))
    ops.add(ACCUMULATE, encode(a @ b + c, "f32"), a=typed(a), b=typed(b), c=encode(c, "f32"))
    return ops.finish()


def large_matmul(element: str) -> Source:
    """Wide enough for the largest tiles, and shallow for the simulator's sake."""
    ops = Ops()
    add_product(ops, (1301, 72), (72, 1416), element)
    return ops.finish()


def matmul_i8() -> Source:
    ops = Ops()
    for m, k, n in MATMUL_SIZES:
        a, b = (ops.rng.integers(-128, 128, shape, np.int8) for shape in ((m, k), (k, n)))
        c = ops.rng.integers(-1000, 1000, (m, n), np.int32)
        ops.add(ACCUMULATE, a.astype(np.int32) @ b + c, a=a, b=b, c=c)
    return ops.finish()


def conv(element: str) -> Source:
    ops, typed = Ops(), partial(encode, element=element)
    for shape, filters, size, stride in (
        ((1, 29, 23, 3), 19, 7, 2),
        ((2, 13, 11, 21), 37, 3, 1),
        ((1, 14, 14, 64), 64, 3, 1),
        ((3, 9, 10, 40), 72, 1, 2),
    ):
        x, w, pad = sixteenths(ops.rng, *shape), sixteenths(ops.rng, filters, size, size, shape[3]), size // 2
        padded = np.pad(x, [(0, 0), (pad, pad), (pad, pad), (0, 0)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]
        y = np.einsum("nyxchw,fhwc->nyxf", windows, w, optimize=True)
        attributes = f"strides {[stride] * 2} low {[pad] * 2} high {[pad] * 2}"
        ops.add("exg.conv {x}, {w} " + attributes + " : ({X}, {W}) -> {R}", typed(y), x=typed(x), w=typed(w))
    return ops.finish()
