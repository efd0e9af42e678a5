"""tools/bench/quantized.py, on small products and a stand-in for ONNX Runtime."""

from functools import partial

import numpy as np
import onnx
import pytest
import quantized
from on_cpu.engines import Peer
from on_cpu.onnx_weights import count_weights
from on_cpu.operators import OPERATORS, integer_product


def start_peer(offset, model, threads):
    (weights,) = map(onnx.numpy_helper.to_array, onnx.load(model.path).graph.initializer)
    return Peer(lambda: [model.inputs["x"].astype(np.int32) @ weights + offset])


@pytest.fixture
def compare(monkeypatch, tmp_path):
    monkeypatch.setitem(OPERATORS, "int8_row", partial(integer_product, 1, 128))
    monkeypatch.setattr(quantized, "isolated", lambda function, *args: function(*args))

    def run(offset):
        monkeypatch.setattr(quantized, "start_onnxruntime", partial(start_peer, offset))
        return quantized.main(["int8_row", f"--models={tmp_path}", "--threads=1", "--rounds=1", "--seconds=0"])

    return run


def test_a_model_gets_a_row(compare, capsys):
    assert compare(0) == 0
    cells = [cell.strip() for cell in capsys.readouterr().out.splitlines()[-1].split("|")[1:-1]]
    row = dict(zip(quantized.HEADINGS, cells, strict=True))
    assert (row["Model"], row["Error"]) == ("`int8_row`", "0")
    assert 1 <= float(row["Constants over weights"]) < 1.1


def test_a_wrong_result_gets_none(compare, capsys):
    assert compare(1) == 1
    output = capsys.readouterr()
    assert "int8_row: wrong result" in output.err
    assert "`int8_row`" not in output.out


def test_a_table_that_is_only_looked_up_is_not_streamed(tmp_path):
    text = """<ir_version: 10, opset_import: ["" : 21]> g (int64[1] i) => (y)
      <float[3, 2] table = {1, 2, 3, 4, 5, 6}, float[2, 2] tied = {1, 2, 3, 4}, int4[3] nibbles = {1, 2, 3}> {
      a = Gather(table, i)  b = Gather(tied, i)  c = Add(a, b)  y = MatMul(c, tied)  d = Cast<to = 1>(nibbles)
    }"""
    onnx.save(onnx.parser.parse_model(text), tmp_path / "model.onnx")
    assert count_weights(tmp_path / "model.onnx") == (24 + 16 + 2, 16 + 2)
