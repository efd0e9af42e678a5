"""The layers and the recurrent layers of exg: their text and their meaning."""

import math
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from fuzzer.elements import Array
from fuzzer.evaluator import Evaluator, operand_reals
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, arrow, functional
from fuzzer.reals import Real, wide


class Layer(Kind):
    """Computes in f32 or f64, and rounds once at the end."""

    def apply(self, xs: list[Real]) -> Real:
        raise NotImplementedError

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [self.apply([x.widened() for x in operand_reals(op, operands)]).to(op.results[0].element).held()]


def shifted(x: Real, axis: int, kept: Array | bool = True) -> Real:
    """Any shift gives the same softmax, so only the rounding of this one counts."""
    return x - Real(x.value.max(axis, keepdims=True, initial=-np.inf, where=kept), np.zeros(()), x.element)


def softmax(x: Real, axis: int, kept: Array | bool = True, rounded_to: str = "") -> Real:
    powers = shifted(x, axis, kept).exp().to(rounded_to or x.element).widened().moved(lambda y: np.where(kept, y, 0))
    return powers / powers.sum((axis,))


@dataclass(frozen=True)
class Softmax(Layer):
    axis: int
    logarithmic: bool

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.{'log_' * self.logarithmic}softmax {p.names(op.operands)} axis {self.axis} : {arrow(op)}"

    def apply(self, xs: list[Real]) -> Real:
        if not self.logarithmic:
            return softmax(xs[0], self.axis)
        x = shifted(xs[0], self.axis)
        return x - x.exp().sum((self.axis,)).monotone(np.log)


@dataclass(frozen=True)
class Norm(Layer):
    name: str
    axis: int
    epsilon: float
    roles: tuple[str, ...]  # Of the operands after the first: "scale", "bias" or both.

    def text(self, p: Printer, op: Op) -> str:
        x, *others = op.operands
        given = "".join(f" {role} {p.name(value)}" for role, value in zip(self.roles, others, strict=True))
        return f"exg.{self.name} {p.name(x)}{given} axis {self.axis} epsilon {self.epsilon:e} : {functional(op)}"

    def apply(self, xs: list[Real]) -> Real:
        x, axes = xs[0], tuple(range(self.axis, xs[0].value.ndim))
        x = x - x.mean(axes) if self.name == "layer_norm" else x
        x = x / ((x * x).mean(axes) + self.epsilon).monotone(np.sqrt)
        for role, other in zip(self.roles, xs[1:], strict=True):
            x = x * other if role == "scale" else x + other
        return x


@dataclass(frozen=True)
class Gelu(Layer):
    approximate: bool

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.gelu {p.names(op.operands)}{' approximate' * self.approximate} : {op.results[0].type}"

    def apply(self, xs: list[Real]) -> Real:
        (x,) = xs
        step = ((x + x * x * x * 0.044715) * math.sqrt(2 / math.pi)).tanh() if self.approximate else (x / 2**0.5).erf()
        return x * 0.5 * (step + 1)


@dataclass(frozen=True)
class Attention(Kind):
    scale: float | None
    causal: bool

    def text(self, p: Printer, op: Op) -> str:
        mask = "".join(f" mask {p.name(value)}" for value in op.operands[3:])
        scale = f" scale {self.scale:e}" if self.scale else ""
        return f"exg.attention {p.names(op.operands[:3])}{mask}{scale}{' causal' * self.causal} : {functional(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        element, sides = op.results[0].element, op.results[0].shape[-2:]
        # Tensor cores take the weights in the operands' type. A side that is short here may be open in the code.
        is_wide = min(sides) >= 16 or (e.settings.opens and e.settings.route == "gpu-sim")
        xs = [x.widened() for x in operand_reals(op, operands)]
        return [self.attend(xs, element if is_wide else wide(element)).to(element).held()]

    def attend(self, xs: list[Real], weights: str) -> Real:
        query, key, value, *masks = xs
        if not self.scale and not query.value.shape[-1]:
            raise InvalidProgram("the default scale is infinite")
        scores = (query * (self.scale or query.value.shape[-1] ** -0.5)) @ key.moved(lambda x: x.swapaxes(-1, -2))
        kept = (np.tri(*scores.value.shape[-2:]) > 0) | (not self.causal)
        for mask in masks:
            if mask.value.dtype == bool:
                kept = kept & mask.value
            else:
                scores += mask
        return softmax(scores, -1, kept, weights) @ value


def split(x: Real, count: int) -> list[Real]:
    size = x.value.shape[-1] // count
    return [x.moved(itemgetter((..., slice(k * size, (k + 1) * size)))) for k in range(count)]


def lstm_step(x: Real, weights: list[Real], state: list[Real]) -> list[Real]:
    (w, r, bias), (h, c) = weights, state
    i, f, g, o = split(x @ w + bias + h @ r, 4)
    c = f.sigmoid() * c + i.sigmoid() * g.tanh()
    return [o.sigmoid() * c.tanh(), c]


def gru_step(x: Real, weights: list[Real], state: list[Real]) -> list[Real]:
    (w, r, bias, recurrence_bias), (h,) = weights, state
    (xr, xz, xn), (hr, hz, hn) = split(x @ w + bias, 3), split(h @ r + recurrence_bias, 3)
    z, n = (xz + hz).sigmoid(), (xn + (xr + hr).sigmoid() * hn).tanh()
    return [(-z + 1) * n + z * h]


@dataclass(frozen=True)
class Recurrent(Kind):
    """exg.lstm or exg.gru."""

    name: str
    reverse: bool

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.{self.name} {p.names(op.operands)}{' reverse' * self.reverse} : {functional(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (x, *others), count = operand_reals(op, operands), len(op.results) - 1
        weights, state, outputs = others[:-count], others[-count:], np.zeros(op.results[0].shape, np.complex128)
        for t in range(len(outputs))[:: -1 if self.reverse else 1]:
            state = (lstm_step if self.name == "lstm" else gru_step)(x.moved(itemgetter(t)), weights, state)
            outputs[t] = state[0].held()
        return [outputs, *(part.held() for part in state)]
