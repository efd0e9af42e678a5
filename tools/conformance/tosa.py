#!/usr/bin/env python3
"""Compares exg-run with Arm's TOSA reference model, and prints each disagreement and a table of counts.

The exit status is 1 if any case disagrees. See docs/guide/tosa.md.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from suite import graphs, operators
from suite.arm import ArmTools
from suite.batches import Exg
from suite.cases import Case, find_cases
from suite.table import format_table, update_page

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = REPOSITORY / "build"
CORES = len(os.sched_getaffinity(0))


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("venv", type=Path, help="a Python environment that has tosa-tools")
    add("--operators", default=".*", help="a regular expression for the operators to run (default: all)")
    add("--target", default="cpu", help="the target of exg-run (default: cpu)")
    add("--seed", type=int, default=0, help="the seed of the cases (default: 0)")
    add("--jobs", type=positive, default=CORES, help="the programs run at once (default: one for each core)")
    add("--batch", type=positive, default=40, help="the most cases in one call of exg-run (default: 40)")
    add("--cases", type=Path, default=BUILD / "tosa", help="where cases are kept for later runs (default: build/tosa)")
    add("--update-docs", action="store_true", help="also write the table into docs/guide/tosa.md")
    options = parser.parse_args()
    if options.update_docs and (options.seed or options.operators != parser.get_default("operators")):
        parser.error("--update-docs needs all operators and the default seed")
    return options


def make_cases(tools: ArmTools, folder: Path, seed: int, pool: Executor) -> None:
    """Fills `folder` with the cases, unless an earlier run has."""
    finished = folder / "finished"
    if finished.exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    graphs.generate(tools, folder, seed)
    operators.generate(tools, folder, seed, pool)
    finished.touch()


def find_faults(tools: ArmTools, exg: Exg, batch: Sequence[Case]) -> dict[Case, str]:
    for case in batch:
        tools.prepare(case)
    errors = exg.run(batch)
    return {case: fault for case in batch if (fault := errors.get(case) or tools.verify(case))}


def find_faulty(tools: ArmTools, exg: Exg, cases: Sequence[Case], batch: int, pool: Executor) -> set[Case]:
    batches = [cases[first : first + batch] for first in range(0, len(cases), batch)]
    faulty = set()
    for faults in pool.map(lambda batch: find_faults(tools, exg, batch), batches):
        for case, fault in faults.items():
            faulty.add(case)
            print(f"{case.folder}: {fault[:400]}", flush=True)
    return faulty


def main() -> int:
    options = parse_arguments()
    tools = ArmTools(options.venv)
    folder = options.cases / f"seed{options.seed}"
    exg_run = Path(os.environ.get("EXG_BIN", BUILD / "bin")) / "exg-run"
    exg = Exg([str(exg_run), f"--target={options.target}"])
    with ThreadPoolExecutor(options.jobs) as pool:
        make_cases(tools, folder, options.seed, pool)
        cases = [case for case in find_cases(folder) if re.fullmatch(options.operators, case.operator)]
        if not cases:
            sys.exit(f"no operator matches '{options.operators}'")
        faulty = find_faulty(tools, exg, cases, options.batch, pool)

    table = format_table(cases, faulty)
    print(table, end="")
    if options.update_docs:
        update_page(REPOSITORY / "docs" / "guide" / "tosa.md", table)
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
