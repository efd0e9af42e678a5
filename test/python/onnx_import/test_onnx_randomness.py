"""Random numbers. All seeds are fixed, so no test here depends on luck."""

import numpy as np
import pytest
from onnx_text import TARGETS, build, compiled_once, imported, refusal

COUNT = 20000


@pytest.mark.parametrize(
    ("node", "mean", "deviation"),
    [
        (f"RandomUniform<shape = [{COUNT}], low = -1.0, high = 5.0>()", 2, 3**0.5),
        (f"RandomNormal<shape = [{COUNT}], mean = 3.0, scale = 2.0>()", 3, 2),
        ("RandomUniformLike(x)", 0.5, 12**-0.5),
        ("RandomNormalLike(x)", 0, 1),
        ("Bernoulli(x)", 0.2, 0.4),
    ],
)
def test_distribution(node, mean, deviation):
    (y,) = compiled_once(f"g (float[N] x) => (y) {{ y = {node} }}")(np.full(COUNT, 0.2))
    assert (y.shape, y.dtype) == ((COUNT,), np.float32)
    np.testing.assert_allclose([y.mean(), y.std()], [mean, deviation], atol=0.03 * deviation)


def test_multinomial():
    program = compiled_once(f"g (float[N, 3] x) => (y) {{ y = Multinomial<sample_size = {COUNT}>(x) }}")
    odds = np.array([[0.1, 0.2, 0.7], [0.5, 0.5, 1e-30]])
    (y,) = program(np.log(odds) + 5)
    assert y.dtype == np.int32
    np.testing.assert_allclose([np.bincount(row, minlength=3) / COUNT for row in y], odds, atol=0.015)


def test_dropout_follows_its_flag():
    program = compiled_once("g (float[N] x, float r, bool t) => (y, m) { y, m = Dropout(x, r, t) }")
    y, mask = program(np.ones(COUNT), 0.75, True)
    np.testing.assert_array_equal(y, 4 * mask)
    assert abs(mask.mean() - 0.25) < 0.015
    assert all((output == 1).all() for output in program(np.ones(9), 0.75, False))


def test_dropout_for_inference_has_no_state():
    text = "g (float[2] x) => (y) <float r = {0.5}, bool t = {0}> { y = Dropout(x, r, t) }"
    assert "exg.variable" not in imported(text)


@pytest.mark.parametrize("node", ["RandomUniform<shape = [64]>()", "RandomNormalLike(c)", "Dropout(c, half, yes)"])
def test_each_call_and_each_node_draws_anew(node):
    constants = "<int64[1] s = {64}, float half = {0.5}, bool yes = {1}>"
    program = build(f"g () => (y, z) {constants} {{ c = Expand(half, s)  y = {node}  z = {node} }}")
    assert len({y.tobytes() for _ in range(2) for y in program()}) == 4


def test_each_trip_draws_anew():
    text = """g (float x) => (y) <int64 n = {5}> {
      y = Loop(n, "") <body = b (int64 i, bool c) => (c, r) { r = RandomUniformLike(x) }> }"""
    assert len(set(build(text)(0)[0])) == 5


def test_a_body_that_is_traced_twice_draws_once():
    text = """g () => (y) <int64 n = {3}, float[0] none = {}> {
      y = Loop(n, "", none) <body = b (int64 i, bool c, v) => (c, w) { r = my.Draw()  w = Concat<axis = 0>(v, r) }> }
    <domain: "my", opset_import: ["" : 20]> Draw () => (r) { r = RandomUniform<shape = [2]>() }"""
    np.testing.assert_array_equal(build(text)(), build("g () => (y) { y = RandomUniform<shape = [6]>() }")())


def test_a_seed_gives_the_same_numbers_on_every_target():
    text = """g () => (a, b, c, d) { a = RandomUniform<shape = [9], seed = 1.5>()  b = RandomUniform<shape = [9]>()
      c = RandomUniform<shape = [9], seed = 1.5>()  d = RandomUniform<shape = [9], seed = 1.0>() }"""
    first, *others = (np.stack(compiled_once(text, target)()) for target in TARGETS)
    assert all(np.array_equal(first, other) for other in others)
    assert np.array_equal(first[0], first[2])
    assert len(np.unique(first, axis=0)) == 3


def test_a_random_size():
    text = (
        """g () => (y) { r = RandomUniform<shape = [1], high = 50.0>()  s = Cast<to = 7>(r)  y = ConstantOfShape(s) }"""
    )
    program = compiled_once(text)
    assert len({program()[0].size for _ in range(20)}) > 5


def test_types():
    text = "g (float16[2] x) => (y, z) { y = RandomNormalLike(x)  z = Bernoulli<dtype = 9>(x) }"
    assert [y.dtype for y in build(text)([0, 1])] == [np.float16, bool]
    assert "must be of a float type" in refusal("g (int64[2] x) => (y) { y = RandomUniformLike(x) }")
