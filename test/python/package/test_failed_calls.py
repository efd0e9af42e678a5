"""A call that fails leaves the variables as they were, or else nothing goes on from them."""

import exg
import numpy as np
import pytest
from exg import ops

TARGETS = ["cpu", "gpu-sim", "interp"]


def counter(target, size=4):
    """`count` checks each index only after it has counted the one before."""
    builder = exg.Builder()
    counts, calls = builder.variable("counts", np.ones(size, np.int32)), builder.variable("calls", np.int32(0))
    limit = builder.variable("limit", np.int32(100))

    @builder.graph(exg.tensor(3, np.int64))
    def count(ids):
        calls.write(calls.read() + 1)
        counts.write(ops.for_loop(0, 3, lambda i, c: c.at[ids[i]].set(c[ids[i]] + 1), counts.read()))
        return counts.read()[:4]

    @builder.graph(exg.tensor((), np.int32), exg.tensor((), np.int64))
    def add(amount, position):
        counts.write(counts.read() + amount)
        calls.write(calls.read() + 1)
        ops.require(amount < limit.read(), "too much")
        return counts.read()[position]

    return exg.compile(builder.module(), target, entry=["count", "add"])


def state(program):
    return program.variables["counts"][:4].tolist(), int(program.variables["calls"])


@pytest.mark.parametrize("size", [4, 1 << 16])
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("inputs", [(100, 0), (1, -(10**9))])
def test_checks_run_ahead_of_the_writes(target, size, inputs):
    program = counter(target, size)
    with pytest.raises(exg.UnpredictableError):
        program.entries["add"](*inputs)
    assert state(program) == ([1, 1, 1, 1], 0)
    assert program.entries["add"](2, 0) == [3]


def test_the_interpreter_undoes_a_failed_call():
    program = counter("interp")
    with pytest.raises(exg.UnpredictableError):
        program([0, 1, 99])
    assert state(program) == ([1, 1, 1, 1], 0)


@pytest.fixture(params=["cpu", "gpu-sim"])
def spoiled(request, tmp_path):
    program = counter(request.param)
    program([2, 2, 2])
    program.save_variables(tmp_path / "good.npz")
    with pytest.raises(exg.UnpredictableError):
        program([0, 1, 99])
    return program


def test_nothing_goes_on_from_spoiled_variables(spoiled, tmp_path):
    saved = (tmp_path / "good.npz").read_bytes()
    for use in (
        lambda: spoiled([0, 0, 0]),
        lambda: spoiled.entries["add"](0, 0),
        lambda: spoiled.save_variables(tmp_path / "good.npz"),
    ):
        with pytest.raises(exg.Error, match=r"half updated: .*'counts'.*; set, restore or reset"):
            use()
    assert (tmp_path / "good.npz").read_bytes() == saved


def test_setting_what_the_entry_writes(spoiled):
    spoiled.variables["counts"] = [5, 5, 5, 5]
    with pytest.raises(exg.Error, match="half updated: 'calls';"):
        spoiled([3, 3, 3])
    spoiled.variables["calls"] = 7
    spoiled([3, 3, 3])
    assert state(spoiled) == ([5, 5, 5, 8], 8)


def test_restoring(spoiled, tmp_path):
    spoiled.restore_variables(tmp_path / "good.npz")
    spoiled([3, 3, 3])
    assert state(spoiled) == ([1, 1, 4, 4], 2)


def test_resetting(spoiled):
    spoiled.reset_variables()
    spoiled([3, 3, 3])
    assert state(spoiled) == ([1, 1, 1, 4], 1)


@pytest.mark.parametrize("target", TARGETS)
def test_resetting_sound_variables(target):
    program = counter(target)
    program([0, 0, 0])
    program.variables["limit"] = 3
    program.reset_variables()
    assert (state(program), program.variables["limit"]) == (([1, 1, 1, 1], 0), 100)
