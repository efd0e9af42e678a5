"""RNN, GRU and LSTM. The usual forms of the last two are ops of the dialect, and the others are scans.

ONNX Runtime's DynamicQuantizeLSTM is an LSTM whose products are of integers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from ... import ops
from ..._builder.extents import Size, fixed, min_size, same
from ..._builder.reductions import extreme
from ..._builder.value import Value
from .._node import Node
from .._registry import operator
from .._tensors import Tensor
from ._operands import Data, choice, widen
from ._scaling import center, multiply_quantized, quantize_dynamically, simplify
from ._weights import rearrange
from .activations import apply_elu, apply_softplus

Activation: TypeAlias = Callable[[Value], Value]
# From the input's share of the gates and the states, to the next states. The hidden one is the first.
Cell: TypeAlias = Callable[[Value, list[Value]], list[Value]]

_WEIGHTS, _RECURRENCE, _BIAS, _LENGTHS, _HIDDEN, _CELL, _PEEPHOLES = range(1, 8)
# Where each matrix of a DynamicQuantizeLSTM has its scale. Its zero point follows.
_SCALES = {_WEIGHTS: 8, _RECURRENCE: 10}
_QUANTIZED = "DynamicQuantizeLSTM"
# Where ONNX has each gate that the dialect's ops expect.
_GATES = {"RNN": [0], "GRU": [1, 0, 2], "LSTM": [0, 2, 3, 1]}
_USUAL_ACTIVATIONS = {"RNN": ["tanh"], "GRU": ["sigmoid", "tanh"], "LSTM": ["sigmoid", "tanh", "tanh"]}
# Each function, and the defaults of its alpha and beta.
_ACTIVATIONS: dict[str, tuple[Callable[..., Value], tuple[float, ...]]] = {
    "affine": (lambda alpha, beta, x: alpha * x + beta, (1.0, 0.0)),
    "elu": (apply_elu, (1.0,)),
    "hardsigmoid": (lambda alpha, beta, x: ops.clip(alpha * x + beta, 0, 1), (0.2, 0.5)),
    "leakyrelu": (lambda alpha, x: ops.where(x < 0, alpha * x, x), (0.01,)),
    "relu": (ops.relu, ()),
    "scaledtanh": (lambda alpha, beta, x: alpha * ops.tanh(beta * x), (1.0, 1.0)),
    "sigmoid": (ops.sigmoid, ()),
    "softplus": (apply_softplus, ()),
    "softsign": (lambda x: x / (1 + abs(x)), ()),
    "tanh": (ops.tanh, ()),
    "thresholdedrelu": (lambda alpha, x: ops.where(x > alpha, x, 0), (1.0,)),
}


@dataclass(frozen=True)
class _QuantizedMatrix:
    """Weights that are emitted beside their product, so that a loop reads them as narrow as they are."""

    integers: Data
    scale: Data
    zero_point: Data | None


def _multiply(x: Value, matrix: Value | _QuantizedMatrix, rows: Size | None = None) -> Value:
    """Multiplies the first `rows` of `x`. The range by which they are quantized is that of all."""
    if isinstance(matrix, Value):
        return _take_first(x, rows) @ matrix
    integers, scale, zero_point = quantize_dynamically(x)
    centered = center(matrix.integers, matrix.zero_point)
    return multiply_quantized(_take_first(integers, rows), scale, zero_point, centered, matrix.scale)


def _take_first(x: Value, rows: Size | None) -> Value:
    return x if rows is None or same(rows, x.shape[0]) else x[ops.span(0, rows)]


@dataclass(frozen=True)
class _Direction:
    """The parameters of one direction, laid out as for `ops.lstm` and `ops.gru`."""

    node: Node
    weights: Value | _QuantizedMatrix
    recurrence: Value | _QuantizedMatrix
    bias: Value
    recurrence_bias: Value
    peepholes: Value | None
    activations: Sequence[Activation]
    reverse: bool

    def gates(self, inputs: Value, hidden: Value) -> Value:
        return inputs + _multiply(hidden, self.recurrence) + self.recurrence_bias

    def activate(self, number: int, x: Value) -> Value:
        limit = self.node.attribute("clip", None)
        return self.activations[number](x if limit is None else ops.clip(x, -limit, limit))


@operator(
    "RNN", "GRU", "LSTM", f"com.microsoft.{_QUANTIZED}", fixes="The number of directions and the size of the state"
)
def recurrence(node: Node) -> list[Value]:
    is_batch_first = node.attribute("layout", 0)

    def batch_second(position: int) -> Value:
        value = widen(node.input(position))
        return ops.swapaxes(value, 0, 1) if is_batch_first else value

    x, directions = batch_second(0), _read_directions(node)
    shape = (len(directions), x.shape[1], _state_size(node))
    positions = (_HIDDEN, _CELL) if _kind(node) == "LSTM" else (_HIDDEN,)
    states = [batch_second(i) if node.has_input(i) else ops.zeros(shape, x.dtype) for i in positions]
    steps, lengths = _read_lengths(node, x.shape[0])
    results = [_run(layer, x, [state[i] for state in states], steps, lengths) for i, layer in enumerate(directions)]
    outputs, *last_states = zip(*results, strict=True)
    y = ops.stack(outputs, 1)
    if not same(steps, x.shape[0]):
        y = ops.zeros((x.shape[0], *y.shape[1:]), y.dtype).at[ops.span(0, steps)].set(y)
    stacked = [ops.moveaxis(y, 2, 0) if is_batch_first else y]
    stacked += [ops.stack(state, 1 if is_batch_first else 0) for state in last_states]
    return [value.astype(node.tensor(0).dtype) for value in stacked]


def _kind(node: Node) -> str:
    return "LSTM" if node.op_type == _QUANTIZED else node.op_type


def _state_size(node: Node) -> int:
    """Quantized matrices are transposed."""
    return int(node.tensor(_RECURRENCE).shape[1 if node.op_type == _QUANTIZED else 2])


def _read_lengths(node: Node, rows: Size) -> tuple[Size, Value | None]:
    """Returns the number of steps that the longest sequence takes, and the lengths unless they are all the same."""
    if not node.has_input(_LENGTHS):
        return rows, None
    if (known := node.constant(_LENGTHS)) is not None:
        longest = int(known.max(initial=0))
        return min_size(longest, rows), None if (known == longest).all() else node.input(_LENGTHS)
    lengths = node.input(_LENGTHS)
    steps = ops.clip(extreme("max", lengths, None, keepdims=False).astype(np.int64), 0, rows)
    return ops.to_size(steps, at_most=rows), lengths


def _read_directions(node: Node) -> list[_Direction]:
    name = choice(node, "direction", "forward", "reverse", "bidirectional")
    reversals = [False, True] if name == "bidirectional" else [name == "reverse"]
    count, *_ = fixed(node.tensor(_WEIGHTS).shape[:2] + node.tensor(_RECURRENCE).shape)
    if count != len(reversals):
        raise ValueError(f"the direction is {name}, but there are weights for {count}")
    activations = _read_activations(node, count)
    return [_read_direction(node, i, activations[i], reverse) for i, reverse in enumerate(reversals)]


def _read_direction(node: Node, number: int, activations: Sequence[Activation], reverse: bool) -> _Direction:
    order = _GATES[_kind(node)]

    def reorder(gates: Data) -> Data:
        return gates.reshape(len(order), -1, *gates.shape[1:])[order].reshape(gates.shape)

    def matrix(position: int) -> Value | _QuantizedMatrix:
        if node.op_type != _QUANTIZED:
            return widen(rearrange(node.tensor(position), lambda data: reorder(data[number]).T))
        scale, zero_point = parameter(_SCALES[position]), parameter(_SCALES[position] + 1)
        return _QuantizedMatrix(reorder(node.tensor(position).data[number].T).T, scale, simplify(zero_point))

    def parameter(position: int) -> Data:
        data: Data = node.tensor(position).data[number, ...]
        return reorder(data) if data.ndim else data

    def bias(half: int) -> Value:
        if not node.has_input(_BIAS):
            return widen(ops.zeros(len(order) * _state_size(node), node.tensor(0).dtype))
        return widen(Tensor(reorder(node.tensor(_BIAS).data[number].reshape(2, -1)[half])).value())

    peepholes = widen(node.input(_PEEPHOLES))[number] if node.has_input(_PEEPHOLES) else None
    return _Direction(node, matrix(_WEIGHTS), matrix(_RECURRENCE), bias(0), bias(1), peepholes, activations, reverse)


def _read_activations(node: Node, directions: int) -> list[list[Activation]]:
    usual = _USUAL_ACTIVATIONS[_kind(node)]
    names = [name.lower() for name in node.attribute("activations", usual * directions)]
    if len(names) < len(usual) * directions or not set(names) <= set(_ACTIVATIONS):
        node.refuse(f"expected {len(usual) * directions} of the activations that ONNX lists, not {names}")
    # Only the functions that have an alpha or a beta use one up.
    supplies = [iter(node.attribute(name, [])) for name in ("activation_alpha", "activation_beta")]
    functions = [
        partial(function, *[next(supplies[i], default) for i, default in enumerate(defaults)]) if defaults else function
        for function, defaults in (_ACTIVATIONS[name] for name in names)
    ]
    return [functions[i * len(usual) : (i + 1) * len(usual)] for i in range(directions)]


def _run(layer: _Direction, x: Value, states: list[Value], steps: Size, lengths: Value | None) -> Sequence[Value]:
    """Returns the hidden states of the first `steps` rows, and then the last states."""
    node, weights, recurrence = layer.node, layer.weights, layer.recurrence
    usual = [_ACTIVATIONS[name][0] for name in _USUAL_ACTIVATIONS[_kind(node)]]
    is_usual = lengths is None and layer.activations == usual and node.attribute("clip", None) is None
    if is_usual and isinstance(weights, Value) and isinstance(recurrence, Value):
        operands = _take_first(x, steps), weights, recurrence
        if node.op_type == "LSTM" and layer.peepholes is None and not node.attribute("input_forget"):
            return ops.lstm(*operands, layer.bias + layer.recurrence_bias, *states, reverse=layer.reverse)
        if node.op_type == "GRU" and node.attribute("linear_before_reset"):
            return ops.gru(*operands, layer.bias, layer.recurrence_bias, *states, reverse=layer.reverse)
    cell = {"RNN": _rnn_cell, "GRU": _gru_cell, "LSTM": _lstm_cell}[_kind(node)](layer)

    def step(old: list[Value], row: tuple[Value, Value]) -> tuple[list[Value], Value]:
        gates, time = row
        new = cell(gates, old)
        if lengths is None:
            return new, new[0]
        goes_on = time < lengths[:, None]
        return [ops.where(goes_on, *pair) for pair in zip(new, old, strict=True)], ops.where(goes_on, new[0], 0)

    rows = _multiply(x, weights, steps) + layer.bias, ops.arange(steps)
    last, outputs = ops.scan(step, states, rows, reverse=layer.reverse)
    return [outputs, *last]


def _rnn_cell(layer: _Direction) -> Cell:
    return lambda inputs, states: [layer.activate(0, layer.gates(inputs, states[0]))]


def _gru_cell(layer: _Direction) -> Cell:
    assert isinstance(layer.recurrence, Value)
    cut = [2 * len(layer.recurrence)]
    gate_weights, new_weights = ops.split(layer.recurrence, cut, 1)
    gate_bias, new_bias = ops.split(layer.recurrence_bias, cut)

    def cell(inputs: Value, states: list[Value]) -> list[Value]:
        (hidden,), (gates, new) = states, ops.split(inputs, cut, 1)
        reset, update = ops.split(layer.activate(0, gates + hidden @ gate_weights + gate_bias), 2, 1)
        if layer.node.attribute("linear_before_reset"):
            new += reset * (hidden @ new_weights + new_bias)
        else:
            new += (reset * hidden) @ new_weights + new_bias
        return [(1 - update) * layer.activate(1, new) + update * hidden]

    return cell


def _lstm_cell(layer: _Direction) -> Cell:
    def gate(x: Value, peephole: int, memory: Value) -> Value:
        return layer.activate(0, x if layer.peepholes is None else x + ops.split(layer.peepholes, 3)[peephole] * memory)

    def cell(inputs: Value, states: list[Value]) -> list[Value]:
        hidden, memory = states
        admit, forget, new, emit = ops.split(layer.gates(inputs, hidden), 4, 1)
        admit = gate(admit, 0, memory)
        forget = 1 - admit if layer.node.attribute("input_forget") else gate(forget, 2, memory)
        memory = forget * memory + admit * layer.activate(1, new)
        return [gate(emit, 1, memory) * layer.activations[2](memory), memory]

    return cell
