"""Products with constant weights of 8 and 4 bits. The scales are powers of two, so the sums are exact."""

from __future__ import annotations

import numpy as np

from .products import MATMUL
from .sources import Ops, Source, encode

DEQUANTIZE = "exg.dequantize {q}, {s} : ({Q}, {S}) -> {R}"
BLOCK = 32
# One row, as in decoding, and ragged tiles. The depths end in a short block, or a whole one.
SIZES = [(1, 330, 257), (67, 138, 45), (130, 96, 200)]


def draw_scales(ops: Ops, *shape: int) -> np.ndarray:
    return encode(2.0 ** ops.rng.integers(-2, 1, shape), "f32")


def weights_i8() -> Source:
    """With a scale for each column. Data of floats widen the weights, and data of bytes use the tensor cores."""
    ops = Ops()
    for m, k, n in SIZES:
        steps, scales = ops.rng.integers(-128, 128, (k, n), np.int8), draw_scales(ops, n)
        w = steps * scales
        weights = ops.step(DEQUANTIZE, w, q=ops.constant(steps), s=ops.constant(scales))
        x = ops.floats(m, k)
        ops.add(MATMUL, x @ w, a=x, b=weights)
        q, scale = ops.rng.integers(-128, 128, (m, k), np.int8), draw_scales(ops)
        data = ops.step(DEQUANTIZE, q * scale, q=q, s=ops.constant(scale))
        ops.add(MATMUL, q * scale @ w, a=data, b=weights)
    return ops.finish()


def weights_i4() -> Source:
    """With a scale for each block of a column."""
    ops = Ops()
    for m, k, n in SIZES:
        steps, scales = ops.rng.integers(-8, 8, (k, n), np.int8), draw_scales(ops, -(-k // BLOCK), n)
        w = steps * scales.repeat(BLOCK, 0)[:k]
        pairs = ops.constant(steps[0::2] & 15 | steps[1::2] << 4)
        unpacked = ops.step("exg.unpack {p} axis 0 : {P} -> {R}", steps, p=pairs)
        op = f"exg.dequantize {{q}}, {{s}} block {BLOCK} axis 0 : ({{Q}}, {{S}}) -> {{R}}"
        x = ops.floats(m, k)
        ops.add(MATMUL, x @ w, a=x, b=ops.step(op, w, q=unpacked, s=ops.constant(scales)))
    return ops.finish()
