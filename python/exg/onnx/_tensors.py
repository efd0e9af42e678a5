"""What the importer knows about each named value of a graph."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import onnx

from .._builder.tracing import to_value
from .._builder.value import Value
from .._types import Array, DType, Shape, TensorType, to_dtype
from ._problems import Unsupported


@dataclass(frozen=True, eq=False)
class Linear:
    """The integer `base * scale + offset`."""

    base: object
    scale: int
    offset: int


@dataclass(frozen=True, eq=False)
class Tensor:
    """A constant, or a value of the graph that is being traced.

    A value that follows from small inputs of the model by shape arithmetic has `specialize`. That returns its contents
    in the present call, and ties the module to those inputs.
    """

    data: Value | Array
    specialize: Callable[[], Array] | None = None
    linear: Linear | None = None

    @property
    def shape(self) -> Shape:
        return self.data.shape

    @property
    def dtype(self) -> DType:
        return self.data.dtype

    @property
    def type(self) -> TensorType:
        return TensorType(self.shape, self.dtype)

    @property
    def constant(self) -> Array | None:
        return None if isinstance(self.data, Value) else self.data

    def value(self) -> Value:
        """Returns the tensor as an operand. A constant is emitted where it is used, so that any region may use it."""
        require_supported(self.dtype)
        return to_value(self.data)

    def static(self) -> Array | None:
        """Returns the contents, if need be by specializing, or None if only running the model gives them."""
        return self.specialize() if self.specialize else self.constant


# A sequence has a length that is known at import, and so is a tuple.
Item: TypeAlias = Tensor | tuple[Tensor, ...]


def is_supported(dtype: DType) -> bool:
    try:
        to_dtype(dtype)
    except TypeError:
        return False
    return True


def require_supported(dtype: DType) -> DType:
    if not is_supported(dtype):
        raise Unsupported(f"the element type {'string' if dtype.kind in 'OSU' else dtype.name} is not supported")
    return dtype


def from_onnx_dtype(code: int) -> DType:
    """Returns the NumPy type for a `TensorProto.DataType`, whether or not exg supports it."""
    try:
        return np.dtype(onnx.helper.tensor_dtype_to_np_dtype(code))
    except KeyError:
        raise Unsupported(f"the element type {code} is not one of ONNX") from None


def to_onnx_type(item: Item) -> onnx.TypeProto:
    if isinstance(item, tuple):
        return onnx.helper.make_sequence_type_proto(to_onnx_type(item[0]) if item else onnx.TypeProto())
    return onnx.helper.make_tensor_type_proto(onnx.helper.np_dtype_to_tensor_dtype(item.dtype), item.shape)


def static_type(type: onnx.TypeProto) -> TensorType | None:
    """Returns a declared type if it is that of a tensor, with all its sizes."""
    declared = type.tensor_type
    sizes = [size.dim_value if size.HasField("dim_value") else -1 for size in declared.shape.dim]
    if not declared.elem_type or not declared.HasField("shape") or any(size < 0 for size in sizes):
        return None
    return TensorType(tuple(sizes), from_onnx_dtype(declared.elem_type))
