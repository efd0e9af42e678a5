"""A translation takes no more memory than its job needs."""

import exg
import numpy as np
import pytest
from one_node import build, node, report

LENGTH = 100_000
ROW = np.zeros((1, LENGTH), np.float32)


@pytest.mark.parametrize(
    "operator",
    [
        node("ArgMax", ROW, axis=1),
        node("ArgMin", ROW, axis=1, select_last_index=1),
        node("Col2Im", np.zeros((1, 3, LENGTH), np.float32), np.array([LENGTH + 2]), np.array([3])),
        node("Hardmax", ROW),
        node("MaxPool", ROW.reshape(1, 1, 100, -1), outputs=2, kernel_shape=[3, 3], storage_order=1),
        node("OneHot", np.array([3]), np.array(LENGTH), np.float32([0, 1])),
        node("ReverseSequence", ROW.T, np.array([7])),
        node("Slice", ROW, *np.array([[-1], [-LENGTH], [1], [-1]])),
        node("STFT", ROW, np.array(2), None, np.array(8)),
        node("TopK", ROW, np.array([3]), outputs=2),
        node("Trilu", ROW),
    ],
    ids=lambda operator: operator[0],
)
def test_positions_are_computed_and_not_stored(operator):
    assert report(operator)["constant_bytes"] < 5000


@pytest.mark.parametrize(
    "equation",
    ["ij,kl,jk->il", "ij,kl,mn,jk,lm->in", "...ij,kl,...jk->...il", "ix,kl,jk,ij->l", "ab,cd,ef,gh,bc,de,fg,hi->ai"],
)
def test_einsum_makes_no_outer_product(equation):
    terms = equation.partition("->")[0].split(",")
    generator = np.random.default_rng(0)
    operands = [generator.standard_normal((2, 32, 32) if "..." in term else (32, 32)) for term in terms]
    program = exg.compile(build(*node("Einsum", *operands, equation=equation), constant_weights=False)[0], threads=1)
    np.testing.assert_allclose(program(*operands)[0], np.einsum(equation, *operands, optimize=True), rtol=1e-7)
    assert program.report["arena_bytes"] < 8 * operands[0].nbytes
