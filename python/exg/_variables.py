"""The variables of a compiled program, as a mapping."""

from collections.abc import Iterator, Mapping

import numpy as np

from . import _native
from ._arrays import convert
from ._types import Array, TensorType, from_mlir


def read_types(program: _native.Program) -> dict[str, TensorType]:
    return {name: from_mlir(*type) for name, type in program.variables}


class Variables(Mapping[str, Array]):
    """Reading a variable gives a copy, and setting one converts the value as a call converts an input."""

    def __init__(self, program: _native.Program) -> None:
        self._program = program
        self._types = read_types(program)
        self._positions = {name: position for position, name in enumerate(self._types)}

    def __getitem__(self, name: str) -> Array:
        type = self._types[name]
        array = np.empty(tuple(map(int, type.shape)), type.dtype)
        self._program.read_variable(self._positions[name], array)
        return array

    def __setitem__(self, name: str, value: object) -> None:
        array = convert(value, self._types[name], f"the variable {name!r}")
        self._program.write_variable(self._positions[name], array)

    def __contains__(self, name: object) -> bool:
        return name in self._types

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{name!r}: {type}" for name, type in self._types.items()) + "}"
