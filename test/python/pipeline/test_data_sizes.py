"""What programs whose sizes depend on data promise: retries, refusals, and work that follows the sizes."""

import exg as api
import numpy as np
import pytest
from exg import ops
from support.deploy import RPATH, STRICT, compile_model, run
from support.needs import need
from support.runner import REPOSITORY

EXAMPLES = REPOSITORY / "docs" / "examples"
COUNT = api.tensor((), np.int64)
TARGETS = ["interp", "cpu", "gpu-sim"]


def build(function, *types, **options):
    builder = api.Builder()
    builder.graph(*types, name="main", **options)(function)
    return builder.module()


def count_to(n):
    return ops.arange(ops.to_size(n, name="length"))


def test_a_growing_carry_needs_no_bound(backend):
    backend.check(EXAMPLES / "collect.mlir", [np.int64(6)], [np.array([6, 3, 10, 5, 16, 8, 4, 2, 1])], "--poison")


def test_a_bounded_capacity_is_not_enlarged(backend):
    outcome = backend.run(EXAMPLES / "collect.mlir", [np.int64(6)], "--bound=steps:8")
    outcome.expect_error("a size of 9 outgrows the capacity 'steps', which is 8")


@pytest.mark.parametrize("target", TARGETS)
def test_calls_are_repeated_until_they_fit(target):
    program = api.compile(build(count_to, COUNT), target, poison=True)
    for n in (3, 5000, 0, 70000, 1):
        np.testing.assert_array_equal(program(n)[0], np.arange(n), strict=True)


@pytest.mark.parametrize("target", TARGETS)
def test_sizes_past_the_limits_are_refused(target):
    program = api.compile(build(count_to, COUNT), target)
    for n in (2**38, 2**41, 2**63 - 1):
        with pytest.raises(api.Error, match=rf"a size of {n} outgrows the capacity 'length'.* cannot be so large"):
            program(n)
    with pytest.raises(api.UnpredictableError, match="a size of -1"):
        program(-1)
    assert program(2)[0].tolist() == [0, 1]


@pytest.mark.parametrize("target", TARGETS)
def test_a_repeated_call_sees_its_state_and_its_donated_input_as_they_were(target):
    builder = api.Builder()
    calls = builder.variable("calls", np.int64(0))

    @builder.graph(api.tensor((4,), np.int64), donate=0)
    def main(x):
        def step(_, y):
            calls.write(calls.read() + 1)
            return y.at[0].set(y[0] + 1000)

        x = ops.for_loop(0, 3, step, x)
        return count_to(x[0] + calls.read())

    program = api.compile(builder.module(), target, poison=True)
    assert len(program(np.array([5, 0, 0, 0]))[0]) == 3008
    assert program.variables["calls"] == 3


def test_a_repeated_call_sees_a_large_variable_as_it_was():
    builder = api.Builder()
    large = builder.variable("large", np.zeros(1 << 18, np.int64))

    @builder.graph(COUNT)
    def main(n):
        large.write(large.read() + n)
        return count_to(large.read()[0])

    program = api.compile(builder.module())
    assert len(program(5000)[0]) == 5000
    assert (program.variables["large"] == 5000).all()


def test_capacities_of_earlier_calls_do_not_pile_up():
    def main(sizes):
        return ops.ones([ops.to_size(sizes[axis]) for axis in range(3)], np.int8)

    program = api.compile(build(main, api.tensor((3,), np.int64)))
    for shape in ((100_000, 1, 1), (1, 100_000, 1), (1, 1, 100_000), (2, 3, 4)):
        assert program(shape)[0].shape == shape


@pytest.mark.parametrize("axis", [0, 1])
def test_appends_write_only_the_new_part(axis):
    """A million appends would move terabytes otherwise. The old part may still be read after one."""

    def main(n):
        def step(i, state):
            rows, total = state
            longer = ops.concatenate([rows, ops.full((2, 1) if axis else (1, 2), i)], axis)
            return longer, total + longer[-1, -1] + rows[-1, -1]

        return ops.for_loop(0, n, step, (ops.zeros((2, 2), np.int64), np.int64(0)))

    n = 1_000_000
    rows, total = api.compile(build(main, COUNT))(n)
    np.testing.assert_array_equal(rows.take(0, 1 - axis)[2:], np.arange(n))
    assert total == (n - 1) ** 2


def test_attention_over_what_a_mask_keeps_is_tiled():
    def main(x):
        kept = x[x[:, 0] > 0]
        return ops.attention(kept, kept, kept)

    x = np.random.default_rng(0).standard_normal((4096, 16), np.float32)
    program = api.compile(build(main, api.tensor(("n", 16), np.float32)), threads=1, poison=True)
    kept = x[x[:, 0] > 0]
    weights = np.exp(kept @ kept.T / 4)
    np.testing.assert_allclose(program(x)[0], weights @ kept / weights.sum(1, keepdims=True), atol=1e-4)
    assert program.report["arena_bytes"] < 4096**2


def test_an_arm_that_cannot_work_fails_only_if_it_runs(backend):
    program = """func.func @main(%flag: tensor<i1>, %x: tensor<3xf32>, %y: tensor<4xf32>) -> tensor<f32> {
      %open = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
      %r = exg.if %flag : tensor<i1> -> tensor<f32> {
        %mixed = exg.matmul %open, %y : tensor<?xf32>, tensor<4xf32> -> tensor<f32>
        exg.yield %mixed : tensor<f32>
      } else {
        %square = exg.matmul %y, %y : tensor<4xf32>, tensor<4xf32> -> tensor<f32>
        exg.yield %square : tensor<f32>
      }
      return %r : tensor<f32>
    }"""
    x, y = np.ones(3, np.float32), np.ones(4, np.float32)
    backend.check(program, [False, x, y], [np.float32(4)])
    backend.run(program, [True, x, y]).expect_unpredictable("the shapes of the operands differ")


def test_the_example_in_c_stays_within_its_buffers(tmp_path):
    need("valgrind")
    library = compile_model(EXAMPLES / "collect.mlir", tmp_path / "collect.so", "--cpu=generic")
    run("cc", "-std=c11", *STRICT, f"-I{tmp_path}", EXAMPLES / "collect.c", library, RPATH, "-o", tmp_path / "collect")
    lines = run("valgrind", "--quiet", "--error-exitcode=99", tmp_path / "collect").stdout.decode().splitlines()
    assert lines == ["steps needs 33", "steps needs 67", "112 numbers, the last 1"]


def test_bounds_give_a_library_constant_sizes(tmp_path):
    compile_model(EXAMPLES / "collect.mlir", tmp_path / "collect.o", "--bound=steps:1000")
    header = (tmp_path / "collect.h").read_text()
    assert "#define EXG_ARENA_BYTES_MAIN " in header
    assert "#define EXG_MAX_MAIN_OUT_PATH_BYTES 8000" in header
    assert "capacity_steps" not in header


def test_carries_that_grow_alike_are_enlarged_together():
    def grow(limit):
        def step(lists):
            return [ops.concatenate([items, items[-1:] + k]) for k, items in enumerate(lists)]

        lists = ops.while_loop(lambda lists: limit > lists[0].size, step, [ops.zeros(1, np.int64)] * 12)
        return ops.stack([items.sum() for items in lists])

    def count_trips(program):
        (sums,) = program(3000)
        np.testing.assert_array_equal(sums, np.arange(12) * sum(range(3000)))
        return max(kernel["runs"] for kernel in program.report["kernels"])

    # The profile counts the work of all attempts.
    assert count_trips(api.compile(build(grow, COUNT), profile=True)) < 4 * 3000


def test_parts_of_a_tensor_are_collected_in_linear_memory():
    def collect(x, ends):
        def step(i, kept):
            return ops.concatenate([kept, x[ends[i] : ends[i + 1]]])

        return ops.for_loop(0, ends.shape[0] - 1, step, x[:0])

    program = api.compile(build(collect, api.tensor("n", np.int64), api.tensor("parts", np.int64)))
    x = np.arange(30000)
    np.testing.assert_array_equal(program(x, np.arange(0, 30001, 3))[0], x)
    assert program.report["arena_bytes"] < 100 * x.nbytes


# The simulator reports a write outside an allocation.
@pytest.mark.parametrize("target", TARGETS)
def test_rows_that_do_not_fit_are_not_written(target):
    def grow(x, limit):
        def step(rows):
            return ops.concatenate([rows, x * 2 + rows.sum()])

        return ops.while_loop(lambda rows: limit > rows.size, step, x[:0]).sum()

    module = build(grow, api.tensor("n", np.int64), COUNT)
    assert api.compile(module, target, poison=True)(np.ones(100_000, np.int64), 1)[0] == 200_000


@pytest.mark.parametrize("target", TARGETS)
def test_a_result_has_no_room_for_what_only_another_arm_gives(target):
    def choose(flag, x, other):
        doubled = x * 2
        return ops.cond(flag, lambda: doubled.reshape(other.shape), lambda: other)

    types = api.tensor((), bool), api.tensor("n", np.int64), api.tensor(("m", 2), np.int64)
    program = api.compile(build(choose, *types), target, poison=True)
    assert program(False, np.arange(100_000), [[1, 2]])[0].tolist() == [[1, 2]]
    assert program(True, [3, 4], [[1, 2]])[0].tolist() == [[6, 8]]


def test_the_interpreter_takes_a_carry_that_grows_along_four_dimensions():
    """It has no plan that would show what a large guess at four capacities costs."""
    builder = api.Builder()

    def grow(_, x):
        return ops.pad(x, [(0, 1)] * 4)

    builder.graph(api.tensor((1, 1, 1, 1), np.float32), api.tensor((), np.int64), name="main")(
        lambda x, n: ops.for_loop(0, n, grow, x)
    )
    x = np.ones((1, 1, 1, 1), np.float32)
    np.testing.assert_array_equal(api.compile(builder.module(), "interp")(x, 2)[0], np.pad(x, [(0, 2)] * 4))
