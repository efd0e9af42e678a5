"""Operators that make a tensor from attributes, shapes and scalars."""

import math

import numpy as np

from ... import ops
from ..._builder.dtypes import INT64
from ..._builder.extents import ceil_divide, max_size, same, to_real
from ..._builder.value import Value
from ..._types import Array, kind_of
from .._node import Node
from .._registry import operator
from .._tensors import Contents, from_elements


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
def constant_of_shape(node: Node) -> Value:
    return ops.full(node.sizes(0) or (), node.attribute("value", np.zeros(1, np.float32)).reshape(()))


@operator("EyeLike")
def eye_like(node: Node) -> Value:
    rows, columns = node.tensor(0).shape
    is_one = ops.arange(rows)[:, None] + int(node.attribute("k")) == ops.arange(columns)
    return is_one.astype(node.dtype("dtype", node.tensor(0).dtype))


@operator("Range")
def range_(node: Node) -> Value:
    (start,), (limit,), (delta,) = map(node.numbers, range(3))
    if same(delta, 0):
        raise ValueError("the step is 0")
    dtype = node.tensor(0).dtype
    if kind_of(dtype) == "f":
        count = math.ceil((to_real(limit) - to_real(start)) / to_real(delta))
    else:
        count = ceil_divide(limit - start, delta)
    wide = np.float32 if kind_of(dtype) == "f" and dtype.itemsize < 4 else dtype
    first, step = (node.input(position).reshape(()).astype(wide) for position in (0, 2))
    return (first + ops.arange(max_size(count, 0)).astype(wide) * step).astype(dtype)
