#!/usr/bin/env python3
"""Generates text with a language model as ONNX Runtime GenAI's builder writes it, in exg and in ONNX Runtime.

    pip install '.[onnx]' onnxruntime onnxruntime-genai torch transformers

exg loads a saved program, which keeps the key/value cache as state; ONNX Runtime gets it back as inputs. Each engine
reads a prompt and then takes one token at a time, in a fresh process, several times in turn. Its best figures count.
The share of the bandwidth is the rate at which a token reads the file's weights, over that of a plain loop that reads
as many bytes on the same CPUs. The builder downloads the model from huggingface.co. The exit status is 1 if an engine
fails, or if the two choose too many different tokens.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from compile_time.growth import print_row
from harness.arguments import positive, thread_counts
from harness.processes import Failure, isolated, pinned

TEXT = "A compiler that knows when each buffer is needed can give them all a place before the program starts. "
CHUNK = 128  # tokens of the prompt in one call
# By precision. With int4 the model rounds its activations, which lets errors in a float's last place decide near ties.
MIN_AGREEMENT = {"fp32": 0.99, "int4": 0.95}
HEADINGS = [
    *("Engine", "Threads", "Load, s", "Prompt, tokens/s", "Then, tokens/s", "Peak, MB"),
    *("Share of the bandwidth", "Constants over weights", "Compile, s", "Same choice"),
]


class Engine(NamedTuple):
    step: Callable[[np.ndarray, np.ndarray], np.ndarray]  # from new tokens and the mask of all tokens, to logits
    constant_bytes: int | None = None  # if it tells


class Decoder(NamedTuple):
    path: Path
    pairs: dict[str, str]  # the output for each input that is a cache
    empty: np.ndarray  # a cache before the first token


class Figures(NamedTuple):
    load_seconds: float
    prompt_speed: float
    step_speed: float
    peak_megabytes: float


class Run(NamedTuple):
    figures: Figures
    choices: list[int]  # the likeliest successor of each token
    constant_bytes: int | None


def build(model: str, precision: str, folder: Path) -> None:
    builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "--extra_options", "hf_token=false"]
    subprocess.run([*builder, "-m", model, "-p", precision, "-e", "cpu", "-o", folder, "-c", folder.parent], check=True)


def read_decoder(folder: Path) -> Decoder:
    config = json.loads((folder / "genai_config.json").read_bytes())["model"]["decoder"]
    parts = [f"{layer}.{kind}" for layer in range(config["num_hidden_layers"]) for kind in ("key", "value")]
    empty = np.zeros((1, config["num_key_value_heads"], 0, config["head_size"]), np.float32)
    return Decoder(folder / config["filename"], {f"past_key_values.{p}": f"present.{p}" for p in parts}, empty)


def save_exg(decoder: Decoder, threads: int, length: int, path: Path) -> float:
    """Gives the seconds of the compile."""
    import exg

    shapes = {"batch_size": 1, "kv_cache_dim": decoder.empty.shape[3]}
    bounds = {"past_sequence_length": length}
    program = exg.compile(decoder.path, threads=threads, shapes=shapes, state=decoder.pairs, bounds=bounds)
    program.save(path)
    return float(program.report["compile_seconds"])


def start_exg(decoder: Decoder, threads: int, saved: Path) -> Engine:
    import exg

    program = exg.load(saved)
    return Engine(lambda tokens, mask: program(tokens, mask)[0], program.report["constant_bytes"])


def start_onnxruntime(decoder: Decoder, threads: int, saved: Path) -> Engine:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session, cache = onnxruntime.InferenceSession(decoder.path, options), dict.fromkeys(decoder.pairs, decoder.empty)

    def step(tokens: np.ndarray, mask: np.ndarray) -> np.ndarray:
        inputs = {"input_ids": tokens, "attention_mask": mask} | cache
        logits, *present = session.run(["logits", *decoder.pairs.values()], inputs)
        cache.update(zip(decoder.pairs, present, strict=True))
        return np.asarray(logits)

    return Engine(step)


ENGINES = {"ONNX Runtime": start_onnxruntime, "exg": start_exg}


def generate(engine: str, decoder: Decoder, threads: int, saved: Path, tokens: np.ndarray, prompt: int) -> Run:
    length, choices = tokens.shape[1], []
    starts = [*range(0, prompt, CHUNK), *range(prompt, length)]
    clock = [time.perf_counter()]
    step, constant_bytes = ENGINES[engine](decoder, threads, saved)
    clock.append(time.perf_counter())
    for start, end in zip(starts, [*starts[1:], length], strict=True):
        choices += step(tokens[:, start:end], np.ones((1, end), np.int64))[0].argmax(-1).tolist()
        clock.append(time.perf_counter())
    load, *calls = np.diff(clock).tolist()
    chunks, steps = calls[: prompt - length], calls[prompt - length :]
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    peak = int(status["VmHWM"].split()[0]) * 1024 / 1e6
    return Run(Figures(load, prompt / sum(chunks), 1 / statistics.median(steps), peak), choices, constant_bytes)


def best_of(runs: Sequence[Run]) -> Figures:
    loads, prompts, steps, peaks = zip(*(run.figures for run in runs), strict=True)
    return Figures(min(loads), max(prompts), max(steps), min(peaks))


def compare(decoder: Decoder, threads: int, tokens: np.ndarray, args: argparse.Namespace) -> float:
    """Prints a row for each engine and their ratios. Gives the share of tokens on which they agree."""
    # Imported here, as the engines' processes import this file, and their peaks would grow.
    from on_cpu.floor import Machine
    from on_cpu.onnx_weights import count_weights

    cpus, weights = sorted(os.sched_getaffinity(0))[:threads], count_weights(decoder.path)
    rounds, bandwidth = [], 0.0
    with pinned(cpus), tempfile.TemporaryDirectory() as scratch:
        machine, saved = Machine(Path(scratch)), Path(scratch, "decoder.exg")
        compile_seconds = isolated(save_exg, decoder, threads, tokens.shape[1], saved)
        for _ in range(args.rounds):
            rounds.append([isolated(generate, name, decoder, threads, saved, tokens, args.prompt) for name in ENGINES])
            bandwidth = max(bandwidth, machine.bandwidth(weights.streamed, cpus))
    theirs, ours = map(best_of, zip(*rounds, strict=True))
    agreement = float(np.equal(*(run.choices for run in rounds[0])).mean())
    for engine, figures, run in zip(ENGINES, (theirs, ours), rounds[0], strict=True):
        share = f"{figures.step_speed * weights.streamed / bandwidth:.0%} of {bandwidth / 1e9:.1f} GB/s"
        compiled = (
            [f"{run.constant_bytes / weights.stored:.2f}", f"{compile_seconds:.1f}"]
            if run.constant_bytes is not None
            else ["", ""]
        )
        print_row(engine, str(threads), *(f"{figure:.4g}" for figure in figures), share, *compiled, "")
    ratios = (f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
    print_row("Ratio", str(threads), *ratios, "", "", "", f"{agreement:.0%}")
    return agreement


def read_tokens(folder: Path, length: int) -> np.ndarray:
    from tokenizers import Tokenizer

    return np.resize(Tokenizer.from_file(str(folder / "tokenizer.json")).encode(TEXT).ids, (1, length))


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    cpus, cache = len(os.sched_getaffinity(0)), Path.home() / ".cache/exg/decoders"
    add("precision", nargs="?", choices=MIN_AGREEMENT, default="fp32", help="of the weights" + default)
    add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", metavar="NAME", help="on Hugging Face" + default)
    add("--models", type=Path, default=cache, metavar="DIR", help="keeps the models" + default)
    add("--threads", type=thread_counts, default=[1, 2][:cpus], metavar="N,...", help="of each engine" + default)
    add("--prompt", type=positive, default=CHUNK, metavar="N", help="tokens ahead of the steps" + default)
    add("--steps", type=positive, default=64, metavar="N", help="calls with one token" + default)
    add("--rounds", type=positive, default=3, metavar="N", help="processes of each engine" + default)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    folder = args.models / f"{Path(args.model).name}-{args.precision}"
    if not (folder / "tokenizer.json").exists():
        build(args.model, args.precision, folder)
    decoder, tokens = read_decoder(folder), read_tokens(folder, args.prompt + args.steps)
    print_row(*HEADINGS)
    print("|---" + "|--:" * (len(HEADINGS) - 1) + "|")
    try:
        agreements = [compare(decoder, threads, tokens, args) for threads in args.threads]
    except Failure as failure:
        print(": ".join(failure.args), file=sys.stderr)
        return 1
    return int(min(agreements) < MIN_AGREEMENT[args.precision])


if __name__ == "__main__":
    sys.exit(main())
