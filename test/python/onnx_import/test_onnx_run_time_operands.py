"""Operands that give sizes may be known only at run time, and one compile serves all their values."""

import itertools

import exg
import numpy as np
import pytest
from onnx_text import TARGETS, agrees, compiled_once, imported, normal, parse, refusal

EXTREMES = [-(2**63), 2**63 - 1]
CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64[1] i0 = {0}, int64[1] i1 = {1},
  int64[1] i2 = {2}, int64[1] i3 = {3}, int64[1] rest = {-1}, float f0 = {0}, float f1 = {1}>"""


def graph(inputs, nodes, outputs="y"):
    return f"g ({inputs}) => ({outputs}) {CONSTANTS} {{ {nodes} }}"


def onnx_slice(x, start, end, step):
    """Unlike NumPy, ONNX takes the first element when it goes backwards from before that."""
    return x[max(start, -len(x)) : end : step]


@pytest.mark.parametrize("target", TARGETS)
def test_slice_clamps(target):
    nodes = "y = Slice(x, a, b)  z = Slice(x, a, b, i0, rest)  w = Slice(x, a, b, i0, s)"
    program = compiled_once(graph("float[N] x, int64[1] a, int64[1] b, int64[1] s", nodes, "y, z, w"), target)
    bounds = [*EXTREMES, -6, -2, 0, 1, 4, 5]
    for size, a, b, step in itertools.product((0, 5), bounds, bounds, (2, -3)):
        x = normal(size)
        agrees(program(x, [a], [b], [step]), [onnx_slice(x, a, b, s) for s in (1, -1, step)])
    with pytest.raises(exg.UnpredictableError, match="must not be 0"):
        program(x, [0], [1], [0])


def test_a_moving_window_needs_only_its_own_memory():
    nodes = "b = Add(a, i3)  t = Slice(x, a, b)  u = Exp(t)  v = Softmax<axis = 0>(u)  y = ReduceSum(v)"
    program = compiled_once(graph("float[100000] x, int64[1] a", nodes, "t, y"))
    x = normal(100000)
    for start in (0, 70, 99998, 100001, -5, -2):
        agrees(program(x, [start])[:1], [x[start : start + 3]])
    assert program.report["arena_bytes"] < 1000


@pytest.mark.parametrize("target", TARGETS)
def test_top_k(target):
    program = compiled_once(graph("float[2, N] x, int64[1] k", "y, i = TopK(x, k)", "y, i"), target)
    for size, k in [(5, 2), (1, 1), (40, 14), (3, 0)]:
        x = normal(2, size)
        order = np.argsort(-x)[:, :k]
        agrees(program(x, [k]), [np.take_along_axis(x, order, 1), order])
    for k in (-1, 4):
        with pytest.raises(exg.UnpredictableError):
            program(x, [k])


@pytest.mark.parametrize("target", TARGETS)
def test_length_from_durations(target):
    nodes = "whole = Ceil(d)  total = ReduceSum<keepdims = 0>(whole)  steps = Range(f0, total, f1)  y = Sqrt(steps)"
    program = compiled_once(graph("float[N] d", nodes), target)
    for size in (5, 0, 200, 1):
        d = 50 * abs(normal(size))
        agrees(program(d), [np.sqrt(np.arange(np.ceil(d).sum(), dtype=np.float32))])


def test_range_of_integers():
    nodes = "y = Range(a, b, d)  z = Range(a, b, two)  back = Neg(two)  w = Range(a, b, back)"
    program = compiled_once(graph("int64 a, int64 b, int64 d", nodes, "y, z, w"))
    for base, a, b, step in itertools.product((0, 2**62), (-3, 4), (-4, 4, 9), (-3, 1, 4)):
        agrees(program(base + a, base + b, step), [base + np.arange(a, b, s) for s in (step, 2, -2)])
    with pytest.raises(exg.UnpredictableError, match="the step is 0"):
        program(0, 1, 0)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_pad(mode):
    program = compiled_once(graph("float[N, 4] x, int64[4] p", f'y = Pad<mode = "{mode}">(x, p, f1)'))
    x, fill = normal(3, 4), {"constant_values": 1} if mode == "constant" else {}
    for pads in itertools.product((-1, 0, 2), repeat=4):
        (top, left), (bottom, right) = np.maximum(np.negative(pads), 0).reshape(2, 2)
        amounts = np.maximum(pads, 0).reshape(2, 2).T
        agrees(program(x, pads), [np.pad(x[top : 3 - bottom, left : 4 - right], amounts, mode, **fill)])
    with pytest.raises(exg.UnpredictableError, match="at least 0"):
        program(x, [-2, 0, -2, 0])


def test_reshape():
    program = compiled_once(graph("float[N, 6] x, int64[3] s", "t = Reshape(x, s)  y = Neg(t)"))
    x = normal(4, 6)
    for target, shape in [([2, 3, 4], (2, 3, 4)), ([0, -1, 2], (4, 3, 2)), ([-1, 0, 1], (4, 6, 1))]:
        agrees(program(x, target), [-x.reshape(shape)])
    for target in ([5, 1, 1], [-1, -1, 1], [-1, 5, 1], [-2, -12, 1], [4, 6, 0]):
        with pytest.raises(exg.UnpredictableError):
            program(x, target)


def test_a_list_keeps_its_known_elements():
    nodes = "n = Shape<end = 1>(x)  s = Concat<axis = 0>(n, k, i2)  y = Reshape(x, s)  z = ConstantOfShape(s)"
    text = graph("float[N, 6] x, int64[1] k", nodes, "y, z")
    program = compiled_once(text)
    assert program.outputs[0].shape == ("N", 3, 2)
    assert program.outputs[1].shape[2] == 2
    agrees(program(x := normal(2, 6), [3]), [x.reshape(2, 3, 2), np.zeros((2, 3, 2), np.float32)])
    with pytest.raises(exg.UnpredictableError, match="cannot reshape"):
        program(x, [2])
    assert imported(text).count("exg.extent") == 1


def test_one_value_gives_one_extent():
    nodes = """k = ArgMax<keepdims = 0>(x)  ks = Unsqueeze(k, i0)  a = Range(zero, k, one)
      b = ConstantOfShape<value = int64[1] {7}>(ks)  c = Tile(i2, ks)  twice = Add(ks, ks)  d = Expand(i3, twice)
      more = Add(k, one)  e = Range(one, more, one)  y = Sum(a, b, c, e)
      f = Concat<axis = 0>(y, y)  z = Add(d, f)"""
    text = graph("float[N] x", nodes, "y, z")
    program = compiled_once(text)
    for k in (3, 0, 1):
        y = 2 * np.arange(k) + 10
        agrees(program(np.arange(5) == k), [y, np.tile(y, 2) + 3])
    assert imported(text).count("exg.extent") == 1


def test_expand_tile_and_one_hot():
    nodes = """y = Expand(x, s)  z = Tile(x, s)
      d = Gather(s, zero)  values = Concat<axis = 0>(i2, i3)  w = OneHot(i1, d, values)"""
    program = compiled_once(graph("float[N, 3] x, int64[2] s", nodes, "y, z, w"))
    for rows, shape in [(1, [4, 3]), (2, [2, 1]), (2, [1, 1]), (1, [0, 3])]:
        x = normal(rows, 3)
        agrees(
            program(x, shape), [x * np.ones(shape, np.float32), np.tile(x, shape), 2 + (np.arange(shape[0]) == [[1]])]
        )
    for rows, shape in [(1, [1, 2]), (0, [2, 1]), (1, [-1, 3])]:
        with pytest.raises(exg.UnpredictableError):
            program(normal(rows, 3), shape)


def test_split():
    program = compiled_once(graph("float[N] x, int64[2] s", "y, z = Split(x, s)", "y, z"))
    for first in (0, 2, 5):
        agrees(program(x := normal(5), [first, 5 - first]), np.split(x, [first]))
    with pytest.raises(exg.UnpredictableError):
        program(x, [2, 2])


def test_resize_means_what_it_does_at_fixed_sizes():
    text = graph("float[2, 5] x, int64[1] n", 's = Concat<axis = 0>(i2, n)  y = Resize<mode = "linear">(x, "", "", s)')
    program, x = compiled_once(text), normal(2, 5)
    for size in (3, 5, 11):
        fixed = exg.compile(exg.onnx.import_model(parse(text), inputs=[x, [size]]), "interp")
        agrees(program(x, [size]), fixed(x, [size]))


def test_padding_to_a_multiple_follows_from_the_shape():
    nodes = """s = Shape(x)  f = Cast<to = 1>(s)  m = ReduceMax(f)  eight = Constant<value_float = 8.0>()
      q = Div(m, eight)  c = Ceil(q)  p = Mul(c, eight)  n = Cast<to = 7>(p)  d = Sub(n, s)
      pads = Concat<axis = 0>(i0, d)  y = Pad(x, pads)"""
    text = graph("float[N] x", nodes)
    assert [compiled_once(text, "interp")(normal(n))[0].size for n in (3, 8, 9)] == [8, 8, 16]
    assert "exg.extent" not in imported(text)


def test_a_huge_size_is_refused():
    program = compiled_once(graph("int64[2] s", "y = ConstantOfShape(s)"))
    with pytest.raises(exg.Error, match="exceeds the limit"):
        program([2**31, 2**31])
    assert program([2, 0])[0].shape == (2, 0)


def test_a_rank_from_data_is_refused():
    text = graph("float[4] x", "m = Greater(x, f0)  kept = Compress(x, m)  y = Squeeze(kept)")
    assert "Squeeze 'y': a size depends on data, but these must be known at import: without `axes`" in refusal(text)


def test_a_window_that_decides_a_rank_must_fit():
    nodes = "a = ArgMax(at)  b = Add(a, i1)  row = Slice(x, a, b)  y = Squeeze(row)"
    program, x = compiled_once(graph("float[2, 4] x, float[3] at", nodes)), normal(2, 4)
    agrees(program(x, [0, 1, 0]), [x[1]])
    with pytest.raises(exg.UnpredictableError):
        program(x, [0, 0, 1])


def test_a_mask_of_lengths_has_one_extent():
    nodes = """m = ReduceMax<keepdims = 0>(lengths)  steps = Range(zero, m, one)  n = Shape(lengths)
      ms = Unsqueeze(m, i0)  s = Concat<axis = 0>(n, ms)  unset = Equal(s, rest)  t = Where(unset, i1, s)
      all = Expand(steps, t)  ends = Unsqueeze(lengths, i1)  y = Less(all, ends)"""
    text = graph("int64[N] lengths", nodes)
    assert compiled_once(text)([1, 3])[0].tolist() == [[True, False, False], [True] * 3]
    assert imported(text).count("exg.extent") == 1


def test_sizes_pass_through_functions():
    text = graph("float[N] x", "a, s = my.Positive(x)  o = my.Ones(s)  y = Add(a, o)")
    text += """<domain: "my", opset_import: ["" : 20]>
    Positive (x) => (a, s) { z = Constant<value_float = 0.0>()  m = Greater(x, z)  a = Compress(x, m)  s = Shape(a) }
    <domain: "my", opset_import: ["" : 20]> Ones (s) => (y) { y = ConstantOfShape<value = float[1] {1}>(s) }"""
    agrees(compiled_once(text)(x := normal(9)), [x[x > 0] + 1])
    assert "exg.extent" not in imported(text)
