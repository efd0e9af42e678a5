#!/usr/bin/env python3
"""Checks exg's code on a GPU, and times it beside PyTorch and JAX. The GPU's machine needs no MLIR.

    gpu.py pack OUT_DIR [NAME…]   compiles the cases into OUT_DIR/part1, part2, …; a benchmark's reference needs jax
    gpu.py check [PART…]          runs parts, by default the one that holds this script
    gpu.py table FILE.json…       prints one table from the --json files of several checks

A benchmark's NAME may carry sizes, as in lstm:steps=2560,width=96. All engines compute in f32 without TF32, with their
inputs and outputs on the device. A time is the median of calls that each wait for the device. The exit status is 1 if
any value is wrong, or if exg or a sanitizer does not pass.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from on_gpu.cases import CORRECTNESS
from on_gpu.cases.sources import benchmark
from on_gpu.engines import PEERS, Outcome, Packed, Verdict
from on_gpu.library import DRIVER_VARIABLE
from on_gpu.table import Row, cell, print_table
from programs.definitions import PROGRAMS
from programs.specs import parse

HERE = Path(__file__).resolve().parent
SCRIPTS = ("gpu.py", "on_gpu/**/*.py", "programs/*.py")
SIMULATOR = "libExgSimulatedCuda.so"

PART_BYTES = 59 << 20  # under 60 MiB, also with what a check leaves in the part
PART_BENCHMARKS = 3  # the peers take minutes to compile each, and a part should be done in ten

SANITIZERS = ("memcheck", "racecheck", "initcheck", "synccheck")
FINDING_STATUS = 86
# Warnings, such as racecheck's, show in the summary only.
CLEAN_SUMMARY = re.compile(r"SUMMARY: 0 (errors|hazards)")
LOG_LINES = 20


def is_benchmark(packed: Packed) -> bool:
    return parse(packed.spec)[0] in PROGRAMS


def total_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def compile_case(spec: str, scratch: Path, tools: Path, target: str) -> Packed | None:
    """Gives None if the compiler fails, which has then said why."""
    text, case, flags = CORRECTNESS[spec]() if spec in CORRECTNESS else benchmark(spec)
    name = re.sub(r"\W", "_", spec)
    packed = Packed(scratch / name, spec, simulated=target == "gpu-sim")
    packed.folder.mkdir()
    model = packed.folder / "model.mlir"
    model.write_text(text)
    flags = [*flags, f"--target={target}", "-o", packed.library.name, f"--report={name}.json"]
    if subprocess.run([tools / "exg-compile", model.name, *flags], cwd=packed.folder, check=False).returncode:
        return None
    if is_benchmark(packed):
        model.unlink()  # its weights take twice the space of the library's
    case.save(packed.folder)
    packed.save()
    return packed


def divide(cases: Sequence[Packed], room: int) -> list[list[Packed]]:
    """Puts each case, largest first, in the first part that it fits."""
    sizes = {case: total_bytes(case.folder) for case in cases}

    def fits(part: Sequence[Packed]) -> bool:
        return sum(sizes[case] for case in part) <= room and sum(map(is_benchmark, part)) <= PART_BENCHMARKS

    parts: list[list[Packed]] = []
    for case in sorted(cases, key=sizes.__getitem__, reverse=True):
        if not fits([case]):
            raise SystemExit(f"{case.spec} takes {sizes[case]:,} bytes, and a part has room for {room:,}")
        if part := next((part for part in parts if fits([*part, case])), None):
            part.append(case)
        else:
            parts.append([case])
    return parts


def pack(out: Path, specs: Sequence[str], tools: Path, target: str) -> bool:
    if unknown := [spec for spec in specs if spec not in CORRECTNESS and spec.partition(":")[0] not in PROGRAMS]:
        raise SystemExit(f"no case is named {unknown[0]}; there are {', '.join([*PROGRAMS, *CORRECTNESS])}")
    if not (tools / "exg-compile").exists():
        raise SystemExit(f"there is no exg-compile in {tools}")
    if any(out.glob("part*")):
        raise SystemExit(f"{out} already holds parts")
    shared = {path: path.relative_to(HERE) for pattern in SCRIPTS for path in HERE.glob(pattern)}
    if target == "gpu-sim":
        shared[tools.parent / "lib" / SIMULATOR] = Path(SIMULATOR)

    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        cases = {spec: compile_case(spec, Path(scratch), tools, target) for spec in dict.fromkeys(specs)}
        room = PART_BYTES - sum(path.stat().st_size for path in shared)
        for number, part in enumerate(divide([case for case in cases.values() if case], room), 1):
            folder = out / f"part{number}"
            folder.mkdir()
            for path, name in shared.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, folder / name)
            for case in part:
                shutil.move(case.folder, folder)
            print(f"{folder}: {total_bytes(folder) / 2**20:.1f} MiB: {' '.join(case.spec for case in part)}")
    if failed := [spec for spec, case in cases.items() if not case]:
        print(f"left out, as exg-compile failed: {' '.join(failed)}", file=sys.stderr)
    return not failed


def run_limited(command: Sequence[str | Path], environment: dict[str, str], limit: float) -> tuple[int | None, str]:
    """Gives the exit status, or None if the time ran out, and the output."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # A group of its own lets its children, such as PyTorch's compile workers, be ended with it.
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment, process_group=0
        )
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        log.seek(0)
        return status, log.read()


def run_isolated(
    case: Packed, engine: str, flags: Sequence[str], limit: float, wrapper: Sequence[str] = ()
) -> tuple[Outcome, str]:
    """Runs an engine in a fresh process. Also gives what that printed."""
    python_path = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"NVIDIA_TF32_OVERRIDE": "0", "PYTHONPATH": python_path}
    if case.simulated:
        environment[DRIVER_VARIABLE] = str(case.folder.parent / SIMULATOR)
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch) / "outcome.json"
        # With -P, no file of the current folder can hide a module.
        worker: list[str | Path] = [sys.executable, "-P", "-m", "on_gpu.engines", engine, case.folder, result]
        status, log = run_limited([*wrapper, *worker, *flags], environment, limit)
        if status is None:
            return Outcome(Verdict.TIMEOUT, f"not done after {limit:g} seconds"), log
        if status != 0 or not result.exists():
            lines = [f"exit status {status}", *log.strip().splitlines()[-LOG_LINES:]]
            return Outcome(Verdict.FAILED, "\n".join(lines)), log
        return Outcome(**json.loads(result.read_text())), log


def sanitize(case: Packed, limit: float, tool: str) -> Outcome:
    program = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    if not program:
        return Outcome(Verdict.MISSING, "compute-sanitizer is not on the PATH")
    wrapper = [program, "--tool", tool, "--error-exitcode", str(FINDING_STATUS)]
    outcome, log = run_isolated(case, "exg", ["--sanitized"], limit, wrapper)
    lines = log.strip().splitlines()
    summary = next((line for line in lines if "SUMMARY:" in line), None)
    if summary and not CLEAN_SUMMARY.search(summary):
        # The first finding is the one to read.
        return Outcome(Verdict.FINDING, "\n".join([*lines[: min(lines.index(summary), LOG_LINES)], summary]))
    if not summary and outcome.verdict == Verdict.OK:
        return replace(outcome, verdict=Verdict.FAILED, detail="compute-sanitizer printed no summary")
    return outcome


def sanitizer_runs(cases: Sequence[Packed], limit: float) -> Iterator[tuple[Packed, str, Outcome]]:
    with ThreadPoolExecutor(len(SANITIZERS)) as pool:
        for case in cases:
            for tool, outcome in zip(SANITIZERS, pool.map(partial(sanitize, case, limit), SANITIZERS), strict=True):
                yield case, tool, outcome


def engine_runs(cases: Sequence[Packed], peers: Sequence[str], limit: float) -> Iterator[tuple[Packed, str, Outcome]]:
    """exg comes first and the slowest peers last, so that a check that is cut short has lost the least."""
    for engine in ("exg", *peers):
        for case in cases:
            if engine == "exg" or is_benchmark(case):
                timed = peers and is_benchmark(case) and not case.simulated
                yield case, engine, run_isolated(case, engine, ["--timed"] if timed else [], limit)[0]


def find_cases(parts: Sequence[Path], only: Sequence[str]) -> list[Packed]:
    cases = []
    for part in parts:
        if not (found := Packed.find(part)):
            raise SystemExit(f"{part} is not a part made by `gpu.py pack`")
        cases += found
    specs = [case.spec for case in cases]
    if len(set(specs)) != len(specs):
        raise SystemExit("a case is in more than one of these parts")
    if unknown := set(only) - set(specs):
        raise SystemExit(f"no case is named {min(unknown)}; there are {', '.join(specs)}")
    return [case for case in cases if not only or case.spec in only]


def conclude(rows: dict[str, Row]) -> bool:
    print_table(rows)
    passed = all(
        outcome.verdict == Verdict.OK or (engine in PEERS and outcome.verdict != Verdict.WRONG)
        for row in rows.values()
        for engine, outcome in row.items()
    )
    print("PASSED" if passed else "FAILED")
    return passed


def check(runs: Iterator[tuple[Packed, str, Outcome]], json_file: Path | None) -> bool:
    rows: dict[str, Row] = {}
    for case, engine, outcome in runs:
        rows.setdefault(case.spec, {})[engine] = outcome
        print(": ".join(filter(None, [f"{case.spec}, {engine}", cell(outcome), outcome.detail])), flush=True)
        if json_file:
            # An interrupted run must leave the rows so far.
            unfinished = json_file.with_suffix(".tmp")
            unfinished.write_text(json.dumps(rows, default=asdict, indent=2) + "\n")
            unfinished.replace(json_file)
    return conclude(rows)


def table(files: Sequence[Path]) -> bool:
    """A case that is in several files has the row of the last, so no ratio mixes two machines."""
    try:
        saved = {spec: row for file in files for spec, row in json.loads(file.read_text()).items()}
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read the results: {error}")
    return conclude({spec: {engine: Outcome(**row[engine]) for engine in row} for spec, row in saved.items()})


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("pack")
    command.add_argument("out", type=Path, metavar="OUT_DIR")
    command.add_argument("names", nargs="*", default=[*PROGRAMS, *CORRECTNESS], metavar="NAME")
    command.add_argument("--bin", type=Path, default=Path("build/bin"), help="the folder of exg-compile")
    command.add_argument("--target", choices=["cuda", "gpu-sim"], default="cuda")

    command = commands.add_parser("check")
    command.add_argument("parts", type=Path, nargs="*", default=[HERE], metavar="PART")
    command.add_argument("--only", nargs="+", default=[], metavar="NAME", help="run only these cases")
    command.add_argument("--json", type=Path, metavar="FILE", help="write the outcomes, as they come")
    command.add_argument("--limit", type=float, default=120, metavar="SECONDS", help="for one engine on one case")
    mode = command.add_mutually_exclusive_group()
    mode.add_argument("--no-peers", action="store_true", help="check exg's values, and time nothing")
    mode.add_argument("--sanitize", action="store_true", help="check exg's values under compute-sanitizer's tools")

    command = commands.add_parser("table")
    command.add_argument("files", type=Path, nargs="+", metavar="FILE.json")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    if args.command == "pack":
        passed = pack(args.out, args.names, args.bin.resolve(), args.target)
    elif args.command == "table":
        passed = table(args.files)
    else:
        cases, peers = find_cases(args.parts, args.only), () if args.no_peers else PEERS
        runs = sanitizer_runs(cases, args.limit) if args.sanitize else engine_runs(cases, peers, args.limit)
        passed = check(runs, args.json)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
