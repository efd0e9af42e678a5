"""`exg.compile`: from a model and options to a program."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from ._files import PathLike
from ._lowering import compile_module
from ._module import Module
from ._options import Options, Shapes, State, describe_table
from ._program import Program

if TYPE_CHECKING:
    from onnx import ModelProto

Model: TypeAlias = "Module | PathLike | bytes | ModelProto"


def compile(
    model: Model,
    target: str = "cpu",
    threads: int | None = None,
    shapes: Shapes | None = None,
    *,
    bounds: Shapes | None = None,
    state: State | None = None,
    entry: str | Sequence[str] | None = None,
    **settings: bool | int | PathLike | None,
) -> Program:
    """Compiles a model, or raises `CompileError`.

    Args:
        model: A `Module`, which is left as it is, the path of an MLIR, ONNX or TFLite file, MLIR text or bytecode,
            or an `onnx.ModelProto`.
        target: "cpu", "interp", "cuda" or "gpu-sim".
        threads: The most threads that a call uses; by default one for each CPU that the process may run on.
        shapes: Fixes open dimensions of the default entry point: a shape or None for each argument, or a dict of
            shapes by the position or name of an input, and of sizes by the name of a dimension. The rest stay open.
        bounds: The largest extents of those that stay open, written as `shapes` is.
        state: Pairs of an input and an output, by name or position, that become a variable. A `*` in both names
            matches alike.
        entry: The entry points to compile, the default one first. Otherwise all are, and the default is `main` or the
            only one.
        settings: The other flags of `exg-run`, with `_` for `-`. None leaves one unset.
    """
    options = Options(target, threads, bounds=bounds, state=state, entry=entry, **settings)
    _check_report_is_not_model(settings.get("report"), model)
    if _is_onnx(model):
        from .onnx._program import compile_model

        return compile_model(model, shapes, options, partial(compile_module, options=options, consume=True))
    if _has_suffix(model, ".tflite"):
        return _compile_tflite(model, shapes, bounds, options)
    return compile_module(_to_module(model), options, shapes, consume=not isinstance(model, Module))


# Python's -OO drops docstrings.
compile.__doc__ = f"{compile.__doc__ or ''}\n    Settings:\n{describe_table()}"


def _check_report_is_not_model(report: object, model: Model) -> None:
    if isinstance(report, str | os.PathLike) and isinstance(model, str | os.PathLike):
        with suppress(OSError):
            if Path(report).samefile(model):
                raise ValueError(f"the report would replace the model {os.fspath(model)!r}")


def _has_suffix(model: Model, suffix: str) -> TypeGuard[PathLike]:
    return isinstance(model, str | os.PathLike) and os.fspath(model).lower().endswith(suffix)


def _is_onnx(model: Model) -> "TypeGuard[ModelProto | PathLike]":
    # Whoever has a ModelProto has imported onnx.
    return _has_suffix(model, ".onnx") or isinstance(model, getattr(sys.modules.get("onnx"), "ModelProto", ()))


def _compile_tflite(path: PathLike, shapes: Shapes | None, bounds: Shapes | None, options: Options) -> Program:
    from ._tflite import importer, model

    # A limit needs an arena of one size.
    is_limited = "memory-limit" in options.settings
    module = importer.import_model(model.Model(path), shapes, bounds, takes_stored_shapes=is_limited)
    return compile_module(module, options, consume=True)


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
