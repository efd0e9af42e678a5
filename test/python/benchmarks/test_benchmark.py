"""The parts of tools/bench/compare.py that need no peer."""

import json
import os
import time
from contextlib import closing

import compare
import numpy as np
import onnx
import pytest
from harness.processes import Failure, Worker, isolated, pinned
from on_cpu.engines import Budget, Round
from on_cpu.floor import Floor
from on_cpu.operators import OPERATORS
from on_cpu.results import Measurement, Row, as_json, markdown, summarize
from on_cpu.static_onnx import load_static
from on_cpu.work import Work, count, count_onnx, count_program
from on_cpu.workloads import AWKWARD, Workload, agree
from programs.definitions import PROGRAMS, Program, normal
from programs.specs import parse

ONES = [np.ones(4, np.float32)]


def test_counts_products_elements_and_bytes():
    def build(g, x):
        return [(x @ g.const(normal(3, 5))).transpose(1, 0).map("relu").reduce("sum", 0)]

    assert count_program(Program([normal(2, 3)], build)) == Work(2 * 2 * 3 * 5 + 10 + 10, 4 * (6 + 15 + 2))


def test_counts_a_direct_convolution():
    program = Program([normal(1, 5, 5, 2)], lambda g, x: [x.conv(g.const(normal(4, 3, 3, 2)), g.const(normal(4)), 2)])
    assert count_program(program).flops == 2 * (3 * 3 * 4) * (3 * 3 * 2)


def test_counts_each_trip_but_weights_once():
    def build(g, x):
        return g.repeat(7, lambda _, x: [x + g.const(normal(4))], [x])

    assert count_program(Program(ONES, build)) == Work(7 * 4, 3 * 16)


def test_counts_the_real_trips_of_a_loop():
    def build(g, x):
        return g.loop(lambda x: x.reduce("sum", 0).reshape() < 100, lambda x: [x * 2], [x])

    assert count_program(Program(ONES, build)).flops == 5 * 4 + 6 * (4 + 1)


def test_counts_an_onnx_model_whose_shapes_are_computed(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 17]>
        g (int64[n] ids) => (float[n, 2] y) <int64[1] rest = {-1}> {
          rows = Gather(table, ids)
          count = Shape(ids)
          shape = Concat<axis = 0>(count, rest)
          x = Reshape(rows, shape)
          y = MatMul(x, w)
        }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(normal(1000, 2, 4), "table"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(normal(8, 2), "w"))
    onnx.save(model, tmp_path / "model.onnx")
    work = count_onnx(load_static(tmp_path / "model.onnx", {"ids": (3,)}).graph)
    assert work == Work(2 * 3 * 8 * 2, 8 * (3 + 2) + 4 * (3 * 8 + 16 + 6))


def test_counts_a_transposed_convolution(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 17]>
        g (float[1, 3, 5, 5] x, float[3, 4, 2, 2] w) => (y) { y = ConvTranspose<strides = [2, 2]>(x, w) }""")
    onnx.save(model, tmp_path / "model.onnx")
    static = load_static(tmp_path / "model.onnx", {"x": (1, 3, 5, 5), "w": (3, 4, 2, 2)})
    assert count_onnx(static.graph).flops == 2 * (4 * 10 * 10) * 3


@pytest.mark.parametrize("name", OPERATORS)
def test_each_operator_is_a_valid_model(tmp_path, name):
    workload = Workload(name, tmp_path)
    onnx.checker.check_model(workload.model().path, full_check=True)
    assert count(workload).bytes > sum(x.nbytes for x in workload.inputs())


@pytest.mark.parametrize(("offset", "failure"), [(0, None), (1, "wrong result")])
def test_exg_is_timed_and_checked(monkeypatch, tmp_path, offset, failure):
    """Without JAX and ONNX Runtime, the reference comes from NumPy."""
    monkeypatch.setattr(Workload, "expected", lambda self: [np.sin(self.inputs()[0]) + offset])
    monkeypatch.setattr(compare, "isolated", lambda function, *args: function(*args))
    monkeypatch.setattr(compare.Machine, "core_flops_per_second", 1e11)
    flags = ["--peers=", "--threads=1", "--rounds=1", "--repeat=1", "--set=scratch-budget=0"]
    assert compare.main(["sin", f"--models={tmp_path}", f"--json={tmp_path}/rows.json", *flags]) == bool(failure)
    (measured,) = json.loads((tmp_path / "rows.json").read_text())["rows"]
    assert (measured["group"], measured["engines"]["exg"]["failure"]) == ("operators", failure)
    assert (measured["share_of_peak"] is None) == bool(failure)


def test_each_program_has_awkward_sizes():
    assert {parse(spec)[0] for spec in AWKWARD} == set(PROGRAMS)
    for name, sizes in map(parse, AWKWARD):
        assert count_program(PROGRAMS[name](**sizes)).flops


def row(spec, group, **engines):
    return Row(spec, group, 1, Floor(10, 100, 40.0, 200.0), engines)


def test_summary_takes_the_best_round_of_the_fastest_peer_that_did_not_fail():
    wrong = Measurement([0.1], failure="wrong result")
    rows = [
        row("a", "dense", exg=Measurement([3, 1]), xla=Measurement([9, 8]), iree=wrong),
        row("b", "dense", exg=Measurement([2]), xla=Measurement([4]), iree=Measurement([1])),
        row("c", "control flow", exg=Measurement([2]), xla=wrong, iree=wrong),
    ]
    (summary,) = summarize(rows)
    assert (summary.group, summary.programs, summary.minimum, summary.worst) == ("dense", 2, 0.5, "b")
    assert summary.geometric_mean == pytest.approx(2)
    assert "| `a` | 1 | 1,000 | 8,000 | wrong result | 8.00 | 500 | 50% | 25% |" in markdown(rows)
    assert as_json(rows)["rows"][0]["engines"]["exg"]["medians"] == [3, 1]


@pytest.mark.parametrize("results", [[ONES[0] * 1.01], [ONES[0] * np.nan], [ONES[0][:1]], []])
def test_a_wrong_result_has_no_time(results):
    assert agree(ONES, ONES)
    measurement = Measurement([1.0])
    compare.take_turn(lambda: Round(1.0, 5, results, {}), ONES, measurement)
    assert (measurement.failure, measurement.seconds) == ("wrong result", None)


def test_a_round_is_bounded_by_time_and_calls():
    assert [Budget(1, 200).calls(each) for each in (1e-6, 0.02, 3)] == [200, 50, 5]


def test_pinning_ends():
    cpus = os.sched_getaffinity(0)
    with pinned([min(cpus)]):
        assert isolated(os.sched_getaffinity, 0) == {min(cpus)}
    assert os.sched_getaffinity(0) == cpus


@pytest.mark.parametrize(
    ("call", "limit", "failure"),
    [((int, "x"), None, "refused"), ((os._exit, 3), None, "crashed"), ((time.sleep, 60), 0.1, "timed out")],
)
def test_a_peer_fails_alone(call, limit, failure):
    with closing(Worker(limit)) as worker, pytest.raises(Failure, match=failure):
        worker.call(*call)
