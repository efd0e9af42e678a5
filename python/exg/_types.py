"""Tensor types, and the correspondence between MLIR's element types and NumPy's."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

UNNAMED = "?"

_BITS = (8, 16, 32, 64)
# Unsigned integers are signless in the IR, since that is what the ops take.
_ELEMENTS = {
    "bool": "i1",
    "bfloat16": "bf16",
    **{f"float{bits}": f"f{bits}" for bits in _BITS[1:]},
    **{f"{prefix}int{bits}": f"i{bits}" for bits in _BITS for prefix in ("", "u")},
}
# Programs take and give these, but the builder does not compute with them.
_COMPLEX_ELEMENTS = {"complex64": "complex<f32>", "complex128": "complex<f64>"}


@dataclass(frozen=True)
class TensorType:
    """A shape and an element type. `exg.tensor` makes one. An open dimension is its name, or "?" if it has none."""

    shape: tuple[int | str, ...]
    dtype: DType

    def __str__(self) -> str:
        return f"{self.dtype.name}[{', '.join(map(str, self.shape))}]"


def tensor(shape: SupportsIndex | str | Iterable[SupportsIndex | str], dtype: DTypeLike) -> TensorType:
    """Returns the type of the tensors that have this shape and element type.

    A string is an open dimension, whose size each call chooses. Equal names are equal sizes, and each "?" is its own.
    """
    sizes = tuple(size if isinstance(size, str) else operator.index(size) for size in to_items(shape))
    if any(isinstance(size, int) and size < 0 for size in sizes):
        raise ValueError(f"the shape {sizes} has a negative size")
    if "" in sizes:
        raise ValueError(f"the shape {sizes} has an empty name; write {UNNAMED!r} for a dimension without one")
    return TensorType(sizes, to_dtype(dtype))


def to_items(items: object) -> tuple[Any, ...]:
    """Returns the items of a shape or a list of axes, for which a single one may stand."""
    is_many = isinstance(items, Iterable) and not isinstance(items, str) and getattr(items, "ndim", 1) != 0
    return tuple(items) if is_many else (items,)  # type: ignore[arg-type]


def to_integers(integers: Integers) -> tuple[int, ...]:
    return tuple(map(operator.index, to_items(integers)))


def to_dtype(dtype: DTypeLike) -> DType:
    """Returns a supported element type, in the host's byte order."""
    result = _bfloat16() if isinstance(dtype, str) and dtype == "bfloat16" else np.dtype(dtype)
    if result.name not in _ELEMENTS:
        raise TypeError(f"exg has no element type {result}")
    return result if result.isnative else result.newbyteorder()


def kind_of(dtype: DType) -> str:
    """Returns `dtype.kind`, except that bfloat16 counts as a float."""
    return "f" if dtype.kind == "V" and dtype.name == "bfloat16" else dtype.kind


@cache
def to_mlir_element(dtype: DType) -> str:
    return (_COMPLEX_ELEMENTS if dtype.kind == "c" else _ELEMENTS)[dtype.name]


def from_mlir(element: str, shape: Iterable[int | str]) -> TensorType:
    """Returns the type of the arrays that stand for a tensor in a call."""
    return TensorType(tuple(shape), _from_mlir_element(element))


def _from_mlir_element(element: str) -> DType:
    if integer := re.fullmatch(r"([su]?)i(\d+)", element):
        width = int(integer[2])
        if width == 1:
            return np.dtype(np.bool_)
        bits = next(bits for bits in _BITS if bits >= width)
        return np.dtype(f"uint{bits}" if integer[1] == "u" else f"int{bits}")
    if element.startswith("complex"):
        return np.dtype(next(name for name, spelling in _COMPLEX_ELEMENTS.items() if spelling == element))
    names = {"index": "int64", "bf16": "bfloat16", "f16": "float16", "f32": "float32", "f64": "float64"}
    return to_dtype(names[element])


def _bfloat16() -> DType:
    try:
        import ml_dtypes
    except ImportError as error:
        raise ImportError("bf16 arrays need the package ml_dtypes: pip install ml_dtypes") from error
    dtype: DType = np.dtype(ml_dtypes.bfloat16)
    return dtype
