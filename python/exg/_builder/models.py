"""The models that a builder calls. It reads each one once."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from .._files import PathLike
from .._module import Module
from .._types import Array
from .linking import LinkedModule
from .parameters import Parameter, bind
from .value import Value

if TYPE_CHECKING:
    from onnx import ModelProto

Source: TypeAlias = "PathLike | ModelProto | Module"


class _Model(Protocol):
    def describe(self) -> tuple[str, list[Parameter]]: ...
    def call(self, arguments: Sequence[Value | Array]) -> list[Value]: ...


class Models:
    def __init__(self) -> None:
        # A key may be the identity of a source, which is kept for that.
        self._models: dict[Hashable, tuple[Source, _Model]] = {}
        self._labels: set[str] = set()

    def call(self, source: Source, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Value]:
        key, stem, load = _identify(source)
        if key not in self._models:
            label = stem if stem not in self._labels else f"{stem}.{len(self._models)}"
            self._models[key] = source, load(source, label)
            self._labels.add(label)
        _, model = self._models[key]
        return model.call(bind(*model.describe(), args, kwargs))


def _identify(source: Source) -> tuple[Hashable, str, Callable[[Any, str], _Model]]:
    """Returns what tells a model from others, a name for it, and its class."""
    if isinstance(source, Module):
        return id(source), "module", LinkedModule
    if isinstance(source, str | os.PathLike):
        path, status = Path(source), Path(source).stat()
        # External data lies beside the path, also if that is a link.
        return (path.parent.resolve(), status.st_ino, status.st_size, status.st_mtime_ns), path.stem, _load_onnx
    # Whoever has a ModelProto has imported onnx.
    if isinstance(source, getattr(sys.modules.get("onnx"), "ModelProto", ())):
        return id(source), "model", _load_onnx
    kinds = "the path of an ONNX file, an onnx.ModelProto or an exg.Module"
    raise TypeError(f"model must be {kinds}, not {type(source).__name__}")


def _load_onnx(source: PathLike | ModelProto, label: str) -> _Model:
    # This needs an optional package.
    from ..onnx._calls import OnnxModel

    return OnnxModel(source, label)
