"""Ops that move elements: scatters and transposes."""

from __future__ import annotations

import numpy as np

from .sources import Ops, Shape, Source

SCATTER = "exg.scatter {u} into {d}[{i}] axis 0 : {U} into {D}, {I}"
SCATTER_ADD = """exg.scatter_slices ({u}) into ({d})[{i}] axes [0] : ({U}) into ({D}), {I} -> {R} {{
  ^bb0(%old: f32, %new: f32):
    %sum = arith.addf %old, %new : f32
    exg.yield %sum : f32
  }}"""
# The shape of the destination and the number of updates: many places, few places, and rows.
SCATTERS: list[tuple[Shape, int]] = [((5003,), 7001), ((7,), 6007), ((211, 37), 503)]


def add_scatter(ops: Ops, shape: Shape, count: int) -> None:
    """Indices repeat, and the last update must remain."""
    dest, updates = ops.floats(*shape), ops.floats(count, *shape[1:])
    indices = ops.rng.integers(0, shape[0], count, np.int32)
    places, from_the_end = np.unique(indices[::-1], return_index=True)
    result = dest.copy()
    result[places] = updates[::-1][from_the_end]
    ops.add(SCATTER, result, u=updates, d=dest, i=indices)


def add_scatter_add(ops: Ops, shape: Shape, count: int) -> None:
    dest, updates = ops.floats(*shape), ops.floats(count, 1, *shape[1:])
    starts = ops.rng.integers(0, shape[0], (count, 1), np.int32)
    result = dest.copy()
    np.add.at(result, starts, updates)
    ops.add(SCATTER_ADD, result, u=updates, d=dest, i=starts)


def add_transpose(ops: Ops, shape: Shape, order: Shape, dtype: str = "float32") -> None:
    x = ops.rng.integers(-128, 128, shape).astype(dtype)
    ops.add(f"exg.transpose {{x}} {list(order)} : {{X}} -> {{R}}", x.transpose(order), x=x)


def scatter() -> Source:
    ops = Ops()
    for shape, count in SCATTERS:
        add_scatter(ops, shape, count)
    return ops.finish()


def scatter_add() -> Source:
    ops = Ops()
    for shape, count in SCATTERS:
        add_scatter_add(ops, shape, count)
    return ops.finish()


def transpose() -> Source:
    ops = Ops()
    for dtype in ("int8", "float16", "float32", "float64"):
        add_transpose(ops, (301, 173), (1, 0), dtype)
    add_transpose(ops, (256, 128), (1, 0))
    add_transpose(ops, (2, 3, 67, 71), (0, 2, 3, 1))
    add_transpose(ops, (2, 67, 71, 3), (0, 3, 1, 2))
    return ops.finish()
