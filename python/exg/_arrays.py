"""Converts what a user passes into the arrays that compiled code takes."""

from contextlib import suppress
from typing import Any

import numpy as np

from ._types import Array, DType, TensorType, kind_of

# The kinds of element that convert to each kind.
_SOURCES = {"b": "b", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}


def convert(value: object, type: TensorType, role: str) -> Array:
    """Returns `value` as an aligned, contiguous array of `type`, copying only if it must. `role` names it in errors."""
    try:
        array = _to_array(value)
    except (TypeError, ValueError, BufferError, RuntimeError) as error:
        raise TypeError(f"{role} must be {type}, but is no array: {error}") from error
    if array.dtype == np.dtype("V2") and type.dtype.name == "bfloat16":
        array = array.view(type.dtype)  # as `numpy.load` gives it
    # NumPy takes an empty list for floats.
    if array.size and not converts(array.dtype, type.dtype):
        raise TypeError(f"{role} must be {type}, but has elements of {array.dtype}")
    if not fits(array.shape, type):
        raise ValueError(f"{role} must be {type}, but has the shape {array.shape}")
    if array.size and type.dtype.kind in "iu" and not np.can_cast(array.dtype, type.dtype):
        limits = np.iinfo(type.dtype)
        for extreme in (int(array.min()), int(array.max())):
            if not limits.min <= extreme <= limits.max:
                raise ValueError(f"{role} must be {type}, but holds {extreme}, which does not fit")
    if array.dtype == bool:
        # A view of other bytes may hold any nonzero one for true.
        array = array.view(np.uint8).astype(bool)
    return np.require(array, type.dtype, ["C_CONTIGUOUS", "ALIGNED"])


def converts(source: DType, target: DType) -> bool:
    """Whether the conversion may be implicit: it never drops a fraction, or turns a number into a truth value."""
    return kind_of(source) in _SOURCES[kind_of(target)]


def fits(shape: tuple[int, ...], type: TensorType) -> bool:
    """Any extent fits an open dimension, which is a name."""
    pairs = zip(shape, type.shape, strict=True)
    return len(shape) == len(type.shape) and all(isinstance(want, str) or have == want for have, want in pairs)


def _to_array(value: Any) -> Array:
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    if hasattr(value, "__array__"):
        # NumPy imports neither bfloat16 nor a device's memory, but the producer may convert them.
        with suppress(BufferError, RuntimeError):
            return np.from_dlpack(value)
        return np.asarray(value)
    return np.from_dlpack(value)
