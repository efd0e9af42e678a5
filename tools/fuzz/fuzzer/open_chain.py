"""A chain whose tensors have open extents. It takes the steps of any chain, and differs in how it finds shapes."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from fuzzer.builder import Place
from fuzzer.chain import Chain
from fuzzer.elements import FLOATS, Shape, random_elements
from fuzzer.extent_ops import PATTERN_PERIOD, Clamp, Pattern
from fuzzer.extents import Size, depends_on_data, divide_up, greatest, is_open, least, new_data_size, new_size
from fuzzer.ir import Index, Value
from fuzzer.shape_ops import Refit
from fuzzer.tensor_ops import ExtractSlice, Pad, Window

SAMPLES = 101  # How many elements an open input is drawn from.


@dataclass
class OpenChain(Chain):
    sizes: list[Size] = field(default_factory=list)  # All of the program's that its caller chooses.
    data_sizes: list[Size] = field(default_factory=list)  # All of the others.

    # Shapes

    def open_extents(self) -> list[int]:
        """A function knows only those of its arguments. One that depends on data needs a tensor that tells it."""
        found = [n for value in self.values for n in value.shape if depends_on_data(n)]
        if self.b.sees_inputs():
            return [size for size in self.sizes if size.like is None] + found
        return [n for argument in self.b.root().block.arguments for n in argument.shape if is_open(n)] + found

    def data_size(self, estimate: int) -> int:
        self.data_sizes.append(new_data_size(f"k{len(self.data_sizes)}", estimate))
        return self.data_sizes[-1]

    def takes_input(self, *shape: int) -> bool:
        """Whether an input could have these extents open."""
        return bool(self.sizes) and self.b.sees_inputs() and not depends_on_data(*shape)

    def extent(self) -> int:
        known = self.open_extents()
        return self.b.random.choice(known) if known and self.b.chance(0.5) else self.static_extent()

    def length(self) -> int:
        known = self.open_extents()
        return self.b.random.choice(known) if known and self.b.chance(0.85) else super().length()

    def lookalike(self, n: int, stretches: bool = False) -> int:
        """A new size, which the compiler cannot know to be `n`. Only the entry point can have one."""
        if n == 1 or not self.takes_input(n):
            return n
        self.sizes.append(new_size(f"u{len(self.sizes)}", int(n), n, stretches))
        return self.sizes[-1]

    def broadcastable(self, shape: Shape) -> Shape:
        extents = super().broadcastable(shape)
        return tuple(self.lookalike(n, True) if self.b.chance(0.15 if is_open(n) else 0.03) else n for n in extents)

    def regrouped(self, shape: Shape) -> Shape:
        """Splits static extents, and merges neighbours."""
        source, groups = self.b.random, [1]
        factors = [m for n in shape for m in ((n,) if is_open(n) or n % 2 or self.b.chance(0.5) else (n // 2, 2))]
        for factor in source.sample(factors, len(factors)) if self.b.chance(0.25) else factors:
            groups[-1] *= factor
            groups += [1] * self.b.chance(0.55)
        return tuple(groups[:-1] if groups[-1] == 1 and len(groups) > 1 and self.b.chance(0.8) else groups)

    def nudged(self, n: int) -> int:
        if not is_open(n):
            return super().nudged(n)
        return self.b.random.choice([n, n, n, n + 1, n + 2, greatest(n - 1, 0), divide_up(n, 2), self.extent()])

    def trip_limit(self) -> tuple[Value, Index]:
        if not (known := self.open_extents()) or self.b.chance(0.4):
            return super().trip_limit()
        n = self.b.random.choice(known)
        trips = self.b.random.choice([n, n, least(n, 3), divide_up(n, 4)])
        return self.b.number(trips), Index(trips)

    # Windows

    def part_of(self, n: int) -> tuple[int, int]:
        """The size and the stride of a part of an axis. Some do not fit a short one."""
        other = self.extent()
        parts = [(n // 2, 1), (n // 2, 2), (divide_up(n, 2), 2), (greatest(n - 1, 0), 1), (least(n, other), 1)]
        return self.b.random.choice(parts + [(n - 1, 1), (self.b.random.randint(1, 2), 1)] * (n > 1))

    def place(self, whole: Shape, part: Shape | None = None) -> Place:
        b, cut = self.b, self.b.random.randrange(len(whole))
        parts = [self.part_of(n) if k == cut or b.chance(0.2) else (n, 1) for k, n in enumerate(whole)]
        sizes, strides = (part, (1,) * len(part)) if part else tuple(zip(*parts, strict=True))
        offsets: list[int | None] = []
        at = []
        for n, size, stride in zip(whole, sizes, strides, strict=True):
            room = n - size if stride == 1 else 0
            # A run-time offset is not checked, so it needs a part that cannot be too long.
            if room != 0 and (is_open(size) or not is_open(n)) and b.chance(0.3):
                at.append(b.hide(b.op(Clamp(room), [b.index(5)], Index(room + 1))))
                offsets.append(None)
            else:
                offsets.append(b.random.choice([0, room, room // 2]))
        return Place(Window(tuple(offsets), sizes, strides), at, sizes)

    def resize(self, x: Value, shape: Shape) -> Value:
        common, choose = tuple(map(least, x.shape, shape)), self.b.random.choice
        gaps = [n - m for n, m in zip(shape, common, strict=True)]
        if not is_open(*x.shape, *shape) or (common == x.shape and not is_open(*gaps) and self.b.chance(0.7)):
            return super().resize(x, shape)
        if common != x.shape:
            offsets = tuple(choose([0, 0, n - m]) for n, m in zip(x.shape, common, strict=True))
            x = self.op(ExtractSlice(Window(offsets, common, (1,) * len(shape))), [x], common)
        if common != shape:
            low = tuple(choose([0, gap, gap // 2]) for gap in gaps)
            high = tuple(gap - before for gap, before in zip(gaps, low, strict=True))
            x = self.op(Pad(low, high, choose([0, 1])), [x], shape)
        return x

    # Operands

    def fresh(self, shape: Shape, element: str, scale: float = 1, constant: float = 0.5) -> Value:
        """No constant has an open shape, so a pattern or a broadcast takes its place."""
        b = self.b
        if not is_open(*shape):
            return super().fresh(shape, element, scale, constant)
        if self.parameters is not None and b.chance(0.7):
            return self.parameter(shape, element, scale)
        if self.takes_input(*shape) and not b.chance(constant / 2):
            data = random_elements(b.random, (SAMPLES,), element)
            return b.new_input(data * scale if element in FLOATS else data, element, shape)
        if math.prod(self.closed(shape)) > 1 and b.chance(0.4):
            return self.op(Refit("broadcast"), [super().fresh(self.closed(shape), element, scale, 1)], shape)
        pattern = self.op(Pattern(b.random.randrange(PATTERN_PERIOD)), [], shape, element)
        return pattern if scale == 1 or element not in FLOATS else self.apply("mul", pattern, scale)
