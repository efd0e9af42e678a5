#!/usr/bin/env python3
"""Times models with narrow weights in exg, against ONNX Runtime and against exg on the same model in f32.

    pip install '.[onnx]' onnxruntime onnxscript pillow scikit-learn timm torch transformers

The three have a process each, and take short turns. A ratio is the other's time over exg's, as the median over rounds,
so above 1 exg is faster. The error is the relative norm of the difference from ONNX Runtime. The first run downloads
230 MB from huggingface.co. The exit status is 1 if an engine fails, or if an error is over the model's tolerance.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import exg
from compile_time.growth import print_row
from harness.arguments import parse_with_names_and_threads, positive
from harness.processes import Failure, Worker, isolated, pinned, run_command
from on_cpu.engines import Budget, Peer, Round
from on_cpu.model_files import DEFAULT_MODELS, Model
from on_cpu.narrow_models import MODELS
from on_cpu.onnx_weights import count_weights
from on_cpu.sentences import load_onnxruntime
from on_cpu.workloads import relative_error

HEADINGS = [
    *("Model", "Threads", "exg, ms", "ONNX Runtime, ms", "Ratio", "exg in f32, ms", "Ratio"),
    *("Constants over weights", "Arena, MB", "Compile, s", "Error"),
]
MOST_CALLS = 1000
MEGABYTE = 1e6


def start_exg(model: Model, threads: int) -> Peer:
    """The time includes the import of the model."""
    start = time.perf_counter()
    program = exg.compile(model.path, threads=threads, shapes=model.shapes)
    facts = {key: program.report[key] for key in ("constant_bytes", "arena_bytes")}
    return Peer(partial(program, *model.inputs.values()), facts | {"compile_seconds": time.perf_counter() - start})


def start_onnxruntime(model: Model, threads: int) -> Peer:
    return Peer(partial(load_onnxruntime(model.path, threads), list(model.inputs.values())))


def take_turns(narrow: Model, wide: Model, threads: int, args: argparse.Namespace) -> list[Sequence[Round]]:
    """Gives the rounds of exg, of ONNX Runtime, and of exg in f32."""
    with pinned(sorted(os.sched_getaffinity(0))[:threads]), ExitStack() as stack:
        workers = []
        for start, model in [(start_exg, narrow), (start_onnxruntime, narrow), (start_exg, wide)]:
            workers.append(stack.enter_context(closing(Worker())))
            workers[-1].hold(start, model, threads)
        budget = Budget(args.seconds, MOST_CALLS)
        rounds = [[worker.call(Peer.round, budget) for worker in workers] for _ in range(args.rounds)]
    return list(zip(*rounds, strict=True))


def compare(name: str, threads: int, args: argparse.Namespace) -> None:
    """Prints the model's row."""
    narrow, wide = isolated(MODELS[name].find, args.models)
    ours, theirs, in_f32 = take_turns(narrow, wide, threads, args)
    error, tolerance = relative_error(*ours[-1].results, *theirs[-1].results), MODELS[name].tolerance
    if not error <= tolerance:
        raise Failure("wrong result", f"the error is {error:.3g}, which is over {tolerance}")

    def milliseconds(side: Sequence[Round]) -> str:
        return f"{statistics.median(turn.seconds for turn in side) * 1e3:.4g}"

    def ratio(side: Sequence[Round]) -> str:
        return f"{statistics.median(a.seconds / b.seconds for a, b in zip(side, ours, strict=True)):.2f}"

    facts = ours[-1].facts
    print_row(
        f"`{name}`",
        str(threads),
        milliseconds(ours),
        *(cell(side) for side in (theirs, in_f32) for cell in (milliseconds, ratio)),
        f"{facts['constant_bytes'] / count_weights(narrow.path).stored:.2f}",
        f"{facts['arena_bytes'] / MEGABYTE:.3g}",
        f"{facts['compile_seconds']:.3g}",
        f"{error:.2g}",
    )


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("--models", type=Path, default=DEFAULT_MODELS, metavar="DIR", help="keeps the models" + default)
    add("--rounds", type=positive, default=7, metavar="N", help="turns of each engine" + default)
    add("--seconds", type=float, default=0.1, help="ends a turn, once it has 5 calls" + default)
    return parse_with_names_and_threads(parser, argv, MODELS)


def main(argv: Sequence[str] | None = None) -> int:
    args, status = parse_arguments(argv), 0
    print_row(*HEADINGS)
    print("|---" + "|--:" * (len(HEADINGS) - 1) + "|")
    for threads in args.threads:
        for name in args.names:
            try:
                compare(name, threads, args)
            except Failure as failure:
                print(name, *failure.args, sep=": ", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    run_command(main)
