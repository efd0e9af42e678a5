#!/usr/bin/env python3
"""Runs the interpreter tests and the testdata of openxla/stablehlo, and prints each fault and a table of counts.

The exit status is 1 if a result is wrong, or if exg fails in another way than by naming what it refuses. See
docs/guide/stablehlo.md.
"""

import argparse
import json
import multiprocessing
import re
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import exg
import exg.stablehlo
from exg._options import TARGETS
from stablehlo_suite.cases import FOLDERS, Case, find_cases
from stablehlo_suite.checks import Array, differs_by_rounding
from stablehlo_suite.programs import NoTest, Program, prepare

# What each verdict says, in the order of the table.
VERDICTS = {
    "passed": "Pass",
    "wrong": "Wrong",
    "failed": "Fail",
    "refused": "Op refused",
    "foreign": "Type refused",
    "inexact": "Inexact",
    "empty": "Nothing to compare",
}
FAULTS = ("wrong", "failed")
SECONDS_PER_CASE = 300
CRASH = ("failed", f"it crashes, or takes more than {SECONDS_PER_CASE} seconds")
# A crash in the compiler must end only one case.
PROCESSES = multiprocessing.get_context("forkserver")


class Outcome(NamedTuple):
    verdict: str
    detail: str = ""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("path", type=Path, help="a checkout of openxla/stablehlo")
    add("--target", choices=TARGETS, default="cpu", help="where the programs run (default: cpu)")
    add("--filter", default="", help="a regular expression that the path of a test must contain")
    add("--every", type=int, default=1, metavar="N", help="runs only every Nth test")
    add("--jobs", type=int, default=1, help="the tests that run at once (default: 1)")
    add("--constants", action="store_true", help="leaves the inputs as constants, which the compiler then folds")
    add("--log", type=Path, help="a file that gets each outcome; tests that have passed there are not run again")
    add("--verbose", action="store_true", help="also prints the tests that are refused or have nothing to compare")
    options = parser.parse_args()
    if min(options.every, options.jobs) < 1:
        parser.error("--every and --jobs must be positive")
    return options


def judge(case: Case, program: Program, target: str) -> Outcome:
    try:
        module = exg.stablehlo.import_module(program.text)
    except exg.CompileError as error:
        if not str(error).startswith("cannot import"):
            raise
        return Outcome("foreign" if "exg has no such type" in str(error) else "refused", str(error).partition("\n")[2])
    if not program.checks:
        return Outcome("empty", "it has no checks")
    results = exg.compile(module, target, threads=1)(*program.inputs)
    if not (fault := find_fault(program, results)):
        return Outcome("passed")
    if all(
        differs_by_rounding(result, expected) for result, (_, expected) in zip(results, program.checks, strict=True)
    ):
        if excuse := case.find_excuse():
            return Outcome("inexact", f"{fault} (upstream disables it: {excuse})")
        # Compiled code may reorder sums and fuse them with products, and the interpreter sums in f64.
        other = "cpu" if target == "interp" else "interp"
        if not find_fault(program, exg.compile(module, other, threads=1)(*program.inputs)):
            return Outcome("inexact", f"{fault} (it passes on {other})")
    return Outcome("wrong", fault)


def find_fault(program: Program, results: Sequence[Array]) -> str | None:
    for position, (result, (check, expected)) in enumerate(zip(results, program.checks, strict=True)):
        if fault := check.find_fault(result, expected):
            return f"check {position}: {fault}"
    return None


def judge_and_send(pipe: Connection, case: Case, target: str, keeps_constants: bool) -> None:
    """The last outcome that is sent counts, so each step first says what a crash in it would mean."""
    try:
        if "check" not in (text := case.read()):
            pipe.send(("empty", "the reference interpreter crashes on it"))
        program = prepare(text, keeps_constants=keeps_constants)
        pipe.send(CRASH)
        pipe.send(tuple(judge(case, program, target)))
    except NoTest as reason:
        pipe.send(("empty", str(reason)))
    except Exception as error:
        pipe.send(("failed", f"{type(error).__name__}: {error}"))


def judge_apart(case: Case, options: argparse.Namespace) -> Outcome:
    receiver, sender = PROCESSES.Pipe(duplex=False)
    process = PROCESSES.Process(target=judge_and_send, args=(sender, case, options.target, options.constants))
    process.start()
    sender.close()
    outcome = Outcome(*CRASH)
    with suppress(EOFError):
        while receiver.poll(SECONDS_PER_CASE):
            outcome = Outcome(*receiver.recv())
    process.kill()
    process.join()
    return outcome


def read_passed(log: Path | None, settings: str) -> set[str]:
    lines = log.read_text().splitlines() if log and log.exists() else []
    records = (json.loads(line) for line in lines if line.endswith("}"))
    return {record["name"] for record in records if (record["settings"], record["verdict"]) == (settings, "passed")}


def format_table(counts: Counter[tuple[str, str]]) -> str:
    rows = [["Folder", "Tests", *VERDICTS.values()], ["---", *["--:"] * (len(VERDICTS) + 1)]]
    for group in dict.fromkeys(group for group, _ in counts):
        numbers = [counts[group, verdict] for verdict in VERDICTS]
        rows.append([f"`{group}`", *(f"{number:,}" for number in (sum(numbers), *numbers))])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> int:
    options = parse_arguments()
    root = options.path / "stablehlo" if (options.path / "stablehlo").is_dir() else options.path
    cases = [case for case in find_cases(root) if re.search(options.filter, case.name)][:: options.every]
    if not cases:
        sys.exit(f"{root} has no test in {' or '.join(FOLDERS)} that matches '{options.filter}'")
    settings = options.target + " --constants" * options.constants
    passed = read_passed(options.log, settings)
    PROCESSES.set_forkserver_preload(["__main__", "exg.stablehlo", "stablehlo_suite.programs"])
    counts: Counter[tuple[str, str]] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(
            lambda case: Outcome("passed") if case.name in passed else judge_apart(case, options), cases
        )
        for case, (verdict, detail) in zip(cases, outcomes, strict=True):
            counts[case.group, verdict] += 1
            if verdict in (*FAULTS, "inexact") or (options.verbose and verdict != "passed"):
                print(f"{case.name}: {verdict}: {' '.join(detail.split())[:400]}", flush=True)
            if options.log and case.name not in passed:
                with options.log.open("a") as log:
                    record = {"name": case.name, "settings": settings, "verdict": verdict, "detail": detail}
                    print(json.dumps(record), file=log)
    print(format_table(counts))
    return 1 if any(verdict in FAULTS for _, verdict in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
