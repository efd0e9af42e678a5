"""Sizes that depend on data: each program is compiled once, and called with data that selects none, some and all."""

import exg
import numpy as np
import pytest
from exg import ops
from traced import assert_same, build, floats

TARGETS = ["interp", "cpu", "gpu-sim"]
MIXED = floats(5, 3)
TABLES = [MIXED, -abs(MIXED), abs(MIXED), MIXED[::-1].copy()]
OPEN_TABLES = [*TABLES, floats(0, 3), floats(1, 3), floats(40, 3)]


def compile_for(function, types, target):
    builder = exg.Builder()
    builder.graph(*types, name="main")(function)
    return exg.compile(builder.module(), target, threads=1, poison=target != "interp")


def check(function, calls, target="interp", expect=None):
    """Calls `function(xp, *arrays)` with exg.ops and with NumPy. The sizes in which the calls differ are open."""
    calls = [list(map(np.asarray, call if isinstance(call, tuple) else [call])) for call in calls]
    types = [
        exg.tensor(
            ["?" if len(set(sizes)) > 1 else sizes[0] for sizes in zip(*(x.shape for x in xs), strict=True)],
            xs[0].dtype,
        )
        for xs in zip(*calls, strict=True)
    ]
    program = compile_for(lambda *values: function(ops, *values), types, target)
    for arrays in calls:
        assert_same(program(*arrays), expect(*arrays) if expect else function(NumPy(), *arrays))


class NumPy:
    """NumPy, and what the functions of exg.ops that it lacks mean."""

    def __getattr__(self, name):
        return getattr(np, name)

    def to_size(self, value, at_most=None, name=None):
        return int(value)

    def cond(self, predicate, if_true, if_false):
        return if_true() if predicate else if_false()

    def for_loop(self, start, stop, body, carry):
        for i in range(start, stop):
            carry = body(np.int64(i), carry)
        return carry

    def while_loop(self, condition, body, carry):
        while condition(carry):
            carry = body(carry)
        return carry


def replaced(x, key, values):
    if isinstance(x, exg.Value):
        return x.at[key].set(values)
    result = x.copy()
    result[key] = values
    return result


def nothing(xp, *row):
    return xp.zeros((0, *row), np.float32)


# Selections


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("tables", [TABLES, OPEN_TABLES], ids=["fixed", "open"])
def test_masks(target, tables):
    def compute(xp, x):
        rows, positive = x[:, 0] > 0, x > 0
        assert x[rows].shape == (-x)[rows].shape
        return [x[positive], x[rows] * (x + 1)[rows], x[rows].sum(0), replaced(x, positive, x[positive][::-1])]

    check(compute, tables, target)


def test_masks_in_keys():
    def compute(xp, x):
        a, b, ab = x[:, 0, 0] > 0, x[0, :, 0] > 0, x[..., 0] > 0
        fixed = np.array([True, False, True, True])
        keys = [ab, (slice(None), b), (..., x[0] > 0), (a, 1), (1, None, b, slice(1, 3)), (a, slice(None), -1)]
        keys += [(..., fixed), x.sum() > 0, True, (0, ..., x[0, 0] > 0)]
        return [y for key in keys for y in (x[key], replaced(x, key, 7), replaced(x, key, -x[key]))] + [
            replaced(x, ab, x[0, 0])
        ]

    check(compute, [x := floats(2, 3, 4), -x, abs(x), -abs(x)])


def test_a_constant_mask_or_one_value_needs_no_count():
    text = str(build(lambda x: [x[[True, False]], x.at[x > 0].set(0), ops.compress([0, 1], x, 1)], floats(2, 3)))
    assert "?" not in text


@pytest.mark.parametrize("tables", [TABLES, OPEN_TABLES], ids=["fixed", "open"])
def test_compress_and_nonzero(tables):
    def compute(xp, x):
        clipped = xp.maximum(x, 0)
        return [
            xp.compress(x[:, 1] > 0, x, 0),
            xp.compress(clipped.sum(0)[:2], x, -1),
            xp.compress(x[:, 2] > 0, x),
            xp.flatnonzero(clipped),
            *xp.nonzero(xp.stack([clipped, clipped[::-1]])),
            x[:0][x[:0] > 0],
        ]

    check(compute, tables)


@pytest.mark.parametrize("target", TARGETS)
def test_unique(target):
    def compute(xp, x):
        return [*xp.unique(x, True, True, True), *xp.unique(x, return_counts=True, axis=0)]

    draw = np.random.default_rng(0).integers
    check(compute, [draw(-1, 2, (n, 2)) for n in (0, 1, 9, 70)], target)


def test_unique_of_each_kind():
    def compute(xp, x, y):
        return [xp.unique(x), xp.unique(x > 100), *xp.unique(y, return_inverse=True)]

    check(compute, [(np.uint8([200, 3, 200, 128, 0]), np.float32([np.nan, 1, 0.0, np.nan, -0.0, -np.inf]))])


@pytest.mark.parametrize("target", TARGETS)
def test_suppress_boxes(target):
    boxes = np.float32([[0, 0, 2, 2], [2, 2, 0, 0.5], [5, 5, 6, 6], [0, 1, 2, 3], [5, 5, 6, 6]])
    scores = np.float32([0.8, 0.9, 0.5, 0.1, 0.5])

    def compute(boxes, scores, overlap, limit):
        likely = scores > 0.6
        return [
            ops.suppress_boxes(boxes, scores, overlap),
            ops.suppress_boxes(boxes, scores, overlap, limit),
            ops.suppress_boxes(boxes[likely], scores[likely], 0.9, 1),
        ]

    program = exg.compile(build(compute, boxes, scores, 0.5, 2), target)
    for overlap, limit, kept in [(0.5, 2, [1, 2, 3]), (0.3, -1, [1, 2]), (0.8, 9, [1, 0, 2, 3])]:
        results = [x.tolist() for x in program(boxes, scores, overlap, limit)]
        assert results == [kept, kept[: max(limit, 0)], [1]]


# Sizes that are read from data


@pytest.mark.parametrize("target", TARGETS)
def test_sizes_from_data(target):
    def compute(xp, x, count):
        k, positive = xp.to_size(count), xp.to_size((x > 0).sum(), at_most=x.size)
        assert k == xp.to_size(count)
        return [xp.arange(k) * 2, xp.pad(x, [(k, 0), (0, 1)]), xp.broadcast_to(x[0], (k, 2, 3)), xp.ones(positive)]

    check(compute, [(x, count) for x, count in zip(TABLES, [2, 0, 300, 1], strict=True)], target)


@pytest.mark.parametrize("target", TARGETS)
def test_a_size_out_of_bounds_fails_the_call(target):
    program = exg.compile(build(lambda k: ops.arange(ops.to_size(k, at_most=4)), 0), target)
    for k in (-1, 5):
        with pytest.raises(exg.UnpredictableError, match=f"{k} must be from 0 to 4"):
            program(k)
    assert program(4)[0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("start", [lambda k: 0, lambda k: k * 0])
def test_a_span_of_an_empty_axis(start):
    program = exg.compile(build(lambda x, k: x[ops.span(start(k), ops.to_size(k))], floats(0, 2), 0), "interp")
    assert program(floats(0, 2), 0)[0].shape == (0, 2)
    with pytest.raises(exg.UnpredictableError, match="out of bounds for an axis of size 0"):
        program(floats(0, 2), 1)


def test_a_named_size_can_be_bounded():
    module = build(lambda k: ops.arange(ops.to_size(k, name="frames")), 0)
    assert exg.compile(module)(100)[0].shape == (100,)
    program = exg.compile(module, bounds={"frames": 8})
    assert program(8)[0].shape == (8,)
    with pytest.raises((exg.Error, ValueError), match="frames"):
        program(9)


@pytest.mark.parametrize(("target", "steps"), [("interp", [1, 2, -1, -3]), ("cpu", [1, -2]), ("gpu-sim", [-2])])
def test_traced_slices_clamp(target, steps):
    def compute(xp, x, a, b):
        assert x[a:b].shape == (x + 1)[a:b].shape
        keys = [slice(*bounds, step) for step in steps for bounds in [(a, b), (a, None), (-3, b)]]
        return [*(x[key] for key in keys), replaced(x, slice(a, b, steps[-1]), 0)]

    bounds = [0, 2, 5, 9, -1, -4, -9, 2**63 - 1, -(2**63)]
    check(compute, [(floats(n), a, b) for n in (5, 0) for a in bounds for b in bounds], target)


@pytest.mark.parametrize("target", TARGETS)
def test_top_k_of_a_size_from_data(target):
    def compute(xp, x, k):
        few = ops.min_size(x[x > 0].size, 2)
        return [ops.top_k(x, k)[1], ops.top_k(x, few, largest=False)[0], ops.top_k(x[x > 0], few)[0]]

    def expect(x, k):
        few = min((x > 0).sum(), 2)
        return [np.argsort(-x)[:k], np.sort(x)[:few], np.sort(x)[::-1][:few]]

    check(compute, [(x.ravel(), k) for x, k in zip(TABLES, [3, 0, 15, 1], strict=True)], target, expect)


# Branches and loops


@pytest.mark.parametrize("target", TARGETS)
def test_arms_of_different_sizes(target):
    def compute(xp, x):
        a, b = xp.cond(x.sum() > 0, lambda: (x[x > 0], x[x > 0] * 0), lambda: (x[:1, 0], x[:1, 1]))
        return [a, b, xp.cond(x.shape[0] > 4, lambda: x[4], lambda: x[:, 0])]

    check(compute, OPEN_TABLES, target)


@pytest.mark.parametrize("target", TARGETS)
def test_appending_under_a_condition(target):
    def compute(xp, x):
        def step(i, lists):
            rows, places = lists
            assert rows.shape[0] == places.shape[0]
            longer = xp.concatenate([rows, x[i][None]]), xp.concatenate([places, i[None]])
            return xp.cond(x[i, 0] > 0, lambda: longer, lambda: lists)

        rows, places = xp.for_loop(0, x.shape[0], step, (nothing(xp, 3), xp.zeros(0, int)))
        assert rows.shape == (places.shape[0], 3)
        return [rows, places]

    check(compute, OPEN_TABLES, target)


@pytest.mark.parametrize("target", TARGETS)
def test_nested_loops_grow(target):
    def compute(xp, x, n):
        def outer(i, found):
            return xp.for_loop(0, i, lambda j, y: xp.concatenate([y, x[j % 5][x[j % 5] > 0]]), found)

        return [xp.for_loop(0, n, outer, nothing(xp))]

    check(compute, [(x, n) for x, n in zip(TABLES, [4, 3, 20, 0], strict=True)], target)


@pytest.mark.parametrize("target", TARGETS)
def test_a_carry_shrinks(target):
    def sieve(xp, n):
        def step(state):
            rest, primes = state
            return rest[rest % rest[0] != 0], xp.concatenate([primes, rest[:1]])

        start = xp.arange(2, xp.to_size(n)), xp.zeros(0, int)
        return list(xp.while_loop(lambda state: state[0].size > 0, step, start))

    check(sieve, [30, 0, 3, 200], target)


def test_sizes_settle_over_several_traces():
    def compute(xp, x, n):
        def step(i, carries):
            a, b, _, fixed = carries
            assert fixed.shape == (5, 3)
            return xp.pad(a, 1), a, b, fixed + 1

        return list(xp.for_loop(0, n, step, (x, x, x, x)))

    check(compute, [(MIXED, n) for n in range(4)])


def test_a_carry_that_cannot_be_open_must_keep_its_size():
    def compute(xs, first):
        last = ops.for_loop(0, 2, lambda i, row: xs[i] + len(row), ops.zeros(3, np.float32))
        return last, ops.scan(lambda total, x: (total + x, total), first, xs)[1]

    program = compile_for(compute, [exg.tensor(shape, np.float32) for shape in [("?", "?"), "?"]], "interp")
    assert_same(program(MIXED, MIXED[0] * 0), [MIXED[1] + 3, np.cumsum(MIXED, 0) - MIXED])
    for shapes in [((5, 3), (1,)), ((5, 4), (4,))]:
        with pytest.raises(ValueError, match=r"next carry and the first must agree|changes its shape"):
            program(*(floats(*shape) for shape in shapes))


def test_a_body_may_index_what_its_init_lacks():
    def compute(xp, n):
        def step(i, terms):
            term = xp.cond(terms.size > 1, lambda: terms[-1] + terms[-2], lambda: np.int64(1))
            return xp.concatenate([terms, term[None]])

        return [xp.for_loop(0, n, step, xp.ones(size, int)) for size in (0, 1)]

    check(compute, [0, 1, 9])


@pytest.mark.parametrize("reverse", [False, True])
def test_the_carry_of_a_scan_grows(reverse):
    def step(xp, seen, row):
        seen = xp.concatenate([seen, row[row > 0]])
        return seen, seen.sum() * row

    def expect(x):
        seen, outputs = nothing(np), np.zeros_like(x)
        for i in range(len(x))[:: -1 if reverse else 1]:
            seen, outputs[i] = step(np, seen, x[i])
        return [seen, outputs]

    def compute(xp, x):
        return ops.scan(lambda seen, row: step(ops, seen, row), nothing(ops), x, reverse=reverse)

    check(compute, OPEN_TABLES, "cpu", expect)
    check(compute, [floats(0, 3)], "interp", expect)


@pytest.mark.parametrize("target", TARGETS)
def test_subgraphs_take_and_make_sizes(target):
    builder = exg.Builder()

    def above(x, least, count):
        return x[x > least], x[: count // 2] * 2

    def compute(xp, x):
        call = builder.subgraph(above) if xp is ops else above
        first, second = (call(y, 0, 4)[0] for y in (x, -x))
        third, half = call(first.reshape(-1), 1, second.size)
        assert half.shape == first[: second.size // 2].shape
        return [first, second, third, half]

    builder.graph(exg.tensor(15, np.float32), name="main")(lambda x: compute(ops, x))
    program = exg.compile(builder.module(), target)
    for x in TABLES:
        assert_same(program(x.ravel()), compute(np, x.ravel()))


def test_an_abandoned_trace_leaves_nothing():
    builder, names = exg.Builder(), iter("ab")
    scale = builder.subgraph(lambda x: x * floats(100).sum())
    weigh = builder.subgraph(lambda x: x * ops.asarray(floats(200 if isinstance(x.size, int) else 100)).sum())

    def step(i, x):
        total = builder.variable("total", 0.0)
        total.write(total.read() + scale(x.sum()) + builder.variable(next(names), 1.0).read())
        return ops.concatenate([x, weigh(x[:1]), weigh(x)[:0]])

    builder.graph(exg.tensor(1, np.float32), name="main")(lambda x: ops.for_loop(0, 2, step, x))
    module = builder.module()
    assert str(module).count("private") == 3
    assert "200x" not in str(module)
    program = exg.compile(module, "interp")
    assert sorted(program.variables) == ["b", "total"]
    assert program([1])[0].shape == (3,)


def leak_size(x):
    sizes = []
    ops.cond(x[0, 0] > 0, lambda: sizes.append(x[x > 0].size), lambda: None)
    return ops.zeros(sizes[0])


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (leak_size, ValueError, "data size .* is used outside the graph, loop body or branch"),
        (lambda x: len(x[x > 0]), TypeError, "depends on data"),
        (
            lambda x: ops.conv(floats(1, 5, 3), x[x[:, 0] > 0][None]),
            TypeError,
            "must be fixed here, but depend on data",
        ),
        (lambda x: ops.zeros(x.argmax()), TypeError, "ops.to_size"),
        (lambda x: ops.to_size(x[0, 0]), TypeError, "integer of rank 0"),
        (lambda x: ops.to_size(x.argmax(), 3, "n"), ValueError, "only one"),
        (lambda x: ops.to_size(4, at_most=3), ValueError, "4 must be at most 3"),
        (lambda x: x[x.T > 0], IndexError, r"mask of the shape \(3, 5\) does not suit"),
        (lambda x: x[0, x > 0], IndexError, "at most 2 indices, not 3"),
        (lambda x: x[x[:, 0] > 0, [0]], IndexError, "only one array"),
        (lambda x: x[:: x.argmax()], IndexError, "step of a slice"),
        (lambda x: x[x.sum() :], IndexError, "integers of rank 0"),
        (lambda x: ops.compress(x > 0, x), ValueError, "rank 1"),
        (lambda x: ops.compress(x[:, 0] > 0, x, 1), ValueError, "too long"),
        (lambda x: ops.nonzero(x.sum()), ValueError, "rank 1 or more"),
        (lambda x: ops.suppress_boxes(x, x[:, 0], 0.5), ValueError, r"\(n, 4\)"),
        (lambda x: ops.scan(lambda c, row: (c, row[row > 0]), (), x), TypeError, "append them to a carry"),
        (lambda x: ops.for_loop(0, 2, lambda i, y: ops.pad(y, len(y)), x), TypeError, "depends on data"),
        (lambda x: ops.scan(lambda c, row: (c[1:], c), x, x), TypeError, "append them to a carry"),
        (lambda x: ops.for_loop(0, 2, lambda i, y: y * y[7], x), IndexError, "index 7 is out of bounds"),
        (lambda x: ops.for_loop(0, 2, lambda i, y: y + y.max(), x[:0]), ValueError, "no max of no elements"),
    ],
)
def test_mistake(function, error, message):
    with pytest.raises(error, match=message):
        build(function, MIXED)
