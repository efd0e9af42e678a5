"""ONNX Runtime's rotary embedding, which turns pairs of a head's elements by angles that follow from its position."""

import numpy as np

from ... import ops
from ..._builder.extents import fixed
from ..._builder.gathers import gather
from ..._builder.sizes import admit_equal
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from ._heads import count_heads, shaped, split_heads
from ._operands import widen


class Rotation:
    """The rotation of each token. All layers of a model compute the same one, so the compiler keeps only one."""

    def __init__(self, cosines: Value, sines: Value, positions: Value, *, is_interleaved: bool) -> None:
        """The tables are [position, pair], and `positions` is [batch, length]."""
        if cosines.ndim != 2 or not admit_equal(cosines.shape, sines.shape, "cos_cache and sin_cache"):
            raise ValueError(f"cos_cache and sin_cache must be matrices of one shape: {cosines.shape}, {sines.shape}")
        is_listed = (positions >= 0) & (positions < cosines.shape[0])
        ops.require(is_listed, "a position lies outside cos_cache and sin_cache")
        cos, sin = (widen(gather(table, positions, 0))[:, :, None] for table in (cosines, sines))
        (self._pairs,) = fixed(cosines.shape[1:])
        self._axis = 4 if is_interleaved else 3
        # What each element of a pair contributes to the two of the result. A layer then needs no concatenation.
        self._columns = ops.stack([cos, sin], self._axis), ops.stack([-sin, cos], self._axis)

    def apply(self, x: Value) -> Value:
        """Turns the leading elements of the heads of [batch, length, heads, size]."""
        (size,), width = fixed(x.shape[3:]), 2 * self._pairs
        if width > size:
            raise ValueError(f"cannot rotate {width} elements of a head of {size}")
        pairs = x[..., :width].reshape(*x.shape[:3], *self._columns[0].shape[3:])
        first, second = ops.split(pairs, 2, self._axis)
        turned = (first * self._columns[0] + second * self._columns[1]).astype(x.dtype).reshape(*x.shape[:3], width)
        return turned if width == size else ops.concatenate([turned, x[..., width:]], 3)


@operator(
    "com.microsoft.RotaryEmbedding",
    limits="no `is_packed_batching`, and no `scale` but 1",
    fixes="The width of the input and of the tables",
)
def rotary_embedding(node: Node) -> Value:
    node.refuse_attributes("is_packed_batching", "scale")
    x = node.input(0)
    heads = ops.swapaxes(x, 1, 2) if x.ndim == 4 else split_heads(x, _count_heads(node))
    cosines = shaped(node, 2, None, (node.attribute("rotary_embedding_dim") or heads.shape[3]) // 2)
    (batch, length), positions = heads.shape[:2], node.input(1).astype(np.int64)
    if positions.ndim < 2:
        positions = positions.reshape(1, 1) + ops.arange(length)
    else:
        positions = shaped(node, 1, batch, length).astype(np.int64)
    is_interleaved = bool(node.attribute("interleaved"))
    y = Rotation(cosines, node.input(3), positions, is_interleaved=is_interleaved).apply(heads)
    return ops.swapaxes(y, 1, 2) if x.ndim == 4 else y.reshape(x.shape)


def _count_heads(node: Node) -> int:
    """Unless only a part of each head turns, the tables show how large one is."""
    if node.attribute("rotary_embedding_dim"):
        return count_heads(node, "num_heads")
    width, pairs = fixed((node.tensor(0).shape[-1], node.tensor(2).shape[1]))
    return node.attribute("num_heads") or max(width // max(2 * pairs, 1), 1)
