#!/usr/bin/env python3
"""Compares a model that is compiled once, with open sizes, with programs that are compiled for each size.

    pip install '.[onnx]' onnxruntime onnxscript torch transformers

Each program has a process of its own, and the open and the static one take short turns. A ratio is the open program's
figure over the static one's; for times it is the median over pairs of turns. `sentences` instead embeds 40 sentences of
different lengths with MiniLM, first calls included, beside ONNX Runtime. The first run downloads 200 MB from
huggingface.co. The exit status is 1 if a program fails or if results differ.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import exg
from compile_time.growth import print_row
from harness.arguments import positive, thread_count
from harness.processes import Failure, Worker, isolated, pinned, run_command
from on_cpu import sentences
from on_cpu.engines import Budget, Peer, Round, check_results
from on_cpu.model_files import DEFAULT_MODELS
from on_cpu.open_models import MODELS, Sizes

NAMES = [*MODELS, "sentences"]
MOST_CALLS = 1000
MEGABYTE = 1e6


@dataclass(frozen=True)
class Compiled:
    """A model in a worker."""

    name: str
    program: exg.Program
    seconds: float

    @staticmethod
    def start(name: str, path: Path, threads: int, sizes: Sizes | None) -> Compiled:
        """Without sizes, they stay open. The time includes the import of the model."""
        shapes = [x.shape for x in MODELS[name].inputs(**sizes)] if sizes else None
        start = time.perf_counter()
        program = exg.compile(path, threads=threads, shapes=shapes)
        return Compiled(name, program, time.perf_counter() - start)

    def round(self, sizes: Sizes, budget: Budget) -> Round:
        peer = Peer(partial(self.program, *MODELS[self.name].inputs(**sizes)))
        measured = peer.round(budget)
        # An open program reports the arena of its latest call.
        peer.facts.update(arena_bytes=self.program.report["arena_bytes"], compile_seconds=self.seconds)
        return measured


def compare_at(opened: Worker, static: Worker, sizes: Sizes, args: argparse.Namespace) -> tuple[list[str], float]:
    """Gives the cells of a row, and the ratio of the times."""
    budget = Budget(args.seconds, MOST_CALLS)
    pairs = [[worker.call(Compiled.round, sizes, budget) for worker in (opened, static)] for _ in range(args.rounds)]
    check_results(*(turn.results for turn in pairs[-1]))
    ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in pairs)
    cells = [f"{statistics.median(turn.seconds for turn in side) * 1e3:.4g}" for side in zip(*pairs, strict=True)]
    cells.append(f"{ratio:.2f}")
    for fact, unit in [("arena_bytes", MEGABYTE), ("compile_seconds", 1)]:
        ours, theirs = (turn.facts[fact] / unit for turn in pairs[-1])
        cells += [f"{ours:.3g}", f"{theirs:.3g}", f"{ours / theirs:.2f}"]
    return cells, ratio


def compare_model(name: str, args: argparse.Namespace) -> list[float]:
    """Prints a row for each size, and gives the ratios of the times."""
    path, ratios = isolated(find_model, name, args.models), []
    with closing(Worker()) as opened:
        opened.hold(Compiled.start, name, path, args.threads, None)
        for sizes in MODELS[name].sizes:
            with closing(Worker()) as static:
                static.hold(Compiled.start, name, path, args.threads, sizes)
                cells, ratio = compare_at(opened, static, sizes, args)
            print_row(f"`{name}`", ", ".join(f"{key} {n}" for key, n in sizes.items()), *cells)
            ratios.append(ratio)
    return ratios


def find_model(name: str, folder: Path) -> Path:
    return MODELS[name].find(folder)


def compare_models(names: Sequence[str], args: argparse.Namespace) -> None:
    figures = [("time", "ms"), ("arena", "MB"), ("compile", "s")]
    print_row("Model", "Sizes", *(h for f, unit in figures for h in (f"Open {f}, {unit}", f"Static, {unit}", "Ratio")))
    print("|---" * 2 + "|--:" * 3 * len(figures) + "|")
    ratios = {name: compare_model(name, args) for name in names}
    ratios["all"] = [ratio for name in names for ratio in ratios[name]]
    means = ", ".join(f"{name} {statistics.geometric_mean(each):.2f}" for name, each in ratios.items())
    print(f"\nThe results agree. Geometric means of the ratios of the times: {means}.\n")


def compare_sentences(args: argparse.Namespace) -> None:
    path = isolated(find_model, "minilm", args.models)
    passes = [
        [isolated(sentences.embed_all, engine, path, args.threads) for engine in sentences.ENGINES]
        for _ in range(args.passes)
    ]
    check_results(*(made.results for made in passes[-1]))
    print_row("Engine", f"{sentences.COUNT} sentences, ms", "Resident after the longest, MB", "Growth from there, MB")
    print("|---" + "|--:" * 3 + "|")
    for engine, made in zip(sentences.ENGINES, zip(*passes, strict=True), strict=True):
        seconds = statistics.median(each.seconds for each in made)
        resident = max(each.resident_after_longest for each in made) / MEGABYTE
        growth = max(each.resident_at_end - each.resident_after_longest for each in made) / MEGABYTE
        print_row(engine, f"{seconds * 1e3:.0f}", f"{resident:.0f}", f"{growth:.1f}")
    ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in passes)
    print(f"\nThe results agree. exg takes {ratio:.2f} times as long as ONNX Runtime.")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("names", nargs="*", default=[], metavar="NAME", help=f"default: all of {', '.join(NAMES)}")
    add("--models", type=Path, default=DEFAULT_MODELS, metavar="DIR", help="keeps the models" + default)
    add("--threads", type=thread_count, default=1, metavar="N", help="of every program" + default)
    add("--rounds", type=positive, default=7, metavar="N", help="turns of each program at each size" + default)
    add("--seconds", type=float, default=0.1, help="ends a round, once it has 5 calls" + default)
    add("--passes", type=positive, default=3, metavar="N", help="over the sentences, in fresh processes" + default)
    args = parser.parse_intermixed_args(argv)
    if unknown := [name for name in args.names if name not in NAMES]:
        parser.error(f"{unknown[0]!r} is none of {', '.join(NAMES)}")
    args.names = args.names or NAMES
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    try:
        with pinned(sorted(os.sched_getaffinity(0))[: args.threads]):
            if models := [name for name in MODELS if name in args.names]:
                compare_models(models, args)
            if "sentences" in args.names:
                compare_sentences(args)
    except Failure as failure:
        print(": ".join(failure.args), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    run_command(main)
