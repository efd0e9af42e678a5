"""A quick run of the fuzzer on programs whose sizes depend on data, and tests of what it needs for them."""

import subprocess
import sys

import pytest
from fuzzer import open_routes
from fuzzer.control_ops import Branch, For, While
from fuzzer.expectations import expectations
from fuzzer.extents import depends_on_data, is_open
from fuzzer.generate import generate
from fuzzer.printer import to_mlir
from fuzzer.selection_ops import Compress, CountUp, RandomBits, SuppressBoxes, Unique
from fuzzer.settings import settings_for
from fuzzer.shape_ops import Join
from fuzzer.shrink import shrink
from support.campaigns import check_batch
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

BATCHES = [("cpu", k) for k in range(3)] + [("gpu-sim", 3), ("interp", 4), ("interp", 5)]


@pytest.fixture(scope="module")
def programs():
    return [generate(seed, settings_for(seed, "interp", data_sizes=True)) for seed in range(150)]


@pytest.mark.parametrize(("route", "batch"), BATCHES)
def test_random_programs(tmp_path, route, batch):
    check_batch(tmp_path, route, batch, data_sizes=True)


def test_a_tenth_of_the_default_seeds_have_data_sizes():
    assert sum(settings_for(seed).data_sizes for seed in range(1000)) == 100


def has_data_size(op):
    return any(depends_on_data(*result.shape) for result in op.results)


def test_everything_occurs(programs):
    kinds = {type(op.kind) for program in programs for op in program.walk() if has_data_size(op)}
    assert {Compress, Unique, SuppressBoxes, CountUp, RandomBits, For, While, Branch} < kinds
    assert 50 < sum(any(is_open(*x.shape) for x in program.main.arguments) for program in programs) < 100
    calls = [call for program in programs for call in expectations(program)]
    sizes = [call.results[0].size for call in calls if call.results is not None]
    assert len(calls) / 20 < sizes.count(0) < len(calls) / 3
    assert sum(call.results is None and call.may_start for call in calls) > 5


def appends_in_loop(program):
    loops = (op for op in program.walk() if isinstance(op.kind, For) and has_data_size(op))
    return any(isinstance(op.kind, Join) for loop in loops for op in loop.regions[0].walk())


def test_shrinker(programs):
    program, asked = next(p for p in programs if appends_in_loop(p) and len(list(p.walk())) > 25), []

    def record(candidate):
        asked.append(to_mlir(candidate))
        return appends_in_loop(candidate)

    small = shrink(program, record)
    assert appends_in_loop(small)
    assert len(list(small.walk())) <= len(list(program.walk())) // 2, to_mlir(small)
    transform("// -----\n".join(asked), "--split-input-file")


def test_a_fault_is_reported(tmp_path, monkeypatch, programs):
    """The compiler gets another mask than the evaluator."""
    monkeypatch.setattr(open_routes, "to_mlir", lambda p: to_mlir(p).replace("elementwise lt", "elementwise ge"))
    failures = (open_routes.OpenTrial(program, tmp_path).run() for program in programs)
    assert any(failure and failure.symptom == "wrong type" for failure in failures)


def test_a_run_resumes(tmp_path):
    def run(seeds):
        flags = [
            "--data-sizes",
            "--route=interp",
            f"--bin={TOOLS}",
            f"--resume={tmp_path / 'passed'}",
            f"--seeds={seeds}",
        ]
        command = [sys.executable, REPOSITORY / "tools/fuzz/fuzz.py", *flags]
        return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=True).stdout

    assert run("0:2").startswith("2 programs, 0 failed")
    assert run("0:3").startswith("1 programs, 0 failed")
