"""Command-line arguments that the benchmarks share."""

import argparse
import os
from collections.abc import Collection, Sequence
from pathlib import Path


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def thread_count(text: str) -> int:
    if positive(text) > (cpus := len(os.sched_getaffinity(0))):
        raise argparse.ArgumentTypeError(f"is over the number of CPUs, {cpus}")
    return int(text)


def thread_counts(text: str) -> list[int]:
    return [thread_count(part) for part in text.split(",")]


def add_tool(parser: argparse.ArgumentParser, name: str) -> None:
    """Adds a flag with the path of one of exg's tools."""
    built = Path(__file__).resolve().parents[3] / "build" / "bin" / name
    parser.add_argument(f"--{name}", type=Path, default=built, metavar="PATH", help="default: %(default)s")


def parse_with_names_and_threads(
    parser: argparse.ArgumentParser, argv: Sequence[str] | None, known: Collection[str]
) -> argparse.Namespace:
    """Adds `names`, of which none means all that are `known`, and `--threads`. Then parses `argv`."""
    add, listed, cpus = parser.add_argument, ", ".join(known), len(os.sched_getaffinity(0))
    add("names", nargs="*", default=[], metavar="NAME", help=f"default: all of {listed}")
    per_engine = "of each engine (default: %(default)s)"
    add("--threads", type=thread_counts, default=[1, 2][:cpus], metavar="N,...", help=per_engine)
    args = parser.parse_intermixed_args(argv)
    if unknown := [name for name in args.names if name not in known]:
        parser.error(f"{unknown[0]!r} is none of {listed}")
    args.names = args.names or list(known)
    return args
