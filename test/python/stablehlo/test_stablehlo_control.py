"""Loops, branches, calls and open sizes."""

import exg
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from against_xla import TARGETS, assert_same, check, draw, export, run_everywhere, translate
from jax import lax


@pytest.mark.parametrize("reverse", [False, True])
def test_a_scan_counts_and_clamps_nothing(reverse):
    def function(xs, gain):
        return lax.scan(lambda total, x: (total * gain + x, total), jnp.zeros(3, "float32"), xs, reverse=reverse)

    arguments = draw("float32", 7, 3), draw("float32")
    check(function, *arguments)
    (loop,) = (line for line in translate(function, *arguments).splitlines() if "exg.for" in line)
    assert loop.endswith(": tensor<3xf32>, tensor<7x3xf32> {")
    assert "arith.maxsi" not in translate(function, *arguments)


@pytest.mark.parametrize(("start", "stop"), [(2, 9), (5, 5), (4, -3), (-4, 2)])
def test_counted_loops(start, stop):
    def function(x, low, high):
        def step(i, x):
            return x.at[i].add(i * lax.dynamic_index_in_dim(x, i + 1, keepdims=False))

        by_threes = lax.while_loop(lambda c: c[0] < stop, lambda c: (c[0] + 3, step(*c)), (start, x))
        last = lax.while_loop(lambda c: c[0] < high, lambda c: (c[0] + 1, c[1] - 2), (low, low))
        return lax.fori_loop(low, high, step, x), lax.fori_loop(start, stop, step, x), by_threes, last

    arguments = draw("int64", 6), np.int64(start), np.int64(stop)
    check(function, *arguments)
    assert "exg.while" not in translate(function, *arguments)


def test_counters_wrap():
    def step(i, carry):
        return carry[0] + (i * np.int8(100) < 0) + carry[1], carry[1] + np.int8(50)

    check(lambda total: lax.fori_loop(np.int8(0), np.int8(9), step, (total, np.int8(0))), np.int32(0))


def test_a_counter_may_wrap_before_it_stops():
    def function(start):
        return lax.while_loop(lambda c: c[0] < 120, lambda c: (c[0] + np.int8(100), c[1] + 1), (start, 0))

    # 80, -76, 24, 124
    assert exg.compile(export(function, np.int8(0)))(80) == [124, 3]


def test_a_loop_that_does_not_count():
    def function(n, limit):
        def step(carry):
            return lax.cond(carry[0] % 2 == 0, lambda n: n // 2, lambda n: 3 * n + 1, carry[0]), carry[1] + 1

        return lax.while_loop(lambda carry: (carry[0] != 1) & (carry[1] < limit), step, (n, 0))

    check(function, np.int32(27), np.int64(200))


def test_an_index_out_of_range_takes_the_last_case():
    arms = ", ".join(
        f"{{ %c = stablehlo.constant dense<{n}> : tensor<i8> stablehlo.return %c : tensor<i8> }}" for n in range(5)
    )
    text = f"""func.func @main(%i: tensor<i32>) -> tensor<i8> {{
      %0 = "stablehlo.case"(%i) ({arms}) : (tensor<i32>) -> tensor<i8>
      return %0 : tensor<i8>
    }}"""
    for target in TARGETS:
        program = exg.compile(text, target)
        assert [int(program(index)[0]) for index in range(-1, 7)] == [4, 0, 1, 2, 3, 4, 4, 4]


def test_random_numbers():
    def function(seed):
        keys = jax.random.split(jax.random.key(seed))
        return jax.random.normal(keys[0], (5,), "float32"), jax.random.randint(keys[1], (3,), 0, 100)

    check(function, np.uint32(7))


def test_a_composite_is_a_sequence():
    function = lax.composite(lambda x: x * x + 1, "my.square")
    check(function, draw("float32", 4))
    assert 'exg.sequence "my.square"' in translate(function, draw("float32", 4))


def test_calls_that_double_stay_small():
    type = "(tensor<i64>) -> tensor<i64>"
    head = "func.func {}(%x: tensor<i64>) -> tensor<i64> {{"
    bodies = [f"%a = call @f{n + 1}(%x) : {type} %y = call @f{n + 1}(%a) : {type}" for n in range(40)]
    bodies.append("%one = stablehlo.constant dense<1> : tensor<i64> %y = stablehlo.add %x, %one : tensor<i64>")

    def write(first):
        names = {n: "@main" if n == first else f"private @f{n}" for n in range(first, 41)}
        return "\n".join(f"{head.format(name)} {bodies[n]} return %y : tensor<i64> }}" for n, name in names.items())

    assert len(str(exg.stablehlo.import_module(write(0))).splitlines()) < 5000
    assert exg.compile(write(29), "interp")(5)[0] == 5 + 2**11


def test_tuples_and_tokens_vanish():
    pair = "tuple<tensor<i32>, !stablehlo.token, tuple<tensor<2xf32>>>"
    text = f"""func.func @main(%p: {pair}) -> tuple<tuple<tensor<2xf32>>, tensor<i32>> {{
      %a = stablehlo.get_tuple_element %p[0] : ({pair}) -> tensor<i32>
      %b = stablehlo.get_tuple_element %p[2] : ({pair}) -> tuple<tensor<2xf32>>
      %c = stablehlo.optimization_barrier %a : tensor<i32>
      %0 = stablehlo.tuple %b, %c : tuple<tuple<tensor<2xf32>>, tensor<i32>>
      return %0 : tuple<tuple<tensor<2xf32>>, tensor<i32>>
    }}"""
    for results in run_everywhere(text, 3, [1, 2]):
        assert [result.tolist() for result in results] == [[1, 2], 3]


def open_types(*specifications):
    scope = jax.export.SymbolicScope()
    return [jax.ShapeDtypeStruct(jax.export.symbolic_shape(text, scope=scope), "float32") for text in specifications]


OPEN = {
    "layout": lambda x, y: (x.reshape(-1)[1:], x.T[::-1], jnp.pad(x, 1), jnp.concatenate([y, y]), x[:, ::2], x[:, :0]),
    "sizes": lambda x, y: (jnp.arange(y.shape[0]) + y, x / x.shape[1]),
    "sums": lambda x, y: (y @ x, x.mean(0), x.argmax(1), jnp.cumsum(x, 0), lax.cumlogsumexp(y), jax.nn.softmax(x)),
    "indices": lambda x, y: (
        x[y.argsort()],
        x.at[0].add(1),
        x.at[y.argsort()].add(x),
        lax.top_k(y, 1),
        jnp.arcsin(y / 9),
    ),
    "control": lambda x, y: (lax.scan(lambda c, row: (c + row, c), x[0], x), lax.cond(y[0] > 0, jnp.sin, jnp.cos, x)),
    "windows": lambda x, y: lax.conv(x[:, None], np.ones((2, 1, 3), "float32"), (2,), "SAME"),
}


@pytest.mark.parametrize("name", OPEN)
def test_open_sizes(name):
    module = exg.stablehlo.import_module(export(OPEN[name], *open_types("n, 2 * m + 1", "n,")))
    for target in TARGETS:
        program = exg.compile(module, target, threads=1)
        for rows, columns in [(1, 3), (6, 7)]:
            arguments = draw("float32", rows, columns), draw("float32", rows)
            assert_same(program(*arguments), OPEN[name], arguments)


def test_dimensions_keep_their_names_and_assertions():
    exported = export(lambda x, y: x.sum(1) + y, *open_types("n, 2 * m", "n,"))
    program = exg.compile(exported.mlir_module())
    assert [type.shape for type in program.inputs] == [("n", "x_dim1"), ("n",)]
    with pytest.raises(ValueError, match=r"Division had remainder .*1.* when computing the value of 'm'"):
        program(np.ones((2, 3)), np.ones(2))
    assert exg.compile(exported, shapes={"x": (3, 4)}).inputs[1].shape == (3,)
    with pytest.raises(exg.CompileError, match="Division had remainder 1"):
        exg.compile(exported, shapes={"x": (3, 5)})
    assert exg.compile(exported, bounds={"n": 4})(np.ones((2, 2)), np.ones(2))[0].tolist() == [3, 3]


def test_a_bounded_dimension():
    bounded = "tensor<?xi8, #stablehlo.bounds<4>>"
    text = f"""func.func @main(%x: tensor<4xi8>, %n: tensor<i32>) -> {bounded} {{
      %0 = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<4xi8>, tensor<i32>) -> {bounded}
      %1 = stablehlo.add %0, %0 : {bounded}
      return %1 : {bounded}
    }}"""
    assert exg.compile(text)([1, 2, 3, 4], 3)[0].tolist() == [2, 4, 6]


def test_a_size_that_depends_on_data():
    text = """func.func @main(%n: tensor<1xi32>) -> tensor<?xi8> {
      %0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xi8>
      return %0 : tensor<?xi8>
    }"""
    for (result,) in run_everywhere(text, [3]):
        assert result.tolist() == [0, 1, 2]
