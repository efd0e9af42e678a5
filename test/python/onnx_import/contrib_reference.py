"""ONNX Runtime's own operators in NumPy. Each takes the inputs and attributes of a node, and gives all its outputs."""

import math

import numpy as np


def evaluate(call):
    inputs = [call.inputs.get(position) for position in range(max(call.inputs) + 1)]
    wide = [x.astype(np.float64) if x is not None and x.dtype.kind == "f" else x for x in inputs]
    outputs = OPERATORS[call.op_type](*wide, **call.attributes)
    statistics = {1, 2} if call.op_type.endswith("Normalization") else ()
    return [outputs[i].astype(np.float32 if i in statistics else call.dtype) for i in sorted(call.outputs)]


def to_heads(x, heads):
    return x.reshape(*x.shape[:2], heads, x.shape[2] // heads).swapaxes(1, 2)


def from_heads(x):
    return x.swapaxes(1, 2).reshape(x.shape[0], x.shape[2], -1)


def rotate(x, positions, cos, sin, interleaved):
    pairs, y = cos.shape[1], x.copy()
    real = np.arange(pairs) * (2 if interleaved else 1)
    imaginary = real + (1 if interleaved else pairs)
    turned = (x[..., real] + 1j * x[..., imaginary]) * (cos + 1j * sin)[positions][:, None]
    y[..., real], y[..., imaginary] = turned.real, turned.imag
    return y


def score(query, key, scale):
    return query @ key.swapaxes(2, 3) * (scale or query.shape[3] ** -0.5)


def softmax(scores, is_seen, rest=0):
    powers = np.exp(scores) * is_seen
    return powers / np.maximum(powers.sum(-1, keepdims=True) + rest, 1e-300)


def group_query_attention(*inputs, num_heads, kv_num_heads, **attributes):
    given, get = dict(enumerate(inputs)).get, attributes.get
    if given(1) is None:
        packed = to_heads(given(0), num_heads + 2 * kv_num_heads)
        query, key, value = np.split(packed, [num_heads, num_heads + kv_num_heads], 1)
    else:
        query, key, value = (to_heads(given(i), kv_num_heads if i else num_heads) for i in range(3))
    ends, total, length = given(5) + 1, int(given(6)), query.shape[2]
    is_prompt = total == length and given(16) is None
    starts = 0 * ends if is_prompt else ends - (length if given(16) is None else given(16))
    rows = starts[:, None] + np.arange(length)
    if get("do_rotary"):
        positions = rows if given(9) is None else given(9)[0, 0] + rows if is_prompt else given(9)
        turn = given(7), given(8), get("rotary_interleaved")
        query, key = rotate(query, positions, *turn), rotate(key, positions[:, : key.shape[2]], *turn)
    present = []
    for past, new in (given(3), key), (given(4), value):
        cache = new if past is None else np.pad(past, [(0, 0), (0, 0), (0, max(total - past.shape[2], 0)), (0, 0)])
        for entry, start in enumerate(starts):
            cache[entry, :, start : start + new.shape[2]] = new[entry]
        present.append(cache)
    key, value = (cache[:, :, :total].repeat(num_heads // kv_num_heads, 1) for cache in present)
    scores = score(query, key, get("scale"))
    if cap := get("softcap"):
        scores = np.tanh(scores / cap) * cap
    if given(10) is not None:
        scores = scores + given(10)
    ages, is_seen = rows[:, None, :, None] - np.arange(total), np.arange(total) < ends[:, None, None, None]
    if get("causal", 1):
        window = get("local_window_size", -1)
        is_seen = is_seen & (ages >= 0) & (ages < (total if window == -1 else window))
    rest = get("smooth_softmax") == 1 if given(11) is None else np.exp(given(11))[:, None, None]
    weights = softmax(scores, is_seen, rest)
    return from_heads(weights @ value), *present, weights if get("qk_output") == 2 else np.where(is_seen, scores, 0)


def attend(query, key, value, mask, bias, past, scale=0, unidirectional=0, mask_filter_value=-10000):
    scores = score(query, key, scale) + (0 if bias is None else bias)
    batch, _, length, total = scores.shape
    if mask is not None:
        if mask.ndim == 1:
            starts = mask[batch:, None] if len(mask) == 2 * batch else 0
            mask = (np.arange(total) >= starts) & (np.arange(total) < mask[:batch, None])
        scores += np.where(mask.reshape(batch, 1, -1, total), 0, mask_filter_value)
    is_seen = np.tri(length, total, past if unidirectional else total, bool)
    is_seen[-1] = True
    return from_heads(softmax(scores, is_seen) @ value), np.where(is_seen, scores, np.finfo(np.float32).min)


def multi_head_attention(query, key, value, bias=None, mask=None, score_bias=None, *cache, num_heads, **attributes):
    biases = [0] * 3 if bias is None else np.split(bias, [query.shape[2], 2 * query.shape[2]])
    parts = zip((query, key, value), biases, strict=True)
    query, *present = (x if x.ndim == 4 else to_heads(x + bias, num_heads) for x, bias in parts)
    past = 0 if not cache else cache[0].shape[2] if len(cache) == 2 else cache[2].item()
    total = past + present[0].shape[2]
    if cache:
        pairs = zip(cache[:2], present, strict=True)
        present = [np.concatenate([old[:, :, :past], new, old[:, :, total:]], 2) for old, new in pairs]
    y, scores = attend(query, *(x[:, :, :total] for x in present), mask, score_bias, past, **attributes)
    return y, *present, scores


def attention(x, weights, bias, mask=None, past=None, score_bias=None, *, num_heads, qkv_hidden_sizes=None, **others):
    cuts = np.cumsum(qkv_hidden_sizes[:2]) if qkv_hidden_sizes else 3
    query, key, value = (to_heads(part, num_heads) for part in np.split(x @ weights + bias, cuts, 2))
    if past is not None:
        key, value = np.concatenate([past, [key, value]], 3)
    y, _ = attend(query, key, value, mask, score_bias, key.shape[2] - query.shape[2], **others)
    return y, np.stack([key, value]) if key.shape == value.shape else None


def rotary_embedding(x, positions, cos, sin, num_heads=0, rotary_embedding_dim=0, interleaved=0):
    heads = x if x.ndim == 4 else to_heads(x, num_heads or x.shape[2] // (2 * cos.shape[1]))
    positions = positions if positions.ndim == 2 else positions + np.arange(heads.shape[2])[None]
    y = rotate(heads, positions, cos, sin, interleaved)
    return [y if x.ndim == 4 else from_heads(y)]


def simplified_norm(x, scale, axis=-1, epsilon=1e-5):
    inverse = (np.mean(x * x, tuple(range(axis % x.ndim, x.ndim)), keepdims=True) + epsilon) ** -0.5
    return x * inverse * scale, inverse


def skip_norm(x, skip, gamma, beta=None, bias=None, epsilon=1e-12, is_centered=True):
    total = x + skip + (0 if bias is None else bias)
    mean = total.mean(-1, keepdims=True) * is_centered
    y, inverse = simplified_norm(total - mean, gamma, epsilon=epsilon)
    return y + (0 if beta is None else beta), mean, inverse, total


def skip_simplified_norm(x, skip, gamma, bias=None, **attributes):
    return skip_norm(x, skip, gamma, None, bias, is_centered=False, **attributes)


def gelu(x, bias=0):
    x = x + bias
    return [x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))]


def fast_gelu(x, bias=0):
    x = x + bias
    return [x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))]


def fused_matmul(a, b, alpha=1, **transposes):
    def arrange(x, letter):
        x = x.transpose(*range(1, x.ndim - 1), 0, -1) if f"transBatch{letter}" in transposes else x
        return x.swapaxes(-1, -2) if f"trans{letter}" in transposes else x

    return [alpha * arrange(a, "A") @ arrange(b, "B")]


OPERATORS = {
    "Attention": attention,
    "BiasGelu": gelu,
    "FastGelu": fast_gelu,
    "FusedMatMul": fused_matmul,
    "Gelu": gelu,
    "GroupQueryAttention": group_query_attention,
    "MultiHeadAttention": multi_head_attention,
    "QuickGelu": lambda x, alpha=1.702: [x / (1 + np.exp(-alpha * x))],
    "RotaryEmbedding": rotary_embedding,
    "SimplifiedLayerNormalization": simplified_norm,
    "SkipLayerNormalization": skip_norm,
    "SkipSimplifiedLayerNormalization": skip_simplified_norm,
}
