"""Recurrent layers with `sequence_lens`. The reference runs each sequence alone, cut to its length."""

import exg
import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator
from onnx_text import TARGETS, agrees, normal, with_weights

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
SIZE = 3


def layer(op, direction, inputs, lengths="", **constants):
    count, rows = 1 + (direction == "bidirectional"), GATES[op] * SIZE
    nodes = f'y, h = {op}<hidden_size = {SIZE}, direction = "{direction}">(x, w, r, b, {lengths}, h0)'
    weights = {"w": normal(count, rows, 2), "r": normal(count, rows, SIZE), "b": normal(count, 2 * rows)}
    return with_weights(f"g ({inputs}) => (y, h) {{ {nodes} }}", **weights, **constants)


def one_by_one(op, direction, x, h0, lengths):
    reference = ReferenceEvaluator(layer(op, direction, "x, h0"))
    y, h = np.zeros((len(x), *h0.shape), np.float32), h0.copy()
    for i, length in enumerate(np.clip(lengths, 0, len(x))):
        if length:
            y[:length, :, [i]], h[:, [i]] = reference.run(None, {"x": x[:length, [i]], "h0": h0[:, [i]]})
    return y, h


def most_runs(program):
    return max(kernel["runs"] for kernel in program.report["kernels"])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("op", GATES)
def test_lengths_of_a_call(op, target):
    model = layer(op, "bidirectional", "float[T, B, 2] x, float[2, B, 3] h0, int32[B] n", "n")
    program = exg.compile(model, target=target, threads=1)
    assert type(program) is exg.Program
    for steps, lengths in (6, [2, 4, 0]), (6, [6, 1]), (3, [9, -1]), (4, [0, 0]), (4, []), (0, [0]):
        x, h0 = normal(steps, len(lengths), 2), normal(2, len(lengths), SIZE)
        agrees(program(x, h0, np.int32(lengths)), one_by_one(op, "bidirectional", x, h0, lengths))


@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_a_call_takes_the_steps_of_its_longest_sequence(direction):
    model = layer("LSTM", direction, "float[50, 2, 2] x, float[1, 2, 3] h0, int32[2] n", "n")
    program, x, h0 = exg.compile(model, threads=1, profile=True, unroll_limit=0), normal(50, 2, 2), normal(1, 2, SIZE)
    agrees(program(x, h0, np.int32([3, 7])), one_by_one("LSTM", direction, x, h0, [3, 7]))
    assert most_runs(program) == 7


@pytest.mark.parametrize("steps", ["50", "T"])
@pytest.mark.parametrize("lengths", [[7, 7], [3, 7], [0, 0], [60, 60]], ids=str)
def test_constant_lengths(lengths, steps):
    model = layer("LSTM", "bidirectional", f"float[{steps}, 2, 2] x, float[2, 2, 3] h0", "n", n=np.int32(lengths))
    program, x, h0 = exg.compile(model, threads=1, profile=True, unroll_limit=0), normal(50, 2, 2), normal(2, 2, SIZE)
    agrees(program(x, h0), one_by_one("LSTM", "bidirectional", x, h0, lengths))
    assert most_runs(program) <= max(*lengths, 1)


def test_rows_beyond_the_lengths_count_for_the_range_of_a_quantized_layer():
    nodes = """a = com.microsoft.DynamicQuantizeLSTM<hidden_size = 3>(x, w, r, , n, , , , s, z, s, z)
               b = com.microsoft.DynamicQuantizeLSTM<hidden_size = 3>(x, w, r, , , , , , s, z, s, z)"""
    w, r = (np.int8(30 * normal(1, rows, 4 * SIZE)) for rows in (2, SIZE))
    text = f"g (float[5, 1, 2] x, int32[1] n) => (a, b) {{ {nodes} }}"
    model = with_weights(text, w=w, r=r, s=np.float32([0.02]), z=np.int8([0]))
    model.opset_import.add(domain="com.microsoft", version=1)
    x = normal(5, 1, 2)
    x[-1] = 50
    short, whole = exg.compile(model, threads=1)(x, np.int32([3]))
    agrees([short[:3], short[3:]], [whole[:3], np.zeros_like(whole[3:])])
