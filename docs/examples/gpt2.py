#!/usr/bin/env python3
"""Continues a text with DistilGPT2. One compiled call reads the prompt and generates all the tokens.

    pip install . huggingface_hub safetensors 'tokenizers<1'
    docs/examples/gpt2.py "The meaning of life is"

--check also needs torch and transformers. The weights (350 MB) come from huggingface.co.
"""

from __future__ import annotations

import argparse
import time

import exg
import numpy as np
from exg import Value, ops
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "distilbert/distilgpt2"
LAYERS, HEADS, HEAD_SIZE = 6, 12, 64
MAX_PROMPT, NEW_TOKENS = 32, 32
CAPACITY = MAX_PROMPT + NEW_TOKENS
CACHE_SHAPE = (HEADS, CAPACITY, HEAD_SIZE)
PROMPTS = [
    "The meaning of life is",
    "Once",
    "In 1843, Ada Lovelace published the first algorithm for a machine that had not been built, and wrote that",
]

Cache = tuple[Value, Value]  # the keys and the values of one layer


class Gpt2:
    """Traces the layers of the model."""

    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.weights = {name.removeprefix("transformer."): ops.asarray(array) for name, array in weights.items()}

    def linear(self, name: str, x: Value) -> Value:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def norm(self, name: str, x: Value) -> Value:
        return ops.layer_norm(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def attend(self, name: str, x: Value, start: Value | int, cache: Cache) -> tuple[Value, Cache]:
        count = x.shape[0]
        query, key, value = self.linear(f"{name}.c_attn", x).reshape(count, 3, HEADS, HEAD_SIZE).transpose(1, 2, 0, 3)
        rows = ops.span(start, count)
        keys, values = cache[0].at[:, rows].set(key), cache[1].at[:, rows].set(value)
        # Shapes are static, so a token attends to the whole cache, and the mask hides the rows after its own.
        mask = ops.arange(CAPACITY) <= start + ops.arange(count)[:, None]
        heads = ops.attention(query, keys, values, mask)
        return self.linear(f"{name}.c_proj", heads.transpose(1, 0, 2).reshape(count, -1)), (keys, values)

    def read(self, tokens: Value, start: Value | int, caches: list[Cache]) -> tuple[Value, list[Cache]]:
        """Returns the states of the tokens at the positions from `start` on, and the caches with their rows set."""
        x = self.weights["wte.weight"][tokens] + self.weights["wpe.weight"][ops.span(start, tokens.size)]
        updated = []
        for layer, cache in enumerate(caches):
            y, cache = self.attend(f"h.{layer}.attn", self.norm(f"h.{layer}.ln_1", x), start, cache)
            updated.append(cache)
            x = x + y
            y = self.linear(f"h.{layer}.mlp.c_fc", self.norm(f"h.{layer}.ln_2", x))
            x = x + self.linear(f"h.{layer}.mlp.c_proj", ops.gelu(y, approximate=True))
        return x, updated

    def predict(self, state: Value) -> Value:
        return (self.weights["wte.weight"] @ self.norm("ln_f", state)).argmax()


def build(weights: dict[str, np.ndarray]) -> exg.Module:
    builder = exg.Builder()

    @builder.graph(exg.tensor(MAX_PROMPT, np.int64), exg.tensor((), np.int64))
    def generate(prompt: Value, length: Value) -> Value:
        model = Gpt2(weights)
        empty = ops.zeros(CACHE_SHAPE, np.float32)
        # The prompt's padding gets rows in the caches too, but each is overwritten before the mask shows it.
        states, caches = model.read(prompt, 0, [(empty, empty)] * LAYERS)
        tokens = ops.zeros(NEW_TOKENS, np.int64).at[0].set(model.predict(states[length - 1]))

        def step(i: Value, carry: tuple[Value, list[Cache]]) -> tuple[Value, list[Cache]]:
            tokens, caches = carry
            states, caches = model.read(tokens[ops.span(i, 1)], length + i, caches)
            return tokens.at[i + 1].set(model.predict(states[0])), caches

        final: tuple[Value, list[Cache]] = ops.for_loop(0, NEW_TOKENS - 1, step, (tokens, caches))
        return final[0]

    return builder.module()


def check(program: exg.Program, prompts: list[list[int]], results: list[list[int]]) -> None:
    import torch
    from transformers import AutoModelForCausalLM

    largest = max((copy["bytes"] for copy in program.report["copies"] if copy["loop_depth"]), default=0)
    print(f"the largest copy in the loop has {largest} bytes")
    if largest >= np.zeros(CACHE_SHAPE, np.float32).nbytes:
        raise SystemExit("the loop copies as much as a whole cache")

    model = AutoModelForCausalLM.from_pretrained(MODEL)
    model.generation_config.eos_token_id = None  # the compiled loop does not stop at the end of a text either
    for prompt, got in zip(prompts, results, strict=True):
        ids = torch.tensor([prompt])
        text = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=NEW_TOKENS, do_sample=False)
        if got != (want := text[0, len(prompt) :].tolist()):
            raise SystemExit(f"exg generates {got}, but transformers {want}")
    print(f"transformers generates the same {NEW_TOKENS} tokens for each prompt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompts", nargs="*", default=PROMPTS, metavar="PROMPT")
    parser.add_argument("--threads", type=int, help="default: one for each usable CPU")
    parser.add_argument("--check", action="store_true", help="compare with transformers, and look for copied caches")
    args = parser.parse_args()

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    prompts = [tokenizer.encode(text).ids for text in args.prompts]
    for text, prompt in zip(args.prompts, prompts, strict=True):
        if not 1 <= len(prompt) <= MAX_PROMPT:
            parser.error(f"a prompt must have 1 to {MAX_PROMPT} tokens, but {text!r} has {len(prompt)}")

    program = exg.compile(build(load_file(hf_hub_download(MODEL, "model.safetensors"))), threads=args.threads)
    report = program.report
    print(f"compiled in {report['compile_seconds']:.1f} s, with an arena of {report['arena_bytes']} bytes")

    results = []
    for prompt in prompts:
        start = time.perf_counter()
        (tokens,) = program(np.pad(prompt, (0, MAX_PROMPT - len(prompt))), len(prompt))
        results.append(tokens.tolist())
        print(f"{time.perf_counter() - start:.2f} s: {tokenizer.decode(prompt + results[-1])!r}")
    if args.check:
        check(program, prompts, results)


if __name__ == "__main__":
    main()
