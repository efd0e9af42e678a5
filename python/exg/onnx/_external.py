"""Weights that lie in files beside the model."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from contextlib import suppress
from io import BufferedReader
from pathlib import Path

import onnx

from .._builder.resources import make_frozen
from .._types import Array


class ExternalData:
    """Raises ValueError with a cause that follows the name of a tensor."""

    def __init__(self, model: Path) -> None:
        self._folder = model.parent.resolve()
        # A download cache links the model and its data into one folder of blobs.
        self._store = model.resolve().parent
        self._versions: dict[str, Hashable] = {}

    def pin(self, tensors: Iterable[onnx.TensorProto]) -> None:
        """Makes `read` refuse the files of these tensors once they have changed."""
        for location in {_fields(tensor).get("location", "") for tensor in tensors if tensor.external_data}:
            # A file that cannot be read is reported if it is ever needed.
            with suppress(OSError, ValueError):
                self._versions[location] = version_of(self._locate(location).stat())

    def read(self, tensor: onnx.TensorProto, size: int) -> Array:
        fields = _fields(tensor)
        location, offset = fields.get("location", ""), int(fields.get("offset", 0))
        path = self._locate(location)
        if offset < 0 or int(fields.get("length", size)) != size:
            raise ValueError(f"it has {size} bytes, which its external data {fields} does not describe")
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            if self._versions.setdefault(location, version_of(status)) != version_of(status):
                raise ValueError(f"its external data file {location!r} has changed; load the model again")
            if status.st_size < offset + size:
                lengths = f"it has {status.st_size} bytes, not {offset + size}"
                raise ValueError(f"its external data file {location!r} is too short: {lengths}")
            return read_bytes(file, offset, size)

    def _locate(self, location: str) -> Path:
        """A model must not get to read other files of the user."""
        named = Path(os.path.normpath(self._folder / location))
        path = Path(os.path.realpath(self._folder / location))
        is_cached = named.is_relative_to(self._folder) and path.parent == self._store
        if not (path.is_relative_to(self._folder) or is_cached):
            raise ValueError(f"its external data {location!r} lies outside the model's folder")
        if not path.is_file():
            raise ValueError(f"its external data file {location!r} is missing")
        return path


def read_bytes(file: BufferedReader, offset: int, size: int) -> Array:
    """Returns a copy, since a map of the file would follow its changes."""

    def fill(contents: Array) -> None:
        file.seek(offset)
        if file.readinto(contents.data) != size:
            raise ValueError("its file ends before its data does")

    return make_frozen(size, fill)


def _fields(tensor: onnx.TensorProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in tensor.external_data}


def version_of(status: os.stat_result) -> Hashable:
    return status.st_ino, status.st_size, status.st_mtime_ns
