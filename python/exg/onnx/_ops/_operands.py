"""Ways to prepare the inputs of a node that several families share."""

import math
from collections.abc import Callable

import numpy as np

from ... import ops
from ..._builder.value import Value
from ..._types import Array, kind_of
from .._node import Node
from .._tensors import Tensor


def widen(x: Value) -> Value:
    """Makes float32 of the narrower floats, so that a formula rounds only once."""
    return x.astype(np.float32) if kind_of(x.dtype) == "f" and x.dtype.itemsize < 4 else x


def along(rank: int, axis: int) -> tuple[int, ...]:
    """Returns the argument of `reshape` that lays a vector along one axis of a tensor."""
    return (-1,) + (1,) * (rank - axis - 1)


def rearrange(tensor: Tensor, move: Callable[[Array], Array]) -> Value:
    """Applies a NumPy function that only moves elements and adds zeros.

    Constant weights are moved now, so that the compiler still sees constants and can pack them.
    """
    if tensor.constant is not None:
        return Tensor(move(tensor.constant)).value()
    sources = move(np.arange(1, math.prod(tensor.shape) + 1).reshape(tensor.shape))
    return ops.take(ops.pad(tensor.value().reshape(-1), (1, 0)), sources)


def choice(node: Node, attribute: str, *allowed: str) -> str:
    """Returns a text attribute. The first of `allowed` stands in where the opset lacks it."""
    text: str = node.attribute(attribute, allowed[0])
    if text not in allowed:
        node.refuse(f"there is no {attribute} {text!r}")
    return text
