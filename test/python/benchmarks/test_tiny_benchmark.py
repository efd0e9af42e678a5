"""The parts of tools/bench/tiny.py that need neither LiteRT nor TFLite Micro."""

import numpy as np
import pytest
import tiny
from on_cpu.engines import Budget
from support.tflite_files import Tensor, convolution, write_tflite


@pytest.fixture
def model(tmp_path):
    image = Tensor("image", (1, 4, 4, 1), "int8", open=(0,), scale=1)
    identity, copy = convolution(image, "copy", np.full((1, 1, 1, 1), 64), scale=1)
    return write_tflite(tmp_path / "copy.tflite", ([image], [identity], [copy]))


def test_one_wrong_bit_is_found(model):
    rng = np.random.default_rng(0)
    details = {"dtype": np.int8, "shape": (1, 4, 4, 1), "quantization_parameters": {"zero_points": np.array([3])}}
    samples = [[tiny.draw_input(rng, details)] for _ in range(4)]
    engine = tiny.start_exg(model, {"memory_limit": 1000})
    assert engine.round(samples[0], Budget(0, 5)).calls == 5
    assert engine.arena_bytes() <= 1000
    results = engine.results(samples)
    assert tiny.are_equal(results, samples)
    results[-1][0][0, 3, 3] ^= 1
    assert not tiny.are_equal(results, samples)


def test_a_limit_must_name_a_model(model, capsys):
    with pytest.raises(SystemExit):
        tiny.main([str(model.parent), "--limit=other:1000"])
    assert "'other' is none of copy" in capsys.readouterr().err
