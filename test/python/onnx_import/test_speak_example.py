"""docs/examples/speak.py, with a voice that says each phoneme's number as one sample."""

import json
import runpy
import wave

import numpy as np
import onnx
import pytest
from onnx_text import parse
from support.runner import REPOSITORY

VOICE = """g (int64[B, N] input, int64[B] input_lengths, float[3] scales) => (output) <int64 second = {1}> {
  numbers = Cast<to = 1>(input)  scale = Gather(scales, second)  output = Mul(numbers, scale) }"""
CONFIG = {
    "audio": {"sample_rate": 8000},
    "inference": {"noise_scale": 0, "length_scale": 1 / 32767, "noise_w": 0},
    "num_speakers": 1,
    "phoneme_id_map": {"_": [0], "^": [1], "$": [2], " ": [3], "c": [4], "\N{COMBINING CEDILLA}": [5], "ə": [40000]},
}


@pytest.fixture
def speak(tmp_path):
    onnx.save(parse(VOICE), tmp_path / "voice.onnx")
    (tmp_path / "voice.onnx.json").write_text(json.dumps(CONFIG))
    main = runpy.run_path(REPOSITORY / "docs/examples/speak.py")["main"]
    return lambda *args: main([f"--voice={tmp_path}/voice.onnx", f"--output={tmp_path}/out.wav", *args])


def test_phonemes_become_a_wav_file(speak, tmp_path):
    speak("ç  ə\n")
    with wave.open(str(tmp_path / "out.wav")) as file:
        assert (file.getnchannels(), file.getframerate()) == (1, 8000)
        assert np.frombuffer(file.readframes(99), np.int16).tolist() == [1, 0, 4, 0, 5, 0, 3, 0, 32767, 0, 2]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["cQəQ%"], "the voice has no phoneme 'Q' (U+0051), '%' (U+0025); write the sentence in IPA"),
        ([" "], "there are no phonemes"),
        (["c", "--voice=missing.onnx"], "missing.onnx.json"),
    ],
)
def test_bad_input_is_refused(speak, tmp_path, capsys, args, message):
    with pytest.raises(SystemExit):
        speak(*args)
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.wav").exists()
