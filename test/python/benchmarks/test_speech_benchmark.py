"""tools/bench/speech.py, on stand-ins for Piper and for ONNX Runtime."""

import numpy as np
import onnx
import pytest
import speech
from pretrained_open import OPEN_MODELS, OpenModel
from pretrained_speech import waveform_error


def start_right_peer(path, threads):
    return speech.Engine(lambda inputs: [-inputs["x"]], 1.0)


def start_wrong_peer(path, threads):
    return speech.Engine(lambda inputs: [inputs["x"]], 1.0)


@pytest.fixture
def compare(monkeypatch, tmp_path):
    text = '<ir_version: 10, opset_import: ["" : 20]> g (float[N] x) => (y) { y = Neg(x) }'
    calls = [{"x": np.ones(n, np.float32)} for n in (3, 5, 8)]
    model = OpenModel(
        "piper", lambda p: onnx.save(onnx.parser.parse_model(text), p), lambda _: calls, waveform_error, 0
    )
    monkeypatch.setitem(OPEN_MODELS, "piper", model)

    def run(start_peer):
        monkeypatch.setattr(speech, "start_onnxruntime", start_peer)
        return speech.main(["piper", f"--models={tmp_path}", "--threads=1", "--rounds=1", "--seconds=0"])

    return run


def test_each_sentence_gets_a_row(compare, capsys):
    assert compare(start_right_peer) == 0
    rows = [line.split("|")[1:-1] for line in capsys.readouterr().out.splitlines() if line.startswith("| `piper`")]
    assert [(len(row), int(row[2])) for row in rows] == [(len(speech.HEADINGS), n) for n in (3, 5, 8)]


def test_a_wrong_result_is_not_timed(compare, capsys):
    assert compare(start_wrong_peer) == 1
    output = capsys.readouterr()
    assert "wrong result: the error of piper is 2" in output.err
    assert "`piper`" not in output.out
