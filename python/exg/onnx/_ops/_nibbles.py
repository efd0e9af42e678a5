"""Integers of fewer than 8 bits. The module holds them two to a byte, and their readers unpack them."""

from collections.abc import Collection

import numpy as np

from ... import ops
from ..._builder.resources import make_frozen
from ..._builder.value import Value
from ..._types import Array, DType
from ._operands import Data


def is_sub_byte(dtype: DType) -> bool:
    return dtype.name in ("int2", "uint2", "int4", "uint4")


def is_signed(dtype: DType) -> bool:
    return dtype.name.startswith("int")


def find_depth(shape: tuple[int, ...], channels: Collection[int] = ()) -> int:
    """Guesses an axis of even size along which a product sums weights whose scale varies along `channels`."""
    # MatMul sums over the rows of its weights, and Conv over the second axis of its filters.
    likeliest = 0 if len(shape) <= 2 else 1
    return min(range(len(shape)), key=lambda axis: (shape[axis] % 2, axis in channels, axis != likeliest), default=0)


def store(integers: Array, axis: int) -> Value:
    """Emits integers that fit 4 bits as a constant of pairs along `axis`, and returns them as int8 or uint8."""
    nibbles = integers.astype(np.int8 if is_signed(integers.dtype) else np.uint8, copy=False)
    if nibbles.size <= 1:
        return ops.asarray(nibbles)
    before, length = (slice(None),) * axis, nibbles.shape[axis]
    low, high = (nibbles.view(np.uint8)[(*before, slice(first, None, 2))] for first in (0, 1))

    def fill(contents: Array) -> None:
        pairs = np.bitwise_and(low, 15, out=contents.reshape(low.shape))
        pairs[(*before, slice(length // 2))] |= high << 4

    unpacked = ops.unpack_nibbles(make_frozen(low.size, fill).view(nibbles.dtype).reshape(low.shape), axis)
    return unpacked[(*before, slice(length))] if length % 2 else unpacked


def unpack(packed: Data, bits: int) -> Value:
    """Emits the unsigned integers of 2, 4 or 8 bits that bytes hold along their last axis, the lowest bits first."""
    if bits == 2 and isinstance(packed, np.ndarray):
        return store(np.asarray(split(packed, bits)), packed.ndim - 1)
    return ops.unpack_nibbles(packed) if bits == 4 else ops.asarray(split(packed, bits))


def split(packed: Data, bits: int) -> Data:
    """Like `unpack`, but gives a constant of a constant, with a byte for each integer."""
    if bits == 8:
        return packed
    weights = np.array([1 << shift for shift in range(0, 8, bits)], np.uint8)
    fields: Data = (packed[..., None] // weights) & ((1 << bits) - 1)
    return fields.reshape(*packed.shape[:-1], packed.shape[-1] * (8 // bits))
