#!/usr/bin/env python3
"""Times exg-pack, beside OmniMalloc if that is installed, and checks every packing.

The problems in FOLDER are in MiniMalloc's format, with the columns id, lower, upper and size, and are named
NAME.CAPACITY.csv. exg-pack gets each as given, with its rows shuffled and with time reversed; OmniMalloc gets it as
given, and has no notion of a capacity. Generated problems have no capacity.

A cell gives the size reached, over the capacity or else over the most bytes live at once, and the CPU time. That of
exg-pack is the whole process, that of OmniMalloc only the allocator. Each has one thread.
"""

from __future__ import annotations

import argparse
import bisect
import csv
import importlib.util
import itertools
import multiprocessing
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from compile_time.growth import Unfinished, print_row
from harness.arguments import add_tool, positive

PEERS = ["omni", "supermalloc"]  # OmniMalloc's default allocator, and its search
FAILURES = {2: "impossible", 3: "budget spent"}


class Buffer(NamedTuple):
    lower: int
    upper: int
    size: int


class Solution(NamedTuple):
    offsets: list[int]
    seconds: float


def list_events(buffers: Sequence[Buffer]) -> list[tuple[int, bool, int]]:
    """Returns (time, starts, index) in order, with the ends at a time before the starts."""
    used = [(k, buffer) for k, buffer in enumerate(buffers) if buffer.size and buffer.lower < buffer.upper]
    return sorted(event for k, buffer in used for event in ((buffer.lower, True, k), (buffer.upper, False, k)))


def find_peak(events: Iterable[tuple[int, bool, int]], weight: Callable[[int], int]) -> int:
    return max(itertools.accumulate(weight(k) if starts else -weight(k) for _, starts, k in events), default=0)


def check(buffers: Sequence[Buffer], offsets: Sequence[int]) -> int:
    """Returns the size of a packing, after making sure that it is one."""
    spans = [(offset, offset + buffer.size) for buffer, offset in zip(buffers, offsets, strict=True)]
    live: list[tuple[int, int]] = []
    for moment, starts, k in list_events(buffers):
        begin, end = spans[k]
        place = bisect.bisect_left(live, spans[k])
        if not starts:
            del live[place]
        elif begin < (live[place - 1][1] if place else 0) or (place < len(live) and live[place][0] < end):
            raise ValueError(f"buffer {k} is not at a free offset at time {moment}")
        else:
            live.insert(place, spans[k])
    return max((end for _, end in spans), default=0)


def run_exg(tool: Path, buffers: Sequence[Buffer], capacity: int | None, timeout: int) -> Solution:
    problem = "id,lower,upper,size\n" + "".join(f"{k},{b.lower},{b.upper},{b.size}\n" for k, b in enumerate(buffers))
    command = [str(tool), "--input=-", *([] if capacity is None else [f"--capacity={capacity}"])]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        done = subprocess.run(command, input=problem, capture_output=True, text=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Unfinished(f"over {timeout} s") from None
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    if done.returncode in FAILURES:
        raise Unfinished(f"{FAILURES[done.returncode]}, {seconds:.2f} s")
    if done.returncode:
        sys.exit(f"exg-pack fails with status {done.returncode}: {done.stderr}")
    return Solution([int(row["offset"]) for row in csv.DictReader(done.stdout.splitlines())], seconds)


def allocate(peer: str, buffers: Sequence[Buffer], search_seconds: int) -> Solution:
    import omnimalloc

    omnimalloc.set_max_threads(1)
    allocations = [omnimalloc.Allocation(id=k, size=b.size, start=b.lower, end=b.upper) for k, b in enumerate(buffers)]
    allocator = omnimalloc.allocators.SupermallocAllocator(search_seconds) if peer == "supermalloc" else peer
    start = time.process_time()
    placed = omnimalloc.allocate(allocations, allocator)
    seconds = time.process_time() - start
    return Solution([allocation.offset for allocation in sorted(placed, key=lambda a: a.id)], seconds)


def run_peer(peer: str, buffers: Sequence[Buffer], search_seconds: int, timeout: int) -> Solution:
    # Only a process can be stopped in the middle of a call.
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(allocate, (peer, buffers, search_seconds)).get(timeout)
        except multiprocessing.TimeoutError:
            raise Unfinished(f"over {timeout} s") from None


@dataclass
class Bench:
    tool: Path
    timeout: int
    peer_search: int
    peer_timeout: int

    def measure(self, solver: str, buffers: Sequence[Buffer], goal: int, capacity: int | None = None) -> str:
        try:
            if solver == "exg":
                offsets, seconds = run_exg(self.tool, buffers, capacity, self.timeout)
            else:
                offsets, seconds = run_peer(solver, buffers, self.peer_search, self.peer_timeout)
        except Unfinished as reason:
            return str(reason)
        return f"{check(buffers, offsets) / goal:.3f}, {seconds:.2f} s"


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|---" * len(cells) + "|")


def run_folder(bench: Bench, paths: Sequence[Path], peers: Sequence[str]) -> None:
    print_header("Problem", "Buffers", "exg", "exg, shuffled", "exg, reversed", *peers)
    for path in paths:
        name, _, digits = path.stem.rpartition(".")
        if not digits.isdigit():
            sys.exit(f"{path} is not named NAME.CAPACITY.csv")
        with path.open(newline="") as file:
            given = [Buffer(*(int(row[column]) for column in Buffer._fields)) for row in csv.DictReader(file)]
        capacity, end = int(digits), max(buffer.upper for buffer in given)
        shuffled = random.Random(0).sample(given, len(given))
        backwards = [Buffer(end - upper, end - lower, size) for lower, upper, size in given]
        cells = [bench.measure("exg", buffers, capacity, capacity) for buffers in (given, shuffled, backwards)]
        print_row(name, f"{len(given):,}", *cells, *(bench.measure(peer, given, capacity) for peer in peers))
    print()


# A buffer starts at each time on average, so the mean lifetime is also the mean number that are live.
LIFETIMES: dict[str, Callable[[random.Random], int]] = {
    "short": lambda rng: rng.randint(1, 9),
    "medium": lambda rng: rng.randint(1, 199),
    "long": lambda rng: rng.randint(1, 9999),
    "heavy-tailed": lambda rng: int(5 * rng.paretovariate(1.0)),
}
SIZES: dict[str, Callable[[random.Random], int]] = {
    "uniform": lambda rng: 64 * rng.randint(1, 1024),
    "log-uniform": lambda rng: 64 * int(2 ** rng.uniform(0, 16)),
}


def generate(lifetimes: str, sizes: str, count: int) -> list[Buffer]:
    rng = random.Random(0)
    starts = [rng.randrange(count) for _ in range(count)]
    return [Buffer(start, start + LIFETIMES[lifetimes](rng), SIZES[sizes](rng)) for start in starts]


def run_family(bench: Bench, lifetimes: str, sizes: str, count: int, solvers: Sequence[str]) -> None:
    buffers = generate(lifetimes, sizes, count)
    events = list_events(buffers)
    bound, live = find_peak(events, lambda k: buffers[k].size), find_peak(events, lambda _: 1)
    print_row(lifetimes, sizes, f"{count:,}", f"{live:,}", *(bench.measure(s, buffers, bound) for s in solvers))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="without it, only generated problems")
    add_tool(parser, "exg-pack")
    parser.add_argument("--no-peers", action="store_true", help="run only exg-pack")
    parser.add_argument("--buffers", type=positive, default=100_000, help="in a generated problem (%(default)s)")
    parser.add_argument("--lifetimes", nargs="*", choices=LIFETIMES, default=list(LIFETIMES))
    parser.add_argument("--timeout", type=positive, default=60, help="the seconds for one run of exg-pack (60)")
    parser.add_argument("--peer-search", type=positive, default=2, help="the seconds that supermalloc is given (2)")
    parser.add_argument("--peer-timeout", type=positive, default=8, help="the seconds for a peer and its setup (8)")
    arguments = parser.parse_args()

    peers = PEERS if importlib.util.find_spec("omnimalloc") and not arguments.no_peers else []
    bench = Bench(arguments.exg_pack, arguments.timeout, arguments.peer_search, arguments.peer_timeout)
    try:
        if arguments.folder:
            if not (paths := sorted(arguments.folder.glob("*.csv"))):
                sys.exit(f"{arguments.folder} holds no CSV file")
            run_folder(bench, paths, peers)
        # A search is of no use at this size.
        solvers = ["exg", *peers[:1]]
        print_header("Lifetimes", "Sizes", "Buffers", "Most live", *solvers)
        for lifetimes, sizes in itertools.product(arguments.lifetimes, SIZES):
            run_family(bench, lifetimes, sizes, arguments.buffers, solvers)
    except OSError as problem:
        sys.exit(f"cannot run the benchmark: {problem}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
