"""NumPy 2's rules of promotion, and conversions between element types."""

from __future__ import annotations

import numpy as np
from numpy.typing import DTypeLike

from .._arrays import converts
from .._types import DType, kind_of, to_dtype
from .extents import Symbol, is_open
from .tracing import dtype_of, emit, reinterpret, to_value
from .trees import flatten
from .value import Operand, Value

BOOL = np.dtype(np.bool_)
INT64 = np.dtype(np.int64)
_KIND_ORDER = {"b": 0, "u": 1, "i": 1, "f": 2}
_NARROW = ("int8", "uint8", "int16", "uint16", "float16", "bfloat16")
# A constant of up to this many elements is converted at once, even to a wider type.
_MAX_WIDENED_ELEMENTS = 256


def is_weak(operand: object) -> bool:
    """Whether the operand is a Python scalar or an extent, and so adopts the type of the others, unlike NumPy's."""
    return isinstance(operand, int | float | Symbol) and not isinstance(operand, np.generic)


def result_type(*operands: Operand) -> DType:
    strong = [
        to_dtype(x.dtype if isinstance(x, Value) else dtype_of(np.asarray(x))) for x in operands if not is_weak(x)
    ]
    dtype = np.result_type(*strong) if strong else BOOL
    for operand in filter(is_weak, operands):
        default = dtype_of(np.asarray(operand)) if isinstance(operand, Symbol) else _default_type(operand)
        if _KIND_ORDER[default.kind] > _KIND_ORDER[kind_of(dtype)]:
            dtype = default
    return dtype


def _default_type(number: object) -> DType:
    return np.dtype(bool if isinstance(number, bool) else int if isinstance(number, int) else float)


def promote(*operands: Operand) -> list[Value]:
    """Returns the operands with their common type."""
    dtype = result_type(*operands)
    return [astype(operand, dtype) for operand in operands]


def promote_to_float(*operands: Operand) -> list[Value]:
    """Like `promote`, but integers become the narrowest float that holds them."""
    dtype = result_type(*operands)
    if kind_of(dtype) != "f":
        dtype = np.promote_types(dtype, np.float16)
    return [astype(operand, dtype) for operand in operands]


def assign(operand: Operand, dtype: DType, role: str) -> Value:
    """Converts what is stored into a tensor of `dtype`, unless that would drop fractions."""
    source = result_type(operand)
    if not converts(source, dtype):
        raise TypeError(f"{role} must be {dtype}, but is {source}; convert it with astype")
    return astype(operand, dtype)


def astype(x: Operand, dtype: DTypeLike) -> Value:
    target = to_dtype(dtype)
    if not isinstance(x, Value):
        if not _stays_narrow(x, target) and not is_open(flatten(x)[0]):
            return to_value(np.asarray(x, target))
        x = to_value(x)
    if x.dtype == target:
        return x
    if x.dtype.kind in "iu" and target.kind in "iu" and x.dtype.itemsize == target.itemsize:
        return reinterpret(x, target)
    if x.dtype.kind == "u" and kind_of(target) == "f":
        return emit("arith.uitofp $0 : $type0 to $results", [x], x.shape, target)
    if x.dtype.kind == "u" and target.itemsize > x.dtype.itemsize:
        return emit("arith.extui $0 : $type0 to $results", [x], x.shape, target)
    if kind_of(x.dtype) == "f" and target.kind == "u":
        return _float_to_unsigned(x, target)
    return emit("exg.cast $0 : $type0 -> $results", [x], x.shape, target)


def _stays_narrow(x: object, target: DType) -> bool:
    """Whether an array is weights, which are stored as they are and widened by their readers."""
    if not isinstance(x, np.ndarray) or x.size <= _MAX_WIDENED_ELEMENTS:
        return False
    return x.dtype.name in _NARROW and np.can_cast(x.dtype, target)


def flip_order(x: Value) -> Value:
    """Maps unsigned integers to bits that have the same order when the ops take them as signed, and back."""
    return x ^ (1 << (8 * x.dtype.itemsize - 1)) if x.dtype.kind == "u" else x


def to_keys(x: Value) -> Value:
    """Returns numbers that the ops put in the order of `x`."""
    return astype(x, np.int8) if x.dtype == BOOL else flip_order(x)


def from_keys(keys: Value, dtype: DType) -> Value:
    return astype(flip_order(keys), dtype)


def _float_to_unsigned(x: Value, target: DType) -> Value:
    """Saturates at the unsigned limits, though `exg.cast` knows only the signed ones."""
    if target.itemsize < INT64.itemsize:
        return astype(_bound("min", _bound("max", astype(x, INT64), 0), np.iinfo(target).max), target)
    # The cast saturates at 2^63 - 1, so add what lies above that.
    wide = astype(x, np.float64)
    low, high = (astype(_bound("max", astype(part, INT64), 0), target) for part in (wide, wide - 2.0**63))
    return low + high + (wide >= 2.0**63)


def _bound(kind: str, x: Value, limit: int) -> Value:
    """Takes the `min` or `max` of signed integers and a limit."""
    return emit(f"exg.elementwise {kind} $operands : $types -> $results", [x, astype(limit, x.dtype)], x.shape, x.dtype)
