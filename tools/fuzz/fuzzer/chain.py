"""Builds a chain of compute ops on tensors of any element type and shape, and finds their operands."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from fuzzer.arithmetic_ops import Convert, Elementwise
from fuzzer.builder import Builder, Place
from fuzzer.complex_ops import ComplexMap
from fuzzer.control_moves import trip_limit
from fuzzer.elements import COMPLEX, FLOATS, INTEGERS, Array, Shape, hold, random_elements
from fuzzer.extent_ops import Measure
from fuzzer.extents import broadcast_shapes, is_open, least
from fuzzer.ir import Block, Index, Kind, Tensor, Value
from fuzzer.shape_ops import Crop, Refit, Surround
from fuzzer.tensor_ops import Constant

EXTENTS = [1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33]
LARGE_EXTENTS = [*EXTENTS, 24, 31, 48, 64, 65, 100]
SomeChain = TypeVar("SomeChain", bound="Chain")


@dataclass(frozen=True)
class Step:
    """A way to lengthen a chain. `make` gives None, before it adds any op, where it does not apply."""

    make: Callable[[Chain, Value], Value | None]
    weight: float


@dataclass
class Chain:
    """Its values are hidden from the builder's moves, which know only i32 tensors that have elements.

    An `inexact` chain may round. It holds only floats, and nothing that jumps, such as a comparison, reads them.
    """

    b: Builder
    steps: list[Step]
    inexact: bool
    channels_first: bool
    values: list[Value] = field(default_factory=list)  # Those that later steps may use again.
    parameters: list[tuple[Value, float]] | None = None  # In a function, what its callers are to give, with its scale.

    def within(self: SomeChain, b: Builder) -> SomeChain:
        """The chain in a region."""
        arguments = [value for value in b.block.arguments if isinstance(value.type, Tensor)]
        return replace(self, b=b, values=self.values + list(map(b.hide, arguments)))

    def add(self, kind: Kind, operands: list[Value], types: Sequence[Tensor], *regions: Block) -> list[Value]:
        return list(map(self.b.hide, self.b.add(kind, operands, types, *regions)))

    def op(self, kind: Kind, operands: list[Value], shape: Shape, element: str | None = None) -> Value:
        return self.add(kind, operands, [Tensor(shape, element=element or operands[0].element)])[0]

    def extend(self, x: Value, count: int) -> Value:
        while count:
            (step,) = self.b.random.choices(self.steps, [step.weight for step in self.steps])
            if result := step.make(self, x):
                self.values.append(x)
                x, count = result, count - 1
        return x

    # Shapes

    @property
    def max_elements(self) -> int:
        return 20000 if self.b.settings.large else 5000 if self.b.settings.narrow else 2000

    def fits(self, *shapes: Shape) -> bool:
        return all(
            len(shape) <= 5 and math.prod(max(int(n), 1) for n in shape) <= self.max_elements for shape in shapes
        )

    def static_extent(self) -> int:
        return 0 if self.b.chance(0.02) else self.b.random.choice(LARGE_EXTENTS if self.b.settings.large else EXTENTS)

    def extent(self) -> int:
        return self.static_extent()

    def length(self) -> int:
        """Of a sequence that is worth tiling."""
        return self.b.random.choice([6, 8, 12, 13, 16, 17, 24] + [32, 48, 50, 64, 67] * self.b.settings.large)

    def shape(self, rank: int) -> Shape:
        while not self.fits(shape := tuple(self.extent() for _ in range(rank))):
            pass
        return shape

    def kept_axes(self, x: Value) -> Shape:
        """Those along which a step should mix nothing."""
        return ()

    def free_axes(self, x: Value) -> list[int]:
        return [axis for axis in range(len(x.shape)) if axis not in self.kept_axes(x)]

    def broadcastable(self, shape: Shape) -> Shape:
        if self.b.chance(0.5):
            return shape
        return tuple(1 if self.b.chance(0.3) else n for n in shape[self.b.random.randint(0, len(shape)) :])

    def closed(self, shape: Shape) -> Shape:
        """The largest static shape that broadcasts to it."""
        return tuple(1 if is_open(n) else n for n in shape)

    def regrouped(self, shape: Shape) -> Shape:
        """Another shape of as many elements."""
        source, size = self.b.random, math.prod(shape)
        factors: list[int] = []
        for _ in range(source.randint(0, 3)):
            factors.append(source.choice([n for n in range(1, 18) if size // math.prod(factors) % n == 0]))
        return (*factors, size // math.prod(factors))

    def nudged(self, n: int) -> int:
        return max(min(n, 1), n + self.b.random.choice([-2, -1, 0, 0, 0, 1, 2]))

    def place(self, whole: Shape, part: Shape | None = None) -> Place:
        return self.b.place(whole, part)

    def trip_limit(self) -> tuple[Value, Index]:
        return trip_limit(self.b, self.b.pick())

    # Operands

    def constant(self, elements: Array | float, element: str) -> Value:
        held = hold(np.asarray(elements), element)
        self.b.context.fuel += 1  # It costs no kernel.
        return self.op(Constant(held), [], held.shape, element)

    def filled(self, shape: Shape, number: float, element: str) -> Value:
        constant = self.constant(np.full(self.closed(shape), number), element)
        return self.op(Refit("broadcast"), [constant], shape) if is_open(*shape) else constant

    def measure(self, n: int, element: str) -> Value:
        return self.op(Measure(n), [], (), element) if is_open(n) else self.constant(n, element)

    def parameter(self, shape: Shape, element: str, scale: float) -> Value:
        assert self.parameters is not None
        self.parameters.append((Value(Tensor(shape, element=element)), scale))
        return self.parameters[-1][0]

    def fresh(self, shape: Shape, element: str, scale: float = 1, constant: float = 0.5) -> Value:
        """An exact tensor: a constant, a new input, or one that the program derives from its i32 tensors."""
        b, data = self.b, random_elements(self.b.random, shape, element)
        data = np.asarray(data * scale) if element in FLOATS else data
        if self.parameters is not None and b.chance(0.7):
            return self.parameter(shape, element, scale)
        if b.chance(constant):
            return self.constant(np.full(shape, data.flat[0]) if data.size and b.chance(0.05) else data, element)
        if b.sees_inputs() and b.chance(0.7):
            return b.new_input(data, element)
        if scale != 1 or not 0 < data.size <= max(math.prod(value.shape) for value in b.tensors()):
            return self.constant(data, element)
        return self.narrow(b.tensor(shape), element)

    def operand(self, shape: Shape, element: str, constant: float = 0.5) -> Value:
        alike = [value for value in self.values if (value.shape, value.element) == (shape, element)]
        if alike and self.b.chance(0.5):
            return self.b.random.choice(alike)
        return self.fresh(shape, element, constant=constant)

    # Ops

    def apply(self, kind: str, x: Value, *others: Value | float, element: str | None = None) -> Value:
        operands = [x, *(y if isinstance(y, Value) else self.constant(y, x.element) for y in others)]
        shape = broadcast_shapes(*(y.shape for y in operands))
        if x.element not in COMPLEX:
            return self.op(Elementwise(kind), operands, shape, element)
        operands = [y if y.shape == shape else self.op(Refit("broadcast"), [y], shape) for y in operands]
        return self.op(ComplexMap(kind), operands, shape, element)

    def split(self, z: Value) -> list[Value]:
        return [self.apply(name, z, element=COMPLEX[z.element]) for name in ("re", "im")]

    def convert(self, x: Value, element: str) -> Value:
        """A complex number becomes a real one that depends on both its parts."""
        if x.element == element:
            return x
        if x.element in COMPLEX:
            real, imaginary = self.split(x)
            return self.convert(self.apply("sub", real, self.apply("mul", imaginary, 2)), element)
        if part := COMPLEX.get(element):
            parts = [self.convert(x, part), self.filled(x.shape, 0, part)]
            return self.op(ComplexMap("create"), parts, x.shape, element)
        return self.op(Convert(), [x], x.shape, element)

    def remainder(self, x: Value, n: int) -> Value:
        """Integers of a size below `n`."""
        return self.apply("rem", x, n)

    def narrow(self, x: Value, element: str) -> Value:
        """Converts integers, to floats only as small ones."""
        if element == "i1":
            return self.apply("lt", x, 0, element="i1")
        return self.convert(self.remainder(x, 4) if element in (*FLOATS, *COMPLEX) else x, element)

    def tame(self, x: Value) -> Value:
        """Brings floats back to where products of them are exact, or at least finite."""
        if x.element in COMPLEX:
            return self.op(ComplexMap("create"), list(map(self.tame, self.split(x))), x.shape, x.element)
        if x.element not in FLOATS:
            return x
        if self.inexact:
            return self.apply("mul", x, 2.0**-3)
        return self.narrow(self.convert(x, "i32"), x.element)

    def reshape(self, x: Value, shape: Shape) -> Value:
        return x if x.shape == shape else self.op(Refit("reshape"), [x], shape)

    def resize(self, x: Value, shape: Shape) -> Value:
        """Crops and pads to a shape of the same rank."""
        source, common = self.b.random, tuple(map(least, x.shape, shape))
        if common != x.shape:
            x = self.op(
                Crop(tuple(source.randint(0, n - m) for n, m in zip(x.shape, common, strict=True))), [x], common
            )
        if common != shape:
            low = tuple(source.randint(0, n - m) for n, m in zip(shape, common, strict=True))
            x = self.op(Surround(low, 0 if x.element in COMPLEX else source.choice([0, 1])), [x], shape)
        return x

    def conform(self, x: Value, like: Value) -> Value:
        """A value of the type of `like` that has as much of `x` as fits."""
        if len(x.shape) == len(like.shape):
            x = self.resize(x, like.shape)
        elif math.prod(x.shape) != math.prod(like.shape):
            x = self.resize(self.reshape(x, (math.prod(x.shape),)), (math.prod(like.shape),))
        if like.element in (*FLOATS, *COMPLEX) and x.element in INTEGERS:
            x = self.narrow(x, like.element)
        return self.convert(self.reshape(x, like.shape), like.element)
