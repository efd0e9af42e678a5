"""Programs with open dimensions: each is compiled once, and called at several sizes."""

import math

import exg
import numpy as np
import pytest
from exg import ops
from traced import assert_same, floats, run

SIZES = [(5, 3), (0, 2), (1, 1), (2, 0), (3, 1), (1, 4), (17, 9)]
FILLED = [size for size in SIZES if 0 not in size]


def build(function, *shapes):
    builder = exg.Builder()
    builder.graph(*(exg.tensor(shape, np.float32) for shape in shapes), name="main")(function)
    return builder.module()


def arrays_for(shapes, n, m):
    return [floats(*({"n": n, "m": m}.get(size, size) for size in shape)) + i for i, shape in enumerate(shapes)]


def check(function, *shapes, sizes=SIZES, target="interp"):
    """Calls `function(xp, *arrays)`, which returns a list, with `xp` as exg.ops and as NumPy."""
    program = exg.compile(build(lambda *values: function(ops, *values), *shapes), target, threads=1)
    for n, m in sizes:
        arrays = arrays_for(shapes, n, m)
        assert_same(program(*arrays), function(np, *arrays))


def check_as_fixed(function, *shapes, sizes=SIZES, target="interp"):
    """Compares with the programs for each size."""
    program = exg.compile(build(function, *shapes), target, threads=1)
    for n, m in sizes:
        arrays = arrays_for(shapes, n, m)
        assert_same(program(*arrays), run(function, *arrays, target="interp"))


def traced_sizes():
    found = []
    build(lambda x: found.extend(x.shape), ("n", "m"))
    return found


def test_names_reach_the_program():
    program = exg.compile(build(lambda x, y: [x.T, y], ("batch", 8), ("?",)), "interp")
    assert [type.shape for type in program.inputs] == [("batch", 8), ("y_dim0",)]
    assert program.outputs[0].shape == (8, "batch")


def test_equal_sizes_compare_equal():
    n, m = traced_sizes()
    assert (n + m) * (n - m) == n**2 - m * m
    assert n // 2 // 3 == n // 6
    assert (6 * n * (m + 1)) // (2 * m + 2) == 3 * n
    assert n // 4 * 4 + n % 4 == n
    assert -(-n // 2) == (n + 1) // 2 == math.ceil(n / 2)
    assert ops.max_size(n, m) + ops.min_size(m, n) == n + m
    assert ops.min_size(n, 5) <= n
    assert 2 * n + 1 != 2 * m
    assert {n + 1: "found"}[1 + n] == "found"
    assert type(n - n) is int


def test_sizes_print_as_formulas():
    n, m = traced_sizes()
    assert repr((2 * n * m - 1, (n + 1) // 2, ops.min_size(m, 4))) == "(2 * m * n - 1, (n + 1) // 2, min(m, 4))"


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_arithmetic_on_sizes(target):
    def compute(xp, x):
        n, m = x.shape
        least = ops.min_size(n, m)
        integers = [n * m - 7, (n - 4) // 3, (n - 2 * m) % 5, 9 // (m + 1), abs(n - m), least, x.size, (m - 9) // -2]
        rounded = [math.floor(n * 0.3), math.ceil((n - 3) / 7), math.trunc((m - 4) * 0.7), math.floor(n**0.5)]
        return [xp.asarray(integers + rounded), xp.asarray(n / (m + 1)), (n > m) | (m == 1), xp.asarray(x.shape)]

    check(compute, ("n", "m"), target=target)


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_sizes_adopt_the_type_of_a_tensor(target):
    check(lambda xp, x: [x * x.shape[0], (x.shape[1] + 1) ** -0.5 * x, x < x.size], ("n", "m"), target=target)


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_shapes(target):
    def compute(xp, x, y):
        n, m = x.shape
        return [
            x.reshape(-1),
            xp.concatenate([x, y, x]).reshape(m, 2 * n + 2),
            xp.stack([x, -x], 1).transpose(2, 0, 1),
            xp.broadcast_to(y[0], (n + 1, m)),
            xp.full((m, n), 3, np.int32),
            xp.pad(x, [(1, 0), (n, 2)], constant_values=7),
            xp.arange(n) * 2 + xp.arange(n, 0, -1),
            xp.arange(m, 3 * n, 2),
            xp.arange(0, n, 0.75),
            *xp.split(xp.concatenate([x, x]), 2),
            *xp.split(x, [1, m], 1),
        ]

    check(compute, ("n", "m"), (2, "m"), target=target)


def test_open_sizes_beside_fixed_ones():
    def compute(x, y):
        filled = ops.concatenate([x, ops.zeros((20 - x.shape[0], 2), np.float32)])
        assert filled.shape == (20, 2)
        few = ops.pad(x, [(1, 0), (0, 0)])[None, :2]
        rows = ops.scan(lambda carry, pair: (carry, pair[0].sum() + pair[1]), (), (x.T, y))[1]
        return [filled, ops.max_pool(few, 1, strides=2), rows, x @ y, ops.take_along_axis(x.T, [[0], [0]], 1)]

    check_as_fixed(compute, ("n", "m"), (2,), sizes=[(1, 2), (7, 2), (20, 2)])


@pytest.mark.parametrize("step", [1, 2, -1, -3])
def test_slices_clamp(step):
    def compute(xp, x, y):
        (n,), (m,) = x.shape, y.shape
        bounds = [None, 0, 2, -1, -3, m, n - 2, -m]
        return [x[start:stop:step] for start in bounds for stop in bounds]

    check(compute, ("n",), ("m",))


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_differences_of_neighbours(target):
    def compute(xp, x):
        assert x[1:].shape == x[:-1].shape
        return [x[1:] - x[:-1], x[::-1, ::2]]

    check(compute, ("n", "m"), target=target)


def test_indices():
    def compute(xp, x):
        n, m = x.shape
        best = x.argmax(1)
        return [x[-1], x[n // 2, m - 1], x[[0, -1]], x[:, best], xp.take_along_axis(x, best[:, None], 1), x.max(0)]

    check(compute, ("n", "m"), sizes=FILLED)


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_updates(target):
    def compute(x):
        n, m = x.shape
        return [x.at[1:, ::2].set(0), x.at[ops.span(n // 2, n // 3)].set(x.sum(0)), x.at[:, : m // 2].set(n)]

    check_as_fixed(compute, ("n", "m"), target=target)


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_a_size_of_1_broadcasts(target):
    sizes = [(3, 3), (1, 4), (4, 1), (1, 1), (0, 1), (1, 0)]
    check(lambda xp, x, y: [x + y, xp.zeros((x * y).shape)], ("n", 2), ("m", 1), sizes=sizes, target=target)


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_products_and_orders(target):
    def compute(xp, x, y):
        return [x @ y, x.sum(0), xp.cumsum(x, 1), xp.sort(x, 0), (x > 0).any(1)]

    check(compute, ("n", "m"), ("m", 3), target=target)


def test_layers():
    def compute(x):
        n, state = x.shape[0], ops.zeros((x.shape[1], 2), np.float32)
        return [
            ops.attention(x, x, x, causal=True),
            ops.layer_norm(ops.softmax(x, 1)),
            *ops.lstm(x, floats(4, 8), floats(2, 8), floats(8), state, state),
            *ops.gru(x, floats(4, 6), floats(2, 6), floats(6), floats(6), state, reverse=True),
            *ops.top_k(x, n // 2, 0),
            *ops.ifft(x, axis=0),
        ]

    check_as_fixed(compute, ("n", "m", 4), sizes=FILLED)


def test_windows():
    def compute(x):
        n, m = x.shape[1:3]
        padding = [(1, n % 2), (m // 4 + 1, 1)]
        return [
            ops.conv(x, floats(3, 3, 3, 2), strides=2, padding=1),
            ops.conv(x, floats(3, 2, 2, 2), padding=padding),
            ops.max_pool(x, (2, 4), padding=[(1, n % 2), (m % 2 + 1, 2)]),
            ops.average_pool(x, (2, 4), strides=1, padding=[(1, n % 2), (m % 2 + 1, 2)]),
            ops.resize(x, (2 * m + 1, 3)),
            ops.resize(x, (n, 2), "cubic", align_corners=True),
            ops.resize(x, (5, m), "nearest"),
        ]

    check_as_fixed(compute, (2, "n", "m", 2), sizes=FILLED)


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_control_flow(target):
    def compute(x):
        n, m = x.shape
        zero = ops.zeros(m, np.float32)
        return [
            ops.for_loop(0, n, lambda i, total: total + i.astype(np.float32) * m, zero),
            *ops.scan(lambda total, row: (total + row, ops.concatenate([total, row])), zero, x),
            ops.cond(n > m, lambda: x * 2, lambda: ops.ones((n, m), np.float32)),
            ops.while_loop(lambda state: state[0] < n, lambda state: (state[0] + 2, -state[1]), (0, x))[1],
        ]

    check_as_fixed(compute, ("n", "m"), target=target)


def test_a_loop_over_no_rows_indexes_none():
    def compute(xp, x):
        zero = xp.zeros(x.shape[1], np.float32)
        return [x.sum(0) if xp is np else ops.for_loop(0, x.shape[0], lambda i, total: total + x[i], zero)]

    check(compute, ("n", "m"), target="cpu")


@pytest.mark.parametrize("target", ["interp", "cpu"])
def test_subgraphs_see_the_sizes_of_their_callers(target):
    builder = exg.Builder()

    @builder.subgraph
    def fold(flat, rows):
        return flat.reshape(rows, -1) + flat.shape[0]

    @builder.graph(exg.tensor(("n", "m"), np.float32))
    def main(x):
        y = fold(fold(x.reshape(-1), x.shape[0]).reshape(-1), x.shape[0])
        assert y.shape == x.shape
        return y

    module = builder.module()
    assert str(module).count("private") == 1
    program = exg.compile(module, target, threads=1)
    for size in SIZES:
        assert_same(program(floats(*size)), [floats(*size) + 2 * math.prod(size)])


@pytest.mark.parametrize(
    ("function", "fitting", "message"),
    [
        (lambda x, y: x[4], (5, 0), r"index 4 is out of bounds for an axis of size 3 \(n\)"),
        (lambda x, y: x[:0].sum() + y[2:].max(), (0, 3), "no max of no elements"),
        (lambda x, y: ops.split(x, 2), (4, 0), r"split 3 \(n\) elements into 2 equal parts"),
        (lambda x, y: ops.squeeze(x, 0), (1, 0), r"has 3 \(n\) elements"),
        (lambda x, y: ops.zeros(y.shape[0] - x.shape[0]), (1, 2), r"at least 0, but is -1 \(m - n\)"),
        (lambda x, y: ops.zeros(6 // (y.shape[0] - 2) ** 2), (0, 1), "is divided by .*, which is 0"),
        (lambda x, y: x[y > 0], (2, 2), r"mask .* 2 \(m\) and 3 \(n\)"),
        (lambda x, y: x @ y, (2, 2), "3.*2|2.*3"),
    ],
)
def test_a_call_at_other_sizes_is_refused(function, fitting, message):
    program = exg.compile(build(function, ("n",), ("m",)), "interp")
    program(*map(floats, fitting))
    with pytest.raises(ValueError, match=message):
        program(floats(3), floats(2))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: x if x.shape[0] > 2 else -x, TypeError, "truth of n >= 3 is known only at run time"),
        (lambda x: x if x.shape[0] == 2 else -x, TypeError, "truth of n == 2"),
        (lambda x: max(x.shape), TypeError, "ops.max_size"),
        (lambda x: range(x.shape[0] + 1), TypeError, r"n \+ 1 is known only at run time"),
        (lambda x: math.sqrt(x.shape[0]), TypeError, "a Python number is needed"),
        (lambda x: list(x), TypeError, "n is known only at run time"),
        (lambda x: ops.squeeze(x), TypeError, "truth of n == 1"),
        (lambda x: ops.conv(floats(1, 5, 3), x[None]), TypeError, "must be fixed"),
        (lambda x: x.reshape(3 * x.shape[0] + 1), ValueError, "cannot reshape"),
        (lambda x: ops.for_loop(0, 2, lambda i, y: y.reshape(-1), x), TypeError, r"3 \* n"),
        (lambda x: ops.zeros(traced_sizes()[1]), ValueError, "size m is used outside the graph"),
        (lambda x: x.shape[0] // 0, ZeroDivisionError, "n is divided by zero"),
        (lambda x: exg.tensor(("",), np.float32), ValueError, "empty name"),
    ],
)
def test_mistake(function, error, message):
    with pytest.raises(error, match=message):
        build(function, ("n", 3))


def test_slices_of_slices_keep_a_short_formula():
    def compute(xp, x):
        for _ in range(30):
            x = x[1:]
        assert str(x.shape[0]).count("min") <= 1
        return [x]

    check(compute, ("n",), sizes=[(0, 1), (29, 1), (33, 1)])
