#!/usr/bin/env python3
"""Times JAX programs with small states and many steps under `exg.jax.jit` and `jax.jit`, on one core.

    pip install '.[jax]'

A NAME may carry sizes, as in kalman:steps=500,state=9. Some programs also have plain C loops as their limit, which $CC
builds with -O3 -march=native. The time to compile is that of the first call, with its trace. `call` instead times a
trivial function, beside the bare `exg.Program` on NumPy arrays. The exit status is 1 if a program fails or if results
differ.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
from collections.abc import Sequence

from compile_time.growth import print_row
from harness.arguments import positive
from harness.processes import Failure, isolated, pinned, run_command
from small_loops.programs import PROGRAMS
from small_loops.timing import default_sizes, time_overheads, time_program


def parse_spec(spec: str) -> tuple[str, dict[str, int]]:
    name, _, settings = spec.partition(":")
    if name not in PROGRAMS:
        raise ValueError(f"{name!r} is none of {', '.join(PROGRAMS)}, call")
    sizes = default_sizes(name)
    for key, _, size in (setting.partition("=") for setting in settings.split(",") if setting):
        if key not in sizes or not size.isdecimal() or int(size) < 1:
            raise ValueError(f"{spec!r} must give positive numbers to some of {', '.join(sizes)}")
        sizes[key] = int(size)
    return name, sizes


def compare_programs(specs: Sequence[str], args: argparse.Namespace) -> bool:
    """Prints a row for each program, and tells whether all ran and agreed."""
    print_row("Program", "XLA, ms", "exg, ms", "Speed-up", "C, ms", "exg over C", "XLA compiles, s", "exg compiles, s")
    print("|---" + "|--:" * 7 + "|")
    speedups = []
    for spec in specs:
        try:
            times = isolated(time_program, *parse_spec(spec), args.rounds, args.seconds)
        except Failure as failure:
            print_row(f"`{spec}`", "", failure.args[0], *[""] * 5)
            print(f"{spec}: {failure.args[1]}", file=sys.stderr)
            continue
        xla, own, plain = (times.call.get(engine) for engine in ("XLA", "exg", "C"))
        speedups.append(xla / own)
        limit = [f"{plain * 1e3:.4g}", f"{own / plain:.2f}"] if plain else ["", ""]
        compiles = (f"{seconds:.2f}" for seconds in times.first_call.values())
        print_row(f"`{spec}`", f"{xla * 1e3:.4g}", f"{own * 1e3:.4g}", f"{speedups[-1]:.2f}", *limit, *compiles)
    if len(speedups) < len(specs):
        return False
    mean = statistics.geometric_mean(speedups)
    print(
        f"\nThe results agree. The speed-ups have a geometric mean of {mean:.2f}; the least is {min(speedups):.2f}.\n"
    )
    return True


def compare_calls(args: argparse.Namespace) -> None:
    print_row("Arguments", "`jax.jit`, µs", "`exg.jax.jit`, µs", "Added to the bare program, µs")
    print("|---" + "|--:" * 3 + "|")
    for kind, times in isolated(time_overheads, args.rounds).items():
        print_row(kind, *(f"{time * 1e6:.2f}" for time in (times["XLA"], times["exg"], times["exg"] - times["bare"])))


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, default = parser.add_argument, " (default: %(default)s)"
    add("names", nargs="*", default=[], metavar="NAME", help=f"default: all of {', '.join(PROGRAMS)}, call")
    add("--rounds", type=positive, default=3, metavar="N", help="turns of each engine" + default)
    add("--seconds", type=float, default=0.3, help="ends a turn, once it has 3 calls" + default)
    args = parser.parse_intermixed_args(argv)
    args.names = args.names or [*PROGRAMS, "call"]
    args.specs = [name for name in args.names if name != "call"]
    try:
        for spec in args.specs:
            parse_spec(spec)
    except ValueError as error:
        parser.error(str(error))
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    try:
        with pinned([min(os.sched_getaffinity(0))]):
            all_agree = not args.specs or compare_programs(args.specs, args)
            if "call" in args.names:
                compare_calls(args)
    except Failure as failure:
        print(": ".join(failure.args), file=sys.stderr)
        return 1
    return 0 if all_agree else 1


if __name__ == "__main__":
    run_command(main)
