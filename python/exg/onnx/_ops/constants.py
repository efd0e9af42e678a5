"""Operators that make a tensor from attributes, shapes and scalars."""

import math

import numpy as np

from ... import ops
from ..._builder.value import Value
from ..._types import Array, kind_of
from .._node import Node
from .._registry import operator


@operator("Constant")
def constant(node: Node) -> Array:
    if len(node.proto.attribute) != 1:
        node.refuse("a constant must have one attribute")
    name = node.proto.attribute[0].name
    dtype = {"value_float": np.float32, "value_int": np.int64}.get(name.removesuffix("s"))
    return np.asarray(node.attribute(name), dtype)


@operator("Shape")
def shape(node: Node) -> Array:
    return np.array(node.tensor(0).shape[node.attribute("start", 0) : node.attribute("end", None)], np.int64)


@operator("Size")
def size(node: Node) -> Array:
    return np.array(math.prod(node.tensor(0).shape), np.int64)


@operator("ConstantOfShape")
def constant_of_shape(node: Node) -> Value:
    return ops.full(node.integers(0) or (), node.attribute("value", np.zeros(1, np.float32)).reshape(()))


@operator("EyeLike")
def eye_like(node: Node) -> Value:
    rows, columns = node.tensor(0).shape
    is_one = ops.arange(rows)[:, None] + int(node.attribute("k")) == ops.arange(columns)
    return is_one.astype(node.dtype("dtype", node.tensor(0).dtype))


@operator("Range")
def range_(node: Node) -> Value:
    start, limit, delta = (node.static(position).item() for position in range(3))
    if delta == 0:
        node.refuse("the step is 0")
    dtype = node.tensor(0).dtype
    count = math.ceil((limit - start) / delta) if kind_of(dtype) == "f" else -((start - limit) // delta)
    wide = np.float32 if kind_of(dtype) == "f" and dtype.itemsize < 4 else dtype
    first, step = (node.input(position).reshape(()).astype(wide) for position in (0, 2))
    return (first + ops.arange(max(count, 0)).astype(wide) * step).astype(dtype)
