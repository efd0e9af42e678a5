"""Ways to prepare the inputs of a node that several families share."""

from typing import TypeAlias

import numpy as np

from ... import ops
from ..._builder.extents import Size
from ..._builder.value import Value
from ..._types import Array, kind_of
from .._node import Node

# Work on a constant stays in NumPy. So weights remain constants, which the compiler can pack, and may have types that
# it lacks.
Data: TypeAlias = Value | Array


def widen(x: Value) -> Value:
    """Makes float32 of the narrower floats, so that a formula rounds only once."""
    return x.astype(np.float32) if kind_of(x.dtype) == "f" and x.dtype.itemsize < 4 else x


def along(rank: int, axis: int) -> tuple[int, ...]:
    """Returns the argument of `reshape` that lays a vector along one axis of a tensor."""
    return (-1,) + (1,) * (rank - axis - 1)


def take(data: Data, indices: Data, axis: int) -> Data:
    if isinstance(data, Value) or isinstance(indices, Value):
        return ops.take(data, indices, axis)
    return np.take(data, indices, axis)


def count_to(size: Size) -> Data:
    return np.arange(size) if isinstance(size, int) else ops.arange(size)


def choice(node: Node, attribute: str, *allowed: str) -> str:
    """Returns a text attribute. The first of `allowed` stands in where the opset lacks it."""
    text: str = node.attribute(attribute, allowed[0])
    if text not in allowed:
        node.refuse(f"there is no {attribute} {text!r}")
    return text
