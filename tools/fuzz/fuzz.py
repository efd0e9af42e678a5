#!/usr/bin/env python3
"""Runs seeded random programs through the compiler, and prints a shrunk reproducer of each failure.

The exit status is 1 if any program fails. A seed always gives the same program.
"""

import argparse
import multiprocessing
import os
import shutil
import sys
import time
from pathlib import Path

# NumPy's threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from fuzzer.campaign import Campaign
from fuzzer.libraries import PROCESSORS
from fuzzer.routes import find_runner
from fuzzer.settings import SEEDS_PER_SETTING

BUILD = Path(__file__).resolve().parents[2] / "build"
ROUTES = ["mixed", "interp", "cpu", "gpu-sim", "func"]


def seed_range(text: str) -> range:
    first, colon, end = text.partition(":")
    seeds = range(int(first), int(end) if colon else int(first) + 1)
    if not seeds or seeds.start < 0:
        raise ValueError(text)
    return seeds


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seeds", type=seed_range, default="0:1000", help="one seed, or FIRST:END without END (default: 0:1000)")
    add("--route", choices=ROUTES, default="mixed", help="a target, a mix of them, or func for mlir-runner")
    add("--large", action="store_true", help="extents of up to 100, and several threads")
    add("--open", action="store_true", help="open sizes for every seed: one compile, and calls at several sizes")
    add("--data-sizes", action="store_true", help="for every seed, masks, and carries and arms whose sizes change")
    add("--state", action="store_true", help="as --data-sizes, and some inputs and outputs become variables")
    add("--narrow", action="store_true", help="for every seed, quantizing, and products of operands with few bits")
    add("--loops", action="store_true", help="for every seed, loops on small states, or on batches of them")
    add("--cpu", choices=PROCESSORS, default="", help="with --route cpu, compiles objects for this CPU, and calls them")
    add("--resume", type=Path, metavar="FILE", help="skips the seeds that the file lists, and adds those that pass")
    add("--jobs", type=positive, default=1, help="how many processes run at once (default: 1)")
    add("--batch", type=positive, default=SEEDS_PER_SETTING, help="the most programs in one run (default: %(default)s)")
    add("--bin", type=Path, default=os.environ.get("EXG_BIN", BUILD / "bin"), help="the folder of exg's tools")
    add("--keep", type=Path, default=BUILD / "fuzz", help="where reproducers go (default: build/fuzz)")
    add("--max-shrunk", type=int, default=5, help="how many failures to shrink; others are listed (default: 5)")
    add("--stop", action="store_true", help="stop at the first failure, without shrinking it")
    arguments = parser.parse_args()
    for tool in ("exg-run", "exg-opt"):
        if not (arguments.bin / tool).is_file():
            parser.error(f"there is no {tool} in {arguments.bin}")
    opens = arguments.open or arguments.data_sizes or arguments.state
    if arguments.route == "func" and (opens or arguments.narrow):
        parser.error("the func route has no open sizes and no narrow types")
    if arguments.loops and (arguments.route == "func" or opens or arguments.narrow or arguments.large):
        parser.error("--loops needs a target, and small fixed sizes without narrow types")
    if arguments.cpu and (arguments.route != "cpu" or opens):
        parser.error("--cpu needs --route cpu, and fixed sizes")
    if (processor := PROCESSORS.get(arguments.cpu)) and processor.is_foreign:
        for tool in (processor.compiler[0], processor.emulator[0]):
            if not shutil.which(tool):
                parser.error(f"--cpu {arguments.cpu} needs {tool} on PATH")
    if arguments.route == "func" and not find_runner():
        parser.error("the func route needs mlir-runner-22 or mlir-runner on PATH")
    return arguments


def read_passed(path: Path | None, campaign: Campaign) -> set[int]:
    """Each line has the name of a campaign, and then seeds."""
    lines = [line.split() for line in path.read_text().splitlines()] if path and path.exists() else []
    return {int(seed) for words in lines if words[:1] == [campaign.name] for seed in words[1:]}


def note_passed(path: Path, campaign: Campaign, seeds: set[int]) -> None:
    with path.open("a") as file:
        print(campaign.name, *sorted(seeds), file=file)


def main() -> int:
    arguments, start = parse_arguments(), time.monotonic()
    kinds = arguments.large, arguments.open, arguments.data_sizes, arguments.state, arguments.narrow, arguments.loops
    campaign = Campaign(arguments.bin, arguments.route, *kinds, arguments.cpu)
    passed = read_passed(arguments.resume, campaign)
    batches = list(campaign.batches([seed for seed in arguments.seeds if seed not in passed], arguments.batch))
    count, findings = 0, []
    with multiprocessing.Pool(arguments.jobs) as pool:
        for batch, found in zip(batches, pool.imap(campaign.check, batches), strict=True):
            count += len(batch)
            if arguments.resume:
                note_passed(arguments.resume, campaign, set(batch).difference(*(finding.seeds for finding in found)))
            findings += found[:1] if arguments.stop else found
            for finding in found:
                print(f"{finding.name}: {finding.failure.stage}: {finding.failure.symptom}", flush=True)
            if found and arguments.stop:
                break
    seconds = time.monotonic() - start

    # One of each symptom comes before the second of any.
    symptoms = [finding.failure.symptom for finding in findings]
    order = sorted(range(len(findings)), key=lambda k: symptoms[:k].count(symptoms[k]))
    for k in order[: arguments.max_shrunk]:
        print(f"\n{campaign.reproduce(findings[k], arguments.keep, shrinks=not arguments.stop)}", flush=True)
    print(f"{count} programs, {len(findings)} failed, {seconds:.0f} s, {count / seconds:.1f} programs a second")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
