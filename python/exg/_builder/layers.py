"""The layers of neural networks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import SupportsIndex

from . import syntax
from .dtypes import BOOL, astype, promote_to_float, result_type
from .extents import Shape
from .shapes import conform_all, to_axis
from .sizes import agree, broadcast_shapes, check_broadcasts
from .syntax import ValueType
from .tracing import emit, emit_many, to_value
from .value import Operand, Value


def softmax(x: Operand, axis: SupportsIndex = -1) -> Value:
    """`exp(x) / sum(exp(x))` along an axis."""
    return _along_axis("exg.softmax", x, axis)


def log_softmax(x: Operand, axis: SupportsIndex = -1) -> Value:
    """`x - log(sum(exp(x)))` along an axis."""
    return _along_axis("exg.log_softmax", x, axis)


def layer_norm(
    x: Operand,
    scale: Operand | None = None,
    bias: Operand | None = None,
    *,
    axis: SupportsIndex = -1,
    epsilon: float = 1e-5,
) -> Value:
    """`(x - mean) / sqrt(variance + epsilon) * scale + bias`, over the axes from `axis` on."""
    return _normalize("exg.layer_norm", x, scale, bias, axis, epsilon)


def rms_norm(
    x: Operand,
    scale: Operand | None = None,
    bias: Operand | None = None,
    *,
    axis: SupportsIndex = -1,
    epsilon: float = 1e-5,
) -> Value:
    """`x / sqrt(mean(x * x) + epsilon) * scale + bias`, over the axes from `axis` on."""
    return _normalize("exg.rms_norm", x, scale, bias, axis, epsilon)


def gelu(x: Operand, *, approximate: bool = False) -> Value:
    """`x / 2 * (1 + erf(x / sqrt(2)))`, or its approximation by tanh."""
    (value,) = promote_to_float(x)
    return emit(f"exg.gelu $0 {syntax.flag('approximate', approximate)} : $results", [value], value.shape, value.dtype)


def attention(
    query: Operand,
    key: Operand,
    value: Operand,
    mask: Operand | None = None,
    *,
    scale: float | None = None,
    causal: bool = False,
) -> Value:
    """`softmax(query @ key.T * scale + mask) @ value`, for the shapes [..., L, E], [..., S, E] and [..., S, V].

    `scale` defaults to `1 / sqrt(E)`. A mask of bool keeps the scores where it is true. With `causal`, query `i` sees
    only the keys up to `i`.
    """
    q, k, v = operands = promote_to_float(query, key, value)
    if min(q.ndim, k.ndim, v.ndim) < 2 or not agree((q.shape[-1], k.shape[-2]), (k.shape[-1], v.shape[-2])):
        raise ValueError(f"expected [..., L, E], [..., S, E] and [..., S, V], not {q.shape}, {k.shape} and {v.shape}")
    batch = broadcast_shapes(q.shape[:-2], k.shape[:-2])
    template = "exg.attention $0, $1, $2"
    if mask is not None:
        if (dtype := result_type(mask)).kind in "iu":
            raise TypeError(f"the mask must be bool or floats, not {dtype}")
        operands.append(to_value(mask) if dtype == BOOL else astype(mask, q.dtype))
        check_broadcasts(operands[-1].shape, (*batch, q.shape[-2], k.shape[-2]))
        template += " mask $3"
    if scale is not None:
        template += f" scale {syntax.float64(scale)}"
    shape = (*broadcast_shapes(batch, v.shape[:-2]), q.shape[-2], v.shape[-1])
    return emit(f"{template} {syntax.flag('causal', causal)} : $signature", operands, shape, q.dtype)


def lstm(
    x: Operand,
    weights: Operand,
    recurrence: Operand,
    bias: Operand,
    hidden: Operand,
    cell: Operand,
    *,
    reverse: bool = False,
) -> tuple[Value, Value, Value]:
    """Runs an LSTM over `x`, [T, B, I], and returns all hidden states, the last one and the last cell.

    The other shapes are [I, 4H], [H, 4H], [4H], [B, H] and [B, H], with the gates in the order i, f, g, o.
    """
    operands = promote_to_float(x, weights, recurrence, bias, hidden, cell)
    outputs, last_hidden, last_cell = _recur("lstm", operands, gates=4, states=2, reverse=reverse)
    return outputs, last_hidden, last_cell


def gru(
    x: Operand,
    weights: Operand,
    recurrence: Operand,
    bias: Operand,
    recurrence_bias: Operand,
    hidden: Operand,
    *,
    reverse: bool = False,
) -> tuple[Value, Value]:
    """Runs a GRU over `x`, [T, B, I], and returns all hidden states and the last one.

    The other shapes are [I, 3H], [H, 3H], [3H], [3H] and [B, H], with the gates in the order r, z, n.
    """
    operands = promote_to_float(x, weights, recurrence, bias, recurrence_bias, hidden)
    outputs, last_hidden = _recur("gru", operands, gates=3, states=1, reverse=reverse)
    return outputs, last_hidden


def _along_axis(op: str, x: Operand, axis: SupportsIndex) -> Value:
    (value,) = promote_to_float(x)
    return emit(f"{op} $0 axis {to_axis(axis, value.ndim)} : $type0 -> $results", [value], value.shape, value.dtype)


def _normalize(
    op: str, x: Operand, scale: Operand | None, bias: Operand | None, axis: SupportsIndex, epsilon: float
) -> Value:
    given = {name: operand for name, operand in (("scale", scale), ("bias", bias)) if operand is not None}
    value, *parameters = promote_to_float(x, *given.values())
    for parameter in parameters:
        check_broadcasts(parameter.shape, value.shape)
    clauses = " ".join(f"{name} ${position}" for position, name in enumerate(given, 1))
    template = f"{op} $0 {clauses} axis {to_axis(axis, value.ndim)} epsilon {syntax.float64(epsilon)} : $signature"
    return emit(template, [value, *parameters], value.shape, value.dtype)


def _recur(name: str, operands: Sequence[Value], gates: int, states: int, reverse: bool) -> list[Value]:
    """The operands are the input, two matrices, the biases and the states."""
    x, state = operands[0], operands[-1]
    if x.ndim != 3 or state.ndim != 2:
        raise ValueError(f"{name} takes an input [T, B, I] and states [B, H], not {x.shape} and {state.shape}")
    steps, batch, features = x.shape
    # The size of the state must be fixed, here or by the recurrence.
    size = int(state.shape[1] if isinstance(state.shape[1], int) or not operands[2].ndim else operands[2].shape[0])
    expected: list[Shape] = [x.shape, (features, gates * size), (size, gates * size)]
    expected += [(gates * size,)] * (len(operands) - len(expected) - states) + [(batch, size)] * states
    types = [ValueType(shape, x.dtype) for shape in expected]
    if (conformed := conform_all(operands, types, f"the operands of {name}")) is None:
        raise ValueError(f"{name} takes the shapes {expected}, not {[operand.shape for operand in operands]}")
    results = [ValueType((steps, batch, size), x.dtype), *types[-states:]]
    return emit_many(f"exg.{name} $operands {syntax.flag('reverse', reverse)} : $signature", conformed, results)
