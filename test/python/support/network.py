"""Writes a program of compute ops that feed one another, and evaluates it with NumPy as it goes."""

import numpy as np

from support.batch import array_of
from support.mlir import type_of, wrap_body
from support.reference import conv, windows


class Network:
    """An array that no op has returned becomes an input. Images have their channels first."""

    def __init__(self):
        self.lines, self.operands, self.values = [], {}, {}

    def name(self, value):
        for name, known in (self.operands | self.values).items():
            if known is value:
                return name
        self.operands[f"in{len(self.operands)}"] = value
        return self.name(value)

    def add(self, op, operands, result, signature="{} -> {}"):
        """Adds `op`, written without "exg." and types, and with {} for each operand. Returns its result."""
        result = np.array(result, array_of(operands[0]).dtype)
        text = op.format(*(f"%{self.name(operand)}" for operand in operands))
        types = signature.format(", ".join(type_of(array_of(operand)) for operand in operands), type_of(result))
        self.values[f"v{len(self.values)}"] = result
        self.lines.append(f"  %{self.name(result)} = exg.{text} : {types}")
        return result

    def conv(self, x, weight, stride=1, pad=0, groups=1):
        rank = x.ndim - 2
        parts = (np.split(np.moveaxis(a, 1, -1), groups, axis) for a, axis in [(x, -1), (array_of(weight), 0)])
        sums = [conv(a, w, (stride,) * rank, pad=(pad, pad) * rank) for a, w in zip(*parts, strict=True)]
        op = f"conv {{}}, {{}} strides {[stride] * rank} low {[pad] * rank} high {[pad] * rank} channels_first"
        return self.add(
            f"{op} groups {groups}", [x, weight], np.moveaxis(np.concatenate(sums, -1), -1, 1), "({}) -> {}"
        )

    def max_pool(self, x):
        patches = windows(np.moveaxis(x, 1, -1), (3, 3), (2, 2), pad=(1,) * 4, fill=-np.inf)
        op = "pool max {} window [3, 3] strides [2, 2] low [1, 1] high [1, 1] channels_first"
        return self.add(op, [x], np.moveaxis(patches.max((-1, -2)), -1, 1))

    def elementwise(self, kind, a, b):
        function = {"add": np.add, "sub": np.subtract, "max": np.maximum}[kind]
        return self.add(f"elementwise {kind} {{}}, {{}}", [a, b], function(a, array_of(b)))

    def matmul(self, a, b):
        return self.add("matmul {}, {}", [a, b], a @ array_of(b))

    def reduce(self, kind, x, *axes):
        return self.add(f"reduce {kind} {{}} axes {list(axes)}", [x], getattr(np, kind)(x, axes))

    def concat(self, parts, axis):
        return self.add(f"concat {', '.join(['{}'] * len(parts))} axis {axis}", parts, np.concatenate(parts, axis))

    def slice(self, x, offsets, sizes):
        box = tuple(slice(first, first + size) for first, size in zip(offsets, sizes, strict=True))
        return self.add(f"slice {{}} offsets {offsets} sizes {sizes}", [x], x[box])

    def reshape(self, x, *shape):
        return self.add("reshape {}", [x], x.reshape(shape))

    def transpose(self, x, *order):
        return self.add(f"transpose {{}} {list(order)}", [x], x.transpose(order))

    def check(self, runner, results, *flags, **tolerances):
        named = {self.name(result): result for result in results}
        return runner.check(*wrap_body("\n".join(self.lines), self.operands, named), results, *flags, **tolerances)
