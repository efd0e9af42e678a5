"""ONNX Runtime's MultiHeadAttention, and its Attention, which also projects its input."""

import numpy as np

from ... import ops
from ..._builder.extents import Size, fixed, same
from ..._builder.sizes import admit
from ..._builder.tracing import to_value
from ..._builder.value import Value
from .._node import Node
from .._registry import Outputs, operator
from ._heads import Attention, count_heads, read_length, shaped, split_heads
from ._operands import widen

# The inputs of MultiHeadAttention.
_QUERY, _KEY, _VALUE, _BIAS, _MASK, _SCORE_BIAS, _PAST_KEY, _PAST_VALUE, _PAST_LENGTH, _BEAMS = range(10)
# Those of Attention. It has its `_SCORE_BIAS` at the same position.
_INPUT, _WEIGHTS, _INPUT_BIAS, _MASK_INDEX, _PAST, _, _SHARED_PAST_LENGTH = range(7)
_WIDTHS = "The widths of the query, key and value"


@operator(
    "com.microsoft.MultiHeadAttention",
    limits="no packed inputs of rank 5 or `cache_indirection`",
    fixes=_WIDTHS,
)
def multi_head_attention(node: Node) -> Outputs:
    node.refuse_inputs(_BEAMS)
    if any(node.has_input(position) and len(node.tensor(position).shape) == 5 for position in (_QUERY, _KEY)):
        node.refuse("packed queries, keys and values are not supported")
    query, *present = _read_heads(node)
    past: Size = 0
    new = present[0].shape[2]
    if any(map(node.has_input, (_PAST_KEY, _PAST_VALUE, _PAST_LENGTH))):
        past, present = _extend_cache(node, *present)
    key, value = (cache[:, :, ops.span(0, past + new)] for cache in present)
    attention = _attend(node, query, key, value, past, _MASK)
    return [attention.output(), *present, _report_scores(attention) if 3 in node.read else None]


def _extend_cache(node: Node, key: Value, value: Value) -> tuple[Size, list[Value]]:
    """Returns the number of past tokens, and the present keys and values."""
    past_key = shaped(node, _PAST_KEY, *key.shape[:2], None, key.shape[3])
    past_value = shaped(node, _PAST_VALUE, *past_key.shape[:3], value.shape[3])
    pairs, rows = [(past_key, key), (past_value, value)], past_key.shape[2]
    if not node.has_input(_PAST_LENGTH):
        return rows, [ops.concatenate(pair, 2) for pair in pairs]
    # The past has room for the new tokens.
    past = read_length(node, _PAST_LENGTH, at_most=rows)
    return past, [cache.at[:, :, ops.span(past, new.shape[2])].set(new) for cache, new in pairs]


def _read_heads(node: Node) -> list[Value]:
    """Returns the queries and the new keys and values with their biases, as [batch, heads, length, size]."""
    heads, query = count_heads(node, "num_heads"), shaped(node, _QUERY, None, None, None)
    batch, (width,) = query.shape[0], fixed(query.shape[2:])
    if len(node.tensor(_KEY).shape) == 4:
        key = shaped(node, _KEY, batch, heads, None, width // heads)
        # These come from a cache, and have their biases already.
        parts, cached = [query], [key, shaped(node, _VALUE, *key.shape[:3], None)]
        value_width = heads * cached[1].shape[3]
    else:
        key = shaped(node, _KEY, batch, None, width)
        parts, cached = [query, key, shaped(node, _VALUE, *key.shape[:2], None)], []
        value_width = parts[2].shape[2]
    if node.has_input(_BIAS):
        biases = ops.split(shaped(node, _BIAS, 2 * width + value_width), [width, 2 * width])
        parts = [part + bias for part, bias in zip(parts, biases, strict=False)]
    return [*(ops.swapaxes(split_heads(part, heads), 1, 2) for part in parts), *cached]


@operator(
    "com.microsoft.Attention", limits="no `do_rotary`, `past_present_share_buffer` or mask of rank 4", fixes=_WIDTHS
)
def projecting_attention(node: Node) -> Outputs:
    node.refuse_inputs(_SHARED_PAST_LENGTH)
    node.refuse_attributes("do_rotary", "past_present_share_buffer")
    query, key, value = _project(node)
    past: Size = 0
    present = None
    if node.has_input(_PAST) or 1 in node.read:
        if not same(key.shape, value.shape):
            raise ValueError("with a past or a present, the keys and the values must have one width")
        present = ops.stack([key, value])
    if present is not None and node.has_input(_PAST):
        cache = shaped(node, _PAST, *present.shape[:3], None, present.shape[4])
        past, present = cache.shape[3], ops.concatenate([cache, present], 3)
        key, value = present[0], present[1]
    return [_attend(node, query, key, value, past, _MASK_INDEX).output(), present]


def _project(node: Node) -> list[Value]:
    """Returns the queries and the new keys and values, as [batch, heads, length, size]."""
    x, heads = shaped(node, _INPUT, None, None, None), count_heads(node, "num_heads")
    projected = widen(x) @ shaped(node, _WEIGHTS, x.shape[2], None)
    (width,) = fixed(projected.shape[2:])
    if node.has_input(_INPUT_BIAS):
        projected += shaped(node, _INPUT_BIAS, width)
    widths = node.attribute("qkv_hidden_sizes", None) or [width // 3] * 3
    if len(widths) != 3 or min(widths) < 1 or widths[0] != widths[1] or sum(widths) != width:
        raise ValueError(f"cannot split {width} columns of weights into queries, keys and values of {widths}")
    parts = ops.split(projected.astype(x.dtype), [widths[0], 2 * widths[0]], 2)
    return [ops.swapaxes(split_heads(part, heads), 1, 2) for part in parts]


def _attend(node: Node, query: Value, key: Value, value: Value, past: Size, mask: int) -> Attention:
    """The keys and values start with `past` earlier ones. `mask` is the position of that input."""
    (batch, _, length, _), total = query.shape, key.shape[2]
    bias = shaped(node, _SCORE_BIAS, None, None, length, total) if node.has_input(_SCORE_BIAS) else None
    if node.has_input(mask):
        # Padding is only made unlikely, so a query that has nothing else sees it.
        filler = np.float32(node.attribute("mask_filter_value"))
        penalty = ops.where(_find_tokens(node, mask, batch, length, total), np.float32(0), filler)
        bias = penalty if bias is None else bias + penalty
    is_seen = None
    if node.attribute("unidirectional") == 1:
        queries = ops.arange(length).reshape(1, 1, length, 1)
        is_seen = ops.arange(total) <= queries + past
        if not same(total, past + length):
            # ONNX Runtime hides nothing from the last query.
            is_seen |= queries == length - 1
    return Attention(query, key, value, node.attribute("scale"), is_seen, bias)


def _find_tokens(node: Node, position: int, batch: Size, length: Size, total: Size) -> Value:
    """Returns which keys are no padding, with rank 4."""
    mask = node.input(position)
    if mask.ndim == 3:
        return shaped(node, position, batch, length, total)[:, None] > 0
    if mask.ndim == 2:
        return ops.broadcast_to(mask, (batch, total))[:, None, None] > 0
    if mask.ndim != 1:
        node.refuse(f"a mask of rank {mask.ndim} is not supported")
    # It holds the end of each entry's tokens, and then nothing, their starts, or offsets that only GPUs need.
    (count,), keys = mask.shape, ops.arange(total)
    is_known = (count == batch) | (count == 2 * batch) | (count == 3 * batch + 2)
    admit(is_known, "a mask of {} lengths does not suit a batch of {}", count, batch)
    starts = ops.where(to_value(count == 2 * batch), mask[ops.span(count - batch, batch)], 0)
    return ((keys >= starts[:, None]) & (keys < mask[ops.span(0, batch)][:, None]))[:, None, None]


def _report_scores(attention: Attention) -> Value:
    scores = attention.scores()
    if attention.is_seen is not None:
        scores = ops.where(attention.is_seen, scores, float(np.finfo(np.float32).min))
    return scores.astype(attention.query.dtype)
