"""Compiles a model once or, if some of it depends on the call, a few variants of it."""

from __future__ import annotations

import copy
import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._entry import Results, bind_inputs
from .._files import PathLike
from .._importing.problems import some_of
from .._importing.signature import Input, find_sizes, fix_shapes, to_arrays
from .._module import Module
from .._native import CompileError, Error
from .._options import Options, Shapes
from .._program import Program
from .._progress import show_progress
from .._types import Array
from ._importer import Import, read_inputs
from ._model import Model, Source
from ._modules import to_module
from ._problems import NeedsInputs
from ._variants import Variant, import_variant

# Each holds the weights.
_MAX_VARIANTS = 4


def compile_model(
    source: Source, shapes: Shapes | None, options: Options, compile_module: Callable[[Module], Program]
) -> Program:
    """Compiles a model now or, if that takes the inputs of a call, when it is called."""
    start = time.perf_counter()
    model = Model(source)
    inputs = fix_shapes(read_inputs(model), shapes)
    try:
        emitter = Import(model, inputs, options.target).emit()
    except NeedsInputs as need:
        if options.state:
            # Each variant would have variables of its own.
            raise CompileError(f"a model with state must compile at once, but {need}; use shapes") from None
        model.freeze()
        return DeferredProgram(model, inputs, options.target, compile_module, str(need))
    del model
    return _compile(to_module(emitter), compile_module, start)


def _compile(module: Module, compile_module: Callable[[Module], Program], start: float) -> Program:
    program = compile_module(module)
    program.report["compile_seconds"] = time.perf_counter() - start
    return program


class DeferredProgram(Program):
    """Compiles a variant for the ranks, sizes and values that a model needs fixed, and keeps the latest few.

    Its other members are those of the program that the latest call used.
    """

    def __init__(
        self, model: Model, inputs: Sequence[Input], target: str, compile_module: Callable[[Module], Program], need: str
    ) -> None:
        self._model = model
        self._declared = inputs
        self._target = target
        self._compile_module = compile_module
        # In the order in which they were found.
        self._reasons = dict.fromkeys([need])
        # The one that was used last comes first.
        self._variants: list[tuple[Variant, Program]] = []
        # By process, since the child of a fork may inherit one that is held.
        self._locks: dict[int, threading.Lock] = {}
        self._latest: Program | None = None

    def __call__(self, /, *given: object, **named: Any) -> Results:
        inputs, out = bind_inputs("the model", self.input_names, given, named) if named else (given, None)
        arrays = to_arrays(self._declared, inputs)
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            program = self._latest = self._find_or_compile(arrays)
        return program(*arrays) if out is None else program(*arrays, out=out)

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(input.name for input in self._declared)

    def save(self, path: PathLike) -> None:
        raise Error(
            f"the program has no one code to save, since {next(iter(self._reasons))}; "
            "fix that when you compile, or pickle the program"
        )

    def __copy__(self) -> Program:
        other = object.__new__(DeferredProgram)
        variants = [(variant, copy.copy(program)) for variant, program in self._variants]
        other.__setstate__(self._get_state() | {"_variants": variants, "_reasons": dict(self._reasons)})
        return other

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (DeferredProgram,), self._get_state()

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        vars(self).update(state, _locks={}, _latest=next((program for _, program in state["_variants"]), None))

    def _repr_html_(self) -> str | None:
        return self._latest._repr_html_() if self._latest else None

    def __getattr__(self, name: str) -> Any:
        """Gives the members of `Program` the state that they read."""
        if not name.startswith("_") or name.startswith("__") or "_latest" not in vars(self):
            raise AttributeError(f"a program has no attribute {name!r}")
        if self._latest is None:
            raise ValueError(f"the program is not compiled until its first call: {next(iter(self._reasons))}")
        return getattr(self._latest, name)

    def __repr__(self) -> str:
        inputs = ", ".join(map(str, self._declared))
        return f"<exg.Program for ({inputs}), compiled on demand: {some_of(self._reasons, '; ')}>"

    def _get_state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_locks", "_latest")}

    def _find_or_compile(self, arrays: Sequence[Array]) -> Program:
        sizes = find_sizes(self._declared, arrays)
        found = next((pair for pair in self._variants if pair[0].suits(arrays, sizes)), None)
        if found is None:
            start = time.perf_counter()
            with show_progress():
                emitter, variant = import_variant(self._model, self._declared, arrays, self._target)
                found = variant, _compile(to_module(emitter), self._compile_module, start)
            self._reasons |= dict.fromkeys(variant.reasons)
        self._variants = [found, *(pair for pair in self._variants if pair is not found)][:_MAX_VARIANTS]
        return found[1]
