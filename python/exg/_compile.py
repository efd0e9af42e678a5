"""`exg.compile`: from a model and options to a program."""

import operator
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from . import _native
from ._caller import warn
from ._files import PathLike
from ._module import Module
from ._program import Program
from ._types import to_integers

if TYPE_CHECKING:
    from onnx import ModelProto

Model: TypeAlias = "Module | PathLike | bytes | ModelProto"
Shapes: TypeAlias = Sequence[Sequence[int] | None] | Mapping[Any, Sequence[int] | int | None]

_TARGETS = ("cpu", "interp", "cuda", "gpu-sim")
_MAX_THREADS = 1024
_MAX_INTEGER = 2**63 - 1


def compile(
    model: Model,
    target: str = "cpu",
    threads: int | None = None,
    shapes: Shapes | None = None,
    *,
    entry: str | Sequence[str] | None = None,
    scratch_budget: int | None = None,
    winograd: bool = False,
    memory_limit: int | None = None,
    max_iterations: int | None = None,
) -> Program:
    """Compiles a model, or raises `CompileError`.

    Args:
        model: A `Module`, which is left as it is, a path, MLIR text or bytecode, or an `onnx.ModelProto`.
        target: "cpu", "interp", "cuda" or "gpu-sim".
        threads: The most threads that a call uses; by default one for each CPU that the process may run on.
        shapes: Fixes dynamic shapes of the default entry point: a shape or None for each argument, or a dict of
            shapes by position. For ONNX the dict may also name inputs and dimensions, and a call fixes the rest.
        entry: The entry points to compile, the default one first. Otherwise all are, and the default is `main` or the
            only one.
        scratch_budget: The bytes of arena that speed may cost.
        winograd: Allows faster 3x3 convolutions, whose rounding errors come from beyond a result's window too.
        memory_limit: Recomputes tensors until the arena has at most this many bytes, or fails.
        max_iterations: Makes a call unpredictable when one run of a loop starts more trips.
    """
    if target not in _TARGETS:
        raise ValueError(f"target must be one of {', '.join(_TARGETS)}, not {target!r}")
    options = [
        _integer_option("threads", _available_cpus() if threads is None else threads, 1, _MAX_THREADS),
        _integer_option("scratch_budget", scratch_budget),
        "winograd" if winograd else "",
        _integer_option("memory_limit", memory_limit),
        _integer_option("max_iterations", max_iterations),
    ]
    if _is_onnx(model):
        from .onnx._program import compile_model

        return compile_model(model, shapes, target, partial(_compile_mlir, target=target, entry=entry, options=options))
    return _compile_mlir(model, target, entry, options, shapes)


def _compile_mlir(
    model: Model, target: str, entry: str | Sequence[str] | None, options: list[str], shapes: Shapes | None = None
) -> Program:
    options = [*options, _shapes_option(shapes)]
    start = time.perf_counter()
    module = _to_module(model)._native
    entries, default = _select_entries(module.entries(), entry)
    if default is None and shapes:
        raise ValueError(f"none of the entry points {entries} is 'main'; say with entry= which one has these shapes")
    native = _native.Program(module, target, entries, " ".join(filter(None, options)))
    seconds = time.perf_counter() - start
    warn(native.diagnostics)
    return Program(native, default, seconds)


def _is_onnx(model: Model) -> "TypeGuard[ModelProto | PathLike]":
    if isinstance(model, str | os.PathLike):
        return os.fspath(model).lower().endswith(".onnx")
    # Whoever has a ModelProto has imported onnx.
    return isinstance(model, getattr(sys.modules.get("onnx"), "ModelProto", ()))


def _to_module(model: Model) -> Module:
    if isinstance(model, Module):
        return model
    if isinstance(model, bytes) or (isinstance(model, str) and _is_text(model)):
        return Module.parse(model)
    if isinstance(model, str | os.PathLike):
        return Module.load(model)
    kinds = "an exg.Module, a path, MLIR text or bytecode, or an onnx.ModelProto"
    raise TypeError(f"model must be {kinds}, not {type(model).__name__}")


def _is_text(model: str) -> bool:
    # Any entry point has a brace. Unlike Path.exists, os.path.exists takes a string that is too long for a name.
    return ("{" in model or "\n" in model) and not os.path.exists(model)  # noqa: PTH110


def _select_entries(available: list[str], entry: str | Sequence[str] | None) -> tuple[list[str], str | None]:
    """Returns the entry points to compile and the default one, which comes first."""
    if not available:
        raise _native.CompileError("the module has no entry point: a public function or graph with a body")
    if entry is None:
        names = sorted(available, key=lambda name: name != "main")
        return names, names[0] if names[0] == "main" or len(names) == 1 else None
    names = [entry] if isinstance(entry, str) else list(dict.fromkeys(entry))
    if not names or any(name not in available for name in names):
        raise ValueError(f"entry must name some of the entry points {available}, not {entry!r}")
    return names, names[0]


def _available_cpus() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(count, _MAX_THREADS)


def _integer_option(name: str, value: int | None, least: int = 0, most: int = _MAX_INTEGER) -> str:
    if value is None:
        return ""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return f"{name.replace('_', '-')}={operator.index(value)}"


def _shapes_option(shapes: Shapes | None) -> str:
    items = []
    for position, shape in shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes or ()):
        if shape is None:
            continue
        if not isinstance(position, int) or not isinstance(shape, Iterable):
            raise TypeError(f"shapes must be like [(2, 3), None] or {{0: (2, 3)}}, not {shapes!r}")
        sizes = to_integers(shape)
        if min((position, *sizes)) < 0:
            raise ValueError(f"shapes must hold no negative number, but is {shapes!r}")
        if sizes:  # a scalar has nothing to fix
            items.append(f"{position}:{'x'.join(map(str, sizes))}")
    return f"shapes={','.join(items)}" if items else ""
