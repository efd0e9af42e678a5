#!/usr/bin/env python3
"""Measures what a service needs of a saved MiniLM: a quick start, threads, flat memory, and workers that rest.

    pip install '.[onnx]' onnxruntime transformers

Each measurement has a fresh process. The first run downloads 90 MB from huggingface.co.
"""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import exg
import numpy as np
from compile_time.growth import print_row
from harness.arguments import positive
from harness.processes import isolated, run_command
from on_cpu.model_files import DEFAULT_MODELS
from on_cpu.open_models import MODELS, sentences
from on_cpu.sentences import resident_bytes

MANY_THREADS = 16
PAUSE_SECONDS = 0.02
LENGTHS = range(1, 9)
START = """
import sys, numpy as np
words = np.arange(1000, 1016)[None]
inputs = {"input_ids": words, "attention_mask": np.ones_like(words), "token_type_ids": np.zeros_like(words)}
"""
EXG_START = START + "import exg; exg.load(sys.argv[1])(**inputs)"
PEER_START = START + "import onnxruntime; onnxruntime.InferenceSession(sys.argv[1]).run(None, inputs)"


def time_start(script: str, path: Path) -> float:
    """From the start of Python to its first result."""
    start = time.time()
    command = [sys.executable, "-c", f"{script}\nimport time; print(time.time())", str(path)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) - start


def compare_callers(path: Path, calls: int, rounds: int) -> list[tuple[float, float]]:
    """For each round, the calls in a second of two threads, and of one."""
    program, inputs = exg.load(path), sentences(1, 16)

    def measure(threads: int) -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: [program(*inputs) for _ in range(calls)], range(threads)))
        return threads * calls / (time.perf_counter() - start)

    measure(2)
    return [(measure(2), measure(1)) for _ in range(rounds)]


def measure_growth(path: Path, calls: int) -> tuple[float, float]:
    """The resident megabytes after `calls` at varying sizes, and after the first hundredth of them."""
    program, inputs = exg.load(path), [sentences(1, length) for length in LENGTHS]
    resident = []
    for choices in np.split(np.random.default_rng(0).integers(len(inputs), size=calls), [calls // 100]):
        for choice in choices:
            program(*inputs[choice])
        resident.append(resident_bytes() / 1e6)
    return resident[1], resident[0]


def time_sparse_calls(path: Path, calls: int) -> float:
    """The milliseconds of CPU, over all threads, for a call and the pause after it."""
    program, inputs = exg.load(path), sentences(1, 16)
    program(*inputs)
    start = time.process_time()
    for _ in range(calls):
        program(*inputs)
        time.sleep(PAUSE_SECONDS)
    return (time.process_time() - start) / calls * 1e3


def print_pairs(figure: str, peer: str, pairs: Sequence[tuple[float, float]]) -> None:
    ours, theirs = (f"{statistics.median(side):.4g}" for side in zip(*pairs, strict=True))
    print_row(figure, ours, peer, theirs, f"{statistics.median(a / b for a, b in pairs):.2f}")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("--models", type=Path, default=DEFAULT_MODELS, metavar="DIR", help="keeps the model" + default)
    add("--rounds", type=positive, default=7, metavar="N", help="pairs of turns" + default)
    add("--calls", type=positive, default=100, metavar="N", help="in a turn" + default)
    add("--leak-calls", type=positive, default=100_000, metavar="N", help="to watch the memory over" + default)
    args = parser.parse_args(argv)
    model, rounds = MODELS["minilm"].find(args.models), range(args.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        usual, single, many = (Path(scratch, name) for name in ("usual", "single", "many"))
        for path, threads in [(usual, None), (single, 1), (many, MANY_THREADS)]:
            exg.compile(model, threads=threads).save(path)
        print_row("Figure", "exg", "Beside", "Its figure", "Ratio")
        print("|---|--:|---|--:|--:|")
        starts = [(time_start(EXG_START, usual), time_start(PEER_START, model)) for _ in rounds]
        print_pairs("From the start of Python to the first result, s", "ONNX Runtime", starts)
        rates = isolated(compare_callers, single, args.calls, args.rounds)
        print_pairs("Calls in a second from two threads", "One thread", rates)
        costs = [isolated(time_sparse_calls, path, args.calls) for path in (many, single)]
        print_pairs(f"CPU for a sparse call with `threads={MANY_THREADS}`, ms", "`threads=1`", [(costs[0], costs[1])])
        growth = isolated(measure_growth, single, args.leak_calls)
        print_pairs(f"Resident after {args.leak_calls:,} calls, MB", "After 1% of them", [growth])
    return 0


if __name__ == "__main__":
    run_command(main)
