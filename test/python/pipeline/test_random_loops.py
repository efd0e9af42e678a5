"""A quick run of the fuzzer on loops with small states, and tests that these reach the passes for registers."""

import pytest
from fuzzer import routes
from fuzzer.axis_ops import SortBy
from fuzzer.box_ops import GatherSlices, ReduceWindows, ScatterSlices, ScatterWindows
from fuzzer.campaign import Campaign
from fuzzer.control_ops import Branch, Call, For, Scan, While
from fuzzer.elements import COMPLEX
from fuzzer.generate import generate
from fuzzer.matrix_ops import Cholesky, TriangularSolve
from fuzzer.printer import to_mlir
from fuzzer.registers import observe_registers
from fuzzer.settings import settings_for
from support.campaigns import check_batch
from support.runner import TOOLS

BATCHES = [("cpu", k, {}) for k in range(5)] + [("cpu", 5, {"cpu": "generic"}), ("gpu-sim", 6, {})]


@pytest.fixture(scope="module")
def programs():
    return [generate(seed, settings_for(seed, loops=True)) for seed in range(400)]


@pytest.mark.parametrize(("route", "batch", "features"), BATCHES)
def test_random_programs(tmp_path, route, batch, features):
    check_batch(tmp_path, route, batch, loops=True, **features)


def test_programs_reach_the_registers(programs):
    seen = [observe_registers(TOOLS, to_mlir(program)) for program in programs[:40]]
    assert sum(registers.unrolls for registers in seen) >= 30
    assert sum(registers.has_vectors for registers in seen) >= 20
    assert sum(registers.batches for registers in seen) >= 8


def test_everything_occurs_in_loops(programs):
    inner = [op for program in programs for block in program.blocks() if block is not program.main for op in block.ops]
    kinds = {GatherSlices, ScatterSlices, ReduceWindows, ScatterWindows, SortBy, Cholesky, TriangularSolve}
    kinds |= {For, Scan, Branch, Call}
    assert kinds <= {type(op.kind) for op in inner if op.results[0].element not in COMPLEX}
    assert kinds | {While} <= {type(op.kind) for op in inner if op.results[-1].element in COMPLEX}


def test_a_fault_in_complex_arithmetic_is_reported(monkeypatch):
    monkeypatch.setattr(routes, "to_mlir", lambda program: to_mlir(program).replace("complex.conj", "complex.neg"))
    campaign = Campaign(TOOLS, "interp", loops=True)
    programs = (campaign.program([seed]) for seed in range(400))
    failures = (campaign.attempt(program) for program in programs if "complex.conj" in to_mlir(program))
    assert any(failure and failure.symptom == "wrong values" for failure in failures)
