"""Emits constant integers that are to be dequantized."""

from collections.abc import Callable

import numpy as np

from ... import ops
from ..._builder.extents import Shape, same
from ..._builder.value import Value
from ..._types import Array
from .._tensors import Tensor
from . import _nibbles
from ._operands import Data
from ._scaling import simplify


def store(
    integers: Array, zero_point: Data | None, scales: Shape = (), blocked: int | None = None
) -> tuple[Value, Data | None]:
    """Emits integers, and returns them with their zero point. `scales` is the shape of a scale that broadcasts."""
    if not _nibbles.is_sub_byte(integers.dtype):
        return Tensor(integers).value(), simplify(zero_point)
    channels = [axis for axis, size in enumerate(scales, integers.ndim - len(scales)) if not same(size, 1)]
    axis = _nibbles.find_depth(integers.shape, channels) if blocked is None else blocked
    # Products are fastest on unsigned nibbles.
    offset = 8 if _nibbles.is_signed(integers.dtype) else 0

    def to_unsigned(data: Data | int) -> Array:
        return np.asarray(np.asarray(data, np.int8) + offset).view(np.uint8)

    return _nibbles.store(to_unsigned(integers), axis), simplify(to_unsigned(0 if zero_point is None else zero_point))


def rearrange(tensor: Tensor, move: Callable[[Data], Data]) -> Value:
    """Emits the elements that `move` selects and orders. Weights, even quantized ones, are moved at import."""
    if (weights := tensor.weights) is None:
        return Tensor(move(tensor.data)).value()

    def move_parameter(parameter: Array) -> Array:
        if not parameter.ndim:
            return parameter
        return _drop_repeats(np.asarray(move(np.broadcast_to(parameter, weights.integers.shape))))

    zero_point = None if weights.zero_point is None else move_parameter(weights.zero_point)
    scale = move_parameter(weights.scale)
    integers, stored_zero_point = store(np.asarray(move(weights.integers)), zero_point, scale.shape)
    return ops.dequantize(integers, scale, stored_zero_point)


def _drop_repeats(array: Array) -> Array:
    """Returns the smallest array that broadcasts to this one."""
    for axis in range(array.ndim):
        first = array[(*[slice(None)] * axis, slice(1))]
        array = first if (array == first).all() else array
    return array
