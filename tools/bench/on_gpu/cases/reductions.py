"""Reductions, running sums, and the layers that reduce rows."""

from __future__ import annotations

from functools import partial

import numpy as np

from .products import add_product
from .sources import Ops, Shape, Source, encode, sixteenths

# Rows shorter than a warp, shorter than a block, and longer than a block.
ROWS = [(301, 7), (37, 333), (3, 5003)]


def softmax() -> Source:
    ops = Ops()
    for shape, axis in [*((shape, 1) for shape in ROWS), ((333, 37), 0)]:
        # The offset overflows exp unless the maximum is subtracted.
        x = sixteenths(ops.rng, *shape) + 100
        y = np.exp(x) / np.exp(x).sum(axis, keepdims=True)
        ops.add(f"exg.softmax {{x}} axis {axis} : {{X}} -> {{R}}", encode(y, "f32"), x=encode(x, "f32"))
    return ops.finish(tolerance=1e-5)


def layer_norm() -> Source:
    ops, typed = Ops(), partial(encode, element="f32")
    for rows, width in ROWS:
        x, s, b = sixteenths(ops.rng, rows, width) + 3, sixteenths(ops.rng, width), sixteenths(ops.rng, width)
        y = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * s + b
        op = "exg.layer_norm {x} scale {s} bias {b} axis 1 : ({X}, {S}, {B}) -> {R}"
        ops.add(op, typed(y), x=typed(x), s=typed(s), b=typed(b))
    return ops.finish(tolerance=1e-5)


def reduce(element: str) -> Source:
    """Both halves of each value matter, since a shuffle moves only 32 bits. The sums are exact."""
    ops = Ops()
    for shape, axis in [*((shape, 1) for shape in ROWS), ((333, 37), 0), ((70_001,), 0)]:
        for kind in ("sum", "max"):
            x = encode(ops.rng.integers(-(2**35), 2**35, shape), element)
            y = encode(getattr(x, kind)(axis), element)
            ops.add(f"exg.reduce {kind} {{x}} axes [{axis}] : {{X}} -> {{R}}", y, x=x)
    return ops.finish()


def add_sum(ops: Ops, shape: Shape, axis: int) -> None:
    x = ops.floats(*shape)
    ops.add(f"exg.reduce sum {{x}} axes [{axis}] : {{X}} -> {{R}}", encode(x.sum(axis, np.float64), "f32"), x=x)


def add_argmax(ops: Ops, shape: Shape, axis: int) -> None:
    """The largest value comes several times, far apart, and the first must win."""
    x = encode(ops.rng.integers(0, shape[axis] // 4 + 1, shape), "f32")
    ops.add("tosa.argmax {x} {{axis = " + str(axis) + " : i32}} : ({X}) -> {R}", encode(x.argmax(axis), "i32"), x=x)


def long_reduction() -> Source:
    """Too few results to fill a GPU with a block for each."""
    ops = Ops()
    for shape, axis in (((200_003,), 0), ((3, 70_001), 1), ((70_001, 3), 0)):
        add_sum(ops, shape, axis)
        add_argmax(ops, shape, axis)
    add_product(ops, (200_003,), (200_003,))
    add_product(ops, (3, 40_009), (40_009, 5))
    return ops.finish()


def add_running_sum(ops: Ops, shape: Shape, axis: int, exclusive: bool = False) -> None:
    x = ops.floats(*shape)
    y = encode(x.cumsum(axis, np.float64) - x * exclusive, "f32")
    ops.add(f"exg.cumulative sum {{x}} axis {axis} {'exclusive' * exclusive} : {{X}} -> {{R}}", y, x=x)


def running_sum() -> Source:
    ops = Ops()
    for shape, axis in [*((shape, 1) for shape in ROWS), ((333, 301), 0), ((5003, 3), 0), ((70_001,), 0)]:
        add_running_sum(ops, shape, axis)
    add_running_sum(ops, (20_011,), 0, exclusive=True)
    return ops.finish()
