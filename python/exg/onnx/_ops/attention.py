"""Attention. Its common forms are the dialect's op, and the others are ONNX's function body."""

import numpy as np

from ... import ops
from ..._builder.extents import Size, fixed, same
from ..._builder.value import Value
from .._functions import expand
from .._node import Node
from .._registry import Outputs, operator

_MASK, _PAST_KEY, _PAST_VALUE, _KEY_LENGTHS = range(3, 7)


@operator("Attention", fixes="The numbers of heads")
def attention(node: Node) -> Outputs:
    if not _is_common(node):
        return expand(node)
    query = _split_heads(node, 0, "q_num_heads")
    key, value = (_split_heads(node, position, "kv_num_heads") for position in (1, 2))
    past: Size = 0
    if node.has_input(_PAST_KEY):
        past = node.tensor(_PAST_KEY).shape[2]
        key = ops.concatenate([node.input(_PAST_KEY), key], 2)
        value = ops.concatenate([node.input(_PAST_VALUE), value], 2)
    (batch, _, length, _), keys = query.shape, key.shape[2]
    heads, groups = fixed((query.shape[1], key.shape[1]))
    if heads % groups:
        raise ValueError(f"{heads} heads of queries cannot share {groups} heads of keys")

    def grouped(x: Value) -> Value:
        """Gives the heads that share their keys an axis, along which the keys broadcast."""
        split = (groups, heads // groups) if int(x.shape[1]) == heads else (x.shape[1], 1)
        return x.reshape(x.shape[0], *split, *x.shape[2:])

    is_causal, mask = bool(node.attribute("is_causal")), _read_mask(node, keys)
    if is_causal and (not same(past, 0) or mask is not None):
        is_seen = ops.arange(keys) <= ops.arange(length).reshape(1, 1, length, 1) + past
        mask, is_causal = is_seen if mask is None else ops.where(is_seen, mask, -np.inf), False
    operands = map(grouped, (query, key, value) if mask is None else (query, key, value, mask))
    y = ops.attention(*operands, scale=node.attribute("scale", None), causal=is_causal)
    y = y.reshape(batch, heads, length, value.shape[3])
    if mask is not None and node.has_input(_MASK):
        # A query that sees no key gives 0 in ONNX, and NaN in the dialect.
        y = ops.where((mask == -np.inf).all(-1, keepdims=True), 0, y)
    if len(node.tensor(0).shape) == 3:
        y = ops.swapaxes(y, 1, 2).reshape(batch, length, heads * value.shape[3])
    return [y, key, value, None]


def _is_common(node: Node) -> bool:
    """For narrow floats the body also prescribes where to round."""
    dtype = node.tensor(0).dtype
    return (
        dtype.itemsize >= 4
        and node.tensor(2).dtype == node.dtype("softmax_precision", dtype) == dtype
        and not (node.has_output(3) or node.has_input(_KEY_LENGTHS) or node.attribute("softcap"))
        and node.attribute("left_window_size", -1) == node.attribute("right_window_size", -1) == -1
    )


def _split_heads(node: Node, position: int, attribute: str) -> Value:
    """Returns an input as [batch, heads, length, size]."""
    x = node.input(position)
    if x.ndim == 4:
        return x
    heads = node.attribute(attribute)
    if x.ndim != 3 or heads < 1 or (x.shape[2] % heads == 0) is False:
        raise ValueError(f"cannot split the shape {x.shape} into {heads} heads")
    return ops.swapaxes(x.reshape(*x.shape[:2], heads, x.shape[2] // heads), 1, 2)


def _read_mask(node: Node, keys: Size) -> Value | None:
    """Returns what is added to the scores, with rank 4. Keys beyond the mask's end are hidden."""
    if not node.has_input(_MASK):
        return None
    mask, dtype = node.input(_MASK), node.tensor(0).dtype
    mask = ops.where(mask, np.zeros((), dtype), -np.inf) if mask.dtype == bool else mask.astype(dtype)
    mask = mask.reshape((1,) * (4 - mask.ndim) + mask.shape)
    missing = keys - mask.shape[3]
    return mask if same(missing, 0) else ops.pad(mask, [(0, 0), (0, 0), (0, 0), (0, missing)], constant_values=-np.inf)
