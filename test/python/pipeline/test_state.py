"""Inputs and outputs that become variables, and weights that are stored once."""

import exg as api
import numpy as np
import pytest
from exg import ops
from support.deploy import COMPILER, compile_model, run, run_c
from support.runner import REPOSITORY

HISTORY = REPOSITORY / "docs" / "examples" / "history.mlir"
TARGETS = ["interp", "cpu", "gpu-sim"]
ROWS = np.arange(12, dtype=np.float32).reshape(6, 2)


def build(function, *types):
    builder = api.Builder()
    builder.graph(*types, name="main")(function)
    return builder.module()


def floats(*shape):
    return api.tensor(shape, np.float32)


def history(target="cpu", bound=5):
    return api.compile(HISTORY, target, state={"past": "present"}, bounds={"rows": bound}, poison=True)


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_the_command_keeps_state_between_calls(backend):
    flags = "--state=past:present", "--bound=rows:5"
    backend.check(HISTORY, [ROWS[:2]], [2 * ROWS[:2].sum(0)], *flags, "--repeat=2")
    backend.run(HISTORY, [ROWS[:2]], *flags, "--repeat=3").expect_error("6 outgrows the capacity 'rows', which is 5")


@pytest.mark.parametrize("target", TARGETS)
def test_a_fixed_state_starts_as_zeros(target):
    module = build(lambda x, total: (total + x, total), api.tensor(2, np.uint8), api.tensor(2, np.uint8))
    program = api.compile(module, target, state={1: 0})
    assert [program([100, 1])[0].tolist() for _ in range(3)] == [[0, 0], [100, 1], [200, 2]]
    same(program.variables["total"], np.uint8([44, 3]))
    with pytest.raises(ValueError, match="no variable of the program grows"):
        program.truncate_variables(0)


@pytest.mark.parametrize("target", TARGETS)
def test_a_full_cache_is_left_as_it_was(target):
    program = history(target)
    assert list(program.variables) == ["past"]
    same(program.variables["past"], ROWS[:0])
    same(program(ROWS[:3])[0], ROWS[:3].sum(0))
    with pytest.raises(api.Error, match="a size of 6 outgrows the capacity 'rows', which is 5"):
        program(ROWS[3:])
    same(program.variables["past"], ROWS[:3])
    same(program(ROWS[3:5])[0], ROWS[:5].sum(0))


@pytest.mark.parametrize("target", TARGETS)
def test_a_cache_can_be_cut_set_and_reset(target):
    program = history(target)
    program(ROWS[:4])
    program.truncate_variables(9)
    same(program.variables["past"], ROWS[:4])
    program.truncate_variables(1)
    same(program(ROWS[5:])[0], ROWS[[0, 5]].sum(0))
    program.variables["past"] = ROWS[2:4]
    same(program(ROWS[:0])[0], ROWS[2:4].sum(0))
    with pytest.raises(ValueError, match="at most 5, not 6"):
        program.variables["past"] = ROWS
    with pytest.raises(ValueError, match="must not be negative"):
        program.truncate_variables(-1)
    same(program.variables["past"], ROWS[2:4])
    program.reset_variables()
    same(program.variables["past"], ROWS[:0])


def test_a_saved_cache_fits_any_bound_that_holds_it(tmp_path):
    program, larger, smaller = history(), history(bound=64), history(bound=2)
    program(ROWS[:3])
    program.save_variables(tmp_path / "state.npz")
    larger.restore_variables(tmp_path / "state.npz")
    same(larger(ROWS[3:])[0], ROWS.sum(0))
    smaller(ROWS[:1])
    with pytest.raises(ValueError, match="at most 2, not 3"):
        smaller.restore_variables(tmp_path / "state.npz")
    same(smaller.variables["past"], ROWS[:1])


@pytest.mark.parametrize("target", TARGETS)
def test_caches_of_one_dimension_must_agree(target):
    def step(x, keys, values):
        return ops.concatenate([keys, x]), ops.concatenate([values, -x]), (keys * values).sum()

    module = build(step, floats(1), floats("past"), floats("past"))
    program = api.compile(module, target, state={1: 0, 2: 1}, bounds={"past": 4})
    for x in (1, 2, 3):
        program([x])
    program.variables["keys"] = program.variables["keys"][:-1]
    with pytest.raises(api.UnpredictableError, match="have different lengths"):
        program([4])
    program.variables["values"] = program.variables["values"][:-1]
    assert program([4])[0] == -5


@pytest.mark.parametrize("target", TARGETS)
def test_attention_copies_no_more_than_its_new_rows(target):
    def step(x, keys):
        keys = ops.concatenate([keys, x], 2)
        # As PyTorch exports it.
        turned = ops.swapaxes(keys.reshape(4, -1, 16), 1, 2).reshape(2, 2, 16, -1)
        return ops.softmax(x @ (turned * 0.25), -1) @ keys, keys

    module = build(step, floats(2, 2, "length", 16), floats(2, 2, "past", 16))
    program = api.compile(module, target, state={1: 1}, bounds={"past": 4096, "length": 8}, poison=True)
    assert all(copy["bytes"] <= 2 * 2 * 8 * 16 * 4 for copy in program.report["copies"] or ())
    x = np.random.default_rng(0).standard_normal((2, 2, 40, 16), np.float32)
    for start, end in [(0, 8), (8, 9), (9, 17), (17, 24), (24, 32), (32, 33), (33, 40)]:
        weights = np.exp(x[:, :, start:end] @ x[:, :, :end].swapaxes(2, 3) / 4)
        expected = weights / weights.sum(-1, keepdims=True) @ x[:, :, :end]
        np.testing.assert_allclose(program(x[:, :, start:end])[0], expected, atol=1e-5)


@pytest.mark.parametrize("state", [["past"], {"past": None}, "past:present"])
def test_state_must_be_pairs(state):
    with pytest.raises(TypeError, match="state must give an output for each input"):
        api.compile(HISTORY, state=state)


def test_c_callers_can_cut_a_cache_back(tmp_path):
    library = compile_model(HISTORY, tmp_path / "history.o", "--state=past:present", "--bound=rows:3,length:2")
    source = """
        #include "history.h"
        #include <stdio.h>
        static _Alignas(EXG_ALIGNMENT) char arena[EXG_ARENA_BYTES_MAIN + 1], variables[EXG_VARIABLES_BYTES];
        static ExgContext context;
        static void add(void) {
          float rows[] = {1, 0, 2, 0}, sum[2] = {0};
          ExgStatus status = exg_entry_main(&context, arena, variables, exg_constants, 2, rows, sum);
          printf("%d %g\\n", (int)status, status ? 0 : sum[0]);
        }
        int main(void) {
          exg_init(&context, variables);
          add();
          add();
          exg_truncate(variables, 1);
          add();
        }
    """
    assert run_c(tmp_path, source, library) == ["0 3", "4 0", "0 4"]


@pytest.mark.parametrize("target", ["cpu", "gpu-sim"])
@pytest.mark.parametrize("is_transposed", [False, True])
def test_a_tied_embedding_is_stored_once(target, is_transposed):
    table = np.random.default_rng(0).integers(-9, 9, (1000, 24)).astype(np.float32)

    def score(tokens):
        stored = ops.asarray(np.ascontiguousarray(table.T) if is_transposed else table)
        rows = stored.T if is_transposed else stored
        return rows[tokens] @ rows.T, rows[tokens[0]][None] @ rows.T

    program = api.compile(build(score, api.tensor(9, np.int64)), target)
    assert program.report["constant_bytes"] < 1.1 * table.nbytes
    tokens = np.array([999, 0, 63, 64, 65, 500, 960, 7, 7])
    many, one = program(tokens)
    same(many, table[tokens] @ table.T)
    same(one, table[tokens[:1]] @ table.T)


def test_a_module_keeps_its_weights_when_it_is_compiled():
    weights = np.random.default_rng(0).integers(-9, 9, (2100, 2100)).astype(np.float32)
    module = build(lambda x: x @ weights, floats(1, 2100))
    for _ in range(2):
        same(api.compile(module)(np.ones((1, 2100)))[0], weights.sum(0, keepdims=True))


def test_a_library_too_large_to_link_is_refused(tmp_path):
    flags = "--state=past:present", "--bound=rows:300000000"
    done = run(COMPILER, HISTORY, "-o", tmp_path / "history.so", *flags, status=1)
    assert "a library holds at most 2000000000 bytes of constants and variables" in done.stderr
    assert list(tmp_path.iterdir()) == []
