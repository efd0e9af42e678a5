"""Builds a block of a random program: what is in scope, how operands are chosen, and the basic ops."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from fuzzer.elements import Array, Shape, random_elements
from fuzzer.extents import is_open
from fuzzer.ir import SCALAR, Block, Function, Index, Kind, Op, Program, Rows, Tensor, Type, Value, Variable
from fuzzer.linalg_ops import Generic, Named
from fuzzer.scalar_ops import Extract, Linear, Number, ToIndex, ToScalar
from fuzzer.tensor_ops import Cast, Constant, Empty, ExtractRows, ExtractSlice, InsertRows, InsertSlice, Reshape, Window


@dataclass(frozen=True)
class Move:
    """A way to go on from a value. `make` appends ops and gives a value, or None where it does not apply."""

    make: Callable[[Builder, Value], Value | None]
    weight: float


@dataclass
class Context:
    """What the blocks of one program share."""

    program: Program
    random: random.Random
    updates: list[Move]  # These give a value of the same type.
    statements: list[Move]
    fuel: int  # Roughly the ops on tensors that may still be made.
    staleness: float  # The weight of a value that has been used, against 1 for one that has not.
    used: set[Value] = field(default_factory=set)
    depths: dict[Function, int] = field(default_factory=dict)
    results: list[Value] = field(default_factory=list)  # Hidden values that the entry point is to return.
    outlets: list[Variable] = field(default_factory=list)  # Likewise, for those that lie in regions or functions.


@dataclass(frozen=True)
class Place:
    """A window with its run-time offsets, and the shape of the part, which may leave out sizes of 1."""

    window: Window
    at: list[Value]
    shape: Shape


def embed(part: Shape, whole: Shape) -> Shape | None:
    """The sizes of a window of `whole` that reduces to `part`, if there is one."""
    if len(part) >= len(whole):
        return part if len(part) == len(whole) and all(m <= n for m, n in zip(part, whole, strict=True)) else None
    if (sizes := embed(part, whole[1:])) is not None:
        return (1, *sizes)
    rest = embed(part[1:], whole[1:]) if part[0] <= whole[0] else None
    return None if rest is None else (part[0], *rest)


class Builder:
    def __init__(self, context: Context, types: Sequence[Type], depth: int = 0, parent: Builder | None = None) -> None:
        self.context, self.depth, self.parent = context, depth, parent
        self.program, self.settings, self.random = context.program, context.program.settings, context.random
        self.block = Block(list(map(Value, types)))
        self.own = list(self.block.arguments)
        self.undefined: list[Value] = []  # Fit only to be overwritten.

    def nested(self, types: Sequence[Type] = ()) -> Builder:
        return Builder(self.context, types, self.depth + 1, self)

    def add(self, kind: Kind, operands: list[Value], types: Sequence[Type], *regions: Block) -> list[Value]:
        results = list(map(Value, types))
        self.block.ops.append(Op(kind, list(operands), list(results), list(regions)))
        self.context.used.update(operands)
        self.context.fuel -= any(isinstance(t, Tensor | Rows) for t in types)
        self.own += results
        return results

    def op(self, kind: Kind, operands: list[Value], result: Type) -> Value:
        return self.add(kind, operands, [result])[0]

    def hide(self, value: Value) -> Value:
        """Keeps later choices from picking the value."""
        self.own.remove(value)
        return value

    def close(self, yields: list[Value]) -> Block:
        self.block.yields = list(yields)
        self.context.used.update(yields)
        return self.block

    def root(self) -> Builder:
        return self.parent.root() if self.parent else self

    def sees_inputs(self) -> bool:
        return self.root().depth == 0

    def new_input(self, data: Array, element: str, shape: Shape | None = None) -> Value:
        """A hidden argument of the entry point. Its shape is that of the data, unless it is open."""
        argument = Value(Tensor(shape or data.shape, element=element))
        self.root().block.arguments.append(argument)
        self.program.inputs[argument] = data
        if self.chance(0.3):
            self.program.donated.add(argument)
        return argument

    # Choices

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def scope(self) -> list[Value]:
        return self.parent.scope() + self.own if self.parent else self.own

    def tensors(self) -> list[Value]:
        return [value for value in self.scope() if isinstance(value.type, Tensor)]

    def unused(self) -> list[Value]:
        return [v for v in self.own if v not in self.context.used and (v.shape or v.type in (SCALAR, Tensor(())))]

    def choose(self, candidates: list[Value]) -> Value:
        """Favours values that nothing uses yet. A fault shows only if no plain later use forces a copy anyway."""
        used, staleness = self.context.used, self.context.staleness
        weights = [(staleness if value in used else 1) * (2 if value in self.own else 1) for value in candidates]
        return self.random.choices(candidates, weights)[0]

    def pick(self) -> Value:
        """A tensor of rank 1 or more; a large one has more room for windows."""
        tensors = [value for value in self.tensors() if value.shape]
        return max(self.choose(tensors), self.choose(tensors), key=lambda value: math.prod(value.shape))

    def apply(self, moves: list[Move], x: Value) -> Value:
        while True:
            (move,) = self.random.choices(moves, [move.weight for move in moves])
            if result := move.make(self, x):
                return result

    def update(self, x: Value) -> Value:
        """A value of the same type, which a bufferizer would like to put where `x` is."""
        if isinstance(x.type, Tensor) and x.shape:
            return self.cast(self.apply(self.context.updates, x), x.type)
        if isinstance(x.type, Rows):
            if self.chance(0.4):
                return self.rows(x)
            destination = x if self.chance(0.6) else self.hide(self.op(Empty(), [x], x.type))
            return self.op(Generic((tuple(range(len(x.shape))),)), [x, destination], x.type)
        if isinstance(x.type, Index):
            return self.op(Linear(1, 1, x.bound), [x], x.type)
        return self.mix([x, self.tensor(())], x) if isinstance(x.type, Tensor) else self.element(self.pick())

    # Operands

    def tensor(self, shape: Shape) -> Value:
        """A tensor of this shape: one in scope, or a view of one."""
        tensors = self.tensors()
        matching = [value for value in tensors if value.shape == shape]
        larger = [value for value in tensors if value.shape != shape and embed(shape, value.shape) is not None]
        if matching and (not larger or self.chance(0.75)):
            return self.choose(matching)
        if larger:
            x = self.choose(larger)
            return self.extract(x, self.place(x.shape, shape))
        size = math.prod(shape)
        if enough := [value for value in tensors if value.shape and math.prod(value.shape) >= size]:
            flat = self.flatten(self.choose(enough))
            return self.reshape(self.extract(flat, self.place(flat.shape, (size,))), shape)
        return self.constant(shape)

    def value(self, wanted: Type) -> Value:
        if isinstance(wanted, Tensor):
            return self.cast(self.tensor(wanted.shape), wanted)
        if isinstance(wanted, Index):
            return self.index(wanted.bound)
        if (matching := [value for value in self.scope() if value.type == wanted]) and self.chance(0.6):
            return self.choose(matching)
        if isinstance(wanted, Rows):
            return self.rows(self.tensor(wanted.shape))
        return self.element(self.pick()) if self.chance(0.7) else self.op(ToScalar(), [self.index(4)], SCALAR)

    def empty(self, shape: Shape) -> Value:
        """A tensor.empty, which is often shared."""
        scope: Builder | None = self
        while scope:
            if (shared := [value for value in scope.undefined if value.shape == shape]) and self.chance(0.7):
                return self.random.choice(shared)
            scope = scope.parent
        self.undefined.append(self.hide(self.op(Empty(), [], self.maybe_dynamic(shape))))
        return self.undefined[-1]

    def destination(self, shape: Shape) -> Value:
        """For an op that overwrites all of it. A value that nothing has read would be lost."""
        live = [value for value in self.tensors() if value.shape == shape and value in self.context.used]
        return self.random.choice(live) if live and self.chance(0.6) else self.empty(shape)

    def number(self, n: int) -> Value:
        return self.hide(self.op(Number(n), [], Index(n + 1)))

    def index(self, bound: int) -> Value:
        """A run-time index below `bound`. Most are i, i + 1 or the like, of an i that others use too."""
        indices = [value for value in self.scope() if isinstance(value.type, Index)]
        if not indices or self.chance(0.12):
            return self.op(ToIndex(), [self.element(self.pick(), self.chance(0.3) and bool(indices))], Index(bound))
        affine, narrow = self.chance(0.3), [i for i in indices if 1 < i.bound <= bound and not is_open(i.bound)]
        if not narrow or self.chance(0.15):
            return self.op(Linear(1, self.random.randrange(bound), bound, affine), [self.recent(indices)], Index(bound))
        i = self.recent(narrow)
        if self.chance(0.1):
            return self.hide(self.op(Linear(-1, bound - 1, 0, affine), [i], Index(bound)))
        scale = 2 if 2 * i.bound - 1 <= bound and self.chance(0.3) else 1
        span = scale * (i.bound - 1) + 1
        offset = min(self.random.choice([0, 0, 1, 1, 2]), bound - span)
        if (scale, offset) == (1, 0):
            return i
        return self.hide(self.op(Linear(scale, offset, 0, affine), [i], Index(span + offset)))

    def recent(self, candidates: list[Value]) -> Value:
        return self.random.choices(candidates, [2**k for k in range(len(candidates))])[0]

    def position(self, shape: Shape, varies: bool = True) -> list[Value]:
        return [self.index(n) if varies and self.chance(0.5) else self.number(self.random.randrange(n)) for n in shape]

    def place(self, whole: Shape, part: Shape | None = None) -> Place:
        """Where a part lies. Given its shape, it must be one that `embed` finds room for."""
        if part is None:
            cut = self.random.randrange(len(whole))
            extents = [[1, 1, n - 1, n // 2, n // 2, n - 2] + [n] * (0 if k == cut else 16) for k, n in enumerate(whole)]
            sizes = tuple(max(1, self.random.choice(choices)) for choices in extents)
            part = sizes if self.chance(0.3) else tuple(n for n in sizes if n > 1) or (1,)
        else:
            found = embed(part, whole)
            assert found is not None
            sizes = found
            if len(part) == 1 and part[0] <= whole[0] and self.chance(0.25):
                sizes = part + (1,) * (len(whole) - 1)  # A column, which crosses every row.
        strides = [2 if 1 < 2 * m - 1 <= n and self.chance(0.3) else 1 for n, m in zip(whole, sizes, strict=True)]
        rooms = [n - (m - 1) * stride for n, m, stride in zip(whole, sizes, strides, strict=True)]
        offsets = [None if room > 1 and self.chance(0.45) else self.random.randrange(room) for room in rooms]
        at = [self.index(room) for room, offset in zip(rooms, offsets, strict=True) if offset is None]
        return Place(Window(tuple(offsets), sizes, tuple(strides)), at, part)

    # Ops

    def maybe_dynamic(self, shape: Shape) -> Tensor:
        return Tensor(shape, self.settings.dynamic and bool(shape) and self.chance(0.4))

    def cast(self, x: Value, wanted: Type) -> Value:
        if x.type == wanted:
            return x
        result = self.op(Cast(), [x], wanted)
        assert result.shape == x.shape
        return result if x in self.scope() else self.hide(result)

    def static(self, x: Value) -> Value:
        return self.cast(x, Tensor(x.shape))

    def constant(self, shape: Shape) -> Value:
        if math.prod(shape) > 1200 or self.chance(0.4):
            destination = self.empty(shape)
            return self.op(Named("fill"), [self.value(SCALAR), destination], destination.type)
        return self.op(Constant(random_elements(self.random, shape)), [], self.maybe_dynamic(shape))

    def element(self, x: Value, varies: bool = True) -> Value:
        """One element is too little of `x` to count as a use."""
        unused = x not in self.context.used
        result = self.op(Extract(), [x, *self.position(x.shape, varies)], SCALAR)
        if unused:
            self.context.used.discard(x)
        return result

    def extract(self, x: Value, place: Place) -> Value:
        result = self.maybe_dynamic(place.shape) if place.shape == place.window.sizes else Tensor(place.shape)
        return self.op(ExtractSlice(place.window), [x, *place.at], result)

    def insert(self, part: Value, x: Value, place: Place) -> Value:
        part = part if place.shape == place.window.sizes else self.static(part)
        return self.op(InsertSlice(place.window), [part, x, *place.at], x.type)

    def rows(self, x: Value) -> Value:
        return self.op(ExtractRows(self.chance(0.4)), [x, self.index(x.shape[0])], Rows(x.shape))

    def splice(self, rows: Value, x: Value) -> Value:
        return self.op(InsertRows(self.chance(0.4)), [rows, x], x.type)

    def flatten(self, x: Value) -> Value:
        return self.op(Reshape(), [x], Tensor((math.prod(x.shape),), x.dynamic)) if len(x.shape) > 1 else x

    def reshape(self, x: Value, shape: Shape) -> Value:
        x = self.flatten(x)
        return self.op(Reshape(), [x], Tensor(shape, x.dynamic)) if len(shape) > 1 else x

    def mix(self, inputs: list[Value], destination: Value | None = None) -> Value:
        """Combines tensors of one shape, element by element."""
        shape = inputs[0].shape
        self.context.used.update(inputs)
        destination = destination or (self.random.choice(inputs) if self.chance(0.5) else self.destination(shape))
        if len(inputs) == 2 and inputs[0] is not inputs[1] and self.chance(0.5):
            return self.op(Named("add"), [*inputs, destination], destination.type)
        return self.op(Generic((tuple(range(len(shape))),) * len(inputs)), [*inputs, destination], destination.type)

    def absorb(self, x: Value, other: Value) -> Value:
        """Updates `x` so that it depends on all of `other`. No order of ops can then read `other` before `x` exists."""
        if isinstance(other.type, Rows):
            other = self.splice(other, self.tensor(other.shape))
        if other.type == SCALAR:
            return self.op(Generic((tuple(range(len(x.shape))), ())), [x, other, x], x.type)
        if other.shape == x.shape:
            return self.cast(self.mix([x, other]), x.type)
        if embed(other.shape, x.shape) is not None:
            place = self.place(x.shape, other.shape)
            return self.insert(self.mix([self.extract(x, place), other]), x, place)
        corner = self.place(x.shape, ())
        total = Generic((tuple(range(len(other.shape))),), accumulates=True)
        return self.insert(self.op(total, [other, self.extract(x, corner)], Tensor(())), x, corner)
