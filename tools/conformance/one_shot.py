#!/usr/bin/env python3
"""Compares exg-to-memref with One-Shot Bufferize and upstream's deallocation, on a folder of MLIR tests.

Each part of a test that mentions one-shot-bufferize is one program. The exit status is 1 if exg refuses a program that
One-Shot accepts, or if its code is wrong, leaks or frees twice. See docs/guide/one-shot.md.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from drop_in.callers import find_functions
from drop_in.execution import Fault, Oracle, Runner
from drop_in.pipelines import Counts, Pipelines, Refused

BUILD = Path(__file__).resolve().parents[2] / "build"
LAYOUTS = {"identity": "identity-layout-map", "strided": "fully-dynamic-layout-map"}


@dataclass(frozen=True)
class Program:
    name: str
    text: str
    encodes_spaces: bool


@dataclass
class Outcome:
    """Of a program that One-Shot accepts."""

    name: str
    stock: Counts
    is_freed_by_stock: bool
    ours: Counts | None = None
    oracles: list[Oracle] = field(default_factory=list)  # One for each function that ran.
    faults: list[str] = field(default_factory=list)


def find_programs(folder: Path) -> Iterator[Program]:
    for path in sorted(folder.rglob("*.mlir")):
        text, line = path.read_text(errors="replace"), 1
        if "one-shot-bufferize" not in text:
            continue
        for part in re.split(r"^// -----", text, flags=re.MULTILINE):
            first = re.search(r"^\s*func\.func (?!private).*?@([\w.]+)", part, re.MULTILINE)
            name = f"{path.relative_to(folder)}:{line}" + (f" @{first[1]}" if first else "")
            # The C runtime has its own main.
            yield Program(name, re.sub(r"@main\b", "@main_", part), "use-encoding-for-memory-space" in text)
            line += part.count("\n")


def execute(pipelines: Pipelines, program: Program, outcome: Outcome) -> None:
    module = pipelines.stock(program.text)
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(pipelines, Path(folder))
        for function in find_functions(pipelines.stock(module, "--mlir-print-op-generic")):
            try:
                if oracle := runner.check(module, function):
                    outcome.oracles.append(oracle)
            except Fault as fault:
                outcome.faults.append(f"@{function.name}: {fault}")


def compare(pipelines: Pipelines, executes: bool, program: Program) -> Outcome | None:
    pipelines = replace(pipelines, encodes_spaces=program.encodes_spaces)
    try:
        buffers = pipelines.one_shot(program.text)
    except Refused:
        return None
    try:
        outcome = Outcome(program.name, pipelines.count(pipelines.deallocate(buffers)), is_freed_by_stock=True)
    except Refused:
        outcome = Outcome(program.name, pipelines.count(buffers), is_freed_by_stock=False)
    try:
        outcome.ours = pipelines.count(pipelines.to_memref(program.text))
    except Refused as refusal:
        outcome.faults.append(f"refused: {str(refusal).strip()[:400]}")
        return outcome
    if executes:
        execute(pipelines, program, outcome)
    return outcome


def report(outcomes: Sequence[Outcome]) -> None:
    pairs = [(outcome.name, outcome.ours, outcome.stock) for outcome in outcomes if outcome.ours]
    for outcome in outcomes:
        for fault in outcome.faults:
            print(f"{outcome.name}: {fault}")
    for name, ours, stock in pairs:
        if ours.copies > stock.copies:
            print(f"{name}: {ours.copies} copies, where One-Shot has {stock.copies}")
    rows = {
        "Accepted": (len(pairs), len(outcomes)),
        "Also deallocated": (len(pairs), sum(outcome.is_freed_by_stock for outcome in outcomes)),
        "Allocations": (sum(a.allocations for _, a, _ in pairs), sum(b.allocations for _, _, b in pairs)),
        "Copies": (sum(a.copies for _, a, _ in pairs), sum(b.copies for _, _, b in pairs)),
        "Programs with more copies than the other": (
            sum(a.copies > b.copies for _, a, b in pairs),
            sum(b.copies > a.copies for _, a, b in pairs),
        ),
    }
    print("| | exg | One-Shot |\n|---|--:|--:|")
    for label, (first, second) in rows.items():
        print(f"| {label} | {first} | {second} |")
    for oracle in Oracle:
        count = sum(outcome.oracles.count(oracle) for outcome in outcomes)
        print(f"{count} functions ran and agree with {oracle.value}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="a folder of tests, which is searched to any depth")
    add("--layout", choices=LAYOUTS, default="identity", help="the layout at function boundaries (default: identity)")
    add("--only", default="", help="a regular expression for the names of the programs to take")
    add("--count-only", action="store_true", help="execute nothing")
    options = parser.parse_args()
    stock = shutil.which("mlir-opt-22") or shutil.which("mlir-opt")
    if not stock:
        sys.exit("mlir-opt is not on PATH")
    programs = [program for program in find_programs(options.folder) if re.search(options.only, program.name)]
    if not programs:
        sys.exit(f"{options.folder} has no such .mlir file that mentions one-shot-bufferize")

    exg = Path(os.environ.get("EXG_BIN", BUILD / "bin"))
    pipelines = Pipelines(exg, Path(stock).resolve().parent, LAYOUTS[options.layout])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(filter(None, pool.map(partial(compare, pipelines, not options.count_only), programs)))
    report(outcomes)
    return 1 if any(outcome.faults for outcome in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
