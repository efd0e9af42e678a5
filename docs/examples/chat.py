#!/usr/bin/env python3
"""Answers a question with SmolLM2. One compiled call reads the prompt, and samples tokens until the answer ends.

    pip install '.[onnx]' onnxruntime-genai torch transformers
    python -m onnxruntime_genai.models.builder -m HuggingFaceTB/SmolLM2-135M-Instruct -p fp32 -e cpu -o smollm2 \\
        --extra_options hf_token=false
    docs/examples/chat.py smollm2 "What does a compiler do?"

The model computes one step: from new tokens and the caches, the logits and the longer caches. The loop is written here.
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import exg
import numpy as np
from exg import Value, ops

TEMPLATE = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"
# The tokens so far, and the keys and values of all but the last.
State: TypeAlias = tuple[Value, list[Value]]


def build(folder: Path, top_k: int, temperature: float, seed: int) -> exg.Module:
    """The entry point takes the tokens of a prompt, and the most to add. It returns those that it has added."""
    config = json.loads((folder / "genai_config.json").read_bytes())["model"]
    decoder = config["decoder"]
    builder = exg.Builder()
    generator = builder.random(seed)

    def advance(tokens: Value, unread: Value, caches: list[Value]) -> State:
        mask = ops.ones((1, caches[0].shape[2] + unread.size), np.int64)
        logits, *caches = builder.call(folder / decoder["filename"], unread[None], mask, *caches)
        scores, candidates = ops.top_k(logits[0, -1], top_k)
        token = candidates[generator.categorical(scores / temperature)]
        return ops.concatenate([tokens, token[None]]), caches

    @builder.graph(exg.tensor("length", np.int64), exg.tensor((), np.int64))
    def generate(prompt: Value, limit: Value) -> Value:
        empty = ops.zeros((1, decoder["num_key_value_heads"], 0, decoder["head_size"]), np.float32)
        first = advance(ops.zeros(0, np.int64), prompt, [empty] * 2 * decoder["num_hidden_layers"])

        def goes_on(state: State) -> Value:
            tokens, _ = state
            return (tokens[-1] != np.array(config["eos_token_id"])).all() & (limit > tokens.size)

        def step(state: State) -> State:
            tokens, caches = state
            return advance(tokens, tokens[-1, None], caches)

        last: State = ops.while_loop(goes_on, step, first)
        return last[0]

    return builder.module()


def main(argv: Sequence[str] | None = None) -> None:
    from tokenizers import Tokenizer

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="what ONNX Runtime GenAI's builder has written")
    parser.add_argument("questions", nargs="+", metavar="question")
    parser.add_argument("--top-k", type=int, default=20, help="1 takes the likeliest token; default: %(default)s")
    parser.add_argument("--temperature", type=float, default=0.5, help="default: %(default)s")
    parser.add_argument("--max-tokens", type=int, default=200, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    args = parser.parse_args(argv)
    if min(args.top_k, args.temperature, args.max_tokens) <= 0:
        parser.error("--top-k, --temperature and --max-tokens must be positive")

    try:
        program = exg.compile(build(args.folder, args.top_k, args.temperature, args.seed))
    except (OSError, ValueError, exg.CompileError) as error:
        parser.error(str(error))
    tokenizer = Tokenizer.from_file(str(args.folder / "tokenizer.json"))
    for question in args.questions:
        start = time.perf_counter()
        (tokens,) = program(tokenizer.encode(TEMPLATE.format(question)).ids, args.max_tokens)
        print(f"{tokenizer.decode(tokens.tolist())}\n({tokens.size} tokens in {time.perf_counter() - start:.1f} s)")


if __name__ == "__main__":
    main()
