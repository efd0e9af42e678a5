"""A quick run of the fuzzer on programs whose inputs and outputs become state, and tests of what it needs for them."""

import pytest
from fuzzer import open_routes
from fuzzer.expectations import expectations
from fuzzer.extents import is_open
from fuzzer.generate import generate
from fuzzer.printer import to_mlir
from fuzzer.settings import settings_for
from fuzzer.shape_ops import Join
from fuzzer.shrink import shrink
from support.campaigns import check_batch
from support.runner import transform

BATCHES = [("cpu", 0), ("cpu", 1), ("gpu-sim", 2), ("interp", 3)]


@pytest.fixture(scope="module")
def programs():
    return [generate(seed, settings_for(seed, "interp", state=True)) for seed in range(80)]


@pytest.mark.parametrize(("route", "batch"), BATCHES)
def test_random_programs(tmp_path, route, batch):
    check_batch(tmp_path, route, batch, state=True)


def test_everything_occurs(programs):
    pairs = [(p, past, present) for p in programs for past, present in zip(p.states, p.main.yields, strict=False)]
    assert {is_open(*past.shape) for _, past, _ in pairs} == {False, True}
    assert any(present is past for _, past, present in pairs)
    assert any(present is not past and present in p.states for p, past, present in pairs)
    assert any(p.main.yields.count(present) > 1 for p, _, present in pairs)
    calls = [call for program in programs for call in expectations(program)]
    assert len(calls) / 2 < sum(call.results is not None for call in calls) < len(calls)
    assert sum(call.invocation.truncates is not None for call in calls) > len(calls) / 5


def appends_to_state(program):
    return any(isinstance(op.kind, Join) and op.operands[0] in program.states for op in program.walk())


def test_shrinker(programs):
    program, asked = next(p for p in programs if len(p.states) > 2 and appends_to_state(p)), []

    def record(candidate):
        asked.append(to_mlir(candidate))
        return appends_to_state(candidate)

    small = shrink(program, record)
    assert appends_to_state(small)
    assert len(small.states) == 1, to_mlir(small)
    transform("// -----\n".join(asked), "--split-input-file")


def test_a_fault_is_reported(tmp_path, monkeypatch, programs):
    """The compiler pairs other outputs with the inputs than the evaluator does."""

    def swap_names(program):
        return (
            to_mlir(program).replace("present0", "other").replace("present1", "present0").replace("other", "present1")
        )

    monkeypatch.setattr(open_routes, "to_mlir", swap_names)
    alike = (p for p in programs if len(p.states) > 1 and p.states[0].type == p.states[1].type)
    failures = (open_routes.OpenTrial(program, tmp_path).run() for program in alike)
    assert any(failure and failure.symptom == "wrong values" for failure in failures)
