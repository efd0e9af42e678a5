"""What ONNX Runtime's attention operators share."""

from dataclasses import dataclass

import numpy as np

from ... import ops
from ..._builder.extents import Size, fixed, same
from ..._builder.sizes import admit_equal, check_broadcasts
from ..._builder.value import Value
from .._node import Node
from ._operands import widen


def count_heads(node: Node, attribute: str) -> int:
    heads: int = node.attribute(attribute)
    if heads < 1:
        node.refuse(f"{attribute} must be at least 1, but is {heads}")
    return heads


def split_heads(x: Value, heads: int) -> Value:
    """Makes [batch, length, heads, size] of [batch, length, heads * size]."""
    if x.ndim != 3 or (width := fixed(x.shape[2:])[0]) % heads:
        raise ValueError(f"cannot split the shape {x.shape} into {heads} heads")
    return x.reshape(*x.shape[:2], heads, width // heads)


def shaped(node: Node, position: int, *shape: Size | None) -> Value:
    """Returns an input that must have this shape, in which None is any size."""
    x, role = node.input(position), node.describe(position)
    wanted = [actual if size is None else size for size, actual in zip(shape, x.shape, strict=False)]
    if x.ndim != len(shape) or not admit_equal(x.shape, wanted, f"{role} and the other inputs"):
        spelled = ", ".join("any" if size is None else str(size) for size in shape)
        raise ValueError(f"{role} must have the shape ({spelled}), but has {x.shape}")
    return x


def read_length(node: Node, position: int, at_most: Size | None) -> Size:
    lengths = node.sizes(position, at_most=at_most) or []
    if len(lengths) != 1:
        raise ValueError(f"{node.describe(position)} must be one number, but has {len(lengths)}")
    return lengths[0]


@dataclass(frozen=True)
class Attention:
    """Attention in which consecutive heads of queries may share a head of keys, which is then read where it lies."""

    # These are [batch, heads, length, size], the last two perhaps with fewer heads.
    query: Value
    key: Value
    value: Value
    # 0 stands for the inverse root of the size.
    scale: float
    # These have rank 4, and broadcast to [batch, heads, queries, keys].
    is_seen: Value | None = None
    bias: Value | None = None
    # Unless it is 0, a tanh keeps the scores within this, before the bias is added.
    softcap: float = 0.0
    # For each head, a further score that takes part in the softmax but has no value.
    sinks: Value | None = None
    # [batch, keys]: false for padding, which may hold anything.
    is_used: Value | None = None

    def output(self) -> Value:
        """Returns [batch, queries, heads * size]."""
        (batch, heads, length, _), value = self.query.shape, self._cleared(self.value)
        if self.softcap or self.sinks is not None:
            y = (self._grouped(self.weights()) @ value).astype(value.dtype)
        else:
            query, key = self._grouped_query(), self._keys()
            mask = None if (found := self._mask()) is None else self._grouped(found)
            y = ops.attention(query, key, value, mask, scale=self.scale or None)
            y = y if mask is None or self.bias is None else _zero_if_blind(y, mask)
        return ops.moveaxis(y, 3, 1).reshape(batch, length, heads * value.shape[4])

    def scores(self) -> Value:
        """Returns [batch, heads, queries, keys], with the bias, whether or not a query sees a key."""
        products = self._grouped(widen(self.query)) @ ops.swapaxes(widen(self._keys()), 3, 4)
        scores = products.reshape(self._shape) * (self.scale or float(int(self.query.shape[3]) ** -0.5))
        if self.softcap:
            scores = ops.tanh(scores / self.softcap) * self.softcap
        if self.bias is None:
            return scores
        check_broadcasts(self.bias.shape, self._shape)
        return scores + self.bias

    def weights(self) -> Value:
        """Returns the softmax of the scores that are seen."""
        scores = self.scores() if self.is_seen is None else ops.where(self.is_seen, self.scores(), -np.inf)
        if self.sinks is None:
            return _zero_if_blind(ops.softmax(scores), scores)
        sinks = self.sinks.astype(scores.dtype).reshape(-1, 1, 1)
        highest = ops.maximum(scores.max(-1, keepdims=True), sinks)
        powers = ops.exp(scores - highest)
        return powers / (powers.sum(-1, keepdims=True) + ops.exp(sinks - highest))

    @property
    def _shape(self) -> tuple[Size, ...]:
        return (*self.query.shape[:3], self.key.shape[2])

    def _mask(self) -> Value | None:
        if self.bias is None:
            return self.is_seen
        check_broadcasts(self.bias.shape, self._shape)
        bias = self.bias
        if bias.dtype != self.query.dtype == np.float16:
            # Rounding to infinity would make NaN of a query all of whose keys are padding.
            bias = ops.maximum(bias, float(np.finfo(np.float16).min))
        return bias if self.is_seen is None else ops.where(self.is_seen, bias, -np.inf)

    def _grouped_query(self) -> Value:
        """Splits the heads in the order in which queries are made, so that a product can read through the transpose."""
        rows = ops.swapaxes(self.query, 1, 2)
        heads, groups = fixed((rows.shape[2], self.key.shape[1]))
        return ops.moveaxis(rows.reshape(*rows.shape[:2], groups, heads // groups, rows.shape[3]), 1, 3)

    def _keys(self) -> Value:
        """Without a bias, the scores of the padding are replaced, whatever its keys are."""
        return self._grouped(self.key) if self.bias is None else self._cleared(self.key)

    def _cleared(self, x: Value) -> Value:
        """A weight of 0 hides no NaN. As the last step before a product, this is done as the product reads."""
        rows = self._grouped(x)
        return rows if self.is_used is None else ops.where(self.is_used[:, None, None, :, None], rows, 0)

    def _grouped(self, x: Value) -> Value:
        """Splits the axis of the heads, so that the keys broadcast along its second part."""
        heads, groups = fixed((self.query.shape[1], self.key.shape[1]))
        if not isinstance(x.shape[1], int):
            x = ops.broadcast_to(x, (x.shape[0], heads, *x.shape[2:]))
        split = (groups, heads // groups) if same(x.shape[1], heads) else (x.shape[1], 1)
        return x.reshape(x.shape[0], *split, *x.shape[2:])


def _zero_if_blind(y: Value, scores: Value) -> Value:
    """A query whose bias hides every key gives 0, as in ONNX. The dialect's NaN would spread to the other tokens."""
    return ops.where((scores == -np.inf).all(-1, keepdims=True), 0, y)
