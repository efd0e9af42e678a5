"""Compiled programs."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from . import _checkpoint, _native
from ._device import DeviceArray, Gpu
from ._entry import Entry, Results
from ._files import PathLike, write_atomically
from ._report import Report
from ._types import Array, TensorType
from ._variables import Variables


class Program:
    """What `exg.compile` and `exg.load` return. Calling it calls its default entry point.

    A copy shares the code and the weights, and has its own variables. A pickle holds what `save` writes.
    """

    def __init__(
        self,
        native: _native.Program,
        has_default: bool,
        compile_seconds: float = 0.0,
        remake: Callable[[], Program] | None = None,
    ) -> None:
        # The interpreter has no code to share or to store, so its copies and pickles are made again from the module.
        self._remake = remake
        self._native = native
        self._gpu = None if native.device_type is None else Gpu(native)
        self._entries = {name: Entry(native, number, self._gpu) for number, (name, *_) in enumerate(native.entries)}
        self._default = next(iter(self._entries.values())) if has_default else None
        self._variables = Variables(native)
        self._report = Report(native, compile_seconds)

    def __call__(self, /, *inputs: object, **named: Any) -> Results:
        """Calls the default entry point, as `Entry` describes."""
        return (self._default or self._get_default())(*inputs, **named)

    @property
    def inputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each argument of the default entry point."""
        return self._get_default().inputs

    @property
    def outputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each result of the default entry point."""
        return self._get_default().outputs

    @property
    def input_names(self) -> tuple[str, ...]:
        """The name of each argument of the default entry point, or "" if it has none."""
        return self._get_default().input_names

    @property
    def output_names(self) -> tuple[str, ...]:
        """The name of each result of the default entry point, or "" if it has none."""
        return self._get_default().output_names

    @property
    def entries(self) -> Mapping[str, Entry]:
        """The entry points by name. They share the variables."""
        return MappingProxyType(self._entries)

    @property
    def report(self) -> dict[str, Any]:
        """The memory figures, the copies and `compile_seconds`; with `profile`, also the `kernels` of a call so far."""
        self._report.refresh()
        return self._report

    @property
    def variables(self) -> Variables:
        """The variables by name, to read or to set."""
        return self._variables

    @property
    def stream(self) -> int:
        """The handle of the CUDA stream on which calls with device arrays run. At first it is the default stream, 1."""
        return self._require_gpu().stream

    @stream.setter
    def stream(self, handle: int) -> None:
        self._require_gpu().stream = handle

    def to_device(self, array: object) -> DeviceArray:
        """Copies an array to the program's GPU."""
        return self._require_gpu().copy(array)

    def save(self, path: PathLike) -> None:
        """Writes the code, the weights and the present values of the variables for `exg.load`, atomically."""
        with write_atomically(path) as file:
            self._native.save(file.fileno(), self._default is not None)

    def save_variables(self, path: PathLike) -> None:
        """Writes all variables to an .npz file, atomically. Raises `Error` if a failed call has spoiled them."""
        self._native.check_variables()
        _checkpoint.save(path, self._variables)

    def restore_variables(self, path: PathLike) -> None:
        """Sets all variables from a saved file. If it does not match, raises ValueError and changes nothing."""
        self._variables._set_all(_checkpoint.load(path, self._variables._types))

    def truncate_variables(self, length: int) -> None:
        """Cuts each variable that grows back to at most `length`. This copies nothing."""
        if operator.index(length) < 0:
            raise ValueError(f"length must not be negative, but is {length}")
        self._native.check_variables()
        self._variables._truncate(min(length, np.iinfo(np.int64).max))

    def reset_variables(self) -> None:
        """Gives all variables their initial values."""
        self._native.reset_variables()

    def _get_default(self) -> Entry:
        if not self._default:
            names = list(self._entries)
            raise TypeError(f"none of the entry points {names} is 'main'; choose one with program.entries[name]")
        return self._default

    def _require_gpu(self) -> Gpu:
        if not self._gpu:
            raise ValueError('the program is not for a GPU; compile it with target="cuda"')
        return self._gpu

    def _read_variables(self) -> dict[str, Array]:
        self._native.check_variables()
        return dict(self._variables)

    def __copy__(self) -> Program:
        if self._remake:
            return _remake_with(self._remake, self._read_variables())
        return Program(self._native.copy(), self._default is not None, self._report["compile_seconds"])

    def __deepcopy__(self, memo: object) -> Program:
        # What a copy shares never changes.
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._remake:
            return _remake_with, (self._remake, self._read_variables())
        return _unpickle, (self._native.serialize(self._default is not None),)

    def _repr_html_(self) -> str | None:
        self._report.refresh()
        return self._report._repr_html_()

    def __repr__(self) -> str:
        return f"<exg.Program with the entry points {list(self._entries)}>"


def load(path: PathLike) -> Program:
    """Maps a file that `Program.save` wrote, or raises `Error`. It holds machine code: load only what you trust."""
    with Path(path).open("rb") as file:
        try:
            return Program(*_native.Program.load(file.fileno()))
        except _native.Error as error:
            raise _native.Error(f"{os.fspath(path)!r}: {error}") from None


# Pickles refer to these two by their names.
def _unpickle(saved: bytes) -> Program:
    return Program(*_native.Program.deserialize(saved))


def _remake_with(remake: Callable[[], Program], variables: Mapping[str, Array]) -> Program:
    program = remake()
    program.variables._set_all(variables)
    return program
