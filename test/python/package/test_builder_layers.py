"""The builder's products and layers agree with their definitions."""

import math

import numpy as np
from exg import ops
from numpy.lib.stride_tricks import sliding_window_view
from traced import assert_same, check, floats, run


def softmax(x, axis=-1):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def test_matmul():
    def function(xp, x, w):
        return [x @ w, x @ w[:, 0], w[:, 0] @ w, w[0] @ w[1], floats(5, 1, 2, 3) @ x, xp.matmul(x, floats(4, 1))]

    check(function, floats(2, 3, 4), floats(4, 5))


def test_normalizations():
    def function(x):
        return [
            *[ops.softmax(x), ops.log_softmax(x, 0), ops.gelu(x), ops.gelu(x, approximate=True)],
            *[ops.layer_norm(x, scale, bias), ops.layer_norm(x, bias=1, axis=0, epsilon=1), ops.rms_norm(x, scale)],
        ]

    x, (scale, bias) = floats(3, 4), floats(2, 4)
    expected = [
        softmax(x),
        np.log(softmax(x, 0)),
        x / 2 * (1 + np.vectorize(math.erf, "f")(x / 2**0.5)),
        x / 2 * (1 + np.tanh((2 / math.pi) ** 0.5 * (x + 0.044715 * x**3))),
        (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * scale + bias,
        (x - x.mean()) / np.sqrt(x.var() + 1) + 1,
        x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-5) * scale,
    ]
    assert_same(run(function, x), expected)


def test_attention():
    q, k, v, offsets, lower = floats(2, 3, 4), floats(5, 4), floats(2, 5, 6), floats(3, 5), np.tri(3, 5, dtype=bool)
    options = [{}, {"causal": True}, {"mask": lower}, {"mask": offsets, "scale": 2}]
    plain = q @ k.T / 2
    scores = [plain, np.where(lower, plain, -np.inf), np.where(lower, plain, -np.inf), 4 * plain + offsets]
    results = run(lambda q: [ops.attention(q, k, v, **option) for option in options], q)
    assert_same(results, [softmax(score) @ v for score in scores])


def test_conv():
    def function(x):
        return [
            ops.conv(x, w, bias, strides=(2, 1), padding=[(1, 0), (2, 1)], dilations=(1, 2)),
            ops.conv(ops.moveaxis(x, -1, 1), np.moveaxis(w[..., :2], -1, 1), groups=2, channels_first=True),
        ]

    def correlate(x, w, dilation=1):
        windows = sliding_window_view(x, (3, dilation + 1), (1, 2))[..., ::dilation]
        return np.einsum("nhwcij,fijc->nhwf", windows, w)

    x, w, bias = floats(2, 6, 7, 4), floats(6, 3, 2, 4), floats(6)
    padded = np.pad(x, [(0, 0), (1, 0), (2, 1), (0, 0)])
    grouped = np.concatenate([correlate(x[..., :2], w[:3, ..., :2]), correlate(x[..., 2:], w[3:, ..., :2])], -1)
    assert_same(run(function, x), [correlate(padded, w, 2)[:, ::2] + bias, np.moveaxis(grouped, -1, 1)])


def test_pools():
    def function(x, u):
        padded = [ops.average_pool(x, 2, strides=1, padding=(1, 0), count_padding=count) for count in (False, True)]
        return [ops.max_pool(x, 2), ops.max_pool(u, 2, padding=1, channels_first=True), *padded]

    x = np.float32([1, 3, -2, -4]).reshape(1, 4, 1)
    means = [np.float32([first, 2, 0.5, -3]).reshape(1, 4, 1) for first in (1, 0.5)]
    expected = [np.float32([[[3], [-2]]]), np.uint8([[[1, 200, 0]]]), *means]
    assert_same(run(function, x, np.uint8([[[1, 200, 3, 0]]])), expected)


def test_lstm():
    xs, w, r, bias, (h, c) = floats(3, 2, 5), floats(5, 16), floats(4, 16), floats(16), floats(2, 2, 4)
    results = run(lambda xs: ops.lstm(xs, w, r, bias, h, c), xs)
    states = []
    for x in xs:
        i, f, g, o = np.split(x @ w + h @ r + bias, 4, -1)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        states.append(h := sigmoid(o) * np.tanh(c))
    assert_same(results, [states, h, c])


def test_gru():
    xs, w, r, (bias, recurrence_bias), h = floats(3, 2, 5), floats(5, 12), floats(4, 12), floats(2, 12), floats(2, 4)
    results = run(lambda xs: ops.gru(xs, w, r, bias, recurrence_bias, h, reverse=True), xs)
    states = []
    for x in xs[::-1]:
        (xr, xz, xn), (hr, hz, hn) = np.split(x @ w + bias, 3, -1), np.split(h @ r + recurrence_bias, 3, -1)
        z = sigmoid(xz + hz)
        states.append(h := (1 - z) * np.tanh(xn + sigmoid(xr + hr) * hn) + z * h)
    assert_same(results, [states[::-1], h])
