"""Private graphs, and calls of them."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from . import syntax
from .extents import Extent, Size, data_size, identity, same, unknowns_of
from .polynomials import Polynomial
from .scalars import Scalars
from .sizes import to_operand
from .syntax import ValueType
from .tracing import current, emit_many
from .value import Value


class Callee:
    """A private graph that has the extents of its caller.

    It reads each dimension and data size from an argument that has it. One that only occurs within a size, as `n` does
    in `2 * n`, is a further argument. The data sizes that it makes itself are new ones in each call.
    """

    def __init__(self, types: Sequence[ValueType], numbers: Iterable[object]) -> None:
        """`numbers` are those that the graph may use, besides the sizes of its arguments."""
        sizes = [size for type in types for size in type.shape]
        self._unknowns = unknowns_of([*sizes, *numbers])
        extents = (Extent(Polynomial.of(atom)) for atom in self._unknowns)
        self._types = types
        self._extents = [extent for extent in extents if not any(same(extent, size) for size in sizes)]
        self._symbol = ""

    @contextmanager
    def body(self) -> Iterator[list[Value]]:
        """Enters the graph's region, and gives its tensors. End it with `exg.return`, and then `define` it."""
        emitter, count = current(), len(self._types)
        with emitter.region([*self._types, *["index"] * len(self._extents)], isolated=True) as self._body:
            for extent, argument in zip(self._extents, self._body.arguments[count:], strict=True):
                emitter.remember(extent.formula.atom, argument)
            for argument in self._body.arguments:
                Scalars(emitter).note_sizes(argument)
            yield [Value(argument) for argument in self._body.arguments[:count]]

    def define(self, stem: str, results: Sequence[ValueType]) -> None:
        self._symbol = current().unused_symbol(stem)
        current().graph(self._symbol, self._body, results, public=False)

    def call(self, operands: Sequence[Value], results: Sequence[ValueType]) -> list[Value]:
        """`results` are the types that the graph's region returns."""
        fresh: dict[Hashable, Size] = {}

        def for_caller(size: Size) -> Size:
            if all(atom in self._unknowns for atom in unknowns_of([size])):
                return size
            return fresh.setdefault(identity(size), data_size(current().unused_name(), size))

        types = [ValueType(map(for_caller, type.shape), type.dtype) for type in results]
        template = f"exg.call {syntax.symbol(self._symbol)}($operands) : $signature"
        return emit_many(template, [*operands, *map(to_operand, self._extents)], types)
