"""The benchmark programs as a PyTorch user would write them, eager or compiled.

A dense program is compiled whole. A loop stays in Python and its body is compiled. That body updates its state in
place, counter included, so that it compiles once and can be replayed as a CUDA graph.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F

from .definitions import PROGRAMS, Weights

Tensor = Any
Run = Callable[[], list[Tensor]]


class Setup:
    """Where tensors go and how functions are compiled: `mode` is one of torch.compile's, or None for eager."""

    def __init__(self, device: str, mode: str | None) -> None:
        self.device, self.mode = device, mode
        # Weights asks its graph for nothing but constants.
        graph: Any = SimpleNamespace(const=self.keep)
        self.weights: Any = Weights(graph)

    def keep(self, value: np.ndarray | Tensor) -> Tensor:
        """A tensor that stays at its address, so that a CUDA graph neither copies it nor refuses to update it."""
        tensor = torch.as_tensor(value, device=self.device)
        if self.mode:
            torch._dynamo.mark_static_address(tensor)
        return tensor

    def zeros(self, *shape: int, dtype: Any = torch.float32) -> Tensor:
        return self.keep(torch.zeros(shape, dtype=dtype))

    def compile(self, function: Callable[..., Any]) -> Any:
        return torch.compile(function, mode=self.mode, fullgraph=True, dynamic=False) if self.mode else function

    def transformer_layer(self, width: int) -> list[Tensor]:
        wq, wk, wv, *rest = self.weights.transformer_layer(width)
        return [self.keep(torch.cat([wq, wk, wv], 1)), *rest]


def repeat(count: int, step: Callable[[], None], state: Sequence[Tensor], results: list[Tensor]) -> Run:
    """A loop whose state starts at zero."""

    def run() -> list[Tensor]:
        for tensor in state:
            tensor.zero_()
        for _ in range(count):
            step()
        return results

    return run


def finish_layer(x: Tensor, attended: Tensor, weights: Sequence[Tensor]) -> Tensor:
    wo, w1, b1, w2, b2, g1, s1, g2, s2 = weights
    x = F.layer_norm(torch.addmm(x, attended, wo), g1.shape, g1, s1)
    return F.layer_norm(x + torch.addmm(b2, F.gelu(torch.addmm(b1, x, w1)), w2), g2.shape, g2, s2)


def mlp(s: Setup, x: Tensor, *, batch: int, width: int) -> Run:
    shapes = [(x.shape[1], width), (width, width), (width, width), (width, 10)]
    *hidden, (last_weight, last_bias) = [(s.weights(m, n), s.weights(n)) for m, n in shapes]

    def forward(x: Tensor) -> Tensor:
        for weight, bias in hidden:
            x = torch.addmm(bias, x, weight).relu_()
        return torch.addmm(last_bias, x, last_weight).softmax(-1)

    compiled = s.compile(forward)
    return lambda: [compiled(x)]


def resnet(s: Setup, image: Tensor, *, side: int, base: int) -> Run:
    def conv(inputs: int, outputs: int, size: int, stride: int) -> Callable[[Tensor], Tensor]:
        # Permuting NHWC gives PyTorch's channels-last format, and moves nothing.
        weight = s.keep(s.weights(outputs, size, size, inputs, fan_in=size * size * inputs).permute(0, 3, 1, 2))
        bias = s.weights(outputs)
        return lambda x: F.conv2d(x, weight, bias, stride, size // 2)

    stem, blocks, inputs = conv(3, base, 7, 2), [], base
    for outputs in (base << stage for stage in range(4) for _ in range(2)):
        stride = 1 if inputs == outputs else 2
        first, second = conv(inputs, outputs, 3, stride), conv(outputs, outputs, 3, 1)
        blocks.append((first, second, None if stride == 1 else conv(inputs, outputs, 1, stride)))
        inputs = outputs
    weight, bias = s.weights(inputs, 1000), s.weights(1000)

    def forward(image: Tensor) -> Tensor:
        x = F.max_pool2d(stem(image.permute(0, 3, 1, 2)).relu_(), 2)
        for first, second, shortcut in blocks:
            if shortcut is not None and x.shape[2] % 2 == 0:
                x = x[:, :, :-1, :-1].contiguous(memory_format=torch.channels_last)
            x = second(first(x).relu_()).add_(x if shortcut is None else shortcut(x)).relu_()
        return torch.addmm(bias, x.mean((2, 3)), weight)

    compiled = s.compile(forward)
    return lambda: [compiled(image)]


def encoder(s: Setup, x: Tensor, *, tokens: int, width: int, heads: int, layers: int) -> Run:
    weights = [s.transformer_layer(width) for _ in range(layers)]

    def forward(x: Tensor) -> Tensor:
        for wqkv, *rest in weights:
            q, k, v = (x @ wqkv).view(1, tokens, 3, heads, -1).permute(2, 0, 3, 1, 4).unbind()
            attended = F.scaled_dot_product_attention(q, k, v)
            x = finish_layer(x, attended.transpose(1, 2).reshape(tokens, width), rest)
        return x

    compiled = s.compile(forward)
    return lambda: [compiled(x)]


def lstm(s: Setup, xs: Tensor, *, steps: int, width: int) -> Run:
    wx, wh, bias = s.weights(width, 4 * width), s.weights(width, 4 * width), s.weights(4 * width)
    if not s.mode:
        return library_lstm(xs, wx, wh, bias)
    t, h, c, ys = s.zeros(1, dtype=torch.int64), s.zeros(1, width), s.zeros(1, width), s.zeros(1, steps, width)

    def step() -> None:
        i, f, o, u = (xs.index_select(1, t)[0] @ wx + h @ wh + bias).chunk(4, 1)
        c.copy_(f.sigmoid() * c + i.sigmoid() * u.tanh())
        h.copy_(o.sigmoid() * c.tanh())
        ys.index_copy_(1, t, h[None])
        t.add_(1)

    return repeat(steps, s.compile(step), [t, h, c], [h, c, ys])


def library_lstm(xs: Tensor, wx: Tensor, wh: Tensor, bias: Tensor) -> Run:
    """Nobody writes this loop in eager PyTorch, since cuDNN has all of it."""
    module = torch.nn.LSTM(len(wx), len(wh), batch_first=True, device=xs.device).eval()
    for parameter, value in ((module.weight_ih_l0, wx.T), (module.weight_hh_l0, wh.T), (module.bias_ih_l0, bias)):
        i, f, o, u = value.chunk(4)
        parameter.copy_(torch.cat([i, f, u, o]))
    module.bias_hh_l0.zero_()

    def run() -> list[Tensor]:
        ys, (h, c) = module(xs)
        return [h[0], c[0], ys]

    return run


def decode(s: Setup, xs: Tensor, *, steps: int, width: int, heads: int, layers: int) -> Run:
    depth = width // heads
    weights = [s.transformer_layer(width) for _ in range(layers)]
    caches = [s.zeros(heads, steps, depth) for _ in range(2 * layers)]
    t, ys, positions = s.zeros(1, dtype=torch.int64), s.zeros(1, steps, width), s.keep(np.arange(steps))

    def step() -> None:
        x, mask = xs.index_select(1, t)[0], (positions > t) * -1e4
        for (wqkv, *rest), keys, values in zip(weights, caches[::2], caches[1::2], strict=True):
            q, k, v = (x @ wqkv).view(3, heads, 1, depth).unbind()
            keys.index_copy_(1, t, k)
            values.index_copy_(1, t, v)
            scores = torch.baddbmm(mask, q, keys.transpose(1, 2), alpha=depth**-0.5)
            x = finish_layer(x, torch.bmm(scores.softmax(-1), values).view(1, width), rest)
        ys.index_copy_(1, t, x[None])
        t.add_(1)

    return repeat(steps, s.compile(step), [t, *caches], [ys])


def experts(s: Setup, xs: Tensor, *, tokens: int, width: int) -> Run:
    gate = s.weights(width, 1)
    first, second = ([s.weights(width, 4 * width), s.weights(4 * width, width)] for _ in range(2))
    expert = s.compile(lambda x, up, down: torch.addmm(x, F.gelu(x @ up), down))

    def run() -> list[Tensor]:
        ys = torch.empty_like(xs)
        for x, y in zip(xs.unbind(1), ys.unbind(1), strict=True):
            y.copy_(expert(x, *(first if (x @ gate).item() > 0 else second)))
        return [ys]

    return run


def solver(s: Setup, a: Tensor, b: Tensor, *, size: int) -> Run:
    x, r, p, rr = s.zeros(size), s.zeros(size), s.zeros(size), s.zeros()

    def step() -> None:
        ap = p @ a
        alpha = rr / p.dot(ap)
        x.addcmul_(p, alpha)
        r.sub_(ap * alpha)
        rr_next = r.dot(r)
        p.mul_(rr_next / rr).add_(r)
        rr.copy_(rr_next)

    compiled = s.compile(step)

    def run() -> list[Tensor]:
        x.zero_()
        r.copy_(b[0])
        p.copy_(r)
        rr.copy_(r.dot(r))
        while rr.item() > 1e-9:
            compiled()
        return [x[None]]

    return run


def wave(s: Setup, start: Tensor, *, side: int, steps: int) -> Run:
    grids = s.zeros(side, side), s.zeros(side, side)

    def step(now: Tensor, before: Tensor) -> None:
        padded = F.pad(now, (1, 1, 1, 1))
        around = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
        before.neg_().add_(now, alpha=1.6).add_(around, alpha=0.1)

    compiled = s.compile(step)

    def run() -> list[Tensor]:
        now, before = (grid.copy_(start) for grid in grids)
        for _ in range(steps):
            compiled(now, before)
            now, before = before, now
        return [now]

    return run


def oscillator(s: Setup, position: Tensor, *, size: int, steps: int) -> Run:
    x, v = s.zeros(size), s.zeros(size)

    def step() -> None:
        v.mul_(0.9999).sub_(x.tanh(), alpha=0.001)
        x.add_(v, alpha=0.001)

    loop = repeat(steps, s.compile(step), [v], [x, v])

    def run() -> list[Tensor]:
        x.copy_(position)
        return loop()

    return run


VERSIONS: dict[str, Callable[..., Run]] = {
    f.__name__: f for f in (mlp, resnet, encoder, lstm, decode, experts, solver, wave, oscillator)
}


def to_torch(name: str, sizes: dict[str, int], inputs: Sequence[np.ndarray], device: str, mode: str | None) -> Run:
    """Call this and its result with gradients off. A run overwrites the results of the one before."""
    defaults = {key: size.default for key, size in inspect.signature(PROGRAMS[name]).parameters.items()}
    setup = Setup(device, mode)
    return VERSIONS[name](setup, *map(setup.keep, inputs), **(defaults | sizes))
