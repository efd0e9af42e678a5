"""Runs the translation of a node at import, as a program of its own."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager

from .._builder.emitter import Emitter, Region, Ssa, constant_type
from .._builder.extents import bounds
from .._builder.tracing import emit_many, tracing, type_of
from .._builder.value import Value
from .._lowering import compile_module
from .._native import Error
from .._options import Options
from .._program import Program
from .._types import Array
from ._problems import Unsupported
from ._tensors import Item, Tensor, are_small, map_tensors, tensors_in

# For inputs and results with more elements than this, compiling is faster than interpreting.
_MAX_INTERPRETED = 1 << 14
# Each program holds an MLIR context.
_MAX_PROGRAMS = 128
# The severity and the location, at the start of a diagnostic.
_PREFIX = re.compile(r"^(error: |\S*node\S*: )+")


class _Template(Emitter):
    """Makes arguments of all constants and gives all ops one location, so that similar nodes have the same text."""

    def __init__(self) -> None:
        super().__init__()
        self.body = Region(None)
        self.arrays: list[Array] = []

    def constant(self, array: Array) -> Ssa:
        argument = Ssa(f"%constant{len(self.arrays)}", constant_type(array), self.body)
        self.body.arguments.append(argument)
        self.arrays.append(array)
        return argument

    def named(self, name: str) -> AbstractContextManager[None]:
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
    """Keeps programs and small results, since the thousands of shape nodes of a model are of only a few forms."""

    def __init__(self) -> None:
        self._programs: dict[str, Program] = {}
        self._results: dict[Hashable, list[Array]] = {}

    def run(self, computation: Computation) -> list[Item | None]:
        """Returns the results as constants. Raises `Unsupported` if they cannot be computed."""
        arrays = iter(self._recall_or_call(computation) if computation.values else ())

        def fill(result: Tensor) -> Tensor:
            return Tensor(next(arrays)).typed(result.dtype) if result.constant is None else result

        return map_tensors(fill, computation.results)

    def _recall_or_call(self, computation: Computation) -> list[Array]:
        template = computation.template
        if not are_small([*map(Tensor, template.arrays), *computation.results]):
            return self._call(computation)
        if (key := (template.text(), *(array.tobytes() for array in template.arrays))) not in self._results:
            self._results[key] = self._call(computation)
        return self._results[key]

    def _call(self, computation: Computation) -> list[Array]:
        try:
            return self._find_or_compile(computation)(*computation.template.arrays)
        except Error as error:
            # The location says nothing, and the refusal will name the node.
            raise Unsupported(_PREFIX.sub("", str(error).splitlines()[0])) from None

    def _find_or_compile(self, computation: Computation) -> Program:
        template = computation.template
        if (program := self._programs.pop(text := template.text(), None)) is None:
            sizes = [array.size for array in template.arrays] + [value.size for value in computation.values]
            elements, _ = bounds(sum(sizes))
            target = "interp" if elements <= _MAX_INTERPRETED else "cpu"
            program = compile_module(template.module(), Options(target, threads=1))
        self._programs[text] = program
        if len(self._programs) > _MAX_PROGRAMS:
            del self._programs[next(iter(self._programs))]
        return program
