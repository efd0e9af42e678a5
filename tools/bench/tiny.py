#!/usr/bin/env python3
"""Checks the integer .tflite models of a folder against TensorFlow Lite Micro, and times them against LiteRT.

    pip install '.[tflite]' ai-edge-litert tflite-micro

Each engine has a process of its own and one thread, and they take short turns. LiteRT uses XNNPACK, and its time
includes setting the inputs and getting the outputs. A ratio is the median over the turns. The exit status is 1 if an
engine fails, or if a result of exg differs from TFLite Micro's in any bit.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import exg
import numpy as np
from compile_time.growth import print_row
from harness.arguments import positive
from harness.processes import Failure, Worker, isolated, pinned, run_command
from on_cpu.engines import Budget, Peer, Round

MOST_CALLS = 10_000

Arrays = list[np.ndarray]


@dataclass(frozen=True)
class Engine:
    """A model in a worker."""

    call: Callable[..., Arrays]
    report: Callable[[], Mapping[str, Any]] = dict

    def results(self, samples: Sequence[Arrays]) -> list[Arrays]:
        return [self.call(*inputs) for inputs in samples]

    def round(self, inputs: Arrays, budget: Budget) -> Round:
        return Peer(partial(self.call, *inputs)).round(budget)

    def arena_bytes(self) -> int:
        return int(self.report()["arena_bytes"])


def start_exg(path: Path, settings: Mapping[str, Any]) -> Engine:
    program = exg.compile(path, threads=1, **settings)
    return Engine(program, lambda: program.report)


def start_litert(path: Path) -> Engine:
    from ai_edge_litert.interpreter import Interpreter

    # XNNPACK is its default.
    interpreter = Interpreter(model_path=str(path), num_threads=1)
    interpreter.allocate_tensors()
    sources = [details["index"] for details in interpreter.get_input_details()]
    sinks = [details["index"] for details in interpreter.get_output_details()]

    def call(*inputs: np.ndarray) -> Arrays:
        for index, array in zip(sources, inputs, strict=True):
            interpreter.set_tensor(index, array)
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in sinks]

    return Engine(call)


def draw_input(rng: np.random.Generator, details: Mapping[str, Any]) -> np.ndarray:
    """Noise of any strength around any level. Noise of the full range alone would saturate a classifier's softmax."""
    limits = np.iinfo(details["dtype"])
    level = rng.choice([details["quantization_parameters"]["zero_points"].sum(), rng.integers(limits.min, limits.max)])
    noise = rng.normal(level, 2 ** rng.uniform(0, limits.bits - 1), details["shape"])
    return np.asarray(noise.round().clip(limits.min, limits.max), limits.dtype)


def run_micro(path: Path, count: int) -> tuple[list[Arrays], list[Arrays]]:
    """Returns random inputs for some calls, and TFLite Micro's results."""
    from ai_edge_litert.interpreter import Interpreter
    from tflite_micro.python.tflite_micro import runtime

    # Unlike TFLite Micro, LiteRT tells how many inputs and outputs there are.
    model, micro = Interpreter(model_path=str(path)), runtime.Interpreter.from_file(str(path))
    rng = np.random.default_rng(0)
    samples = [[draw_input(rng, details) for details in model.get_input_details()] for _ in range(count)]
    results = []
    for inputs in samples:
        for position, array in enumerate(inputs):
            micro.set_input(array, position)
        micro.invoke()
        results.append([micro.get_output(position) for position in range(len(model.get_output_details()))])
    return samples, results


def are_equal(results: Sequence[Arrays], wanted: Sequence[Arrays]) -> bool:
    calls = zip(results, wanted, strict=True)
    return all(np.array_equal(x, y) for call in calls for x, y in zip(*call, strict=True))


def compare(path: Path, limit: int | None, args: argparse.Namespace) -> bool:
    """Prints a row for each way to compile the model. Returns whether all are exact."""
    samples, wanted = isolated(run_micro, path, args.samples)
    fixed = {"shapes": [x.shape for x in samples[0]]}
    ways: dict[str, dict[str, Any]] = {"Fixed batch": fixed, "Open batch": {}}
    if limit is not None:
        ways[f"Limit of {limit:,}"] = {**fixed, "memory_limit": limit}
    with ExitStack() as stack:
        litert, *workers = (stack.enter_context(closing(Worker())) for _ in range(1 + len(ways)))
        litert.hold(start_litert, path)
        for worker, settings in zip(workers, ways.values(), strict=True):
            worker.hold(start_exg, path, settings)
        exact = [are_equal(worker.call(Engine.results, samples), wanted) for worker in workers]
        arenas = [worker.call(Engine.arena_bytes) for worker in workers]
        turn = Engine.round, samples[0], Budget(args.seconds, MOST_CALLS)
        rounds = [[worker.call(*turn).seconds for worker in (litert, *workers)] for _ in range(args.rounds)]
    theirs, *ours = np.transpose(rounds)
    for way, arena, is_exact, times in zip(ways, arenas, exact, ours, strict=True):
        microseconds = (f"{statistics.median(each) * 1e6:.1f}" for each in (times, theirs))
        ratios = (f"{statistics.median(each):.2f}" for each in (theirs / times, times / ours[0]))
        print_row(f"`{path.stem}`", way, "Yes" if is_exact else "No", f"{arena:,}", *microseconds, *ratios)
    return all(exact)


def named_limit(text: str) -> tuple[str, int]:
    name, _, size = text.rpartition(":")
    return name, positive(size)


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("folder", type=Path)
    add("names", nargs="*", default=[], metavar="NAME", help="a file's name without .tflite (default: all)")
    add(
        "--limit",
        type=named_limit,
        action="append",
        default=[],
        metavar="NAME:BYTES",
        help="also runs under this limit",
    )
    add("--samples", type=positive, default=32, metavar="N", help="random inputs to compare on" + default)
    add("--rounds", type=positive, default=15, metavar="N", help="turns of each engine" + default)
    add("--seconds", type=float, default=0.04, help="ends a turn, once it has 5 calls" + default)
    args = parser.parse_intermixed_args(argv)
    known = sorted(path.stem for path in args.folder.glob("*.tflite"))
    if not known:
        parser.error(f"there is no .tflite file in {args.folder}")
    if unknown := [name for name in (*args.names, *dict(args.limit)) if name not in known]:
        parser.error(f"{unknown[0]!r} is none of {', '.join(known)}")
    args.names = args.names or known
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    figures = ["Arena, bytes", "exg, µs", "LiteRT, µs", "Speed over LiteRT's", "Time over the fixed batch's"]
    print_row("Model", "Program", "Exact", *figures)
    print("|---" * 3 + "|--:" * len(figures) + "|")
    status = 0
    with pinned([max(os.sched_getaffinity(0))]):
        for name in args.names:
            try:
                status |= not compare(args.folder / f"{name}.tflite", dict(args.limit).get(name), args)
            except Failure as failure:
                print(name, *failure.args, sep=": ", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    run_command(main)
