"""A part of ONNX's own tests, the backend interface, and the page that lists the operators."""

import unittest
from pathlib import Path

import generate_onnx_operators
import numpy as np
import onnx
import onnx.backend.test
import onnx_nodes
import pytest
from exg.onnx import backend
from onnx_text import parse

# What the first test of these needs is documented as a limit.
REFUSED = {"Compress", "NonZero", "Scan"}


def has_plain_types(model):
    plain = {onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE, onnx.TensorProto.BOOL, *range(2, 8)}
    return all(value.type.tensor_type.elem_type in plain for value in [*model.graph.input, *model.graph.output])


def test_first_case_of_each_operator():
    supported = generate_onnx_operators.supported_operators()
    cases = {}
    for case in onnx_nodes.load_cases([]):
        node, *others = case.model.graph.node
        if not others and node.op_type in supported and node.op_type not in REFUSED and has_plain_types(case.model):
            cases.setdefault(node.op_type, case)
    assert len(cases) > 150
    outcomes = {case.name: onnx_nodes.run_case(case, "cpu") for case in cases.values()}
    assert {name: outcome for name, outcome in outcomes.items() if outcome[0] != "pass"} == {}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_backend_test(tmp_path, monkeypatch):
    monkeypatch.setenv("ONNX_HOME", str(tmp_path))
    cases = onnx.backend.test.BackendTest(backend).test_cases
    tests = [
        cases["OnnxBackendNodeModelTest"]("test_loop11_cpu"),
        cases["OnnxBackendRealModelTest"]("test_squeezenet_cpu"),
    ]
    result = unittest.TestSuite(tests).run(unittest.TestResult())
    assert (result.testsRun, result.errors, result.failures, result.skipped) == (2, [], [], [])


def test_run_model_by_name():
    model = parse("g (float[1] a, float[1] b) => (float[1] y) { y = Sub(a, b) }")
    assert backend.run_model(model, {"b": [1], "a": [5]})["y"] == 4
    assert backend.supports_device("CPU")
    assert not backend.supports_device("CUDA")


def test_run_node():
    node = onnx.helper.make_node("Clip", ["x", "", "top"], ["y"])
    assert backend.run_node(node, [np.arange(4), np.int64(2)])[0].tolist() == [0, 1, 2, 2]
    node = onnx.helper.make_node("Slice", ["x"], ["y"], starts=[1], ends=[3])
    assert backend.run_node(node, [np.arange(4)], opset_version=9)[0].tolist() == [1, 2]


def test_operator_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "onnx-operators.md"
    assert page.read_text(encoding="utf-8") == generate_onnx_operators.render(), "run its generator in tools/docs"
