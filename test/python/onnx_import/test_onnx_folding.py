"""Constants: an operator means on them what it means on data, and weights are rearranged only once."""

import exg
import numpy as np
import onnx
import onnx_nodes
import pytest
from exg._lowering import compile_module
from exg.onnx import _evaluation
from onnx_text import build, imported, run, with_weights

VIEW_OPS = ("tensor.extract_slice", "exg.concat", "exg.gather")


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def test_each_operator_folds_to_what_its_node_test_expects():
    """Runs the first passing test of each operator, with all inputs as initializers. One that draws never folds."""
    (_, pins), cases = onnx_nodes.read_pins(), {}
    for case in onnx_nodes.load_cases([]):
        if case.name not in pins and len(case.model.graph.node) == 1 and "bernoulli" not in case.name:
            cases.setdefault(case.model.graph.node[0].op_type, case)
    assert len(cases) > 150
    outcomes = {case.name: onnx_nodes.run_case(with_constant_inputs(case), "interp") for case in cases.values()}
    assert {name: outcome for name, outcome in outcomes.items() if outcome[0] != "pass"} == {}


def with_constant_inputs(case):
    (inputs, expected), model = case.data_sets[0], onnx.ModelProto()
    model.CopyFrom(case.model)
    for declared, array in zip(model.graph.input, onnx_nodes.to_arrays(inputs), strict=True):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(array), declared.name))
    return type(case)(**vars(case) | {"model": model, "data_sets": [([], expected)]})


@pytest.mark.parametrize("to", [onnx.TensorProto.UINT8, onnx.TensorProto.INT32, onnx.TensorProto.UINT64])
def test_cast_of_a_constant_saturates_as_that_of_an_input(to):
    x = np.float32([-1, 256, 300, 1e30, np.nan])
    model = with_weights(f"g (float[5] x) => (y, z) {{ y = Cast<to = {to}>(x)  z = Cast<to = {to}>(c) }}", c=x)
    np.testing.assert_array_equal(*exg.compile(model, threads=1)(x), strict=True)


def test_cast_of_float8_saturates():
    c = np.array([-3, 7, 448], onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.FLOAT8E4M3FN))
    assert exg.compile(with_weights("g () => (y) { y = Cast<to = 2>(c) }", c=c))()[0].tolist() == [0, 7, 255]


def test_cumulative_sum_of_constants_along_an_axis_of_rank_1():
    text = """g (float[3] x) => (y) <float one = {1}, int64[1] axis = {0}> {
      shape = Shape(x)  ones = Expand(one, shape)  counts = CumSum(ones, axis)  y = Mul(x, counts)
    }"""
    assert run(text, [1, 1, 2]) == [[1, 2, 6]]


def test_unsqueeze_of_a_constant_takes_axes_in_any_order():
    text = "g () => (y) <float[2] c = {1, 2}> { y = Unsqueeze<axes = [2, 0]>(c) }"
    assert run(text, opset=11) == [[[[1], [2]]]]


@pytest.mark.parametrize(
    ("nodes", "size"),
    [
        ("f = Cast<to = 1>(s)  l = Log(f)  n = Cast<to = 7>(l)", 9),
        ("f = CastLike(s, x)  l = Softsign(f)  c = Ceil(l)  n = CastLike(c, s)", 1),
        ("ones = Expand(one, s)  n = ReduceSum(ones)", 20000),
        ("ones = Expand(one, s)  places = NonZero(ones)  n = Shape<start = 1>(places)", 20000),
        ("ones = Expand(one, s)  counts = CumSum(ones, zero)  n = ArgMax(counts)", 19999),
    ],
)
def test_a_shape_may_pass_through_any_operator(nodes, size):
    text = f"""g (float[20000] x) => (y) <int64 one = {{1}}, int64 zero = {{0}}> {{
      s = Shape(x)  {nodes}  y = ConstantOfShape(n)
    }}"""
    assert build(text).outputs[0].shape == (size,)


def test_a_long_chain_is_evaluated_on_demand():
    chain = " ".join(f"n{i + 1} = Add(n{i}, one)" for i in range(2000))
    text = f"g (int64[1] n0) => (y) <int64 one = {{1}}> {{ {chain}  y = ConstantOfShape(n2000) }}"
    assert "tensor<2005xf32>" in imported(text, inputs=[[5]])


def test_large_results_are_left_to_the_call():
    text = """g (float[1000, 1000] x) => (y) {
      s = Shape(x)  ones = ConstantOfShape<value = float[1] {1}>(s)  mask = Trilu(ones)  y = Mul(x, mask)
    }"""
    assert build(text).report["constant_bytes"] < 20_000


def test_a_failing_constant_fails_only_the_call_that_reaches_it():
    program = build("""g (bool c) => (y) <int64 zero = {0}, int64 one = {1}> {
      y = If(c) <then_branch = a () => (p) { p = Div(one, zero) }, else_branch = b () => (q) { q = Neg(one) }>
    }""")
    assert program(False) == [-1]
    with pytest.raises(exg.UnpredictableError):
        program(True)


def test_similar_nodes_share_a_program(monkeypatch):
    compiled = []
    monkeypatch.setattr(_evaluation, "compile_module", lambda *a: compiled.append(a) or compile_module(*a))
    layers = " ".join(
        f"k{i} = Constant<value_int = {i}>()  e{i} = Gather(table, k{i})  s{i + 1} = Add(s{i}, e{i})"
        for i in range(1000)
    )
    model = with_weights(f"g () => (s1000) {{ {layers} }}", table=np.arange(1000), s0=0)
    module = exg.onnx.import_model(model)
    assert len(compiled) == 2
    assert exg.compile(module, "interp")() == [499500]


SWAP = "p = Slice(w, a, b)  q = Slice(w, b, c)  v = Concat<axis = 0>(q, p)"
BOUNDS = "a = Constant<value_ints = [0]>()  b = Constant<value_ints = [256]>()  c = Constant<value_ints = [512]>()"
SWAPS = {
    "slices": SWAP,
    "split": "p, q = Split<num_outputs = 2>(w)  v = Concat<axis = 0>(q, p)",
    "gather": "v = Gather(w, order)",
    "transposed": "t = Transpose(w)  p, q = Split<axis = 1, num_outputs = 2>(t)  u = Concat<axis = 1>(q, p)"
    "  v = Transpose(u)",
    "reshaped": "t = Unsqueeze(w, a)  p, q = Split<axis = 1, num_outputs = 2>(t)  u = Concat<axis = 1>(q, p)"
    "  v = Squeeze(u, a)",
    "sequence": "s = SplitToSequence(w, half)  p = SequenceAt(s, a)  r = SequenceErase(s, a)  t = SequenceInsert(r, p)"
    "  v = ConcatFromSequence<axis = 0>(t)",
    "function": "v = my.Swap(w)",
}


@pytest.mark.parametrize("way", SWAPS)
def test_selections_from_weights_are_folded(way):
    """PyTorch's exporter reorders the gates of an LSTM so."""
    x, w = normal(1, 512), normal(512, 512)
    text = f"""g (float[1, 512] x) => (y) {{ {BOUNDS}  {SWAPS[way]}  y = MatMul(x, v) }}
    <domain: "my", opset_import: ["" : 20]> Swap (w) => (v) {{ {BOUNDS}  {SWAP} }}"""
    module = exg.onnx.import_model(with_weights(text, w=w, order=np.roll(np.arange(512), 256), half=256))
    assert [op for op in VIEW_OPS if op in str(module)] == []
    program = exg.compile(module, threads=1)
    np.testing.assert_allclose(program(x)[0], x @ np.roll(w, 256, 0), atol=1e-3)
    assert program.report["arena_bytes"] < 10_000
    assert program.report["constant_bytes"] < 1.1 * w.nbytes


def test_a_function_that_slices_its_weights_gets_each_calls_own():
    text = f"""g (float[512] x) => (y, z) {{ y = my.Swap(x, first)  z = my.Swap(x, second) }}
    <domain: "my", opset_import: ["" : 20]> Swap (x, w) => (y) {{ {BOUNDS}  {SWAP}  y = Add(x, v) }}"""
    x, weights = np.zeros(512, np.float32), normal(2, 512)
    results = exg.compile(with_weights(text, first=weights[0], second=weights[1]), threads=1)(x)
    np.testing.assert_array_equal(results, np.roll(weights, 256, 1))


def test_overlapping_slices_do_not_multiply_a_weight():
    steps = " ".join(
        f"a{i} = Constant<value_ints = [{i}]>()  b{i} = Constant<value_ints = [{i + 1000}]>()"
        f"  w{i} = Slice(w, a{i}, b{i})  x{i + 1} = Add(x{i}, w{i})"
        for i in range(50)
    )
    w = normal(1050)
    program = exg.compile(with_weights(f"g (float[1000] x0) => (x50) {{ {steps} }}", w=w), threads=1)
    np.testing.assert_allclose(program(np.zeros(1000))[0], np.convolve(w, np.ones(50), "valid")[:-1], atol=1e-4)
    assert program.report["constant_bytes"] < 3.1 * w.nbytes


def test_one_slice_that_each_layer_takes_is_always_folded():
    layers = " ".join(f"w{i} = Slice(w, a, b)  x{i + 1} = Add(x{i}, w{i})" for i in range(9))
    text = f"g (float[900] x0) => (x9) <int64[1] a = {{0}}, int64[1] b = {{900}}> {{ {layers} }}"
    assert "extract_slice" not in str(exg.onnx.import_model(with_weights(text, w=normal(1000))))


def test_an_input_that_passes_through_another_operator_stays_data():
    text = """g (float[4] x) => (y) <int64[1] one = {1}> { a = ArgMax(x)  b = Add(a, one)  y = Slice(x, a, b) }"""
    assert "imported for" not in imported(text)
    assert run(text, [1, 9, 2, 3]) == [[9]]
