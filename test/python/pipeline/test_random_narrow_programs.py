"""A quick run of the fuzzer on programs with narrow types, and tests of what it needs for them."""

import re

import numpy as np
import pytest
from fuzzer import routes
from fuzzer.campaign import Campaign
from fuzzer.evaluator import evaluate
from fuzzer.generate import generate
from fuzzer.printer import to_mlir
from fuzzer.quantization_ops import Dequantize, Quantize
from fuzzer.reals import Real
from fuzzer.settings import settings_for
from support.campaigns import check_batch
from support.runner import TOOLS

BATCHES = [("cpu", 0, {}), ("cpu", 1, {"cpu": "generic"}), ("cpu", 2, {"opens": True}), ("gpu-sim", 3, {})]


@pytest.fixture(scope="module")
def programs():
    return [generate(seed, settings_for(seed, narrow=True)) for seed in range(0, 800, 4)]


@pytest.mark.parametrize(("route", "batch", "features"), BATCHES)
def test_random_programs(tmp_path, route, batch, features):
    check_batch(tmp_path, route, batch, narrow=True, **features)


def test_everything_occurs(programs):
    text = "".join(map(to_mlir, programs))
    for op in ("quantize", "dequantize"):
        forms = re.findall(rf"exg\.{op} \S+ \S+( zero)?(?: %\S+)?( unsigned)?( block)?", text)
        assert len(set(forms)) == 8
    assert len(set(re.findall(r"exg\.unpack \S+ axis ([012])( unsigned)?", text))) == 6
    signatures = set(re.findall(r"exg\.matmul .*x(\w+)>, .*x(\w+)> -> .*x(\w+)>", text))
    assert {("i8", "i8", "i32"), ("f32", "bf16", "f32"), ("f32", "f16", "f32"), ("f32", "i8", "f32")} <= signatures
    inner = [op for p in programs for block in p.blocks() if block is not p.main for op in block.ops]
    assert {Quantize, Dequantize} <= {type(op.kind) for op in inner}
    settings = [program.settings for program in programs]
    assert {setting.route for setting in settings} == {"cpu", "gpu-sim"}
    assert any(s.cpu for s in settings) and any(s.opens for s in settings) and any(s.limits_memory for s in settings)


def test_most_floats_are_compared_exactly(programs):
    floats = [x for p in programs if not p.settings.opens for x in evaluate(p) if x.dtype.kind == "c"]
    assert sum(not x.imag.any() for x in floats) > 0.7 * len(floats)


def test_a_sum_of_fractions_is_exact_while_it_has_few_digits():
    def square(*row):
        return Real.of(np.array(row, complex), "f32") @ Real.of(np.array(row, complex), "f32")

    assert square(100, 2**-4).error == 0
    assert square(1000, 2**-4).error > 0
    assert square(1, float(np.float32(0.1))).error > 0


@pytest.mark.parametrize("cpu", ["", "generic"])
def test_a_fault_is_reported(monkeypatch, cpu):
    """The compiler takes for signed what the evaluator takes for unsigned."""
    monkeypatch.setattr(routes, "to_mlir", lambda program: to_mlir(program).replace(" unsigned", ""))
    campaign = Campaign(TOOLS, "cpu", narrow=True, cpu=cpu)
    failures = (campaign.attempt(campaign.program([seed]), "cpu") for seed in range(20))
    assert any(failure and failure.symptom == "wrong values" for failure in failures)
