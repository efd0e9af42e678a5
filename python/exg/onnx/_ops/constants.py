"""Operators that make a tensor from attributes, shapes and scalars."""

import math
from collections.abc import Hashable

import numpy as np

from ... import ops
from ..._builder.data_sizes import shared_size
from ..._builder.dtypes import INT64
from ..._builder.extents import Size, ceil_divide, identity, max_size, same, to_real
from ..._builder.sizes import admit
from ..._builder.tracing import to_value
from ..._builder.value import Value
from ..._types import Array, kind_of
from .._node import Node
from .._numbers import is_unsettled, to_count
from .._registry import operator
from .._tensors import Contents, Tensor, from_elements


@operator("Constant")
def constant(node: Node) -> Array:
    if len(node.proto.attribute) != 1:
        node.refuse("a constant must have one attribute")
    name = node.proto.attribute[0].name
    dtype = {"value_float": np.float32, "value_int": np.int64}.get(name.removesuffix("s"))
    return np.asarray(node.attribute(name), dtype)


@operator("Shape")
def shape(node: Node) -> Contents:
    sizes = node.tensor(0).shape[node.attribute("start", 0) : node.attribute("end", None)]
    return from_elements(sizes, (len(sizes),), INT64)


@operator("Size")
def size(node: Node) -> Contents:
    return from_elements([node.tensor(0).data.size], (), INT64)


@operator("ConstantOfShape")
def constant_of_shape(node: Node) -> Tensor:
    fill = node.attribute("value", np.zeros(1, np.float32)).reshape(())
    return Tensor(ops.full(node.sizes(0) or (), fill), fill=fill.item())


@operator("EyeLike")
def eye_like(node: Node) -> Value:
    rows, columns = node.tensor(0).shape
    is_one = ops.arange(rows)[:, None] + int(node.attribute("k")) == ops.arange(columns)
    return is_one.astype(node.dtype("dtype", node.tensor(0).dtype))


@operator("Range")
def range_(node: Node) -> Value:
    dtype = node.tensor(0).dtype
    count = _count_floats(node) if kind_of(dtype) == "f" else _count_integers(node)
    wide = np.float32 if kind_of(dtype) == "f" and dtype.itemsize < 4 else dtype
    first, step = (node.input(position).reshape(()).astype(wide) for position in (0, 2))
    return (first + ops.arange(count).astype(wide) * step).astype(dtype)


def _count_integers(node: Node) -> Size:
    (start,), (limit,), (delta,) = map(node.numbers, range(3))
    admit(delta != 0, "the step is 0")
    if isinstance(delta, int):
        return ceil_divide(to_count(limit - start if delta > 0 else start - limit), abs(delta))
    if not any(map(is_unsettled, (start, limit, delta))):
        return max_size(ceil_divide(limit - start, delta), 0)
    count = -(to_value(start - limit) // to_value(delta))
    return shared_size(("range", identity((start, limit, delta))), ops.maximum(count, 0), None)


def _count_floats(node: Node) -> Size:
    tensors = [node.tensor(position) for position in range(3)]
    if all(tensor.is_known or node.is_fixed(position) for position, tensor in enumerate(tensors)):
        (start,), (limit,), (delta,) = map(node.numbers, range(3))
        admit(not same(delta, 0), "the step is 0")
        return max_size(math.ceil((to_real(limit) - to_real(start)) / to_real(delta)), 0)
    start, limit, delta = (tensor.value().reshape(()).astype(np.float64) for tensor in tensors)
    ops.require(delta != 0, "the step is 0")
    count = ops.ceil((limit - start) / delta).astype(INT64)
    return shared_size(("range", *map(_identify, tensors)), ops.maximum(count, 0), None)


def _identify(tensor: Tensor) -> Hashable:
    return tensor.data._ssa.name if isinstance(tensor.data, Value) else tensor.data.item()
