"""MLIR's spelling of types, strings and attributes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from .._types import UNNAMED, Array, DType, TensorType, to_mlir_element
from .extents import Size, at_least, extent_of, identity
from .formulas import Dimension


class ValueType:
    """The type of a traced tensor. Two are equal if their sizes are the same in every call."""

    def __init__(self, shape: Iterable[Size], dtype: DType) -> None:
        self.shape = tuple(at_least(size, 0) for size in shape)
        self.dtype = dtype

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ValueType) and (identity(self.shape), self.dtype) == (
            identity(other.shape),
            other.dtype,
        )

    def __hash__(self) -> int:
        return hash((identity(self.shape), self.dtype))

    def __repr__(self) -> str:
        return f"{self.dtype.name}[{', '.join(map(str, self.shape))}]"


# Any type but a tensor is given as its text, such as "index".
Type: TypeAlias = ValueType | str


def input_type(
    declared: TensorType, position: int, name: str, least: Mapping[Dimension, int] | None = None
) -> ValueType:
    """Returns the type of an argument of an entry point. `least` has the lower bounds of its open dimensions."""

    def to_extent(axis: int, size: str) -> Size:
        dimension = to_dimension(size, position, axis, name)
        return extent_of(dimension, least.get(dimension, 0) if least else 0)

    sizes = [size if isinstance(size, int) else to_extent(axis, size) for axis, size in enumerate(declared.shape)]
    return ValueType(sizes, declared.dtype)


def to_dimension(size: str, position: int, axis: int, input_name: str) -> Dimension:
    return Dimension(f"{input_name}.shape[{axis}]", (position, axis)) if size == UNNAMED else Dimension(size)


def type_text(type: Type) -> str:
    if isinstance(type, str):
        return type
    sizes = "".join(f"{size}x" if isinstance(size, int) else "?x" for size in type.shape)
    return f"tensor<{sizes}{to_mlir_element(type.dtype)}>"


def types_text(types: Iterable[Type]) -> str:
    return ", ".join(map(type_text, types))


def string(text: str) -> str:
    """Returns a string literal. It has no `$`, so it is safe in the template of an op."""
    escaped = (
        chr(byte) if 0x20 <= byte < 0x7F and chr(byte) not in '"\\$' else f"\\{byte:02X}"
        for byte in text.encode(errors="backslashreplace")
    )
    return f'"{"".join(escaped)}"'


def symbol(name: str) -> str:
    return f"@{string(name)}"


def integers(values: Iterable[int]) -> str:
    return f"[{', '.join(map(str, values))}]"


def flag(name: str, present: bool) -> str:
    return name if present else ""


def scalar(value: Array) -> str:
    """Returns an attribute with its type. The bits are exact, also for NaN and the infinities."""
    bits = bool(value) if value.dtype == np.bool_ else value.view(f"u{value.itemsize}").item()
    return f"{bits:#x} : {to_mlir_element(value.dtype)}"


def float64(value: float) -> str:
    """Returns a literal for a place where the type is known."""
    return f"{np.float64(value).view(np.uint64):#x}"


def dense(array: Array) -> str:
    """Returns inline elements, without their type. One element stands for any number of equal ones."""
    if array.size == 0:
        return "dense<>"
    if array.dtype == np.bool_:
        return f"dense<{str(array.tolist()).lower()}>"
    return f'dense<"0x{array.tobytes().hex()}">'
