"""docs/examples/chat.py and transcribe.py, with models whose next token is the length of their cache."""

import json
import runpy
import wave

import exg
import numpy as np
import onnx
import pytest
from onnx_text import with_weights
from support.runner import REPOSITORY

CHAT = runpy.run_path(REPOSITORY / "docs/examples/chat.py")
TRANSCRIBE = runpy.run_path(REPOSITORY / "docs/examples/transcribe.py")

# The row for a length favours that token, and then the next.
LOGITS = np.float32(30 * np.eye(12) + 29 * np.eye(12, k=1))[:, None, None]
PREDICT = "length = Shape<start = 2, end = 3>({})  count = Squeeze(length)  logits = Gather(table, count)"
CHAT_MODEL = f"""g (int64[1, N] ids, int64[1, T] mask, float[1, 1, P, 1] k, float[1, 1, P, 1] v) => (logits, k2, v2)
  <int64[4] shape = {{1, 1, -1, 1}}> {{
  numbers = Cast<to = 1>(ids)  rows = Reshape(numbers, shape)
  k2 = Concat<axis = 2>(k, rows)  v2 = Concat<axis = 2>(v, rows)  {PREDICT.format("k2")} }}"""


@pytest.fixture
def chat(tmp_path):
    onnx.save(with_weights(CHAT_MODEL, table=LOGITS), tmp_path / "model.onnx")
    decoder = {"filename": "model.onnx", "head_size": 1, "num_hidden_layers": 1, "num_key_value_heads": 1}
    (tmp_path / "genai_config.json").write_text(json.dumps({"model": {"decoder": decoder, "eos_token_id": [6, 7]}}))
    return lambda top_k: exg.compile(CHAT["build"](tmp_path, top_k, 1.0, 0), "interp")


def test_chat_ends_at_a_stop_token_or_the_limit(chat):
    program = chat(top_k=1)
    assert [program([0, 0, 0], limit)[0].tolist() for limit in (9, 2)] == [[3, 4, 5, 6], [3, 4]]


def test_chat_samples_from_the_likeliest_tokens(chat):
    program = chat(top_k=2)
    assert {program([0, 0, 0], 1)[0].item() for _ in range(30)} == {3, 4}


def test_transcribe_leaves_out_suppressed_tokens_and_ends():
    pasts = {f"p{number}": name for number, name in enumerate(TRANSCRIBE["PASTS"])}
    inputs = ", ".join(f'float[1, 6, ?, 64] "{name}"' for name in pasts.values())
    appends = "  ".join(f'{present} = Concat<axis = 2>("{name}", rows)' for present, name in pasts.items())
    decoder = f"""g (int64[1, N] ids, float[1, 80, 3000] sound, {inputs}, bool[1] use_cache_branch)
      => (logits, {", ".join(pasts)}) <int64[2] axes = {{1, 3}}, int64[4] shape = {{1, 6, 1, 64}}> {{
      numbers = Cast<to = 1>(ids)  column = Unsqueeze(numbers, axes)  rows = Expand(column, shape)
      {appends}  {PREDICT.format("p0")} }}"""
    encoder = with_weights("g (float[1, 80, 3000] x) => (y) { y = Identity(x) }")
    config = {
        "begin_suppress_tokens": [4, 7],
        "decoder_start_token_id": 0,
        "eos_token_id": 8,
        "lang_to_id": {"<|en|>": 1},
        "max_length": 11,
        "no_timestamps_token_id": 3,
        "suppress_tokens": [6],
        "task_to_id": {"transcribe": 2},
    }
    program = exg.compile(TRANSCRIBE["build"](encoder, with_weights(decoder, table=LOGITS), config, "en"), "interp")
    assert program(np.zeros((1, 80, 3000)))[0].tolist() == [5, 5, 7, 7, 8]


def test_a_recording_becomes_one_channel_at_whispers_rate(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.int16([0, 0, 0, 16384]).tobytes())
    assert TRANSCRIBE["read_wav"](tmp_path / "a.wav").tolist() == [0, 0.125, 0.25, 0.25]
    (tmp_path / "a.wav").write_text("text")
    with pytest.raises(ValueError, match=r"is no \.wav file"):
        TRANSCRIBE["read_wav"](tmp_path / "a.wav")
