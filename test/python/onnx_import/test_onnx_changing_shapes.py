"""Loops and branches, as exporters write them, whose values change their shapes."""

import exg
import numpy as np
import pytest
from onnx_text import TARGETS, agrees, build, compiled_once, imported, normal, refusal

CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] i4 = {4},
  int64 three = {3}, int64 most = {9223372036854775807}, bool yes = {1}, float f0 = {0}, float f1 = {1},
  int32 t0 = {0}, int32 t1 = {1}, float[0] nothing = {}>"""
COUNT_ROWS = "s = Shape(x)  n = Gather(s, zero)"


def graph(inputs, nodes, outputs="y"):
    return f"g ({inputs}) => ({outputs}) {CONSTANTS} {{ {nodes} }}"


def body(carries, outputs, nodes, condition="Identity(c)"):
    return f"<body = b (int64 i, bool c, {carries}) => (more, {outputs}) {{ {nodes}  more = {condition} }}>"


def branches(first, second):
    """The first gives `p`, and the second `q`."""
    return f"<then_branch = a () => (p) {{ {first} }}, else_branch = b () => (q) {{ {second} }}>"


def tanh_states(x, w):
    states = [np.zeros_like(x[0])]
    for row in x:
        states.append(np.tanh(states[-1] @ w + row))
    return np.stack(states[1:])


RECURRENT = "float[N, 4] x, float[4, 4] w, float[4] h0"
CELL = "hw = MatMul(h, w)  z = Add(hw, xt)  h1 = Tanh(z)"
APPEND = "row = Unsqueeze(h1, i0)  longer = Concat<axis = 0>(rows, row)"
RECURRENCES = {
    "counter": f"""{COUNT_ROWS}  steps = Cast<to = 6>(n)  start = Less(t0, steps)
      last, hn, y = Loop(most, start, t0, h0)
      {body("t, h", "next, h1, h1", f"xt = Gather(x, t)  {CELL}  next = Add(t, t1)", "Less(next, steps)")}""",
    "list": f"""{COUNT_ROWS}  empty = SequenceEmpty()
      hn, all = Loop(n, yes, h0, empty)
      {body("h, list", "h1, longer", f"xt = Gather(x, i)  {CELL}  longer = SequenceInsert(list, h1)")}
      y = ConcatFromSequence<axis = 0, new_axis = 1>(all)""",
    "empty tensor": f"""{COUNT_ROWS}  hn, y = Loop(n, yes, h0, nothing)
      {body("h, rows", "h1, longer", f"xt = Gather(x, i)  {CELL}  {APPEND}")}""",
}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", RECURRENCES)
def test_recurrence(name, target):
    program, w = compiled_once(graph(RECURRENT, RECURRENCES[name]), target), normal(4, 4) / 2
    for x in (normal(6, 4), normal(1, 4), normal(70, 4)):
        agrees(program(x, w, np.zeros(4)), [tanh_states(x, w)])


def test_concatenation_grows_a_carry():
    step = body("rows", "longer", "total = ReduceSum(rows, i0)  longer = Concat<axis = 0>(rows, total)")
    x = normal(1, 2)
    agrees(
        compiled_once(graph("float[1, 2] x", f"y = Loop(three, yes, x) {step}"))(x),
        [x * np.float32([[1], [1], [2], [4]])],
    )


@pytest.mark.parametrize("target", TARGETS)
def test_a_carry_grows_until_its_data_ends_the_loop(target):
    nodes = """peak = ReduceMax(seen)  next = Add(peak, f1)  longer = Concat<axis = 0>(seen, next)
      sum = ReduceSum<keepdims = 0>(longer)  top = Squeeze(next)"""
    text = f"y, sums = Loop(most, yes, x) {body('seen', 'longer, sum', nodes, 'Less(top, limit)')}"
    program = compiled_once(graph("float[N] x, float limit", text, "y, sums"), target)
    for size, limit in [(2, 5), (1, 1), (3, 300)]:
        y = np.arange(1 - size, limit + 1, dtype=np.float32)
        agrees(program(y[:size], limit), [y, y.cumsum()[size:]])


def test_a_carry_shrinks():
    step = body("v", "w, n", "m = ReduceMean(v)  g = Greater(v, m)  w = Compress(v, g)  n = Size(w)", "Greater(n, one)")
    program = compiled_once(graph("float[N] x", f'y, sizes = Loop("", yes, x) {step}', "y, sizes"))
    assert [y.tolist() for y in program(np.arange(16))] == [[15], [8, 4, 2, 1]]


def test_rows_whose_size_depends_on_data_must_agree():
    step = body("v", "w, t", "g = Greater(v, f0)  t = Compress(v, g)  w = Sub(v, f1)")
    program = compiled_once(graph("float[N] x", f"last, y = Loop(three, yes, x) {step}"))
    assert program([5, -1, 7])[0].tolist() == [[5, 7], [4, 6], [3, 5]]
    with pytest.raises(exg.UnpredictableError, match="one shape"):
        program([5, 1])


@pytest.mark.parametrize("rows", ["5", "N"])
def test_a_window_that_fits_keeps_its_size(rows):
    nodes = """j = Unsqueeze(i, i0)  k = Add(j, i1)  low = Concat<axis = 0>(j, i0)  high = Concat<axis = 0>(k, i4)
      row = Slice(x, low, high)  t = Add(v, row)"""
    text = graph(f"float[{rows}, 4] x, float[1, 4] v0", f"{COUNT_ROWS}  y = Loop(n, yes, v0) {body('v', 't', nodes)}")
    agrees(compiled_once(text)(x := normal(5, 4), np.zeros((1, 4))), [x.sum(0, keepdims=True)])
    assert "exg.extent" not in imported(text)


@pytest.mark.parametrize("target", TARGETS)
def test_the_last_window_is_short(target):
    nodes = """low = Mul(i, i4)  high = Add(low, i4)  part = Slice(x, low, high)
      total = ReduceSum<keepdims = 0>(part)  t = Add(v, total)"""
    program = compiled_once(graph("float[10] x", f"y = Loop(three, yes, f0) {body('v', 't', nodes)}"), target)
    agrees(program(x := normal(10)), [x.sum()])


def test_a_list_of_tensors_of_differing_lengths():
    step = body("list", "longer", "j = Unsqueeze(i, i0)  t = Slice(x, i0, j, i1)  longer = SequenceInsert(list, t)")
    nodes = f"""empty = SequenceEmpty()  all = Loop(n, yes, empty) {step}
      y = ConcatFromSequence<axis = 1>(all)  z = SequenceAt(all, at)  count = SequenceLength(all)"""
    program, x = compiled_once(graph("float[2, N] x, int64 n, int64 at", nodes, "y, z, count")), normal(2, 3)
    for n, at in [(6, 2), (1, 0), (3, -2)]:
        parts = [x[:, :i] for i in range(n)]
        agrees(program(x, n, at), [np.concatenate(parts, 1), parts[at], np.array(n)])
    with pytest.raises(exg.UnpredictableError, match="out of bounds"):
        program(x, 2, 2)


def test_tensors_of_differing_lengths_are_not_stacked():
    step = body("list", "longer", "g = Greater(x, f0)  t = Compress(x, g)  longer = SequenceInsert(list, t, zero)")
    nodes = f"""first = SequenceConstruct(x)  all = Loop(one, yes, first) {step}
      y = ConcatFromSequence<axis = 1, new_axis = 1>(all)"""
    program = compiled_once(graph("float[N] x", nodes))
    assert program([1, 2])[0].tolist() == [[1, 1], [2, 2]]
    with pytest.raises(exg.UnpredictableError, match="different shapes"):
        program([1, -2])


def test_a_list_as_a_queue():
    step = body(
        "list", "next", "t = SequenceAt(list, zero)  r = SequenceErase(list, zero)  next = SequenceInsert(r, t)"
    )
    nodes = f"parts = SplitToSequence(x)  all = Loop(n, yes, parts) {step}  y = ConcatFromSequence<axis = 0>(all)"
    program = compiled_once(graph("float[N, 2] x, int64 n", nodes))
    for x, n in [(normal(5, 2), 2), (normal(1, 2), 3), (normal(3, 2), 0)]:
        agrees(program(x, n), [np.roll(x, -n, 0)])


@pytest.mark.parametrize("rows", ["N", "3", "40"])
def test_a_loop_over_unbound_rows(rows):
    step = body("v", "w", "row = SequenceAt(parts, i)  w = Add(v, row)")
    nodes = f"""parts = SplitToSequence<keepdims = 0>(x, one)  n = SequenceLength(parts)  v0 = SequenceAt(parts, zero)
      y = Loop(n, yes, v0) {step}"""
    x = normal(3 if rows == "3" else 40, 2)
    agrees(compiled_once(graph(f"float[{rows}, 2] x", nodes))(x), [x[0] + x.sum(0)])


def test_repeat_interleave():
    nodes = """k = SequenceAt(counts, i)  row = SequenceAt(rows, i)  t = Concat<axis = 0>(k, i4)  part = Expand(row, t)
      longer = SequenceInsert(list, part)"""
    text = f"""{COUNT_ROWS}  size = Shape(repeats)  ones = ConstantOfShape<value = int64[1] {{1}}>(size)
      counts = SplitToSequence(repeats, ones)  rows = SplitToSequence(x, ones)  empty = SequenceEmpty()
      all = Loop(n, yes, empty) {body("list", "longer", nodes)}  y = ConcatFromSequence<axis = 0>(all)"""
    program = compiled_once(graph("float[N, 4] x, int64[N] repeats", text))
    for repeats in ([2, 0, 3], [70]):
        agrees(program(x := normal(len(repeats), 4), repeats), [x.repeat(repeats, 0)])


def test_a_branch_appends_to_a_list():
    choice = branches("p = SequenceInsert(list, t)", "q = Identity(list)")
    step = body("list", "next", f"t = Gather(x, i)  g = Greater(t, f0)  next = If(g) {choice}")
    nodes = f"{COUNT_ROWS}  empty = SequenceEmpty()  all = Loop(n, yes, empty) {step}"
    program = compiled_once(graph("float[N] x", f"{nodes}  y = ConcatFromSequence<axis = 0, new_axis = 1>(all)"))
    agrees(program(x := normal(50)), [x[x > 0]])


def test_sequence_map():
    nodes = """parts = SplitToSequence(x, three)  all = SequenceMap(parts) <body = b (float[?] t) => (float[?] u) {
      u = CumSum(t, zero) }>  y = ConcatFromSequence<axis = 0>(all)"""
    assert compiled_once(graph("float[N] x", nodes))(np.ones(7))[0].tolist() == [1, 2, 3, 1, 2, 3, 1]


def test_a_list_of_several_ranks_cannot_grow():
    step = body("list", "longer", "longer = SequenceInsert(list, f0)")
    nodes = f"first = SequenceConstruct(x)  all = Loop(three, yes, first) {step}  y = SequenceAt(all, zero)"
    assert "must have one rank and element type" in refusal(graph("float[2] x", nodes))


@pytest.mark.parametrize("target", TARGETS)
def test_arms_differ(target):
    choice = branches("p = Concat<axis = 0>(x, x)", "q = ReduceMin(x)")
    text = graph("float[N] x", f"sum = ReduceSum<keepdims = 0>(x)  g = Greater(sum, f0)  y = If(g) {choice}")
    program = compiled_once(text, target)
    assert [program(x)[0].tolist() for x in ([1, 2], [1, -5, 2], [3])] == [[1, 2, 1, 2], [-5], [3, 3]]


def test_arms_give_sequences_of_other_lengths():
    choice = branches("p = SequenceConstruct(x, x)", "t = Slice(x, i1, i4)  q = SequenceConstruct(t)")
    program = compiled_once(graph("float[N] x, bool g", f"s = If(g) {choice}  y = ConcatFromSequence<axis = 0>(s)"))
    assert [program([1, 2], g)[0].tolist() for g in (True, False)] == [[1, 2, 1, 2], [2]]


def test_a_shape_that_sizes_choose_needs_no_capacity():
    choice = branches("p = Shape(x)", "q = Identity(i4)")
    text = graph("float[N] x", f"n = Size(x)  g = Greater(n, one)  s = If(g) {choice}  y = ConstantOfShape(s)")
    program = compiled_once(text)
    assert [program(normal(n))[0].size for n in (1, 2, 7)] == [4, 2, 7]
    assert "exg.extent" not in imported(text)


@pytest.mark.parametrize("samples", ["4", "samples"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_invalid_arm_fails_only_if_it_runs(samples, order):
    first, second = ["wide", "narrow"][::order]
    choice = branches(f"[{first}] p = MatMul(x, {first})", f"[{second}] q = MatMul(x, {second})")
    inputs = f"float[1, {samples}] x, float[8, 3] wide, float[4, 3] narrow, bool g"
    program = compiled_once(graph(inputs, f"y = If(g) {choice}"))
    x, wide, narrow = normal(1, 4), normal(8, 3), normal(4, 3)
    agrees(program(x, wide, narrow, first == "narrow"), [x @ narrow])
    with pytest.raises(exg.UnpredictableError, match="wide"):
        program(x, wide, narrow, first == "wide")


def test_an_invalid_arm_on_sizes_is_refused_on_entry():
    choice = branches("p = Squeeze(w, i0)", "q = Neg(x)")
    program = compiled_once(graph("float[N] x, float[2] w", f"n = Size(x)  g = Greater(n, one)  y = If(g) {choice}"))
    assert program([3], [0, 0])[0].tolist() == [-3]
    with pytest.raises(ValueError, match="Squeeze 'p'"):
        program([3, 4], [0, 0])


def test_two_invalid_arms_are_refused():
    choice = branches("p = Squeeze(x, i0)", "q = Gather(x, three)")
    assert "Gather 'q'" in refusal(graph("float[2] x, bool g", f"y = If(g) {choice}"))


def test_arms_of_other_ranks_need_a_known_condition():
    choice = branches("p = Unsqueeze(x, i0)", "q = Neg(x)")
    program = build(graph("float[2] x, bool g", f"y = If(g) {choice}"), target="interp")
    assert [program([1, 2], g)[0].shape for g in (True, False)] == [(1, 2), (2,)]
    text = graph("float[2] x", f"m = ArgMax(x)  g = Cast<to = 9>(m)  y = If(g) {choice}")
    assert "output 0 is float32[1, 2] or float32[2]" in refusal(text)
