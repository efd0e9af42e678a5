"""MLIR's spelling of types, strings and attributes."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from .._types import Array, TensorType, to_mlir_element

# Any type but a tensor is given as its text, such as "index".
Type: TypeAlias = TensorType | str


def type_text(type: Type) -> str:
    if isinstance(type, str):
        return type
    return f"tensor<{''.join(f'{size}x' for size in type.shape)}{to_mlir_element(type.dtype)}>"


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
