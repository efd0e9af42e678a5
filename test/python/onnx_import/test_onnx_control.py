"""Branches, loops and functions."""

import exg
import numpy as np
import pytest
from onnx_text import build, imported, refusal, run

BRANCH = """g (bool c, float[2] x) => (float[2] y) {
  y = If(c) <then_branch = a () => (float[2] p) { p = Neg(x) }, else_branch = b () => (float[2] q) { q = Mul(x, x) }>
}"""


def test_if():
    program = build(BRANCH)
    assert [program(c, [2, 3])[0].tolist() for c in (True, False)] == [[-2, -3], [4, 9]]
    assert "exg.if" in imported(BRANCH)


def test_if_on_a_shape_takes_one_branch():
    text = """g (float[N] x) => (float[?] y) <int64 two = {2}> {
      n = Size(x)
      c = Equal(n, two)
      y = If(c) <then_branch = a () => (p) { p = Concat<axis = 0>(x, x) }, else_branch = b () => (q) { q = Neg(x) }>
    }"""
    assert run(text, [1, 2]) == [[1, 2, 1, 2]]
    assert "exg.if" not in imported(text, shapes={"N": 3})


def doubling(trips, condition, stacked=False):
    return f"""g (int64 n, bool go, float x, float top) => (float y{", float[?] ys" * stacked}) {{
      y{", ys" * stacked} = Loop({trips}, {condition}, x) <
        body = b (int64 i, bool c, float v) => (bool more, float w{", float row" * stacked}) {{
          f = Cast<to = 1>(i)
          w = Sum(v, v, f)
          more = Less(w, top)
          row = Identity(w)
      }}>
    }}"""


@pytest.mark.parametrize(
    ("trips", "condition", "n", "go", "expected"),
    [
        ("n", '""', 4, False, 27),
        ("n", '""', -1, True, 1),
        ("n", "go", 2, True, 5),
        ("n", "go", 2**63 - 1, True, 12),
        ("n", "go", 9, False, 1),
        ('""', "go", 0, True, 12),
        ('""', "go", 0, False, 1),
    ],
)
def test_loop(trips, condition, n, go, expected):
    program = build(doubling(trips, condition))
    assert type(program) is exg.Program
    assert program(n, go, 1, 10) == [expected]


@pytest.mark.parametrize("trips", ["n", '""'])
def test_scan_outputs_of_a_loop(trips):
    program = build(doubling(trips, "go", stacked=True))
    assert program(9, True, 1, 10)[1].tolist() == [2, 5, 12]
    assert program(2**63 - 1, True, 1, 3)[1].tolist() == [2, 5]
    assert program(3, False, 1, 10)[1].shape == (0,)


def test_a_loop_that_makes_all_its_trips_is_a_scan():
    text = doubling("n", '""', stacked=True)
    program = build(text)
    assert [program(n, False, 1, 0)[1].tolist() for n in (4, 0, -1, 2)] == [[2, 5, 12, 27], [], [], [2, 5]]
    assert "exg.scan" in imported(text)


def test_a_loop_whose_condition_is_false_has_no_rows():
    text = """g (float[3] x) => (last, rows) <int64 n = {4}, bool no = {0}> {
      last, rows = Loop(n, no, x) <body = b (int64 i, bool c, float[3] v) => (c, w, r) { w = Add(v, v)  r = Neg(v) }>
    }"""
    last, rows = build(text)([1, 2, 3])
    assert (last.tolist(), rows.shape) == ([1, 2, 3], (0, 3))


def test_slice_that_moves_with_the_counter():
    text = """g (float[6] x, float[2] zero) => (float[2] y) <int64 n = {3}, int64[1] two = {2}, int64 one = {1}> {
      y = Loop(n, "", zero) <body = b (int64 i, bool c, float[2] v) => (bool c, float[2] w) {
        j = Add(i, one)
        start = Mul(two, i)
        end = Mul(j, two)
        part = Slice(x, start, end)
        w = Add(v, part)
      }>
    }"""
    assert run(text, range(6), [0, 0]) == [[6, 9]]


def test_scan_with_axes_and_directions():
    text = """g (float[2] s, float[2, 3] x) => (float[2] t, float[2, 3] y) {
      t, y = Scan(s, x) <num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1],
        scan_output_axes = [-1],
        body = b (float[2] a, float[2] row) => (float[2] sum, float[2] sum) { sum = Add(a, row) }>
    }"""
    assert run(text, [0, 10], [[1, 2, 3], [4, 5, 6]]) == [[6, 25], [[3, 5, 6], [16, 21, 25]]]


FUNCTION = """
<domain: "my", opset_import: ["" : 20]>
Leaky <slope: float = 0.5> (x, top) => (y) {
  z = LeakyRelu<alpha: float = @slope>(x)
  y = Clip(z, "", top)
}"""


def test_functions_become_shared_subgraphs():
    text = """g (float[2] x, float top) => (float[2] c) {
      a = my.Leaky(x)
      b = my.Leaky(a)
      c = my.Leaky<slope = 2.0>(b, top)
    }"""
    assert run(text + FUNCTION, [-8, 5], 3) == [[-4, 3]]
    module = imported(text + FUNCTION)
    assert (module.count("exg.call"), module.count("exg.graph private")) == (3, 2)


def test_function_of_a_shape():
    text = """g (float[6] x, int64[2] s, int64[2] t) => (a, b) { a = my.View(x, s)  b = my.View(x, t) }
    <domain: "my", opset_import: ["" : 20]> View (x, s) => (y) { y = Reshape(x, s) }"""
    assert [np.shape(y) for y in run(text, range(6), [2, 3], [3, 2])] == [(2, 3), (3, 2)]


def test_recursive_function():
    text = """g (float x) => (y) { y = my.F(x) }
    <domain: "my", opset_import: ["my" : 1]> F (x) => (y) { y = my.F(x) }"""
    assert "calls itself" in refusal(text)


def test_sequences():
    text = """g (float[3] x, int64 i) => (y, z) <int64 first = {0}> {
      parts = SplitToSequence(x)
      y = SequenceAt(parts, i)
      rest = SequenceErase(parts, first)
      more = SequenceInsert(rest, y)
      z = ConcatFromSequence<axis = 0>(more)
    }"""
    assert run(text, [1, 2, 3], -2) == [[2], [2, 3, 2]]
