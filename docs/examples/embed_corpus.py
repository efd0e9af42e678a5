#!/usr/bin/env python3
"""Embeds each line of a text file on a Dask cluster, with a sentence encoder such as MiniLM.

    pip install '.[onnx]' distributed huggingface_hub 'tokenizers<1'
    hf download Xenova/all-MiniLM-L6-v2 onnx/model.onnx tokenizer.json --local-dir minilm
    python -c 'import exg; exg.compile("minilm/onnx/model.onnx", threads=1).save("minilm.exg")'
    docs/examples/embed_corpus.py minilm.exg minilm/tokenizer.json corpus.txt embeddings.npy

If a worker is lost, Dask does its work again on another. Every worker must see the program at the same path.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

import exg
import numpy as np
from distributed import Client, Future
from tokenizers import Tokenizer

BATCH = 32
MAX_TOKENS = 256


def embed(program: exg.Program, tokenizer: Tokenizer, lines: list[str]) -> np.ndarray:
    """Returns the mean of each line's tokens, at unit length."""
    encodings = tokenizer.encode_batch(lines)
    ids, mask = np.array([line.ids for line in encodings]), np.array([line.attention_mask for line in encodings])
    tokens = program(input_ids=ids, attention_mask=mask, token_type_ids=np.zeros_like(ids))["last_hidden_state"]
    sums = tokens.sum(axis=1, where=mask[..., None] == 1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def submit(client: Client, program_path: Path, tokenizer: Tokenizer, lines: list[str]) -> list[Future]:
    """Returns a future for each batch."""
    # Unlike data that is scattered, the result of a task can be made again if its worker is lost.
    program = client.submit(exg.load, program_path.resolve())
    batches = (lines[start : start + BATCH] for start in range(0, len(lines), BATCH))
    return [client.submit(embed, program, tokenizer, batch) for batch in batches]


def connect(scheduler: str | None) -> Client:
    if scheduler:
        return Client(scheduler)
    return Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")


def read_tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_buffer(path.read_bytes())
    tokenizer.enable_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path, help="what `program.save` has written")
    parser.add_argument("tokenizer", type=Path, help="the model's tokenizer.json")
    parser.add_argument("corpus", type=Path, help="a text in UTF-8")
    parser.add_argument("output", type=Path, help="an .npy file, with a row for each line")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="default: two workers on this machine")
    args = parser.parse_args(argv)
    try:
        tokenizer = read_tokenizer(args.tokenizer)
        with args.corpus.open(encoding="utf-8-sig") as corpus:
            lines = [line.removesuffix("\n") for line in corpus]
        if not lines:
            parser.error(f"{args.corpus} is empty")
        with connect(args.scheduler) as client:
            np.save(args.output, np.concatenate(client.gather(submit(client, args.program, tokenizer, lines))))
    except (OSError, ValueError, exg.Error) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
