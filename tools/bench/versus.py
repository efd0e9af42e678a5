#!/usr/bin/env python3
"""Times the benchmark programs on this checkout's exg and on another's, to find what a change has made slower.

Both checkouts must be built with the Python package, as by tools/check.sh. A NAME is as for compare.py. Each exg has a
process of its own, and the two take short turns. The ratio is this checkout's time over the other's, as the median over
pairs of turns, so a slow spell of the machine cancels out. A program over the tolerance is measured again, for longer
and in fresh processes. The exit status is 1 if it stays over, or if an exg fails, or if their results differ.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import os
import statistics
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from harness.arguments import positive, thread_counts
from harness.processes import Failure, Worker, pinned, run_command
from on_cpu.engines import Budget, Peer, Round, check_results
from on_cpu.model_files import DEFAULT_MODELS
from on_cpu.workloads import AWKWARD, ONNX_MODELS, PRETRAINED, Workload, expand_suites
from programs.definitions import PROGRAMS
from programs.specs import check_spec
from programs.to_tosa import to_tosa

THIS = Path(__file__).resolve().parents[2]
MOST_CALLS = 1000
RECHECK_FACTOR = 3  # a second measurement has this many times the rounds


def start_exg(checkout: Path, model: str | Path, inputs: list[np.ndarray], threads: int) -> Peer:
    if "exg" not in sys.modules:
        sys.path.insert(0, str(checkout / "python"))
    exg = importlib.import_module("exg")
    # An editable install takes precedence over the path, and would be compared with itself.
    if not Path(str(exg.__file__)).is_relative_to(checkout / "python"):
        raise Failure("failed", f"exg came from {exg.__file__}, not from {checkout}")
    program = exg.compile(model, threads=threads)
    program(*inputs)  # an ONNX model with open sizes compiles only now
    return Peer(partial(program, *inputs), {"arena_bytes": program.report["arena_bytes"]})


def take_turns(
    workers: Sequence[Worker], workload: Workload, threads: int, rounds: int, args: argparse.Namespace
) -> list[list[Round]]:
    """Gives the rounds of this checkout, and those of the other."""
    model = workload.model().path if workload.is_onnx else to_tosa(workload.program())
    for worker, checkout in zip(workers, (THIS, args.other), strict=True):
        try:
            worker.hold(start_exg, checkout, model, workload.inputs(), threads)
        except Failure as failure:
            raise Failure(failure.args[0], f"in {checkout}: {failure.args[1]}") from None
    budget = Budget(args.seconds, MOST_CALLS)
    pairs = [[worker.call(Peer.round, budget) for worker in workers] for _ in range(rounds)]
    ours, theirs = map(list, zip(*pairs, strict=True))
    check_results(ours[-1].results, theirs[-1].results)
    return [ours, theirs]


@contextlib.contextmanager
def two_workers(threads: int) -> Iterator[list[Worker]]:
    cpus = sorted(os.sched_getaffinity(0))[:threads]
    with pinned(cpus), contextlib.closing(Worker()) as first, contextlib.closing(Worker()) as second:
        yield [first, second]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def run_pass(specs: Sequence[str], threads: int, again: bool, args: argparse.Namespace) -> tuple[list[str], list[str]]:
    """Prints a row for each program. Gives those that were slower, and those that failed."""
    slower, failed = [], []
    rounds = args.rounds * (RECHECK_FACTOR if again else 1)
    with contextlib.ExitStack() as stack:
        workers = None
        for spec in specs:
            workers = workers or stack.enter_context(two_workers(threads))
            try:
                sides = take_turns(workers, Workload(spec, args.models or DEFAULT_MODELS), threads, rounds, args)
            except Failure as failure:
                print_row(f"`{spec}`", threads, *[""] * 5, failure.args[0])
                print(f"{spec}: {failure.args[1]}", file=sys.stderr)
                failed.append(spec)
                stack.close()  # a worker may be dead
                workers = None
                continue
            ratio = statistics.median(ours.seconds / theirs.seconds for ours, theirs in zip(*sides, strict=True))
            note = "within the tolerance" if again else ""
            if ratio > 1 + args.tolerance / 100:
                slower.append(spec)
                note = "slower" if again else "to be measured again"
            times = (f"{statistics.median(turn.seconds for turn in side) * 1e3:.4g}" for side in sides)
            arenas = (f"{side[0].facts['arena_bytes']:,}" for side in sides)
            print_row(f"`{spec}`", threads, *times, f"{ratio:.3f}", *arenas, note)
    return slower, failed


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("other", type=lambda text: Path(text).resolve(), metavar="OTHER_CHECKOUT")
    add("names", nargs="*", default=[], metavar="NAME", help="default: the nine programs, at usual and awkward sizes")
    add("--models", type=Path, metavar="DIR", help="adds the pretrained models, which are downloaded there if missing")
    add("--threads", type=thread_counts, default="1", metavar="N,…", help="each is run" + default)
    add("--tolerance", type=float, default=3, metavar="PERCENT", help="how much slower a program may be" + default)
    add("--rounds", type=positive, default=25, metavar="N", help="turns of each exg" + default)
    add("--seconds", type=float, default=0.04, help="ends a round, once it has 5 calls" + default)
    args = parser.parse_intermixed_args(argv)

    if not (args.other / "python" / "exg").is_dir():
        parser.error(f"{args.other} is not a checkout of exg")
    args.names = expand_suites(args.names)
    for spec in args.names:
        check_spec(parser, spec, ONNX_MODELS)
    args.names = args.names or [*PROGRAMS, *AWKWARD, *(PRETRAINED if args.models else ())]
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    print_row("Program", "Threads", "This, ms", "Other, ms", "Ratio", "This arena, bytes", "Other arena, bytes", "Note")
    print("|---" + "|--:" * 6 + "|---|")
    bad = []
    for threads in args.threads:
        suspects, failed = run_pass(args.names, threads, False, args)
        slower, failed_later = run_pass(suspects, threads, True, args)
        bad += [f"Over {args.tolerance:g}% slower: {spec}, threads={threads}" for spec in slower]
        bad += [f"Failed: {spec}, threads={threads}" for spec in failed + failed_later]
    print("", *bad or [f"No program is over {args.tolerance:g}% slower."], sep="\n")
    return 1 if bad else 0


if __name__ == "__main__":
    run_command(main)
