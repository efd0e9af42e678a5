"""The variables of a compiled program, as a mapping."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from . import _native
from ._arrays import convert
from ._types import Array, TensorType, from_mlir


class _Growth(NamedTuple):
    """A variable that grows is stored at its bound. Element `slot` of the variable `lengths` is its length."""

    axis: int
    lengths: str
    slot: int

    def rows(self, length: int) -> tuple[slice, ...]:
        return (*(slice(None),) * self.axis, slice(length))


class Variables(Mapping[str, Array]):
    """Reading a variable gives a copy, and setting one converts the value as a call converts an input."""

    def __init__(self, program: _native.Program) -> None:
        self._program = program
        self._stored = {name: from_mlir(*type) for name, type, _ in program.variables}
        self._positions = {name: position for position, name in enumerate(self._stored)}
        self._growths = {
            name: _Growth(axis, lengths, slot)
            for lengths, _, grown in program.variables
            for slot, (name, axis) in enumerate(grown)
        }
        self._lengths = {growth.lengths for growth in self._growths.values()}
        self._types = {name: self._find_type(name) for name in self._stored if name not in self._lengths}

    def __getitem__(self, name: str) -> Array:
        if name not in self._types:
            raise KeyError(name)
        if growth := self._growths.get(name):
            return self._read(name)[growth.rows(self._read(growth.lengths)[growth.slot])].copy()
        return self._read(name)

    def __setitem__(self, name: str, value: object) -> None:
        lengths = {growth.lengths: self._read(growth.lengths)} if (growth := self._growths.get(name)) else {}
        for stored, array in {name: self._to_stored(name, value, lengths), **lengths}.items():
            self._program.write_variable(self._positions[stored], array)

    def __contains__(self, name: object) -> bool:
        return name in self._types

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{name!r}: {type}" for name, type in self._types.items()) + "}"

    def _set_all(self, values: Mapping[str, object]) -> None:
        """Changes nothing unless all values fit."""
        lengths = {name: self._allocate(name) for name in self._lengths}
        arrays = {name: self._to_stored(name, values[name], lengths) for name in self._types} | lengths
        self._program.write_variables([arrays[name] for name in self._stored])

    def _truncate(self, length: int) -> None:
        if not self._lengths:
            raise ValueError("no variable of the program grows")
        for name in self._lengths:
            self._program.write_variable(self._positions[name], np.minimum(self._read(name), length))

    def _find_type(self, name: str) -> TensorType:
        shape = list(self._stored[name].shape)
        if growth := self._growths.get(name):
            shape[growth.axis] = growth.lengths
        return TensorType(tuple(shape), self._stored[name].dtype)

    def _to_stored(self, name: str, value: object, lengths: Mapping[str, Array]) -> Array:
        """Notes in `lengths` how long the value of a variable that grows is."""
        array = convert(value, self._types[name], f"the variable {name!r}")
        if (growth := self._growths.get(name)) is None:
            return array
        stored = self._allocate(name)
        length, bound = array.shape[growth.axis], stored.shape[growth.axis]
        if length > bound:
            raise ValueError(f"the variable {name!r} has {growth.lengths!r} of at most {bound}, not {length}")
        stored[growth.rows(length)] = array
        lengths[growth.lengths][growth.slot] = length
        return stored

    def _allocate(self, name: str) -> Array:
        return np.zeros(tuple(map(int, self._stored[name].shape)), self._stored[name].dtype)

    def _read(self, name: str) -> Array:
        array = self._allocate(name)
        self._program.read_variable(self._positions[name], array)
        return array
