"""Measures how the time and the memory of passes grow with the length of a program."""

from __future__ import annotations

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.arguments import add_tool, positive

from .long_programs import FAMILIES, generate

TARGET_OPS = 100_000
TARGET_GROWTH = 15.0  # for ten times the ops
TARGET_MIB = 2e9 / 2**20
TIMERS_OUTSIDE_PASSES = {"Parser", "Output", "Rest", "Total"}


class Unfinished(Exception):
    pass


@dataclass(frozen=True, order=True)
class Cost:
    pass_seconds: float
    process_seconds: float
    peak_mib: float


@dataclass(frozen=True)
class Tool:
    name: str
    program: str
    passes: Sequence[str]
    cleanup: Sequence[str]
    timeout: int
    target_seconds: float  # of the passes, for TARGET_OPS

    def run(self, passes: Sequence[str], model: Path, output: Path) -> Cost:
        flags = ["--mlir-disable-threading", "--mlir-timing", "--mlir-output-format=json", "-o", str(output)]
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            start = time.perf_counter()
            # Only wait4 tells one child's peak memory. It has no timeout, but an alarm survives exec.
            process = subprocess.Popen(
                [self.program, str(model), *passes, *flags], stderr=log, preexec_fn=lambda: signal.alarm(self.timeout)
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            if process.returncode == -signal.SIGALRM:
                raise Unfinished(f"over {self.timeout} s")
            if process.returncode:
                print(log.read(1000), file=sys.stderr)
                raise Unfinished(f"failed with status {process.returncode}")
            timers = [timer for timer in json.load(log) if timer["name"] not in TIMERS_OUTSIDE_PASSES]
        return Cost(sum(float(timer["wall"]["duration"]) for timer in timers), seconds, usage.ru_maxrss / 1024)

    def measure(self, model: Path, output: Path, repeat: int) -> Cost:
        costs: list[Cost] = []
        while len(costs) < repeat and sum(cost.process_seconds for cost in costs) < self.timeout / 2:
            costs.append(self.run(self.passes, model, output))
        return min(costs)

    def count_copies_and_allocations(self, output: Path) -> tuple[int, int]:
        if self.cleanup:
            cleaned = output.with_name("cleaned.mlir")
            self.run(self.cleanup, output, cleaned)
            output = cleaned
        copies, allocations, has_kernels = 0, 0, False
        with output.open() as lines:
            for line in lines:
                # The body of a kernel keeps its tensors, but takes none from outside.
                has_kernels |= "exg.kernel" in line
                if "tensor<" in line and (not has_kernels or "exg.kernel" in line):
                    raise Unfinished("left tensors")
                copies += "exg.copy " in line or "memref.copy " in line
                allocations += "memref.alloc(" in line
        return copies, allocations


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


COLUMNS = ["Pass (s)", "Process (s)", "Peak (MiB)", "Time growth", "Memory growth", "Copies", "Allocations"]


def run_family(tool: Tool, family: str, sizes: Sequence[int], repeat: int, scratch: Path) -> list[str]:
    """Prints a row for each size, and returns the ways in which the tool misses the target."""
    model, output = scratch / "model.mlir", scratch / "output.mlir"
    model.write_text("module {}\n")
    idle_mib = tool.run(tool.passes, model, output).peak_mib
    misses: list[str] = []
    previous: tuple[int, Sequence[float]] | None = None
    given_up = False
    for size in sizes:
        ops = generate(family, size, model)
        label, where = (family, f"{ops:,}", tool.name), f"{family} at {ops:,} ops"
        try:
            if given_up:
                raise Unfinished("skipped")
            cost = tool.measure(model, output, repeat)
            counts = tool.count_copies_and_allocations(output)
        except Unfinished as reason:
            print_row(*label, str(reason), *[""] * (len(COLUMNS) - 1))
            misses.append(f"{where}: {reason}")
            given_up = True
            continue

        if size <= TARGET_OPS and cost.pass_seconds >= tool.target_seconds:
            misses.append(f"{where}: takes {tool.target_seconds:g} s or more")
        if size <= TARGET_OPS and cost.peak_mib >= TARGET_MIB:
            misses.append(f"{where}: takes {cost.peak_mib:.0f} MiB")
        # The floors are the resolution of the measurements.
        used = (max(cost.pass_seconds, 1e-4), max(cost.peak_mib - idle_mib, 0.1))
        growth = ["", ""]
        if previous:
            ratios = [now / before for now, before in zip(used, previous[1], strict=True)]
            growth = [f"{ratio:.1f}x" for ratio in ratios]
            if max(ratios) > TARGET_GROWTH / 10 * size / previous[0]:
                misses.append(f"{where}: time grows {growth[0]} and memory {growth[1]}")
        previous = size, used
        figures = f"{cost.pass_seconds:.3f}", f"{cost.process_seconds:.2f}", f"{cost.peak_mib:.0f}"
        print_row(*label, *figures, *growth, *(f"{count:,}" for count in counts))
    return misses


def print_header() -> None:
    print_row("Family", "Ops", "Tool", *COLUMNS)
    print("|---" * (3 + len(COLUMNS)) + "|")


def create_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_tool(parser, "exg-opt")
    parser.add_argument("--families", nargs="*", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--sizes", nargs="+", type=positive, default=[1000, 10_000, TARGET_OPS], metavar="OPS")
    parser.add_argument(
        "--timeout", type=positive, default=60, help="the seconds for one run; larger sizes are then skipped (60)"
    )
    parser.add_argument(
        "--repeat", type=positive, default=3, help="report the fastest of so many runs, or of fewer if slow (3)"
    )
    return parser
