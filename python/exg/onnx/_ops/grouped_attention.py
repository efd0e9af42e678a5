"""ONNX Runtime's GroupQueryAttention.

Each entry of a batch has a length of its own, which `seqlens_k` gives, and its new tokens are the last rows within
that. So the present is the past, lengthened to `total_sequence_length` if it is shorter, with those rows overwritten.
That is a concatenation and an update, which the compiler can do in place.

The rows, the mask and all checks follow from the lengths alone. They are the same ops in each layer of a model, of
which the compiler keeps one, and need no cache to have been written.
"""

from dataclasses import dataclass, replace

import numpy as np

from ... import ops
from ..._builder.extents import Size, max_size, same
from ..._builder.gathers import scatter
from ..._builder.sizes import admit
from ..._builder.tracing import to_value
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import Outputs, operator
from ._heads import Attention, count_heads, read_length, shaped, split_heads
from .rotary import Rotation

_QUERY, _KEY, _VALUE, _PAST_KEY, _PAST_VALUE, _LAST_ROWS, _TOTAL, _COSINES, _SINES = range(9)
_POSITIONS, _BIAS, _SINKS, _KEY_SCALE, _VALUE_SCALE, _QUERY_NORM, _KEY_NORM, _QUERY_LENGTHS = range(9, 17)
_SCORES = 3


@dataclass(frozen=True)
class _Rows:
    """Where the tokens lie in the cache."""

    # No entry of the batch has more.
    total: Size
    # For each entry, the first new row and the end of its tokens.
    starts: Value
    ends: Value
    # The row of each new token, as [batch, length].
    new: Value


@operator(
    "com.microsoft.GroupQueryAttention",
    limits="no quantized cache, `sliding_window_cache`, `q_norm_weight` or `k_norm_weight`",
    fixes="The widths of the query, key and value",
)
def group_query_attention(node: Node) -> Outputs:
    _refuse_unsupported(node)
    heads, groups = count_heads(node, "num_heads"), count_heads(node, "kv_num_heads")
    if heads % groups:
        raise ValueError(f"{heads} heads of queries cannot share {groups} heads of keys")
    # Packed queries and keys are rotated as one.
    *rotated, value = _read_heads(node, heads, groups)
    batch, length, _, size = rotated[0].shape
    past_key = past_value = None
    if node.has_input(_PAST_KEY) or node.has_input(_PAST_VALUE):
        past_key = shaped(node, _PAST_KEY, batch, groups, None, size)
        past_value = shaped(node, _PAST_VALUE, *past_key.shape)
    rows = _find_rows(node, batch, length, 0 if past_key is None else past_key.shape[2])
    if node.attribute("do_rotary"):
        rotation = _find_rotation(node, rows)
        rotated = [x if same(x.shape[1], 0) else rotation.apply(x) for x in rotated]
    query, key = ops.split(rotated[0], [heads], 2) if len(rotated) == 1 else rotated
    present = [_store(past_key, ops.swapaxes(key, 1, 2), rows), _store(past_value, ops.swapaxes(value, 1, 2), rows)]
    # A single sequence leaves out its padding, where those of a batch must mask it.
    is_trimmed = same(batch, 1) and _SCORES not in node.read
    if is_trimmed:
        rows = replace(rows, total=ops.to_size(rows.ends.reshape(()), at_most=rows.total))
    key, value = (cache[:, :, ops.span(0, rows.total)] for cache in present)
    bias = shaped(node, _BIAS, None, None, length, None) if node.has_input(_BIAS) else None
    attention = Attention(
        ops.swapaxes(query, 1, 2),
        key,
        value,
        node.attribute("scale"),
        is_seen=_find_seen(node, rows),
        bias=None if bias is None else bias[..., ops.span(0, rows.total)],
        softcap=max(node.attribute("softcap"), 0.0),
        sinks=_read_sinks(node, heads),
        is_used=None if is_trimmed else ops.arange(rows.total) < rows.ends[:, None],
    )
    return [attention.output(), *present, _report_scores(node, attention, rows) if _SCORES in node.read else None]


def _refuse_unsupported(node: Node) -> None:
    node.refuse_attributes("k_quant_type", "v_quant_type", "kv_cache_bit_width", "sliding_window_cache")
    node.refuse_inputs(_KEY_SCALE, _VALUE_SCALE, _QUERY_NORM, _KEY_NORM)
    if node.has_input(_PAST_KEY) and (dtype := node.tensor(_PAST_KEY).dtype) != node.tensor(_QUERY).dtype:
        kind = "cache" if kind_of(dtype) == "f" else "quantized cache"
        node.refuse(f"a {kind} of {dtype} is not supported; it must have the element type of the query")


def _read_heads(node: Node, heads: int, groups: int) -> list[Value]:
    """Returns the queries and keys, together if they are packed, and the values, as [batch, length, heads, size]."""
    if not node.has_input(_KEY) and not node.has_input(_VALUE):
        return ops.split(split_heads(node.input(_QUERY), heads + 2 * groups), [heads + groups], 2)
    query = split_heads(node.input(_QUERY), heads)
    batch, length, _, size = query.shape
    # A layer that reads the cache of another has no new keys.
    keys = 0 if node.has_input(_PAST_KEY) and same(node.tensor(_KEY).shape[1:2], (0,)) else length
    others = (shaped(node, position, batch, keys, groups * size) for position in (_KEY, _VALUE))
    return [query, *(x.reshape(batch, keys, groups, size) for x in others)]


def _find_rows(node: Node, batch: Size, length: Size, past: Size) -> _Rows:
    is_chunked = node.has_input(_QUERY_LENGTHS)
    total = read_length(node, _TOTAL, at_most=None if is_chunked else past + length)
    message = "total_sequence_length is {}, but there are {} new tokens and {} past ones"
    admit((total >= length) & (is_chunked or total <= past + length), message, total, length, past)
    ends = node.input(_LAST_ROWS).astype(np.int64).reshape(batch) + 1
    if is_chunked:
        counts = shaped(node, _QUERY_LENGTHS, batch)
        starts = ends - counts
        fits = (counts >= 0) & (counts <= length) & (starts <= ops.min_size(past, max_size(total, past) - length))
        ops.require(fits, "query_seqlens must be from 0 to the number of new tokens, and leave room for all of them")
    else:
        # Only a first prompt may be padded.
        starts = ops.where(to_value(total == length), 0, ends - length)
    is_valid = (starts >= 0) & (ends > 0) & (ends <= total)
    ops.require(is_valid, "seqlens_k + 1 must count the new tokens, and be at most total_sequence_length")
    return _Rows(total, starts, ends, starts[:, None] + ops.arange(length))


def _find_rotation(node: Node, rows: _Rows) -> Rotation:
    positions, (batch, length) = rows.new, rows.new.shape
    if node.has_input(_POSITIONS):
        positions = shaped(node, _POSITIONS, batch, None)[:, ops.span(0, length)].astype(np.int64)
        if not node.has_input(_QUERY_LENGTHS):
            # A first prompt counts on from the first position of its first entry.
            positions = ops.where(to_value(rows.total == length), positions[:1, :1] + rows.new, positions)
    if node.has_input(_QUERY_LENGTHS):
        # Padding may lie beyond the tables.
        positions = ops.where(rows.new < rows.ends[:, None], positions, 0)
    is_interleaved = bool(node.attribute("rotary_interleaved"))
    return Rotation(node.input(_COSINES), node.input(_SINES), positions, is_interleaved=is_interleaved)


def _store(past: Value | None, new: Value, rows: _Rows) -> Value:
    if past is None:
        return new
    batch, groups, length, size = new.shape
    if same(length, 0):
        return past
    growth = ops.zeros((batch, groups, max_size(rows.total - past.shape[2], 0), size), new.dtype)
    cache = ops.concatenate([past, growth], 2)
    if same(batch, 1):
        return cache.at[:, :, ops.span(rows.starts.reshape(()), length)].set(new)
    return scatter(cache, rows.new, 2, new, batch_dims=1)


def _find_seen(node: Node, rows: _Rows) -> Value:
    keys, window = ops.arange(rows.total), node.attribute("local_window_size")
    if window < 1 and window != -1:
        node.refuse(f"local_window_size must be -1 or at least 1, but is {window}")
    if not node.attribute("causal"):
        if window != -1 or node.has_input(_QUERY_LENGTHS):
            node.refuse("local_window_size and query_seqlens need causal = 1")
        return keys < rows.ends[:, None, None, None]
    # Padding sees what the last token does.
    queries = ops.minimum(rows.new, rows.ends[:, None] - 1)[:, None, :, None]
    return keys <= queries if window == -1 else (keys <= queries) & (keys > queries - window)


def _read_sinks(node: Node, heads: int) -> Value | None:
    if node.has_input(_SINKS):
        return shaped(node, _SINKS, heads)
    return ops.zeros(1) if node.attribute("smooth_softmax") == 1 else None


def _report_scores(node: Node, attention: Attention, rows: _Rows) -> Value:
    if (stage := node.attribute("qk_output")) not in (1, 2):
        node.refuse(f"the output 'output_qk' needs a qk_output of 1 or 2, not {stage}")
    assert attention.is_seen is not None
    scores = ops.where(attention.is_seen, attention.scores(), 0) if stage == 1 else attention.weights()
    return scores.astype(attention.query.dtype)
