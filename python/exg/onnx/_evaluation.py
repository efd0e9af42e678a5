"""Runs the translation of a node at import, as a program of its own."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

from .._builder.emitter import Emitter, Region, Ssa
from .._builder.tracing import emit_many, tracing, type_of
from .._builder.value import Value
from .._compile import compile
from .._native import UnpredictableError
from .._program import Program
from .._types import Array, tensor
from ._problems import Unsupported
from ._tensors import Item, Tensor, map_tensors, tensors_in

# For inputs and results with more elements than this, compiling is faster than interpreting.
_MAX_INTERPRETED = 1 << 14
# Each program holds an MLIR context.
_MAX_PROGRAMS = 128


class _Template(Emitter):
    """Makes arguments of all constants and gives all ops one location, so that similar nodes have the same text."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Region(None)
        self.arrays: list[Array] = []

    def constant(self, array: Array) -> Ssa:
        argument = Ssa(f"%constant{len(self.arrays)}", tensor(array.shape, array.dtype), self.body)
        self.body.arguments.append(argument)
        self.arrays.append(array)
        return argument

    def named(self, name: str) -> AbstractContextManager[None]:  # type: ignore[override]
        return super().named("node")


class Computation:
    """A translation whose operands are constants, traced apart from the module. `results` gives their types."""

    def __init__(self, translate: Callable[[], list[Item | None]]) -> None:
        self.template = template = _Template()
        with tracing(template), template.named("main"):
            with template.region(isolated=True) as template.body:
                self.results = translate()
                self.values = [result.data for result in tensors_in(self.results) if isinstance(result.data, Value)]
                emit_many('"exg.return"($operands) : $signature', self.values, [])
            template.graph("main", template.body, [type_of(value) for value in self.values], public=True)


class Evaluator:
    """Keeps its latest programs, since the thousands of shape nodes of a model are of only a few forms."""

    def __init__(self) -> None:
        self._programs: dict[str, Program] = {}

    def run(self, computation: Computation) -> list[Item | None]:
        """Returns the results as constants. Raises `Unsupported` where a call would fail a run-time check."""
        if not computation.values:
            return computation.results
        try:
            arrays = iter(self._find_or_compile(computation)(*computation.template.arrays))
        except UnpredictableError as error:
            _, _, cause = str(error).partition(": ")
            raise Unsupported(cause) from None

        def fill(result: Tensor) -> Tensor:
            return replace(result, data=next(arrays), recipe=None, linear=None) if result.constant is None else result

        return map_tensors(fill, computation.results)

    def _find_or_compile(self, computation: Computation) -> Program:
        template = computation.template
        if (program := self._programs.pop(text := template.text(), None)) is None:
            elements = sum(array.size for array in template.arrays) + sum(value.size for value in computation.values)
            program = compile(template.module(), "interp" if elements <= _MAX_INTERPRETED else "cpu", threads=1)
        self._programs[text] = program
        if len(self._programs) > _MAX_PROGRAMS:
            del self._programs[next(iter(self._programs))]
        return program
