"""tools/bench/decode.py, on stand-ins for a language model and for ONNX Runtime."""

import json

import decode
import numpy as np
import onnx
import pytest

# The likeliest successor of a token is its position.
MODEL = """<ir_version: 10, opset_import: ["" : 20]>
g (int64[batch_size, n] input_ids, int64[batch_size, total] attention_mask,
   float[batch_size, 1, past_sequence_length, kv_cache_dim] "past_key_values.0.key",
   float[batch_size, 1, past_sequence_length, kv_cache_dim] "past_key_values.0.value")
  => (logits, "present.0.key", "present.0.value")
  <int64[4] column = {1, 1, -1, 1}, int64 one = {1}, int64 depth = {16}, float[2] marks = {0, 1}> {
  numbers = Cast<to = 1>(input_ids)
  new = Reshape(numbers, column)
  "present.0.key" = Concat<axis = 2>("past_key_values.0.key", new)
  "present.0.value" = Concat<axis = 2>("past_key_values.0.value", new)
  before = Shape<start = 2, end = 3>("past_key_values.0.key")
  counts = CumSum<exclusive = 1>(input_ids, one)
  positions = Add(counts, before)
  logits = OneHot(positions, depth, marks)
}"""


@pytest.fixture
def compare(monkeypatch, tmp_path):
    folder = tmp_path / "tiny-int4"
    folder.mkdir()
    sizes = {"num_hidden_layers": 1, "num_key_value_heads": 1, "head_size": 1, "filename": "model.onnx"}
    (folder / "genai_config.json").write_text(json.dumps({"model": {"decoder": sizes}}))
    (folder / "tokenizer.json").touch()
    onnx.save(onnx.parser.parse_model(MODEL), folder / "model.onnx")
    monkeypatch.setattr(decode, "read_tokens", lambda _, length: np.ones((1, length), np.int64))
    monkeypatch.setattr(decode, "isolated", lambda function, *args: function(*args))

    def run(offset):
        def step(tokens, mask):
            return np.eye(16)[None, offset + np.arange(mask.size - tokens.size, mask.size)]

        monkeypatch.setitem(decode.ENGINES, "ONNX Runtime", lambda *_: decode.Engine(step))
        return decode.main(
            ["int4", "--model=tiny", f"--models={tmp_path}", "--threads=1", "--rounds=1", "--prompt=5", "--steps=4"]
        )

    return run


@pytest.mark.parametrize(("offset", "status", "share"), [(0, 0, "100%"), (1, 1, "0%")])
def test_the_choices_are_compared(compare, capsys, offset, status, share):
    assert compare(offset) == status
    assert capsys.readouterr().out.splitlines()[-1].split("|")[-2].strip() == share
