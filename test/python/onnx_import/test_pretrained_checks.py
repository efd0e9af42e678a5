"""tools/conformance/pretrained.py tells right from wrong, on stand-ins for the models and for ONNX Runtime."""

import numpy as np
import onnx
import pretrained
import pytest
from onnx_text import parse
from pretrained_open import OPEN_MODELS, OpenModel
from pretrained_speech import KOKORO_SAMPLING_RATE, waveform_error
from pretrained_state import STATEFUL_MODELS, StatefulModel

DETECTIONS = {
    "boxes": np.float32([[0, 0, 50, 60], [10, 20, 300, 200], [5, 5, 40, 90], [5, 5, 40, 90]]),
    "scores": np.float32([0.9, 0.500001, 0.5, 0.499999]),
    "labels": np.int64([3, 3, 7, 8]),
}


def agrees(name, got, want):
    return OPEN_MODELS[name].error(got, want) <= OPEN_MODELS[name].tolerance


def pick(*rows):
    return {name: array[list(rows)] for name, array in DETECTIONS.items()}


def change(name, index, value):
    detections = pick(0, 1, 2, 3)
    detections[name][index] = value
    return detections


def test_detections_that_nearly_tie_may_change_places():
    assert agrees("ssdlite", pick(0, 3, 1, 2), DETECTIONS)


def test_no_detections_agree_with_none():
    assert agrees("ssdlite", pick(), pick())


@pytest.mark.parametrize(
    "got",
    [
        pytest.param(pick(1, 0, 2, 3), id="order"),
        pytest.param(pick(0, 1, 2), id="missing"),
        pytest.param(pick(0, 1, 2, 2), id="repeated"),
        pytest.param(change("labels", 0, 4), id="label"),
        pytest.param(change("scores", 0, 0.902), id="score"),
        pytest.param(change("boxes", (2, 3), 91), id="corner"),
        pytest.param(change("boxes", (2, 3), np.nan), id="nan"),
        pytest.param(DETECTIONS | {"labels": DETECTIONS["labels"].astype(np.int32)}, id="type"),
    ],
)
def test_other_detections_disagree(got):
    assert not agrees("ssdlite", got, DETECTIONS)


def syllables(seed):
    """Bursts of noise. Seeds give the same spectrogram, but unrelated waveforms."""
    time = np.arange(KOKORO_SAMPLING_RATE) / KOKORO_SAMPLING_RATE
    return np.random.default_rng(seed).normal(size=time.size) * np.sin(6 * time) ** 2


def test_only_the_spectrogram_forgives_another_phase():
    got, want = {"y": syllables(1)}, {"y": syllables(0)}
    assert [agrees(name, got, want) for name in ("kokoro", "kokoro-smooth", "piper")] == [True, False, False]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda y: y / 2, id="quiet"),
        pytest.param(lambda y: np.roll(y, 3000), id="late"),
        pytest.param(lambda y: np.convolve(y, np.ones(8) / 8, "same"), id="muffled"),
        pytest.param(lambda y: y[:-1], id="short"),
        pytest.param(lambda y: y * np.nan, id="nan"),
    ],
)
def test_other_spectrograms_disagree(spoil):
    assert not agrees("kokoro", {"y": spoil(syllables(0))}, {"y": syllables(0)})


@pytest.fixture
def check(monkeypatch, tmp_path, capsys):
    """Runs the script on a model and a reference, at two sizes, and returns the exit status and the output."""

    def run(operator, reference):
        text = f"g (float[B, N, N] x) => (y) {{ y = {operator}(x) }}"
        calls = [{"x": 2 * np.eye(n, dtype=np.float32)[None]} for n in (2, 3)]
        model = OpenModel("piper", lambda path: onnx.save(parse(text), path), lambda _: calls, waveform_error, 1e-3)
        monkeypatch.setitem(OPEN_MODELS, "piper", model)
        monkeypatch.setattr(pretrained, "load_onnxruntime", lambda *_: lambda inputs: {"y": reference(inputs["x"])})
        return pretrained.main(["piper", f"--dir={tmp_path}", "--threads=1"]), capsys.readouterr().out

    return run


def test_a_model_that_agrees_passes(check):
    status, output = check("Neg", np.negative)
    assert (status, output.count("  ok\n")) == (0, 2)


def test_one_wrong_call_fails(check):
    status, output = check("Neg", lambda x: -x[:, :2])
    assert (status, output.count("  ok\n")) == (1, 1)
    assert "FAILED: ONNX Runtime gives 1x2x3" in output


def test_a_model_that_is_compiled_for_each_size_fails(check):
    status, output = check("Det", np.linalg.det)
    assert (status, output.count("  ok\n")) == (1, 2)
    assert "FAILED: compiled 2 times" in output


@pytest.mark.parametrize(
    ("join", "copy_limit", "verdict"),
    [
        pytest.param(np.concatenate, 32, "  ok\n", id="agrees"),
        pytest.param(lambda parts: np.concatenate(parts[::-1]), 32, "  FAILED\n", id="state"),
        pytest.param(np.concatenate, 4, "FAILED: at ", id="copy"),
    ],
)
def test_the_state_and_its_copies_are_checked(monkeypatch, tmp_path, capsys, join, copy_limit, verdict):
    text = """g (float[1, 8] x, float[P, 8] past) => (y, present) {
      present = Concat<axis = 0>(past, x)  y = ReduceSum<keepdims = 0>(present) }"""
    steps = [{"x": np.full((1, 8), n, np.float32)} for n in range(3)]
    options = {"past": "present"}, np.zeros((0, 8), np.float32), copy_limit, {}, {"P": 16}
    model = StatefulModel("distilgpt2", lambda path: onnx.save(parse(text), path), lambda: iter(steps), *options)

    def reference(inputs):
        present = join([inputs["past"], inputs["x"]])
        return {"y": np.asarray(present.sum()), "present": present}

    monkeypatch.setitem(STATEFUL_MODELS, "distilgpt2", model)
    monkeypatch.setattr(pretrained, "load_onnxruntime", lambda *_: reference)
    status = pretrained.main(["distilgpt2", f"--dir={tmp_path}", "--threads=1"])
    assert verdict in capsys.readouterr().out
    assert status == ("FAILED" in verdict)
