"""The builder's Cholesky factors and triangular solves."""

import exg
import numpy as np
import pytest
from exg import ops
from traced import assert_same, build, floats, run


def definite(*shape, dtype=np.float32):
    x = floats(*shape, dtype=dtype) / 4
    return x @ x.swapaxes(-1, -2) + np.eye(shape[-1], dtype=dtype)


def solve_by_factor(a, b):
    return ops.solve_triangular(ops.cholesky(a), b, lower=True)


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_factors_and_triangles(target):
    def function(a, b):
        unit = ops.solve_triangular(a, b, lower=True, unit_diagonal=True)
        return [ops.cholesky(a), ops.solve_triangular(a, b), unit]

    a, b = definite(2, 4, 4), floats(2, 4, 3)
    unit = np.tril(a, -1) + np.eye(4, dtype=np.float32)
    expected = [np.linalg.cholesky(a), np.linalg.solve(np.triu(a), b), np.linalg.solve(unit, b)]
    assert_same(run(function, a, b, target=target), expected)


@pytest.mark.parametrize(("matrices", "sides"), [((3, 3), (3,)), ((2, 3, 3), (3,)), ((2, 1, 3, 3), (4, 3, 2))])
def test_vectors_and_batches_broadcast(matrices, sides):
    a, b = definite(*matrices), floats(*sides)
    assert_same(run(solve_by_factor, a, b), [np.linalg.solve(np.linalg.cholesky(a), b)])


def test_types_are_promoted():
    a, b = np.int8([[4, 2], [2, 5]]), np.float32([1, 2])
    results = run(lambda a, b: [ops.cholesky(a), ops.solve_triangular(a, b), ops.solve_triangular(a, [1, 2])], a, b)
    solution = np.linalg.solve(np.triu(a), [1, 2])
    assert_same(results, [np.linalg.cholesky(a), solution.astype(np.float32), solution])


def test_open_sizes():
    builder = exg.Builder()
    builder.graph(exg.tensor(("k", "n", "n"), np.float64), exg.tensor(("m",), np.float64), name="main")(solve_by_factor)
    program = exg.compile(builder.module(), threads=1)
    for count, n in [(1, 1), (3, 6), (0, 2), (2, 0)]:
        a, b = definite(count, n, n, dtype=np.float64), floats(n, dtype=np.float64)
        assert_same(program(a, b), [np.linalg.solve(np.linalg.cholesky(a), b)])
    with pytest.raises(ValueError, match="n = 2 must be m = 3"):
        program(definite(1, 2, 2), np.ones(3))


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda x: ops.cholesky(x), r"expected square matrices, but got the shape \(2, 3\)"),
        (lambda x: ops.solve_triangular(x[0], x[0]), r"expected square matrices, but got the shape \(3,\)"),
        (lambda x: ops.solve_triangular(x[:, :2], x[0]), r"sides of the shape \(3,\) do not fit matrices of the shape"),
        (lambda x: ops.solve_triangular(x[:, :2], 1), r"sides of the shape \(\) do not fit"),
    ],
)
def test_mistakes(function, complaint):
    with pytest.raises(ValueError, match=complaint):
        build(function, floats(2, 3))
