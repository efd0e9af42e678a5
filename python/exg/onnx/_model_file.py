"""A model's own file, in which large weights stay until they are needed."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterable
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from .._native import CompileError
from .._types import Array
from ._external import read_bytes, version_of
from ._outline import LARGE_BYTES, find_place, outline


class ModelFile:
    """`proto` lacks the weights for which `find_place` gives a place."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._loaded: dict[range, Array] = {}
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            self._version = version_of(status)
            # A pipe has no size, and cannot be mapped.
            if status.st_size < LARGE_BYTES:
                self.proto = _parse(path, file.read())
            else:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
                    self.proto = _parse(path, contents)

    def load(self, tensors: Iterable[onnx.TensorProto]) -> None:
        """Makes `read` independent of the file for these tensors."""
        self._loaded = {place: self.read(place) for place in map(find_place, tensors) if place}

    def read(self, place: range) -> Array:
        """Raises ValueError with a cause that follows the name of a tensor."""
        if place in self._loaded:
            return self._loaded[place]
        with self._path.open("rb") as file:
            if version_of(os.fstat(file.fileno())) != self._version:
                raise ValueError("the model's file has changed; load the model again")
            return read_bytes(file, place.start, len(place))


def _parse(path: Path, contents: bytes | mmap.mmap) -> onnx.ModelProto:
    try:
        return onnx.load_model_from_string(contents if isinstance(contents, bytes) else outline(contents))
    except DecodeError:
        if (start := contents[:32]).startswith(b"version https://git-lfs"):
            cause = "it is a Git LFS pointer"
        elif start.startswith(b"\x08"):  # the first field, `ir_version`
            cause = "it is truncated or corrupt"
        else:
            cause = "it is another kind of file, or corrupt"
        raise CompileError(f"cannot parse {path} as an ONNX model: {cause}") from None
