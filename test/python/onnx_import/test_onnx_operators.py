"""Cases that ONNX's own tests leave out."""

import exg
import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator
from onnx_text import agrees, build, normal, run, with_weights


def test_softplus_does_not_overflow():
    assert run("g (float[1] x) => (y) { y = Softplus(x) }", [200]) == [[200]]


@pytest.mark.parametrize(("type", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_mish_keeps_its_digits_at_both_ends(type, dtype):
    x = np.append(np.linspace(-80, 80, 999), [1e-30, -1e-30, -1e30, 1e30, np.inf, np.nan]).astype(dtype)
    (y,) = build(f"g ({type}[N] x) => (y) {{ y = Mish(x) }}")(x)
    with np.errstate(invalid="ignore"):
        wanted = x * np.tanh(np.logaddexp(x.astype(np.float64), 0))
    np.testing.assert_allclose(y, wanted, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("new", "between"), [((40, 50), "10x50"), ((5, 4), "5x12"), ((40, 4), "10x4"), ((5, 50), "5x12")], ids=str
)
def test_the_last_axis_is_resized_where_the_tensor_is_smallest(new, between):
    text = 'g (float[10, 12] x) => (y) { y = Resize<mode = "linear">(x, , , sizes) }'
    model, x = with_weights(text, sizes=np.int64(new)), normal(10, 12)
    assert f"-> tensor<{between}xf32>" in str(exg.onnx.import_model(model))
    agrees(exg.compile(model, threads=1)(x), ReferenceEvaluator(model).run(None, {"x": x}))


def test_backward_slice_from_before_the_start():
    text = "g (float[3] x, int64[1] a, int64[1] b, int64[1] s) => (y) { y = Slice(x, a, b, , s) }"
    assert run(text, [1, 2, 3], [-9], [-9], [-1]) == [[1]]


def test_repeated_indices_accumulate():
    text = 'g (int32[2] x, int64[3, 1] i, int32[3] u) => (y) { y = ScatterND<reduction = "add">(x, i, u) }'
    assert run(text, [1, 1], [[1], [-1], [0]], [10, 20, 5]) == [[6, 31]]


@pytest.mark.parametrize("indices", [[0, 3], [1, -4], [2, 0]])
def test_each_index_of_a_tuple_is_checked(indices):
    with pytest.raises(exg.UnpredictableError):
        build("g (float[2, 3] x, int64[2] i) => (y) { y = GatherND(x, i) }")(np.zeros((2, 3)), indices)


def test_attributes_of_opset_9():
    text = """g (float[3] x) => (z) {
      a = Clip<max = 2.0>(x)
      b = Pad<pads = [1, -1], value = 7.0>(a)
      c, d = Split<split = [2, 1]>(b)
      z = Unsqueeze<axes = [0]>(c)
    }"""
    assert run(text, [5, 0, 0], opset=9) == [[[7, 2]]]


@pytest.mark.parametrize("mode", ["edge", "reflect", "wrap"])
@pytest.mark.parametrize("pads", [(0, 3, 7, 2), (4, 0, 0, 9)])
def test_pad_stores_only_the_indices_of_its_borders(mode, pads):
    x = np.arange(30000, dtype=np.float32).reshape(3, 10000)
    text = f'g (float[3, 10000] x) => (y) {{ y = Pad<mode = "{mode}">(x, pads) }}'
    program = exg.compile(with_weights(text, pads=pads), threads=1)
    np.testing.assert_array_equal(program(x)[0], np.pad(x, np.reshape(pads, (2, 2)).T, mode))
    assert program.report["constant_bytes"] < 1000
