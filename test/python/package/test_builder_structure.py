"""The builder's branches, loops, subgraphs, variables, constants and locations."""

import inspect
from collections import namedtuple

import exg
import numpy as np
import pytest
from exg import ops
from exg._builder.emitter import Emitter
from exg._builder.syntax import ValueType
from traced import assert_same, build, floats, run

VECTOR = exg.tensor(3, np.float32)


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_a_branch_in_a_loop(target):
    def collatz(n):
        def step(state):
            n = ops.cond(state["n"] % 2 == 0, lambda n: n // 2, lambda n: 3 * n + 1, state["n"])
            return {"steps": state["steps"] + 1, "n": n}

        return ops.while_loop(lambda state: state["n"] != 1, step, {"n": n, "steps": 0})["steps"]

    assert_same(run(collatz, np.uint32(27), target=target), [111])


def test_cond_with_several_results():
    x = floats(3)
    program = exg.compile(build(lambda p, x: ops.cond(p, lambda: (x, x.sum()), lambda: [-x, 0]), [True], x))
    assert_same(program([True], x), [x, x.sum()])
    assert_same(program([False], x), [-x, np.float32(0)])


def test_for_loop():
    def function(x, n):
        return [
            ops.for_loop(0, n, lambda i, total: total + x[i], np.float32(0)),
            ops.for_loop(-4, 0, lambda i, y: y.at[i].set(i), x, step=2),
            ops.for_loop(n, 5, lambda i, a: ops.for_loop(0, i, lambda j, b: b + i * j, a), 0),
            ops.for_loop(n, 0, lambda i, y: -y, x),
        ]

    x = floats(5)
    assert_same(run(function, x, np.int32(3)), [x[:3].sum(), np.float32([x[0], -4, x[2], -2, x[4]]), 33, x])


def test_scan():
    State = namedtuple("State", "total count")

    def function(xs, scale):
        def body(state, x):
            total = state.total + x * scale
            return State(total, state.count + 1), (total, state.count)

        start = State(ops.zeros(2, np.float32), 0)
        return ops.scan(body, start, xs), ops.scan(lambda _, x: (None, x[0] - x[1]), None, (xs, xs[::-1]), reverse=True)

    xs = floats(4, 2)
    sums = np.cumsum(2 * xs, 0)
    assert_same(run(function, xs, np.float32(2)), [sums[-1], 4, sums, np.arange(4), xs - xs[::-1]])


def test_require_gives_its_line_and_message():
    line = inspect.currentframe().f_lineno + 1
    program = exg.compile(build(lambda x: ops.require(x > 0, 'costs "$0" or {more}'), floats(3)))
    assert program([1, 2, 3]) == []
    with pytest.raises(exg.UnpredictableError, match=rf'structure.py:{line}:.*costs "\$0" or {{more}}'):
        program([1, -2, 3])


def test_a_subgraph_is_traced_once_for_each_signature():
    builder, traces = exg.Builder(), []

    @builder.subgraph
    def layer(x, weights, *, power=1):
        traces.append((x.shape, power))
        return {"y": (x * weights["scale"]) ** power}

    def function(x, layer):
        calls = [(x, x, 1), (-x, floats(3), 1), (x[:2], x[1:], 1), (x, x, 2), (x, x, 2.0)]
        return [layer(x, {"scale": scale}, power=power)["y"] for x, scale, power in calls]

    builder.graph(VECTOR, name="main")(lambda x: function(x, layer))
    assert len(traces) == str(builder.module()).count("exg.graph private") == 4
    assert_same(exg.compile(builder.module())(floats(3)), function(floats(3), layer.__wrapped__))


def test_entry_points_share_variables():
    builder = exg.Builder()
    total = builder.variable("total", np.float32([1, 2, 3]))

    @builder.subgraph
    def accumulate(x):
        total.write(total.read() + x)

    @builder.graph(VECTOR)
    def main(x):
        before = total.read()
        ops.for_loop(0, 2, lambda i, _: accumulate(x), None)
        return before

    @builder.graph()
    def reset():
        total.write(0)

    program = exg.compile(builder.module())
    assert [program([1, 1, 1])[0].tolist() for _ in range(2)] == [[1, 2, 3], [3, 4, 5]]
    program.entries["reset"]()
    assert program([1, 1, 1])[0].tolist() == [0, 0, 0]


def test_a_constant_is_the_array_as_it_was_when_used():
    weights = floats(1000)

    def function():
        first = ops.asarray(weights)
        weights[:] += 1
        return first, weights

    assert_same(run(function), [floats(1000), floats(1000) + 1])


def test_large_constants_are_shared_resources():
    emitter = Emitter()
    with emitter.region(isolated=True) as body:
        values = [emitter.constant(floats(1000)) for _ in range(2)]
        emitter.op("exg.return $operands : $types", values)
    emitter.graph("main", body, [value.type for value in values], public=True)
    assert len(emitter.text()) < 2000
    assert emitter.text().count("dense_resource<constant0>") == 2


def test_the_emitter_takes_any_op_and_named_locations():
    emitter, vector = Emitter(), ValueType((3,), np.dtype(np.float32))
    with emitter.region([ValueType((), np.dtype(bool)), vector], isolated=True) as body:
        flag, x = body.arguments
        with emitter.named("node 7"):
            emitter.op('cf.assert $0, "no"', emitter.op("tensor.extract $0[] : $type0", [flag], ["i1"]))
        emitter.op("exg.return $0 : $type0", emitter.op("math.atan $0 : $results", [x], [vector]))
    emitter.graph("main", body, [vector], public=True)
    program = exg.compile(emitter.module())
    assert_same(program(True, floats(3)), [np.arctan(floats(3))])
    with pytest.raises(exg.UnpredictableError, match="node 7"):
        program(False, floats(3))
