"""Inputs and outputs by name, and results written into the caller's arrays."""

import pickle

import exg
import numpy as np
import pytest
from traced import assert_same, build

X, Y = np.float32([1, 2, 3]), np.float32([10, 20, 30])
TEXT = """
func.func @main(%x: tensor<?xf32> loc("x"), %y: tensor<?xf32> loc("y.1"))
    -> (tensor<?xf32> {exg.name = "sum"}, tensor<?xf32> {exg.name = "reversed"}) {
  %sum = tosa.add %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %reversed = tosa.reverse %x {axis = 0 : i32} : (tensor<?xf32>) -> tensor<?xf32>
  return %sum, %reversed : tensor<?xf32>, tensor<?xf32>
}"""
EXPECTED = [X + Y, X[::-1]]


@pytest.fixture(scope="module", params=["cpu", "interp", "gpu-sim"])
def program(request):
    return exg.compile(TEXT, request.param)


def test_inputs_by_name(program):
    assert (program.input_names, program.output_names) == (("x", "y.1"), ("sum", "reversed"))
    assert_same(program(**{"y.1": Y, "x": X}), EXPECTED)
    assert_same(program.entries["main"](X, **{"y.1": Y}), EXPECTED)


@pytest.mark.parametrize(
    ("given", "named", "message"),
    [
        ([X], {"y": Y}, r"no input 'y'; the names are \['x', 'y.1'\]"),
        ([X], {"x": X}, "'x' both by position and by name"),
        ([], {"x": X}, "did not get the input 'y.1'"),
        ([X, Y, Y], {"out": None}, "takes 2 inputs, but got 3"),
    ],
)
def test_wrong_names(program, given, named, message):
    with pytest.raises(TypeError, match=message):
        program(*given, **named)


def test_the_builder_names_inputs_as_the_function_does():
    program = exg.compile(build(lambda self, out: self - out, X, Y), "interp")
    assert_same(program(out=Y, self=X), [X - Y])
    assert program(X, Y, out=(buffer := np.empty_like(X)))[0] is buffer


def test_outputs_by_name(program):
    results = program(X, Y)
    assert isinstance(results, list)
    for copy in (results, pickle.loads(pickle.dumps(results)), dict(results)):
        assert_same([copy["sum"], copy["reversed"]], EXPECTED)
    assert_same(results[::-1], EXPECTED[::-1])
    with pytest.raises(KeyError, match="no output is named 'x'"):
        results["x"]


def test_out(program):
    first, second = np.empty((2, 3), np.float32)
    assert list(map(id, program(X, Y, out=(first, second)))) == [id(first), id(second)]
    assert_same([first, second], EXPECTED)
    results = program(Y, X, out={"reversed": second})
    assert results["reversed"] is second
    assert_same(results, [X + Y, Y[::-1]])


def test_out_may_be_an_input(program):
    x, y = X.copy(), Y.copy()
    program(x, y, out=[y, x])
    assert_same([y, x], EXPECTED)


@pytest.mark.parametrize(
    "bad",
    [
        np.zeros(4, np.float32),
        np.zeros(3, np.int32),
        np.zeros(3, ">f4"),
        np.zeros(6, np.float32)[::2],
        np.frombuffer(bytes(12), np.float32),
        [0.0, 0.0, 0.0],
    ],
    ids=["shape", "type", "order", "strided", "read-only", "list"],
)
def test_a_wrong_out_is_refused_before_anything_is_written(program, bad):
    good = np.zeros(3, np.float32)
    with pytest.raises(ValueError, match=r"result 1 must be a writable.*float32 with the shape \(3,\)"):
        program(X, Y, out=[good, bad])
    assert not good.any()


def test_a_wrong_list_of_outs(program):
    buffer = np.zeros(4, np.float32)
    for out, message in [
        ([buffer[:3], buffer[1:]], "overlaps"),
        (buffer[:3], "each of the 2 results, not 1"),
        ({"x": buffer}, "out has 'x'"),
    ]:
        with pytest.raises(ValueError, match=message):
            program(X, Y, out=out)


def test_out_beside_a_size_that_depends_on_data():
    program, buffer = exg.compile(build(lambda x: [x[x > 1], -x], X)), np.empty_like(X)
    assert_same(program(X, out=[None, buffer]), [X[1:], -X])
    assert_same([buffer], [-X])
    with pytest.raises(ValueError, match="depends on data"):
        program(X, out=[buffer, None])
