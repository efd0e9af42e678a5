"""tools/bench/serving.py, on stand-ins for MiniLM and for ONNX Runtime."""

from pathlib import Path

import onnx
import serving
from on_cpu.open_models import OpenModel

MODEL = """<ir_version: 10, opset_import: ["" : 20]>
g (int64[B, N] input_ids, int64[B, N] attention_mask, int64[B, N] token_type_ids) => (y) {
  y = Max(input_ids, attention_mask, token_type_ids) }"""


def test_each_figure_gets_a_row(monkeypatch, tmp_path, capsys):
    onnx.save(onnx.parser.parse_model(MODEL), path := tmp_path / "tiny.onnx")
    monkeypatch.setitem(serving.MODELS, "minilm", OpenModel(lambda _: path, serving.sentences, ()))
    monkeypatch.setattr(serving, "PEER_START", serving.START)
    monkeypatch.setenv("PYTHONPATH", str(Path(serving.exg.__file__).parents[1]))
    assert serving.main(["--rounds=1", "--calls=2", "--leak-calls=200"]) == 0
    ratios = [float(row.split("|")[-2]) for row in capsys.readouterr().out.splitlines()[2:]]
    assert len(ratios) == 4
    assert min(ratios) > 0
