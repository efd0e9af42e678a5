"""A model with symbolic dimensions is compiled once, and at each size means what it means with that size fixed."""

import exg
import numpy as np
import onnx
import onnx_nodes
import pytest
from onnx_text import build, imported, parse

SIZES = [(5, 3), (0, 2), (1, 1), (2, 0), (3, 1), (1, 4), (12, 7)]
FILLED = [size for size in SIZES if 0 not in size]
CONSTANTS = """<int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64[1] i0 = {0}, int64[1] i1 = {1},
  int64[1] i2 = {2}, int64[1] i3 = {3}, int64[1] rest = {-1}, int64[1] back2 = {-2},
  int64[1] end = {9223372036854775807}, int64[1] front = {-9223372036854775807},
  float half = {0.5}, float low = {-99}>"""
MEASURE = "s = Shape(x)  n = Gather(s, zero)  m = Gather(s, one)  ns = Unsqueeze(n, i0)  ms = Unsqueeze(m, i0)"


def matrix(nodes, outputs="y"):
    """Returns a model of `x`, with the sizes `n` and `m` as scalars, as the vectors `ns` and `ms`, and as `s`."""
    return f"g (float[N, M] x) => ({outputs}) {CONSTANTS} {{ {MEASURE}  {nodes} }}"


def image(nodes, outputs="y", inputs=""):
    return f"g (float[2, 2, N, M] x{inputs}) => ({outputs}) {CONSTANTS} {{ {nodes} }}"


def draw_inputs(model, n, m):
    random = np.random.default_rng([n, m])
    dimensions = [input.type.tensor_type.shape.dim for input in model.graph.input]
    shapes = [[{"N": n, "M": m}.get(size.dim_param, size.dim_value) for size in shape] for shape in dimensions]
    return [random.standard_normal(shape, np.float32) for shape in shapes]


def check(text, sizes=SIZES, target="interp"):
    model = parse(text, 23)
    program = exg.compile(model, target, threads=1)
    assert type(program) is exg.Program, program
    for n, m in sizes:
        inputs = draw_inputs(model, n, m)
        expected = exg.compile(model, "interp", shapes=[array.shape for array in inputs])(*inputs)
        for result, wanted in zip(program(*inputs), expected, strict=True):
            np.testing.assert_allclose(result, wanted, rtol=1e-4, atol=1e-5, strict=True, err_msg=f"at {n}, {m}")


ARITHMETIC = {
    "outputs": matrix("y = Size(x)  z = ReduceProd(s)  w = Less(n, m)", "s, y, z, w"),
    "division": matrix(
        "d = Sub(n, m)  y = Div(d, two)  z = Mod(d, two)  w = Mod<fmod = 1>(d, two)  a = Abs(d)  v = Max(d, one)",
        "y, z, w, a, v",
    ),
    "floats": matrix("""f = Cast<to = 1>(s)  third = Constant<value_float = 0.3>()  a = Mul(f, third)  b = Ceil(a)
        t = Cast<to = 7>(b)  ones = ConstantOfShape<value = float[1] {1}>(t)  r = Sqrt(f)  q = ReduceSum(r)
        y = Mul(ones, q)"""),
    "choice": matrix("""e = Equal(n, m)  g = Greater(n, two)  c = Xor(e, g)  t = Where(c, ns, ms)
        k = Cast<to = 7>(e)  u = Add(t, k)  y = ConstantOfShape(u)"""),
    "expand": matrix("""t = Concat<axis = 0>(ms, rest, ms)  unset = Equal(t, rest)  u = Where(unset, i1, t)
        y = Expand(x, u)"""),
    "range": matrix("y = Range(m, n, one)  k = Neg(two)  z = Range(n, zero, k)  f = Cast<to = 1>(n)"
        "  w = Range(half, f, half)", "y, z, w"),
    "tile": matrix("t = Concat<axis = 0>(i2, ns)  y = Tile(x, t)  z = Flatten<axis = 0>(y)", "y, z"),
    "slices": matrix("""a = Slice(x, i1, end)  b = Slice(x, i0, rest)  y = Sub(a, b)  z = Slice(x, back2, ms)
        v = Slice(x, rest, front, i0, rest)  w = Slice(x, back2, front, i1, back2)""", "y, z, v, w"),
    "masks": matrix("ones = ConstantOfShape<value = float[1] {1}>(s)  y = Trilu(ones, one)  z = EyeLike(x)", "y, z"),
    "split": matrix("""y, z = Split<num_outputs = 2>(x)  h = Div(ms, i3)  r = Sub(ms, h)  t = Concat<axis = 0>(h, r)
        v, w = Split<axis = 1>(x, t)""", "y, z, v, w"),
    "pad": matrix("d = Sub(ms, i2)  t = Concat<axis = 0>(ns, i2, i1, d)  y = Pad(x, t, half)"),
    "reductions": matrix("""y = ReduceMax(x, i0)  z = ReduceLogSumExp(x, i1)  v = LogSoftmax(x)  w = Hardmax(x)
        k = Div(ms, i2)  t, u = TopK(x, k)""", "y, z, v, w, t, u"),
    "einsum": matrix('p = Einsum<equation = "ij,kj,kl->il">(x, x, x)  y = Einsum<equation = "ij,kj->ik">(p, x)'
        '  z = Einsum<equation = "ii->i">(y)', "y, z"),
    "if": matrix("""c = Greater(n, m)
        y = If(c) <then_branch = a () => (p) { p = Neg(x) }, else_branch = b () => (q) { q = Expand(half, s) }>"""),
    "loop": matrix("""start = ConstantOfShape(ms)
        y, z = Loop(n, "", start) <body = b (int64 i, bool c, v) => (c, w, w) { r = CastLike(i, v)  w = Add(v, r) }>""",
        "y, z"),
    "function": matrix("t, u = my.Flat(x)  y = my.Fold(t, s)  z = Expand(half, u)", "y, z")
    + """<domain: "my", opset_import: ["" : 23]> Flat (x) => (y, s) { y = Flatten<axis = 0>(x)  s = Shape(y) }
    <domain: "my", opset_import: ["" : 23]> Fold (x, s) => (y) { y = Reshape<allowzero = 1>(x, s) }""",
}  # fmt: skip
# These need elements.
WINDOWS = {
    **{
        f"pad {mode}": matrix(f't = Concat<axis = 0>(i3, ns, i0, i2)  y = Pad<mode = "{mode}">(x, t)')
        for mode in ("edge", "reflect", "wrap")
    },
    "same": image("""y = Conv<auto_pad = "SAME_UPPER", strides = [2, 3]>(x, k)
        z, i = MaxPool<auto_pad = "SAME_LOWER", kernel_shape = [3, 2], strides = [2, 2]>(x)
        w = AveragePool<auto_pad = "SAME_UPPER", kernel_shape = [3, 2], strides = [2, 3]>(x)""",
        "y, z, i, w", ", float[3, 2, 3, 2] k"),
    "ceil": image("""y = MaxPool<kernel_shape = [2, 1], strides = [2, 3], ceil_mode = 1>(x)
        z = AveragePool<kernel_shape = [3, 2], strides = [3, 2], pads = [1, 1, 1, 1], ceil_mode = 1,
                        count_include_pad = 1>(x)""", "y, z"),
    "transposed": image("y = ConvTranspose<strides = [2, 3], pads = [1, 0, 1, 0]>(x, k)", "y", ", float[2, 1, 3, 2] k"),
    **{
        f"resize {mode} {rule}": image(f"""c = Constant<value_floats = [1.0, 1.0, 1.1, 0.6]>()
            y = Resize<mode = "{mode}", coordinate_transformation_mode = "{rule}">(x, "", c)
            s = Shape(x)  order = Constant<value_ints = [0, 1, 3, 2]>()  t = Gather(s, order)
            z = Resize<mode = "{mode}", coordinate_transformation_mode = "{rule}">(x, "", "", t)""", "y, z")
        for mode, rule in [("nearest", "asymmetric"), ("linear", "pytorch_half_pixel"), ("cubic", "align_corners")]
    },
    "spectrum": "g (float[N, M, 1] x) => (y) { y = DFT<onesided = 1>(x) }",
    "last row": matrix("k = Sub(n, one)  y = Gather(x, k)  z = ArgMax<select_last_index = 1>(x)", "y, z"),
}  # fmt: skip
NETWORKS = {
    "attention": f"""g (float[M, N, 8] x) => (y) {CONSTANTS} {{
      s = Shape<end = 2>(x)  t = Concat<axis = 0>(s, i2, rest)  h = Reshape(x, t)  q = Transpose<perm = [0, 2, 1, 3]>(h)
      k = Transpose<perm = [0, 2, 3, 1]>(h)  n = Gather(s, one)  steps = Range(zero, n, one)
      rows = Unsqueeze(steps, i1)  seen = LessOrEqual(steps, rows)  scores = MatMul(q, k)
      masked = Where(seen, scores, low)  p = Softmax(masked)  v = MatMul(p, q)
      w = Transpose<perm = [0, 2, 1, 3]>(v)  u = Shape(x)  z = Reshape(w, u)  y = Add(x, z) }}""",
    "cache": """g (float[1, 4, N, 2] q, float[1, 2, N, 2] k, float[1, 2, M, 2] past) => (y, keys) {
      y, keys = Attention<is_causal = 1>(q, k, k, "", past, past) }""",
    "residual": image("""a = Conv<pads = [1, 1, 1, 1], strides = [2, 2]>(x, k)  b = Conv<strides = [2, 2]>(x, p)
      c = Add(a, b)  d = GlobalAveragePool(c)  y = Flatten(d)""", "y", ", float[4, 2, 3, 3] k, float[4, 2, 1, 1] p"),
    "recurrences": """g (float[N, M, 3] x, float[2, 8, 3] w, float[2, 8, 2] r, float[1, 6, 3] u, float[1, 6, 2] v) =>
      (y, h, c, z) { y, h, c = LSTM<hidden_size = 2, direction = "bidirectional">(x, w, r)
      z = GRU<hidden_size = 2>(x, u, v) }""",
}  # fmt: skip


@pytest.mark.parametrize("name", ARITHMETIC)
def test_shape_arithmetic(name):
    check(ARITHMETIC[name])


@pytest.mark.parametrize("name", WINDOWS)
def test_windows(name):
    check(WINDOWS[name], FILLED)


@pytest.mark.parametrize("name", NETWORKS)
def test_networks(name):
    check(NETWORKS[name], SIZES if name == "recurrences" else FILLED, "cpu")


def test_the_first_node_test_of_each_operator():
    (_, pins), cases = onnx_nodes.read_pins(), {}
    for case in onnx_nodes.load_cases([]):
        if case.name not in pins and len(case.model.graph.node) == 1:
            cases.setdefault(case.model.graph.node[0].op_type, onnx_nodes.with_open_sizes(case))
    assert len(cases) > 150
    outcomes = {case.name: onnx_nodes.run_case(case, "interp") for case in cases.values()}
    assert {name: outcome for name, outcome in outcomes.items() if outcome[0] != "pass"} == {}


def test_shape_arithmetic_leaves_only_extents():
    module = imported(NETWORKS["attention"])
    assert 'exg.dims = ["M", "N", ""]' in module
    assert 'exg.name = "y"' in module
    assert "tensor<?x?x2x4xf32>" in module
    assert [op for op in ("exg.admit", "arith.select", "exg.concat", "tensor.from_elements") if op in module] == []


def test_unnamed_dimensions_are_sizes_of_their_own():
    program = build("g (float[?, ?] a, float[?] b) => (y) { y = Add(a, b) }")
    for a, b in [((2, 3), 3), ((2, 1), 4), ((2, 3), 1), ((0, 1), 0)]:
        np.testing.assert_array_equal(program(np.ones(a), np.arange(b))[0], np.ones(a) + np.arange(b))
    with pytest.raises(ValueError, match=r"3.*2|2.*3"):
        program(np.ones((2, 3)), np.ones(2))


def test_a_table_of_positions_limits_the_length():
    text = f"g (float[N, M] x) => (y) {CONSTANTS} {{ {MEASURE}  p = Slice(table, i0, ms)  y = Add(x, p) }}"
    model = parse(text)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(4, dtype=np.float32), "table"))
    program = exg.compile(model, threads=1)
    assert program.outputs[0].shape == ("N", "M")
    for length in range(5):
        assert program(np.zeros((1, length)))[0].tolist() == [list(range(length))]
    with pytest.raises(ValueError, match=r"5.*4|4.*5"):
        program(np.zeros((1, 5)))


def test_a_reshape_to_0_copies_or_is_refused():
    program = build(matrix("t = Concat<axis = 0>(i0, rest, i1)  y = Reshape(x, t)  u = Concat<axis = 0>(ms, ns)"
        "  z = Reshape(x, u)", "y, z"), target="interp")  # fmt: skip
    assert [y.shape for y in program(np.ones((2, 3)))] == [(2, 3, 1), (3, 2)]
    assert [y.shape for y in program(np.ones((0, 0)))] == [(0, 0, 1), (0, 0)]
    with pytest.raises(ValueError, match=r"size 0 \(M\) would copy the size 2 \(N\)"):
        program(np.ones((2, 0)))


def test_branches_on_data_may_give_other_sizes():
    program = build("""g (float[N] a, float[M] b) => (y) { first = ArgMax(a)  c = Cast<to = 9>(first)
      y = If(c) <then_branch = t () => (p) { p = Neg(a) }, else_branch = e () => (q) { q = Neg(b) }> }""")
    assert [program(a, [3])[0].tolist() for a in ([1, 2], [2, 1])] == [[-1, -2], [-3]]
