"""Sorts, and selections by rank or by a mask. All work along the last axis."""

from __future__ import annotations

import numpy as np

from .sources import Ops, Shape, Source, encode


def draw_keys(ops: Ops, shape: Shape) -> np.ndarray:
    """Of both signs, with ties, which must keep their order."""
    return encode(ops.rng.integers(-shape[-1], shape[-1], shape) / 7, "f32")


def add_sort(ops: Ops, shape: Shape, descending: bool = False) -> None:
    x = draw_keys(ops, shape)
    order = np.argsort(-x if descending else x, kind="stable")
    op = f"exg.sort {{x}} axis {x.ndim - 1} {'descending' * descending} : {{X}} -> {{R}}"
    ops.add(op, np.take_along_axis(x, order, -1), order, x=x)


def add_top_k(ops: Ops, shape: Shape, k: int) -> None:
    x = draw_keys(ops, shape)
    order = np.argsort(-x, kind="stable")[..., :k]
    ops.add(f"exg.top_k {k} of {{x}} axis {x.ndim - 1} : {{X}} -> {{R}}", np.take_along_axis(x, order, -1), order, x=x)


def add_selection(ops: Ops, size: int, share: float) -> None:
    x, mask = ops.floats(size), ops.rng.random(size) < share
    op = "exg.compress {x} by {m} axis 0 : {X}, {M} -> {R}"
    ops.add(op, x[mask], np.flatnonzero(mask), most_rows=size, x=x, m=mask)


def sort() -> Source:
    ops = Ops()
    add_sort(ops, (9001,))
    add_sort(ops, (2, 5003), descending=True)
    add_sort(ops, (37, 101))
    return ops.finish()


def top_k() -> Source:
    ops = Ops()
    for shape, k in (((20_011,), 50), ((5003,), 1201), ((13, 1009), 5)):
        add_top_k(ops, shape, k)
    return ops.finish()


def selection() -> Source:
    ops = Ops()
    for size, share in ((20_011, 0.5), (9001, 0.01), (5003, 0), (5003, 1)):
        add_selection(ops, size, share)
    return ops.finish()
