"""ONNX Runtime's GroupQueryAttention."""

import numpy as np

from ... import ops
from ..._builder.extents import Size, fixed, max_size, same
from ..._builder.gathers import scatter
from ..._builder.sizes import admit
from ..._builder.tracing import to_value
from ..._builder.value import Value
from .._node import Node
from .._registry import Outputs, operator
from .rotary import Rotation

_QUERY, _KEY, _VALUE, _PAST_KEY, _PAST_VALUE, _LAST_ROWS, _TOTAL, _COSINES, _SINES = range(9)


@operator("com.microsoft.GroupQueryAttention", fixes="The size of a head")
def group_query_attention(node: Node) -> Outputs:
    if any(map(node.has_input, range(9, 17))) or not node.has_input(_PAST_KEY) or node.has_input(_KEY):
        node.refuse("only packed inputs with a past are supported")
    for name in ("softcap", "sliding_window_cache", "kv_cache_bit_width"):
        if node.attribute(name):
            node.refuse(f"the attribute {name!r} is not supported")
    if node.attribute("local_window_size") > 0 or node.attribute("smooth_softmax") == 1 or not node.attribute("causal"):
        node.refuse("only plain causal attention is supported")
    heads, groups, x = node.attribute("num_heads"), node.attribute("kv_num_heads"), node.input(_QUERY)
    batch, length, size = *x.shape[:2], fixed(x.shape[2:])[0] // (heads + 2 * groups)
    x = x.reshape(batch, length, heads + 2 * groups, size)
    past = node.tensor(_PAST_KEY).shape[2]
    (total,) = node.sizes(_TOTAL, at_most=past + length) or []
    message = "total_sequence_length is {}, but there are {} new tokens and {} past ones"
    admit((total >= length) & (total <= past + length), message, total, length, past)
    ends = node.input(_LAST_ROWS).astype(np.int64).reshape(batch) + 1
    starts = ops.where(to_value(total == length), 0, ends - length)
    ops.require((ends > 0) & (ends <= total) & (starts >= 0), "seqlens_k is out of range")
    rows = starts[:, None] + ops.arange(length)
    turned, value = ops.split(x, [heads + groups], 2)
    if node.attribute("do_rotary"):
        is_interleaved = bool(node.attribute("rotary_interleaved"))
        turned = Rotation(node.input(_COSINES), node.input(_SINES), rows, is_interleaved=is_interleaved).apply(turned)
    query, key, value = (ops.swapaxes(part, 1, 2) for part in (*ops.split(turned, [heads], 2), value))
    growth = max_size(total - past, 0)
    key = _store(node.input(_PAST_KEY), key, growth, starts, rows)
    value = _store(node.input(_PAST_VALUE), value, growth, starts, rows)
    is_seen = ops.arange(total) <= rows.reshape(batch, 1, 1, length, 1)
    query = query.reshape(batch, groups, heads // groups, length, size)
    keys, values = (cache[:, :, None, ops.span(0, total)] for cache in (key, value))
    y = ops.attention(query, keys, values, is_seen, scale=node.attribute("scale") or None)
    return [ops.moveaxis(y, 3, 1).reshape(batch, length, heads * size), key, value]


def _store(past: Value, new: Value, growth: Size, starts: Value, rows: Value) -> Value:
    grown = ops.concatenate([past, ops.zeros((*new.shape[:2], growth, new.shape[3]), new.dtype)], 2)
    if same(new.shape[0], 1):
        return grown.at[:, :, ops.span(starts.reshape(()), new.shape[2])].set(new)
    return scatter(grown, rows, 2, new, batch_dims=1)
