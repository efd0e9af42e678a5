"""Compiles a model once or, if some of it depends on the call, a few variants of it."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from .._importing.problems import some_of
from .._importing.signature import Input, find_sizes, fix_shapes, to_arrays
from .._module import Module
from .._native import CompileError
from .._options import Options, Shapes
from .._program import Program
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

    def __call__(self, *inputs: object) -> list[Array]:
        arrays = to_arrays(self._declared, inputs)
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            program = self._latest = self._find_or_compile(arrays)
        return program(*arrays)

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

    def _find_or_compile(self, arrays: Sequence[Array]) -> Program:
        sizes = find_sizes(self._declared, arrays)
        found = next((pair for pair in self._variants if pair[0].suits(arrays, sizes)), None)
        if found is None:
            start = time.perf_counter()
            emitter, variant = import_variant(self._model, self._declared, arrays, self._target)
            found = variant, _compile(to_module(emitter), self._compile_module, start)
            self._reasons |= dict.fromkeys(variant.reasons)
        self._variants = [found, *(pair for pair in self._variants if pair is not found)][:_MAX_VARIANTS]
        return found[1]
