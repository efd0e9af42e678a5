"""Walks the ops of a block, and gives each to its translation."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

from .._builder import shapes, syntax
from .._builder.emitter import Region
from .._builder.extents import OpenSizeError, Size, same
from .._builder.sizes import admit_equal
from .._builder.tracing import current
from .._builder.value import Value
from .._types import DType, to_mlir_element
from ._elements import Element
from ._program import Block, Op, Place, Program, Type, Var
from ._values import Scalar, full, is_scalar, splat, to_element

# Takes the node, and a value for each operand.
Translation: TypeAlias = Callable[..., Value | Sequence[Value]]
_Registered = TypeVar("_Registered", bound=Translation)

TRANSLATIONS: dict[str, Translation] = {}
# The ops that a region of scalars may hold.
SCALAR_OPS: set[str] = set()


def translates(*names: str, on_scalars: bool = False) -> Callable[[_Registered], _Registered]:
    def register(translation: _Registered) -> _Registered:
        TRANSLATIONS.update(dict.fromkeys(names, translation))
        SCALAR_OPS.update(names if on_scalars else ())
        return translation

    return register


class Refusal(Exception):
    """An op cannot be translated."""

    def __init__(self, op: Op, place: Place | None, cause: str) -> None:
        self.op, self.place, self.cause = op, place, cause


@dataclass
class Scope:
    """The values of one call of a function."""

    program: Program
    # What translations note for the whole module.
    notes: dict[Hashable, Any]
    # The place of ops that have none.
    place: Place | None
    values: dict[Var, Value] = field(default_factory=dict)
    # Whether the current region holds only scalars.
    is_scalar: bool = False

    def run(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """Appends the ops of a block to the current region, and returns its results."""
        self.values.update(zip(block.arguments, arguments, strict=True))
        for op in block.ops:
            node = Node(op, self, op.place or self.place)
            try:
                with current().located(location_text(node.place)):
                    self.values.update(zip(op.results, node.translate(), strict=True))
            except OpenSizeError as error:
                names = " and ".join(dimension.label for dimension in error.dimensions) or "the sizes"
                cause = "it needs sizes that depend on no data" if error.depends_on_data else f"fix {names} with shapes"
                raise Refusal(op, node.place, f"it cannot be translated for open sizes; {cause}") from None
            except (ValueError, ZeroDivisionError) as error:
                raise Refusal(op, node.place, str(error)) from None
            except (LookupError, TypeError):
                # StableHLO's verifier has vouched for any other op.
                if not op.name.startswith("@"):
                    raise
                raise Refusal(op, node.place, "it lacks the operands or attributes that JAX gives it") from None
        return [self.values[var] for var in block.results]


@dataclass
class Node:
    """An op, where it is being translated. A translation refuses it by raising `ValueError`."""

    op: Op
    scope: Scope
    place: Place | None

    def __getitem__(self, attribute: str) -> Any:
        return self.op.attributes[attribute]

    def get(self, attribute: str, default: Any = ()) -> Any:
        return self.op.attributes.get(attribute, default)

    @property
    def type(self) -> Type:
        """The type that the first result is declared with."""
        return self.op.results[0].type

    @property
    def dtype(self) -> DType:
        return self.type.dtype

    def translate(self) -> list[Value]:
        op, operands = self.op, [self.scope.values[var] for var in self.op.operands]
        if op.results and all(var.type.is_static and 0 in var.type.shape for var in op.results):
            return [full(0, var.type.dtype, [size or 0 for size in var.type.shape]) for var in op.results]
        if self.scope.is_scalar:
            if op.name not in SCALAR_OPS or any(size != 1 for var in op.results for size in var.type.shape):
                raise ValueError("only elementwise ops on scalars may combine or compare the elements of another op")
            operands = [x if is_scalar(x) else splat(Scalar(to_element(x)), x.shape) for x in operands]
        made = TRANSLATIONS[op.name](self, *operands)
        results = [made] if isinstance(made, Value) else made
        return [_narrow(x, var.type) for x, var in zip(results, op.results, strict=True)]

    def run(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        return replace(self.scope, place=self.place).run(block, arguments)

    def call(self, arguments: Sequence[Value]) -> list[Value]:
        """Appends the ops of the function that the op names."""
        return replace(self.scope, place=self.place, values={}).run(self.callee, arguments)

    @property
    def callee(self) -> Block:
        return self.scope.program.functions[str(self.op.callee)].body

    def combine(self, block: Block, elements: Sequence[Element]) -> list[Element]:
        """Appends the ops of a block whose tensors have rank 0, as ops on scalars."""
        scope = replace(self.scope, place=self.place, is_scalar=True)
        return [to_element(x) for x in scope.run(block, [Scalar(element) for element in elements])]

    def scalar_region(self, block: Block, order: Sequence[int] | None = None) -> Region:
        """Returns such a block as a region of an exg op. `order` lists the block's arguments as the region has them."""
        emitter, positions = current(), order or range(len(block.arguments))
        dtypes = [block.arguments[position].type.dtype for position in positions]
        with emitter.region([to_mlir_element(dtype) for dtype in dtypes]) as region:
            elements = dict(zip(positions, map(Element, region.arguments, dtypes), strict=True))
            results = self.combine(block, [elements[position] for position in sorted(elements)])
            emitter.op("exg.yield $operands : $types", [result.ssa for result in results])
        return region


@lru_cache(maxsize=1024)
def location_text(place: Place | None) -> str:
    return f"{syntax.string(place.file)}:{place.line}:{place.column}" if place else "unknown"


def _narrow(x: Value, type: Type) -> Value:
    """Fixes the open sizes that the declared type fixes."""
    if all(want is None or same(have, want) for have, want in zip(x.shape, type.shape, strict=True)):
        return x
    shape: list[Size] = [have if want is None else want for have, want in zip(x.shape, type.shape, strict=True)]
    if not admit_equal(x.shape, shape, "a result and its type"):
        raise ValueError(f"its result has the shape {x.shape}, but is declared with {tuple(shape)}")
    return shapes.reshape(x, shape)
