#!/usr/bin/env python3
"""Runs seeded random chains of windows under tight memory limits, and leaves a shrunk reproducer of each failure.

The exit status is 1 if any chain fails. A seed always gives the same chain.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import signal
import statistics
import sys
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).resolve().parents[2] / "python"))

import numpy as np
from fuzz import BUILD, seed_range
from fuzzer.routes import Failed
from windows.chain import Chain, build, draw_chain
from windows.trial import Arenas, Trial

TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Fault:
    symptom: str
    details: str = ""


def send_outcome(chain: Chain, connection: Connection) -> None:
    signal.alarm(TIMEOUT_SECONDS)
    trial = Trial(chain)
    try:
        connection.send(trial.check())
    except Failed as failed:
        symptom, details = failed.args
        connection.send(Fault(symptom, f"With {trial.settings}:\n{details}"))


def attempt(chain: Chain) -> Arenas | Fault:
    """Uses a process of its own, since the compiler or its code may crash or hang."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=send_outcome, args=(chain, theirs))
    process.start()
    theirs.close()
    try:
        outcome: Arenas | Fault = ours.recv()
    except EOFError:
        process.join()
        return Fault("timeout" if process.exitcode == -signal.SIGALRM else f"exit status {process.exitcode}")
    process.join()
    return outcome


def shrink(chain: Chain, fault: Fault) -> tuple[Chain, Fault]:
    for simpler in chain.simplifications():
        if isinstance(outcome := attempt(simpler), Fault) and outcome.symptom == fault.symptom:
            return shrink(simpler, outcome)
    return chain, fault


def keep(chain: Chain, fault: Fault, folder: Path) -> None:
    """Leaves the program, and the inputs of its first call."""
    folder.mkdir(parents=True, exist_ok=True)
    module, calls = build(chain)
    module.save(folder / "model.mlir")
    np.savez(folder / "inputs.npz", *calls[0])
    print(f"\n{folder}: {fault.symptom}\n{chain}\non {chain.target}, threads={chain.threads}", flush=True)
    print(*fault.details.splitlines()[:12], sep="\n", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seeds", type=seed_range, default="0:200", help="one seed, or FIRST:END without END (default: 0:200)")
    add("--resume", type=Path, metavar="FILE", help="skips the seeds that the file lists, and adds those that pass")
    add("--keep", type=Path, default=BUILD / "fuzz", help="where reproducers go (default: build/fuzz)")
    add("--max-shrunk", type=int, default=5, help="how many failures to shrink; others are listed (default: 5)")
    return parser.parse_args()


def main() -> int:
    arguments, start = parse_arguments(), time.monotonic()
    record = arguments.resume or Path(os.devnull)
    passed = set(map(int, record.read_text().split())) if record.exists() else set()
    arenas, faults = [], []
    with record.open("a") as file:
        for chain in (draw_chain(seed) for seed in arguments.seeds if seed not in passed):
            if isinstance(outcome := attempt(chain), Fault):
                faults.append((chain, outcome))
                print(f"seed-{chain.seed}: {outcome.symptom}", flush=True)
            else:
                arenas.append(outcome)
                print(chain.seed, file=file, flush=True)
    seconds = time.monotonic() - start

    # One of each symptom comes before the second of any.
    symptoms = [fault.symptom for _, fault in faults]
    for k in sorted(range(len(faults)), key=lambda k: symptoms[:k].count(symptoms[k]))[: arguments.max_shrunk]:
        chain, fault = shrink(*faults[k])
        keep(chain, fault, arguments.keep / f"chain-{chain.seed}")
    print(f"{len(arenas) + len(faults)} chains, {len(faults)} failed, {seconds:.0f} s")
    if shares := [each.smallest / each.unlimited for each in arenas if each.smallest < each.unlimited]:
        print(f"{len(shares)} went below the unlimited arena, to a median of {statistics.median(shares):.0%} of it")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
