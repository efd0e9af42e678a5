"""ONNX's own tests, the backend interface, and the page that lists the operators."""

import unittest
from collections import Counter
from pathlib import Path

import generate_onnx_operators
import numpy as np
import onnx
import onnx.backend.test
import onnx_nodes
import pytest
from exg.onnx import backend
from onnx_text import parse

DOCS = Path(__file__).parents[3] / "docs"
PARTS = 8


@pytest.fixture(scope="module")
def cases():
    return onnx_nodes.load_cases([])


@pytest.mark.parametrize("part", range(PARTS))
def test_outcomes_are_as_pinned(cases, part):
    (_, pins), chosen = onnx_nodes.read_pins(), cases[part::PARTS]
    changes = [
        f"{case.name} is now {outcome}: {details}"
        for case, (outcome, details) in zip(chosen, onnx_nodes.run_cases(chosen, "cpu"), strict=True)
        if outcome != pins.get(case.name, "pass")
    ]
    assert not changes, "\n".join([*changes, "if that is meant, run tools/conformance/onnx_nodes.py --pin"])


def test_pins_cover_all_cases(cases):
    passes, pins = onnx_nodes.read_pins()
    assert passes + len(pins) == len(cases)
    assert set(pins) <= {case.name for case in cases}


def test_manual_gives_the_pinned_counts():
    passes, pins = onnx_nodes.read_pins()
    counts, page = Counter(pins.values()), (DOCS / "guide" / "onnx.md").read_text(encoding="utf-8")
    rows = {"Pass": passes, "Refused by name": counts["refused"], "Outside the tolerance": counts["wrong"]}
    assert "\n".join(f"| {label} | {count:,} |" for label, count in rows.items()) in page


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
    page = DOCS / "reference" / "onnx-operators.md"
    assert page.read_text(encoding="utf-8") == generate_onnx_operators.render(), "run its generator in tools/docs"
