#!/usr/bin/env python3
"""Counts what decides the speed of exg's code on a GPU. It needs no GPU, and measures no time.

Each program runs once on the simulator, which must give the right values, and goes through ptxas for sm_80 and sm_90.
A benchmark program's reference needs jax, and its NAME may carry sizes, as in lstm:steps=2560,width=96.

    Sectors / needed     the worst of the kernels with at least 5% of the program's sectors; the goal is 1.25
    Bytes in one block   the most that one run of a one-block kernel moves; the goal is under a million f32
    Spilled bytes        the most of any kernel; the goal is 0
    Resident blocks      the fewest that the registers let share a multiprocessor; the goal is 2, but for lone blocks

The exit status is 1 if a program fails or gives wrong values.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import exg
from compile_time.growth import print_row
from harness.arguments import positive
from harness.processes import Failure, Worker, run_command
from on_gpu.calls import WrongResult, compare_results
from on_gpu.cases.sources import Source, benchmark
from on_gpu.goals import HEADINGS, Figures
from on_gpu.kinds import ASSEMBLED_ONLY, scaled_kinds, scaled_programs
from on_gpu.registers import Usage, assemble, find_ptxas
from programs.definitions import PROGRAMS
from programs.specs import check_spec


def sources(scale: float) -> dict[str, Callable[[], Source]]:
    return scaled_programs(scale) | scaled_kinds(scale)


def to_ptx(text: str) -> str:
    module = exg.Module.parse(text)
    module.run("exg-to-gpu")
    escaped = str(module).partition('@exg_device_image("')[2].partition('\\00"')[0]
    return re.sub(r"\\([0-9A-F]{2})", lambda match: chr(int(match[1], 16)), escaped)


def measure(name: str, scale: float, ptxas: str) -> Figures:
    if name in ASSEMBLED_ONLY:
        return Figures([], {}, assemble(ptxas, to_ptx(ASSEMBLED_ONLY[name])))
    source = sources(scale).get(name, partial(benchmark, name))()
    (call,) = source.case.calls
    program = exg.compile(source.text, target="gpu-sim", profile=True)
    try:
        compare_results(program(*call.inputs), call, source.case.tolerance, "on the simulator")
    except WrongResult as wrong:
        raise Failure("wrong", str(wrong)) from None
    return Figures(program.report["kernels"], program.report["counts"], assemble(ptxas, to_ptx(source.text)))


class Results:
    """The figures so far, by name. A file keeps them for the next run, unless that has another scale."""

    def __init__(self, file: Path | None, scale: float) -> None:
        self._file, self._scale = file, scale
        self.figures: dict[str, Figures] = {}
        if file and file.exists():
            try:
                self._load(json.loads(file.read_text()))
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                raise SystemExit(f"cannot resume from {file}: {error}; name another file") from None
        self.save()

    def save(self) -> None:
        if not self._file:
            return
        # An interrupted run must leave the rows so far.
        unfinished = self._file.with_name(f"{self._file.name}.tmp")
        try:
            unfinished.write_text(json.dumps({"scale": self._scale, "rows": self.figures}, default=asdict, indent=2))
            unfinished.replace(self._file)
        except OSError as error:
            raise SystemExit(f"cannot write {self._file}: {error.strerror}") from None

    def _load(self, saved: dict[str, Any]) -> None:
        if saved["scale"] != self._scale:
            raise ValueError(f"its scale is {saved['scale']}")
        for name, row in saved["rows"].items():
            self.figures[name] = Figures(row["kernels"], row["counts"], [Usage(**usage) for usage in row["usages"]])


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add, kinds = parser.add_argument, [*scaled_kinds(1), *ASSEMBLED_ONLY]
    add("names", nargs="*", default=[], metavar="NAME", help=f"default: all of {', '.join([*PROGRAMS, *kinds])}")
    add("--json", type=Path, metavar="FILE", help="keep the figures here as they come, and skip those that it has")
    add("--again", action="store_true", help="measure also the programs that FILE has")
    add("--scale", type=float, default=1.0, help="multiplies the elements of a kind, and one size of a program")
    add("--limit", type=positive, default=1800, metavar="SECONDS", help="for one program (default: %(default)s)")
    add("--verbose", action="store_true", help="list the kernels that miss a goal")
    args = parser.parse_intermixed_args(argv)
    if not 0 < args.scale < math.inf:
        parser.error("--scale must be a positive number")
    for name in args.names:
        check_spec(parser, name, kinds)
    args.names = list(dict.fromkeys(args.names or [*PROGRAMS, *kinds]))
    return args


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    if not (ptxas := find_ptxas()):
        raise SystemExit("there is no ptxas; set CUDA_ROOT to a CUDA toolkit")
    results = Results(args.json, args.scale)
    failures, misses = [], {}
    print_row("Program", *HEADINGS, "Goals")
    print(f"|---|{'--:|' * len(HEADINGS)}---|")
    for name in args.names:
        if args.again or name not in results.figures:
            try:
                with contextlib.closing(Worker(args.limit)) as worker:
                    results.figures[name] = worker.call(measure, name, args.scale, ptxas)
            except Failure as failure:
                results.figures.pop(name, None)
                failures.append(": ".join([name, *failure.args]))
                print_row(name, *[""] * len(HEADINGS), failure.args[0])
                continue
            finally:
                results.save()
        misses[name] = results.figures[name].misses()
        print_row(name, *results.figures[name].cells(), "missed" if misses[name] else "met")
    met = sum(not lines for lines in misses.values())
    details = [f"{name}: {line}" for name, lines in misses.items() for line in lines] if args.verbose else []
    print("", *details, *failures, f"{met} of {len(args.names)} programs meet all goals.", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    run_command(main)
