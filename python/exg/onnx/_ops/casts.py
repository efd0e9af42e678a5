"""Conversions between element types."""

import numpy as np

from ... import ops
from ..._builder.tracing import emit, reinterpret
from ..._builder.value import Value
from ..._types import DType, kind_of
from .._node import Node
from .._registry import Output, operator
from .._tensors import is_supported, require_supported
from . import _nibbles


@operator("Cast")
def cast(node: Node) -> Output:
    return _convert(node, node.dtype("to"))


@operator("CastLike")
def cast_like(node: Node) -> Output:
    return _convert(node, node.tensor(1).dtype)


def _convert(node: Node, dtype: DType) -> Output:
    """Only the new type rounds. Exporters leave many casts that convert nothing, which ONNX Runtime ignores too."""
    source = node.tensor(0)
    if dtype in (source.dtype, source.data.dtype):
        return source.typed(dtype)
    require_supported(dtype)
    if source.constant is not None and _nibbles.is_sub_byte(source.dtype):
        return _nibbles.store(source.constant, _nibbles.find_depth(source.constant.shape)).astype(dtype)
    # Weights may be stored in types, such as float8, that only NumPy can read.
    if source.constant is not None and not is_supported(source.dtype):
        # Unlike NumPy, exg saturates a float that an integer cannot hold.
        if "float" in source.dtype.name and dtype.kind in "iu":
            return ops.asarray(source.constant, np.float32).astype(dtype)
        with np.errstate(all="ignore"):
            return source.constant.astype(dtype)
    return source.stored().value().astype(dtype)


@operator("BitCast")
def bit_cast(node: Node) -> Value:
    x, dtype = node.input(0), node.dtype("to")
    if x.dtype.itemsize != dtype.itemsize:
        node.refuse(f"{x.dtype} and {dtype} have different widths")
    kinds = {kind_of(x.dtype), kind_of(dtype)}
    if "b" in kinds:
        return x.astype(dtype)
    if kinds <= {"i", "u"} or x.dtype == dtype:
        return reinterpret(x, dtype)
    return emit("arith.bitcast $0 : $type0 to $results", [x], x.shape, dtype)
