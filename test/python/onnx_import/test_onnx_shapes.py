"""Symbolic dimensions, folding, and inputs that determine shapes."""

import exg
import numpy as np
import pytest
from onnx_text import build, imported, parse, refusal, run

ADD = "g (float[N, 2] a, float[N, M] b) => (y) { y = Add(a, b) }"
RESHAPE = "g (float[6] x, int64[2] s) => (y) { y = Reshape(x, s) }"


@pytest.mark.parametrize("shapes", [[None, (3, 2)], {1: (3, 2)}, {"b": (3, 2)}, {"N": 3, "M": 2}])
def test_shapes(shapes):
    assert build(ADD, shapes=shapes).outputs == (exg.tensor((3, 2), np.float32),)


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"c": (1,)}, "no input 'c'"),
        ({"K": 1}, "no dimension 'K'"),
        ({"a": (3, 3)}, r"must be float32\[N, 2\]"),
        ({"a": (3, 2), "N": 4}, "'N' is 4, but 3"),
        ({"N": -1}, "negative"),
    ],
)
def test_wrong_shapes(shapes, message):
    with pytest.raises(ValueError, match=message):
        build(ADD, shapes=shapes)


def test_all_shapes_share_a_program():
    program = build(ADD)
    assert [type.shape for type in program.inputs] == [("N", 2), ("N", "M")]
    for rows, columns in [(1, 1), (3, 2), (0, 1)]:
        assert program(np.ones((rows, 2)), np.ones((rows, columns)))[0].tolist() == [[2, 2]] * rows
    with pytest.raises(ValueError, match=r"N.*1.*2|N.*2.*1"):
        program(np.ones((1, 2)), np.ones((2, 2)))


def test_shapes_leave_the_other_dimensions_open():
    assert build(ADD, shapes={"M": 1}).inputs[1].shape == ("N", 1)


def test_each_value_is_compiled_once_and_data_is_not():
    program, reports = build("g (float[6] x, int64[1] axes) => (y) { y = Unsqueeze(x, axes) }"), []
    axes = np.zeros(1, np.int64)
    for start, axes[0] in enumerate([0, 1, 0]):
        x = np.arange(start, start + 6)
        assert program(x, axes)[0].tolist() == np.expand_dims(x, axes[0]).tolist()
        reports.append(program.report)
    assert reports[0] is reports[2] is not reports[1]


def test_specialized_module_checks_the_value():
    program = exg.compile(exg.onnx.import_model(parse(RESHAPE), inputs=[np.zeros(6), [2, 3]]), threads=1)
    with pytest.raises(exg.UnpredictableError, match=r"imported for s = \[2, 3\]"):
        program(np.zeros(6), [3, 2])


def test_shape_arithmetic_is_folded():
    text = """g (float[N, 4, 5] x) => (y) <int64[1] first = {0}, int64[1] rest = {-1}, int64[1] two = {2}> {
      shape = Shape(x)
      n = Gather(shape, first)
      twice = Mul(n, two)
      target = Concat<axis = 0>(twice, rest)
      y = Reshape(x, target)
    }"""
    module = imported(text, shapes={"N": 3})
    assert "tensor<6x10xf32>" in module
    assert "i64" not in module


def test_arithmetic_on_an_input():
    text = "g (float[1] x, int64[1] n) => (y) { twice = Add(n, n)  y = Expand(x, twice) }"
    assert run(text, [7], [2]) == [[7] * 4]


def test_axes_from_data_are_refused():
    text = "g (float[2, 4] x) => (y) { s = ArgMax<axis = 1, keepdims = 0>(x)  y = Unsqueeze(x, s) }"
    assert "Unsqueeze 'y': the input 'axes' must be known at import" in refusal(text)
