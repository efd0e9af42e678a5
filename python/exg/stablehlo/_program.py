"""A StableHLO module as plain Python objects, which are much quicker to walk than jaxlib's.

It has neither tuples nor tokens: a tuple is replaced by its tensors, and a token by nothing.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._types import DType


class Type(NamedTuple):
    # None for a `?`.
    shape: tuple[int | None, ...]
    dtype: DType

    @property
    def is_static(self) -> bool:
        return None not in self.shape


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(eq=False, slots=True)
class Var:
    """An SSA value. An argument of a block has no `producer`."""

    type: Type
    producer: Op | None = field(default=None, repr=False)
    is_used: bool = False


@dataclass(eq=False, slots=True)
class Op:
    # Without the dialect, if that is `stablehlo` or `func`. A custom call is named after its target, as `@target`.
    name: str
    operands: list[Var]
    attributes: dict[str, Any]
    # None if only the op that calls or holds this one has a place.
    place: Place | None
    blocks: list[Block] = field(default_factory=list)
    results: list[Var] = field(default_factory=list)
    # The function of a call, the decomposition of a composite, or the computation of a custom call.
    callee: str | None = None
    # The types that exg lacks among those of its operands and results.
    foreign_types: tuple[str, ...] = ()


@dataclass(eq=False)
class Block:
    arguments: list[Var]
    # Without the terminator, whose operands are the `results`.
    ops: list[Op]
    results: list[Var]

    def walk(self) -> Iterator[Op]:
        for op in self.ops:
            yield op
            for block in op.blocks:
                yield from block.walk()


class Port(NamedTuple):
    """What a function says about an argument or a result."""

    name: str | None = None
    is_donated: bool = False
    # The symbolic dimension whose size JAX passes here.
    dimension: str | None = None


@dataclass(eq=False)
class Function:
    name: str
    body: Block
    inputs: list[Port]
    outputs: list[Port]
    is_public: bool
    place: Place | None
    foreign_types: tuple[str, ...]


@dataclass
class Program:
    # How messages call it.
    name: str
    # Those that have a body.
    functions: dict[str, Function]
    # Whether it was written for XLA, which departs from the specification in how it scatters.
    is_for_xla: bool
    # Whether a float that is divided by a constant is multiplied by its reciprocal instead, as XLA has it.
    takes_reciprocals: bool = False

    def entries(self) -> list[Function]:
        """Returns the entry points. JAX leaves some functions public that are only there to be called."""
        called = {op.callee for function in self.functions.values() for op in function.body.walk()} - {"main"}
        return [function for function in self.functions.values() if function.is_public and function.name not in called]
