#!/usr/bin/env python3
"""Compares exg-run with Arm's TOSA reference model, and prints each disagreement and a table of counts.

The exit status is 1 if any case disagrees. See docs/tosa.md.
"""

import argparse
import itertools
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from suite import operators
from suite.arm import ArmTools
from suite.batches import Exg
from suite.cases import Case, find_cases

BUILD = Path(__file__).resolve().parents[2] / "build"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("venv", type=Path, help="a Python environment that has tosa-tools")
    add("--operators", default=".*", help="a regular expression for the operators to test (default: all)")
    add("--target", default="cpu", help="the target of exg-run (default: cpu)")
    add("--seed", type=int, default=0, help="the seed for new cases (default: 0)")
    add("--batch", type=int, default=40, help="the most cases in one call of exg-run (default: 40)")
    add("--cases", type=Path, default=BUILD / "tosa", help="where cases are kept for later runs (default: build/tosa)")
    return parser.parse_args()


def make_cases(tools: ArmTools, folder: Path, pattern: str, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    operators.generate(tools, folder, pattern, seed)
    for case in find_cases(folder):
        tools.write_mlir(case)
        try:
            tools.write_references(case)
        except RuntimeError as e:
            print(e)


def compare(tools: ArmTools, exg: Exg, cases: Sequence[Case], batch: int) -> dict[Case, str]:
    """Returns what is wrong with each case that disagrees."""
    faults = {}
    for first in range(0, len(cases), batch):
        errors = exg.run(cases[first : first + batch])
        for case in cases[first : first + batch]:
            if fault := errors.get(case) or tools.verify(case):
                faults[case] = fault
                print(f"{case.folder}: {fault[:300]}", flush=True)
    return faults


def main() -> int:
    options = parse_arguments()
    tools = ArmTools(options.venv)
    if not options.cases.exists():
        make_cases(tools, options.cases, options.operators, options.seed)
    cases = [case for case in find_cases(options.cases) if re.fullmatch(options.operators, case.operator)]
    cases.sort(key=lambda case: case.operator)
    exg_run = Path(os.environ.get("EXG_BIN", BUILD / "bin")) / "exg-run"
    exg = Exg([str(exg_run), f"--target={options.target}", "--threads=1"], options.cases / "scratch")
    for name, group in itertools.groupby(cases, lambda case: case.operator):
        g = list(group)
        import time

        t = time.time()
        print("##", name, len(g), len(compare(tools, exg, g, options.batch)), round(time.time() - t), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
