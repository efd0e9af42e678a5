"""The entry points of a program, and what a call takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, SupportsIndex, TypeAlias, overload

import numpy as np

from . import _native
from ._arrays import convert
from ._device import Gpu, is_on_device
from ._types import Array, TensorType, from_mlir

Out: TypeAlias = Array | Sequence[Array | None] | Mapping[str, Array | None]


class Results(list[Array]):
    """The results of a call: a list that also takes the name of an output as an index."""

    __slots__ = ("_names",)
    _names: Sequence[str]

    @overload
    def __getitem__(self, key: SupportsIndex | str, /) -> Array: ...
    @overload
    def __getitem__(self, key: slice, /) -> list[Array]: ...
    def __getitem__(self, key: SupportsIndex | str | slice, /) -> Array | list[Array]:
        if not isinstance(key, str):
            return list.__getitem__(self, key)
        if not key or key not in self._names:
            raise KeyError(f"no output is named {key!r}; {_list_names(self._names)}")
        return self[self._names.index(key)]

    def keys(self) -> list[str]:
        """The names of the outputs that have one, so that `dict(results)` works."""
        return [name for name in self._names if name]


class Entry:
    """An entry point of a `Program`, callable from arrays to a list of arrays."""

    def __init__(self, program: _native.Program, position: int, gpu: Gpu | None) -> None:
        name, inputs, outputs, input_names, output_names = program.entries[position]
        self._name = name
        self._inputs = tuple(from_mlir(*type) for type in inputs)
        self._outputs = tuple(from_mlir(*type) for type in outputs)
        self._input_names, self._output_names = tuple(input_names), tuple(output_names)
        # A bound method would close a cycle through the extension, where the garbage collector cannot see it.
        self._on_host = _native.Call(
            program,
            position,
            [type.dtype for type in self._inputs],
            [type.dtype for type in self._outputs],
            partial(_convert_input, name, self._inputs),
        )
        self._call: Callable[..., list[Array]] = (
            partial(gpu.call, position, name, (self._inputs, self._outputs), self._on_host) if gpu else self._on_host
        )

    def __call__(self, /, *inputs: object, **named: Any) -> Results:
        """Takes the inputs by position, and then by name.

        `out` gives arrays to write the results into: a list, a dict by name, or one array for the only result.
        """
        results = Results(self._call_with_keywords(inputs, named) if named else self._call(*inputs))
        results._names = self._output_names
        return results

    @property
    def inputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each argument."""
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorType, ...]:
        """The shape and dtype of each result."""
        return self._outputs

    @property
    def input_names(self) -> tuple[str, ...]:
        """The name of each argument, or "" if it has none."""
        return self._input_names

    @property
    def output_names(self) -> tuple[str, ...]:
        """The name of each result, or "" if it has none."""
        return self._output_names

    def __repr__(self) -> str:
        return f"<exg.Entry {self._name}({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.outputs))})>"

    def _call_with_keywords(self, given: Sequence[object], named: Mapping[str, Any]) -> list[Array]:
        inputs, out = bind_inputs(repr(self._name), self._input_names, given, named)
        if out is None:
            return self._call(*inputs)
        if any(map(is_on_device, inputs)):
            raise ValueError("out takes arrays on the host, but with an input on the device the results stay there")
        return self._on_host.write_into(self._order_out(out), *inputs)

    def _order_out(self, out: Out) -> list[Array | None]:
        names = self._output_names
        if isinstance(out, Mapping):
            if unknown := [name for name in out if not name or name not in names]:
                raise ValueError(f"out has {unknown[0]!r}, which no output is named; {_list_names(names)}")
            return [out.get(name) for name in names]
        if not isinstance(out, np.ndarray | list | tuple):
            raise TypeError(f"out must be a NumPy array, or a list or dict of them, not {type(out).__name__}")
        arrays: list[Array | None] = [out] if isinstance(out, np.ndarray) else list(out)
        if len(arrays) != len(names):
            raise ValueError(f"out must have an array or None for each of the {len(names)} results, not {len(arrays)}")
        return arrays


def bind_inputs(
    callee: str, names: Sequence[str], given: Sequence[object], named: Mapping[str, Any]
) -> tuple[list[object], Out | None]:
    """Returns the inputs of a call in order, and its `out`, unless that is the name of a missing input."""
    inputs, rest = list(given), dict(named)
    missing = []
    for position, name in list(enumerate(names))[len(given) :]:
        if name and name in rest:
            inputs.append(rest.pop(name))
        else:
            missing.append(repr(name) if name else f"{position}, which has no name")
    out = rest.pop("out", None)
    for name in rest:
        if name and name in names:
            raise TypeError(f"{callee} got the input {name!r} both by position and by name")
        raise TypeError(f"{callee} has no input {name!r}; {_list_names(names)}")
    if missing:
        raise TypeError(f"{callee} did not get the input {missing[0]}")
    return inputs, out


def _list_names(names: Sequence[str]) -> str:
    return f"the names are {[name for name in names if name]}" if any(names) else "none has a name"


def _convert_input(entry: str, types: Sequence[TensorType], position: int, value: object) -> Array:
    return convert(value, types[position], f"input {position} of {entry!r}")
