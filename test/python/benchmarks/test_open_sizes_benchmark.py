"""tools/bench/open_sizes.py, on the model that needs no download."""

import open_sizes
import pytest
from on_cpu import sentences


def test_the_lstm_is_compared_at_three_sizes(tmp_path, capsys):
    assert open_sizes.main(["lstm", f"--models={tmp_path}", "--rounds=1", "--seconds=0.001"]) == 0
    output = capsys.readouterr().out
    rows = [line.split("|")[3:-1] for line in output.splitlines() if line.startswith("| `lstm`")]
    assert [len(row) for row in rows] == [9] * 3
    assert all(float(cell) > 0 for row in rows for cell in row)
    assert "The results agree" in output


def test_an_unknown_model_is_refused(capsys):
    with pytest.raises(SystemExit):
        open_sizes.main(["vgg"])
    assert "'vgg' is none of minilm, resnet50, lstm, sentences" in capsys.readouterr().err


def test_no_length_comes_twice():
    assert len(set(sentences.draw_lengths())) == 40
