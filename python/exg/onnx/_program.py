"""Programs that are compiled for the shapes of each call."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._module import Module
from .._options import Shapes
from .._program import Program
from .._types import Array, Shape
from ._importer import Import, read_inputs, to_module
from ._model import Model, Source
from ._problems import NeedsInputs
from ._signature import Input, fix_shapes, to_arrays


def compile_model(
    source: Source, shapes: Shapes | None, target: str, compile_module: Callable[[Module], Program]
) -> Program:
    """Compiles a model now or, if that takes the inputs of a call, when it is called."""
    start = time.perf_counter()
    model = Model(source)
    inputs = fix_shapes(read_inputs(model), shapes)
    try:
        emitter = Import(model, inputs, None, target).emit()
    except NeedsInputs as need:
        model.freeze()
        return DeferredProgram(model, inputs, target, compile_module, str(need))
    del model
    return _compile(to_module(emitter), compile_module, start)


def _compile(module: Module, compile_module: Callable[[Module], Program], start: float) -> Program:
    program = compile_module(module)
    program.report["compile_seconds"] = time.perf_counter() - start
    return program


class DeferredProgram(Program):
    """Compiles once for each combination of shapes and of the values that determine shapes.

    Its other members are those of the program that the latest call used.
    """

    def __init__(
        self, model: Model, inputs: Sequence[Input], target: str, compile_module: Callable[[Module], Program], need: str
    ) -> None:
        self._model = model
        self._declared = inputs
        self._target = target
        self._compile_module = compile_module
        self._need = need
        self._cache: dict[tuple[Shape, ...], list[tuple[Mapping[int, Array], Program]]] = {}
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
        if name not in ("_native", "_entries", "_default", "_variables", "_report"):
            raise AttributeError(f"a program has no attribute {name!r}")
        if self._latest is None:
            raise ValueError(f"the program is not compiled until its first call: {self._need}")
        return getattr(self._latest, name)

    def __repr__(self) -> str:
        return f"<exg.Program for ({', '.join(map(str, self._declared))}), compiled on demand>"

    def _find_or_compile(self, arrays: Sequence[Array]) -> Program:
        key = tuple(array.shape for array in arrays)
        for specialized, program in self._cache.get(key, ()):
            if all(arrays[position].tobytes() == contents.tobytes() for position, contents in specialized.items()):
                return program
        start, job = time.perf_counter(), Import(self._model, self._declared, arrays, self._target)
        program = _compile(to_module(job.emit()), self._compile_module, start)
        self._cache.setdefault(key, []).append((job.specialized, program))
        return program
