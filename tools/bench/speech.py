#!/usr/bin/env python3
"""Times the text-to-speech models Piper and Kokoro in exg and in ONNX Runtime, on sentences of three lengths.

    pip install '.[onnx]' huggingface_hub onnxruntime

Each engine has default settings and a process of its own. It loads a model once for all lengths, and then the two take
short turns. The ratio is exg's time over ONNX Runtime's, as the median over pairs of turns. The sentences get longer,
so the first call on each includes enlarging the memory. The first run downloads 400 MB from huggingface.co. The exit
status is 1 if an engine fails or if results differ.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import exg
import numpy as np
from compile_time.growth import print_row
from harness.arguments import parse_with_names_and_threads, positive
from harness.processes import Failure, Worker, pinned, run_command

sys.path.append(str(Path(__file__).resolve().parents[1] / "conformance"))

from pretrained import load_onnxruntime
from pretrained_models import DEFAULT_FOLDER, Arrays
from pretrained_open import OPEN_MODELS, OpenModel
from pretrained_speech import SENTENCES

NAMES = ["piper", "kokoro"]
HEADINGS = [
    *("Model", "Threads", "Tokens", "Samples", "exg, ms", "ONNX Runtime, ms", "Ratio"),
    *("First call, ms", "ONNX Runtime's, ms", "Compile, s", "ONNX Runtime's, s", "Arena, MB"),
]
MEGABYTE = 1e6


@dataclass(frozen=True)
class Turn:
    seconds: float  # the median of its calls
    waveform: np.ndarray
    load_seconds: float
    arena_bytes: int


@dataclass(frozen=True)
class Engine:
    """A model in a worker."""

    speak: Callable[[Arrays], Iterable[np.ndarray]]
    load_seconds: float
    arena_bytes: Callable[[], int] = lambda: 0

    def take_turn(self, inputs: Arrays, seconds: float) -> Turn:
        """Makes calls for that long, but at least one."""
        times: list[float] = []
        while not times or sum(times) < seconds:
            start = time.perf_counter()
            (waveform,) = self.speak(inputs)
            times.append(time.perf_counter() - start)
        return Turn(statistics.median(times), waveform, self.load_seconds, self.arena_bytes())


def start_exg(path: Path, threads: int) -> Engine:
    """The time includes the import of the model."""
    start = time.perf_counter()
    program = exg.compile(path, threads=threads)
    seconds = time.perf_counter() - start
    return Engine(lambda inputs: program(*inputs.values()), seconds, lambda: program.report["arena_bytes"])


def start_onnxruntime(path: Path, threads: int) -> Engine:
    start = time.perf_counter()
    run = load_onnxruntime(path, threads)
    return Engine(lambda inputs: run(inputs).values(), time.perf_counter() - start)


def compare_on(
    model: OpenModel, workers: Sequence[Worker], inputs: Arrays, args: argparse.Namespace
) -> tuple[list[str], float]:
    """Gives the cells of a row, from the number of tokens on, and the ratio of the times."""
    firsts = ours, theirs = [worker.call(Engine.take_turn, inputs, 0) for worker in workers]
    error = model.error({"waveform": ours.waveform}, {"waveform": theirs.waveform})
    if not error <= model.tolerance:
        raise Failure("wrong result", f"the error of {model.name} is {error:.3g}, which is over {model.tolerance}")
    pairs = [[worker.call(Engine.take_turn, inputs, args.seconds) for worker in workers] for _ in range(args.rounds)]
    ratio = statistics.median(a.seconds / b.seconds for a, b in pairs)
    cells = [
        str(next(iter(inputs.values())).size),
        str(ours.waveform.size),
        *(f"{statistics.median(turn.seconds for turn in side) * 1e3:.4g}" for side in zip(*pairs, strict=True)),
        f"{ratio:.2f}",
        *(f"{turn.seconds * 1e3:.4g}" for turn in firsts),
        *(f"{turn.load_seconds:.3g}" for turn in firsts),
        f"{pairs[-1][0].arena_bytes / MEGABYTE:.3g}",
    ]
    return cells, ratio


def compare_model(model: OpenModel, threads: int, args: argparse.Namespace) -> list[float]:
    """Prints a row for each sentence, and gives the ratios of the times."""
    path, ratios = model.find(args.models), []
    with pinned(sorted(os.sched_getaffinity(0))[:threads]), closing(Worker()) as ours, closing(Worker()) as theirs:
        ours.hold(start_exg, path, threads)
        theirs.hold(start_onnxruntime, path, threads)
        for inputs in model.calls(args.models)[: len(SENTENCES)]:
            cells, ratio = compare_on(model, [ours, theirs], inputs, args)
            print_row(f"`{model.name}`", str(threads), *cells)
            ratios.append(ratio)
    return ratios


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("--models", type=Path, default=DEFAULT_FOLDER, metavar="DIR", help="keeps the models" + default)
    add("--rounds", type=positive, default=5, metavar="N", help="turns of each engine on each sentence" + default)
    add("--seconds", type=float, default=0.2, help="ends a turn, once it has a call" + default)
    return parse_with_names_and_threads(parser, argv, NAMES)


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    print_row(*HEADINGS)
    print("|---" + "|--:" * (len(HEADINGS) - 1) + "|")
    try:
        ratios = {
            name: [ratio for threads in args.threads for ratio in compare_model(OPEN_MODELS[name], threads, args)]
            for name in args.names
        }
    except Failure as failure:
        print(": ".join(failure.args), file=sys.stderr)
        return 1
    means = ", ".join(f"{name} {statistics.geometric_mean(each):.2f}" for name, each in ratios.items())
    print(f"\nThe results agree. Geometric means of the ratios of the times: {means}.")
    return 0


if __name__ == "__main__":
    run_command(main)
