"""Compiled programs and their entry points."""

import json
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np

from . import _checkpoint, _native
from ._arrays import convert
from ._device import DeviceArray, Gpu
from ._files import PathLike
from ._types import Array, TensorType, from_mlir
from ._variables import Variables

# The interpreter makes no plan, and reports these as None.
_PLAN_KEYS = (
    "arena_bytes",
    "peak_live_bytes",
    "input_bytes",
    "output_bytes",
    "stack_bytes",
    "ram_bytes",
    "unshared_bytes",
    "persistent_bytes",
    "constant_bytes",
    "heap_allocations",
    "copies",
)


class Entry:
    """An entry point of a `Program`, callable from arrays to a list of arrays."""

    def __init__(self, program: _native.Program, position: int, gpu: Gpu | None) -> None:
        name, inputs, outputs = program.entries[position]
        self._name = name
        self._inputs = tuple(from_mlir(*type) for type in inputs)
        self._outputs = tuple(from_mlir(*type) for type in outputs)
        # A bound method would close a cycle through the extension, where the garbage collector cannot see it.
        on_host = _native.Call(
            program,
            position,
            [type.dtype for type in self._inputs],
            [type.dtype for type in self._outputs],
            partial(_convert_input, name, self._inputs),
        )
        self._call: Callable[..., list[Array]] = (
            partial(gpu.call, position, name, (self._inputs, self._outputs), on_host) if gpu else on_host
        )

    def __call__(self, *inputs: object) -> list[Array]:
        return self._call(*inputs)

    @property
    def inputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each argument."""
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each result."""
        return self._outputs

    def __repr__(self) -> str:
        return f"<exg.Entry {self._name}({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.outputs))})>"


class Program:
    """What `exg.compile` returns. Calling it calls its default entry point."""

    def __init__(self, native: _native.Program, default: str | None, compile_seconds: float) -> None:
        self._native = native
        self._gpu = None if native.device_type is None else Gpu(native)
        self._entries = {name: Entry(native, number, self._gpu) for number, (name, _, _) in enumerate(native.entries)}
        self._default = None if default is None else self._entries[default]
        self._call: Callable[..., list[Array]] = (
            self._default._call if self._default else partial(_refuse_default, list(self._entries))
        )
        self._variables = Variables(native)
        self._report: dict[str, Any] = dict.fromkeys(_PLAN_KEYS)
        self._report["compile_seconds"] = compile_seconds

    def __call__(self, *inputs: object) -> list[Array]:
        return self._call(*inputs)

    @property
    def inputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each argument of the default entry point."""
        return (self._default or _refuse_default(list(self._entries))).inputs

    @property
    def outputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each result of the default entry point."""
        return (self._default or _refuse_default(list(self._entries))).outputs

    @property
    def entries(self) -> Mapping[str, Entry]:
        """The entry points by name. They share the variables."""
        return MappingProxyType(self._entries)

    @property
    def report(self) -> dict[str, Any]:
        """The memory figures, the copies and `compile_seconds`; with `profile`, also the `kernels` of a call so far."""
        # Open sizes are those of the latest call.
        self._report.update(json.loads(self._native.report or "{}"))
        self._report.update(json.loads(self._native.profile or "{}"))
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

    def _require_gpu(self) -> Gpu:
        if not self._gpu:
            raise ValueError('the program is not for a GPU; compile it with target="cuda"')
        return self._gpu

    def __repr__(self) -> str:
        return f"<exg.Program with the entry points {list(self._entries)}>"


def _convert_input(entry: str, types: Sequence[TensorType], position: int, value: object) -> Array:
    return convert(value, types[position], f"input {position} of {entry!r}")


def _refuse_default(names: list[str], *inputs: object) -> NoReturn:
    raise TypeError(f"none of the entry points {names} is 'main'; choose one with program.entries[name]")
