"""docs/examples/embed_corpus.py on two workers, with an encoder whose state for a token is its one-hot row."""

import os
import runpy
import signal
from pathlib import Path

import exg
import numpy as np
import pytest
from distributed import wait
from onnx_text import parse
from support.runner import REPOSITORY
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = ["[PAD]", "a", "b", "é"]
ENCODER = """g (int64[B, N] input_ids, int64[B, N] attention_mask, int64[B, N] token_type_ids) => (last_hidden_state)
  <int64 depth = {4}, float[2] marks = {0, 1}> { last_hidden_state = OneHot(input_ids, depth, marks) }"""
COUNTS = np.random.default_rng(0).integers(1, 9, (400, len(WORDS))) * [0, 1, 1, 1]
LINES = [" ".join(np.repeat(WORDS, counts)) for counts in COUNTS]
EXPECTED = COUNTS / np.linalg.norm(COUNTS, axis=1, keepdims=True)


@pytest.fixture
def example(tmp_path, monkeypatch):
    exg.compile(parse(ENCODER), threads=1).save(tmp_path / "encoder.exg")
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, unk_token=WORDS[0]))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(REPOSITORY / "docs/examples/embed_corpus.py")


def test_each_line_gets_its_row(example):
    Path("corpus.txt").write_text("\n".join(LINES), encoding="utf-8-sig", newline="\r\n")
    example["main"](["encoder.exg", "tokenizer.json", "corpus.txt", "out.npy"])
    np.testing.assert_allclose(np.load("out.npy"), EXPECTED, rtol=1e-6)


def test_the_work_of_a_lost_worker_is_done_again(example):
    tokenizer = example["read_tokenizer"](Path("tokenizer.json"))
    with example["connect"](None) as client:
        batches = example["submit"](client, Path("encoder.exg"), tokenizer, LINES)
        wait(batches[0], timeout=60)
        (holder,) = client.who_has(batches[:1])[batches[0].key]
        os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        np.testing.assert_allclose(np.concatenate(client.gather(batches)), EXPECTED, rtol=1e-6)
