"""Chains for the loops that a CPU runs in registers. They differ from others in the shapes that they choose."""

from __future__ import annotations

import math
from dataclasses import dataclass

from fuzzer.builder import Place
from fuzzer.chain import Chain
from fuzzer.compute_steps import along
from fuzzer.elements import Shape
from fuzzer.ir import Value
from fuzzer.shape_ops import Permute
from fuzzer.tensor_ops import Window


class SmallChain(Chain):
    """Its rows are around the lengths of vectors, and most of its tensors fit the registers."""

    @property
    def max_elements(self) -> int:
        return 300

    def static_extent(self) -> int:
        return self.b.random.randint(4, 20) if self.b.chance(0.3) else self.b.random.choice([1, 2, 3, 3, 4, 4, 8, 16])


@dataclass
class BatchChain(Chain):
    """Its tensors hold `count` small systems. No other extent is as long, so the shape tells which axis lists them."""

    count: int = 0

    @property
    def max_elements(self) -> int:
        return 60 * self.count

    def static_extent(self) -> int:
        return self.b.random.choice([1, 2, 2, 3, 3, 4, 5])

    def kept_axes(self, x: Value) -> Shape:
        return (x.shape.index(self.count),) if self.count in x.shape else ()

    def nudged(self, n: int) -> int:
        return n if n == self.count else super().nudged(n)

    def place(self, whole: Shape, part: Shape | None = None) -> Place:
        if self.count not in whole or (part is not None and self.count not in part):
            return super().place(whole, part)
        axis = whole.index(self.count)
        strides = (1,) * len(whole)
        sizes = part or tuple(n if k == axis else self.b.random.randint(1, n) for k, n in enumerate(whole))
        rooms = [n - m + 1 for n, m in zip(whole, sizes, strict=True)]
        offsets = [None if room > 1 and self.b.chance(0.4) else self.b.random.randrange(room) for room in rooms]
        at = [self.b.index(room) for room, offset in zip(rooms, offsets, strict=True) if offset is None]
        return Place(Window(tuple(offsets), sizes, strides), at, sizes)

    def remainder(self, x: Value, n: int) -> Value:
        """The check of a division would look at all systems together."""
        return self.apply("min", self.apply("and", x, 2 ** (n - 1).bit_length() - 1), n - 1)

    def batched_shape(self) -> Shape:
        own = self.shape(self.b.random.choice([0, 1, 1, 1, 2, 2]))
        axis = self.b.random.choice([0, self.b.random.randint(0, len(own))])
        return (*own[:axis], self.count, *own[axis:])

    def move_batch(self, x: Value, axis: int) -> Value:
        order = self.free_axes(x)
        order[axis:axis] = self.kept_axes(x)
        return x if order == sorted(order) else self.op(Permute(tuple(order)), [x], tuple(x.shape[k] for k in order))

    def conform(self, x: Value, like: Value) -> Value:
        if not (self.kept_axes(x) and self.kept_axes(like)):
            return super().conform(x, like)
        (axis,) = self.kept_axes(like)
        if len(x.shape) != len(like.shape):
            own, x = along(like.shape, axis, ()), self.move_batch(x, 0)
            x = self.reshape(x, (self.count, math.prod(x.shape[1:])))
            x = self.reshape(self.resize(x, (self.count, math.prod(own))), (self.count, *own))
        return super().conform(self.move_batch(x, axis), like)
