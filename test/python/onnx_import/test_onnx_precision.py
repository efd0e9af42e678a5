"""float16 and bfloat16: computed in float32 on a CPU, and stored narrow."""

import exg
import ml_dtypes
import numpy as np
import pytest
from onnx_text import build, imported, parse, run, with_weights

FUNCTIONS = """
<domain: "my", opset_import: ["" : 20]> Square (x) => (y) { y = Mul(x, x) }
<domain: "my", opset_import: ["" : 20]> Pass (x) => (y) { y = Identity(x) }
<domain: "my", opset_import: ["" : 20]> Project (x, w) => (y) { y = MatMul(x, w) }"""
# Each gives `s`, the square of `x`.
SQUARES = {
    "plain": "s = Mul(x, x)",
    "moved": "p = Mul(x, x)  t = Transpose(p)  j = Concat<axis = 0>(t, x)  s, rest = Split<num_outputs = 2>(j)",
    "selected": "p = Mul(x, x)  s = Where(c, p, x)",
    "cast_to_its_own_type": "p = Mul(x, x)  s = CastLike(p, x)",
    "expanded": "p = Mul(x, x)  s = HardSwish(p)",
    "function": "r = my.Pass(x)  p = my.Square(r)  s = my.Pass(p)",
    "branch": "s = If(c) <then_branch = a () => (p) { p = Mul(x, x) }, else_branch = b () => (q) { q = Identity(x) }>",
    "scan": """p = Mul(x, x)  s = Scan(p) <num_scan_inputs = 1, body = b (v) => (w) { w = Abs(v) }>""",
    "rows": """r = Loop(one, "") <body = b (i, go) => (go, w) { w = Mul(x, x) }>  s = Squeeze(r)""",
    "sequence": "p = Mul(x, x)  l = SequenceConstruct(x, p)  i = Cast<to = 7>(c)  s = SequenceAt(l, i)",
    "constant": "s = Mul(k, k)",
}


def normal(*shape, scale=1, dtype=np.float16):
    return (scale * np.random.default_rng(0).standard_normal(shape)).astype(dtype)


@pytest.mark.parametrize("target", ["cpu", "interp"])
@pytest.mark.parametrize("way", SQUARES)
def test_nothing_overflows_on_the_way(way, target):
    x = np.float16([700, 1001])
    text = f"g (float16[2] x, bool c) => (y) {{ {SQUARES[way]}  y = Div(s, x) }}" + FUNCTIONS
    (y,) = exg.compile(with_weights(text, one=1, k=x), target, threads=1)(x, True)
    np.testing.assert_array_equal(y, x, strict=True)


@pytest.mark.parametrize("way", SQUARES)
def test_an_output_has_the_models_type(way):
    text = f"g (float16[2] x, bool c) => (s) {{ {SQUARES[way]} }}" + FUNCTIONS
    (y,) = exg.compile(with_weights(text, one=1, k=np.float16([3, 700])), threads=1)([3, 700], True)
    np.testing.assert_array_equal(y, np.float16([9, np.inf]), strict=True)


def test_bfloat16_keeps_its_digits():
    (y,) = build("g (bfloat16[1] a, bfloat16[1] b) => (y) { s = Add(a, b)  y = Sub(s, a) }")([1024], [1])
    assert (y.dtype, y.tolist()) == (ml_dtypes.bfloat16, [1])


def test_layer_norm_of_single_operators_survives_an_outlier():
    text = """g (float16[4, 384] x) => (y) {
      m = ReduceMean<axes = [-1]>(x)  d = Sub(x, m)  p = Pow(d, two)  v = ReduceMean<axes = [-1]>(p)
      e = Add(v, epsilon)  s = Sqrt(e)  y = Div(d, s)
    }"""
    x = normal(4, 384)
    x[1, 7] = 700
    (y,) = exg.compile(with_weights(text, 14, two=np.float16(2), epsilon=np.float16(1e-5)), threads=1)(x)
    wide = x.astype(np.float64)
    np.testing.assert_allclose(y, (wide - wide.mean(-1, keepdims=True)) / wide.std(-1, keepdims=True), 1e-3, 1e-4)


@pytest.mark.parametrize("operands", ["x, x", "x, w", "w, x", "w, w"])
def test_gemm_scales_before_it_rounds(operands):
    x = normal(4, 256, scale=30)
    text = f"g (float16[4, 256] x) => (y) {{ y = Gemm<alpha = 0.0625, transB = 1>({operands}) }}"
    (y,) = exg.compile(with_weights(text, w=x), threads=1)(x)
    np.testing.assert_allclose(y, x.astype(np.float64) @ x.T / 16, 1e-3)


def test_a_cast_rounds():
    text = "g (float[2] x) => (y) { h = Cast<to = 10>(x)  n = Neg(h)  y = Cast<to = 1>(n) }"
    assert run(text, [2049, 1e5]) == [[-2048, -np.inf]]


def test_a_cast_to_a_wider_type_does_not_round():
    assert run("g (float16[1] x) => (y) { s = Mul(x, x)  y = Cast<to = 1>(s) }", [700]) == [[490000]]


def test_cast_like_takes_the_models_type():
    text = "g (float16[1] x, float[1] z) => (y) { s = Neg(x)  h = CastLike(z, s)  y = Cast<to = 1>(h) }"
    assert run(text, [0], [2049]) == [[2048]]


def test_the_state_of_a_loop_is_rounded():
    text = """g (float16 x, float16 step) => (y) <int64 n = {4}> {
      y = Loop(n, "", x) <body = b (i, go, v) => (go, w) { w = Add(v, step) }>
    }"""
    assert run(text, 2048, 1) == [2048]


def test_a_cache_is_not_widened():
    text = """g (float16[100, 8] past, float16[1, 8] x) => (present) {
      row = Mul(x, x)
      present = Concat<axis = 0>(past, row)
    }"""
    assert "100x8xf32" not in imported(text)
    assert run(text, np.zeros((100, 8)), np.full((1, 8), 3))[0][-1] == [9] * 8


PRODUCTS = {
    "matmul": "y = MatMul(x, w)",
    "gemm": "t = Transpose(w)  y = Gemm<transB = 1>(x, t)",
    "split": "p, q = Split<axis = 1, num_outputs = 2>(w)  v = Concat<axis = 1>(p, q)  y = MatMul(x, v)",
    "function": "y = my.Project(x, w)",
    "branch": "y = If(c) <then_branch = a () => (p) { p = MatMul(x, w) }, else_branch = b () => (q) { q = Neg(x) }>",
    "loop": 'n = Cast<to = 7>(c)  y = Loop(n, "", x) <body = b (i, go, v) => (go, u) { u = my.Project(v, w) }>',
}


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
@pytest.mark.parametrize("way", PRODUCTS)
def test_weights_stay_narrow(way, dtype):
    x, w = normal(8, 256, dtype=dtype), normal(256, 256, dtype=dtype)
    text = f"g ({x.dtype.name}[8, 256] x, bool c) => (y) {{ {PRODUCTS[way]} }}" + FUNCTIONS
    program = exg.compile(with_weights(text, w=w), threads=1)
    exact = x.astype(np.float64) @ w.astype(np.float64)
    np.testing.assert_allclose(program(x, True)[0].astype(np.float64), exact, float(ml_dtypes.finfo(dtype).eps), 1e-4)
    assert program.report["constant_bytes"] < 1.1 * w.nbytes
    assert program.report["arena_bytes"] < w.nbytes


def test_an_embedding_is_not_widened():
    text = "g (int64[300] ids) => (y) { rows = Gather(table, ids)  y = Relu(rows) }"
    assert "1000x64xf32" not in str(exg.onnx.import_model(with_weights(text, table=normal(1000, 64))))


@pytest.mark.parametrize("way", SQUARES)
def test_values_stay_narrow_for_a_gpu(way):
    text = f"g (float16[2] x, bool c) => (s) {{ {SQUARES[way]} }}" + FUNCTIONS
    assert "f32" not in str(exg.onnx.import_model(with_weights(text, one=1, k=np.float16([1, 2])), target="cuda"))


def test_compile_passes_its_target_on():
    model = parse("g (float16[N] x) => (y) { s = Mul(x, x)  y = Div(s, x) }")
    assert exg.compile(model, "gpu-sim")([3, 700])[0].tolist() == [3, np.inf]
