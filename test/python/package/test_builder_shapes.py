"""The builder's shape functions, indexing and updates agree with NumPy."""

import exg
import numpy as np
import pytest
from exg import ops
from traced import assert_same, build, check, floats, run

ROWS = np.array([[2, 0], [-1, 1]])
KEYS = [
    *np.s_[1, -1, 1:, ::2, ::-1, 3:0:-2, 2:2, ..., None],
    *[(), np.s_[1, 2, 3], np.s_[..., 1], np.s_[:, None, 1:3, -2], np.s_[-9:9, ::-1, 1::3]],
    *[ROWS, np.s_[:, ROWS], np.s_[1, ROWS], np.s_[1, :, ROWS], np.s_[::-1, [3, 0], 1:], np.s_[:, 1, None, [0]], []],
]


def updated(x, key, values):
    result = x.copy()
    result[key] = values
    return result


def test_shapes():
    def function(xp, x):
        return [
            *[x.T, x.transpose(1, 0, 2), x.transpose((-1, 0, 1)), x.transpose(), xp.swapaxes(x, 0, -1)],
            *[xp.moveaxis(x, (0, 1), (2, 0)), x.reshape(-1), x.reshape(6, -1), x.reshape((4, 6))],
            *[xp.expand_dims(x, (0, -1)), xp.squeeze(x[:1]), xp.broadcast_to(x, (2, 2, 3, 4))],
            *[xp.concatenate([x, x[:, :1] * 2], -2), xp.stack([x, np.ones(x.shape)], 1), *x],
            *[*xp.split(x, 2, -1), *xp.split(x, [1, 2], 1), xp.pad(x, 1), xp.pad(x > 0, (0, 1), constant_values=True)],
            xp.pad(x, [(1, 0), (0, 0), (2, 3)], constant_values=-np.inf),
            *[xp.zeros(3), xp.ones((2, 1), np.uint8), xp.full(2, x[0, 0, 0]), xp.arange(4), xp.arange(1, 2, 0.25)],
        ]

    check(function, floats(2, 3, 4))


def test_static_keys():
    check(lambda xp, x: [x[key] for key in KEYS], floats(4, 5, 6))


def test_static_updates():
    x = floats(4, 5, 6)
    cases = [(key, floats(*x[key].shape)) for key in KEYS] + [(np.s_[:, 1], 7), (0, floats(1, 1, 6))]
    results = run(lambda x: [x.at[key].set(values) for key, values in cases], x)
    assert_same(results, [updated(x, key, values) for key, values in cases])


@pytest.mark.parametrize("index", [np.int32(2), np.int8(-1), np.uint8(3)])
def test_run_time_keys(index):
    def keys(i, rows):
        return [i, np.s_[:, i], np.s_[i, 1:, i], rows, np.s_[..., rows], np.s_[i, :, rows]]

    x = floats(4, 5, 6)
    check(lambda xp, x, i, rows: [x[key] for key in keys(i, rows)], x, index, ROWS)
    results = run(lambda x, i, rows: [x.at[key].set(-x[key]) for key in keys(i, rows)], x, index, ROWS)
    assert_same(results, [updated(x, key, -x[key]) for key in keys(index, ROWS)])


def test_take():
    def function(xp, x, i):
        return [xp.take(x, i), xp.take(x, i, 1), xp.take(x, 1, 0), xp.take_along_axis(x, i, 1), xp.asarray(ROWS)[i[1]]]

    check(function, floats(2, 3), ROWS)


def test_span():
    x = floats(2, 6)
    results = run(lambda x, i: [x[:, ops.span(i, 2)], x.at[1, ops.span(i, 3)].set(0)], x, np.int32(3))
    assert_same(results, [x[:, 3:5], updated(x, np.s_[1, 3:], 0)])


@pytest.mark.parametrize("index", [3, -4, [0, 3], [-4]])
def test_a_run_time_index_is_checked(index):
    with pytest.raises(exg.UnpredictableError, match="test_builder_shapes"):
        run(lambda x, i: x[i], floats(3), np.array(index))


def test_a_decoding_loop_updates_its_cache_in_place():
    embedding, capacity = floats(11, 8), 16

    def decode(first):
        def body(i, carry):
            token, cache, tokens = carry
            row = ops.asarray(embedding)[token].reshape(2, 4)
            cache = cache.at[:, i].set(row)
            mixed = ops.attention(row[:, None], cache, cache, ops.arange(capacity) <= i)
            token = (embedding @ mixed.reshape(8)).argmin()
            return token, cache, tokens.at[i].set(token)

        init = (first, ops.zeros((2, capacity, 4), np.float32), ops.zeros(capacity, np.int64))
        return ops.for_loop(0, capacity, body, init)[2]

    expected = [np.int64(3)]
    for _ in range(capacity):
        cache = embedding[expected].reshape(-1, 2, 4).transpose(1, 0, 2)
        weights = np.exp(cache[:, -1:] @ cache.transpose(0, 2, 1) / 2)
        expected.append((embedding @ (weights / weights.sum(-1, keepdims=True) @ cache).reshape(8)).argmin())

    program = exg.compile(build(decode, expected[0]))
    assert_same(program(3), [expected[1:]])
    assert all(copy["bytes"] <= embedding[0].nbytes for copy in program.report["copies"] if copy["loop_depth"])
