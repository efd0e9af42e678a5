"""`exg.compile`: from a model and options to a program."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from . import _native
from ._files import PathLike
from ._lowering import compile_module
from ._module import Module
from ._native import CompileError
from ._options import Options, Shapes, State, describe_table
from ._program import Program
from ._progress import show_progress

if TYPE_CHECKING:
    from jax.export import Exported
    from onnx import ModelProto

Model: TypeAlias = "Module | PathLike | bytes | ModelProto | Exported"

_BYTECODE_MAGIC = b"ML\xefR"
_STABLEHLO_DIALECT = re.compile(rb"(?:stablehlo|chlo|vhlo)\0")
# The first alternative skips comments.
_STABLEHLO_OP = re.compile(rb'//[^\r\n]*|[\s"!](stablehlo|chlo)\.\w')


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
            an `onnx.ModelProto` or a `jax.export.Exported`. MLIR may be StableHLO, also as a portable artifact.
        target: "cpu", "interp", "cuda" or "gpu-sim".
        threads: The most threads that a call uses; by default one for each CPU that the process may use.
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
    with show_progress():
        return _compile(model, shapes, bounds, options)


# Python's -OO drops docstrings.
compile.__doc__ = f"{compile.__doc__ or ''}\n    Settings:\n{describe_table()}"


def _compile(model: Model, shapes: Shapes | None, bounds: Shapes | None, options: Options) -> Program:
    if _is_onnx(model):
        from .onnx._program import compile_model

        return compile_model(model, shapes, options, partial(compile_module, options=options, consume=True))
    if _has_suffix(model, ".tflite"):
        return _compile_tflite(model, shapes, bounds, options)
    if isinstance(model, Module):
        return compile_module(model, options, shapes)
    if _is_exported(model):
        return _compile_stablehlo(model, "", shapes, options)
    source, name = _read_source(model)
    try:
        module = Module(_native.Module(source, name))
    except CompileError:
        if not _has_stablehlo(source):
            raise
    else:
        del source
        return compile_module(module, options, shapes, consume=True)
    return _compile_stablehlo(source, name, shapes, options)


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


def _is_exported(model: Model) -> "TypeGuard[Exported]":
    return isinstance(model, getattr(sys.modules.get("jax.export"), "Exported", ()))


def _has_stablehlo(source: bytes) -> bool:
    if source.startswith(_BYTECODE_MAGIC):
        return bool(_STABLEHLO_DIALECT.search(source))
    # UTF-16 has a zero beside each letter.
    return any(match[1] for match in _STABLEHLO_OP.finditer(source.replace(b"\0", b"")))


def _compile_stablehlo(source: "bytes | Exported", name: str, shapes: Shapes | None, options: Options) -> Program:
    from .stablehlo import _importer

    program = _importer.read(source, name)
    default = options.entry if isinstance(options.entry, str) else next(iter(options.entry or ()), None)
    module = _importer.translate(program, _importer.fix_inputs(program, shapes, default))
    return compile_module(module, options, consume=True)


def _read_source(model: object) -> tuple[bytes, str]:
    """Returns MLIR, and the name of its file."""
    if isinstance(model, bytes) or (isinstance(model, str) and _is_text(model)):
        return model if isinstance(model, bytes) else model.encode(), "<string>"
    if isinstance(model, str | os.PathLike):
        return Path(model).read_bytes(), str(Path(model))
    kinds = "an exg.Module, a path, MLIR text or bytecode, an onnx.ModelProto or a jax.export.Exported"
    raise TypeError(f"model must be {kinds}, not {type(model).__name__}")


def _is_text(model: str) -> bool:
    # Any entry point has a brace. Unlike Path.exists, os.path.exists takes a string that is too long for a name.
    return ("{" in model or "\n" in model) and not os.path.exists(model)  # noqa: PTH110
