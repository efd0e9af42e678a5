"""tools/bench/jax_loops.py, at small sizes."""

import jax_loops
import numpy as np
import pytest
from harness.processes import Failure
from small_loops.timing import check_results

QUICK = ["--rounds=1", "--seconds=0.001"]


def read_rows(output):
    return [[float(cell) for cell in line.split("|")[2:-1]] for line in output.splitlines()[2:] if line.startswith("|")]


def test_exg_and_c_agree_with_xla(capsys):
    specs = ["kalman:steps=20,state=3,observed=2", "reservoirs:steps=20,tanks=3", "adaptive_ode:span=2"]
    assert jax_loops.main([*specs, *QUICK]) == 0
    output = capsys.readouterr().out
    assert [len(row) for row in read_rows(output)] == [7] * 3
    assert "The results agree" in output


def test_calls_are_timed(capsys):
    assert jax_loops.main(["call", *QUICK]) == 0
    assert [len(row) for row in read_rows(capsys.readouterr().out)] == [3] * 3


@pytest.mark.parametrize("wrong", [np.array([1, 2.1]), np.array([1, np.nan]), np.array([1, 2], np.float32)])
def test_other_results_fail(wrong):
    with pytest.raises(Failure):
        check_results("exg", wrong, np.array([1.0, 2.0]))


@pytest.mark.parametrize(("spec", "message"), [("lorenz", "is none of kalman"), ("arm:legs=2", "some of joints")])
def test_a_bad_name_is_refused(capsys, spec, message):
    with pytest.raises(SystemExit):
        jax_loops.main([spec])
    assert message in capsys.readouterr().err
