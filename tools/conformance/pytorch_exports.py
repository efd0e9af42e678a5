#!/usr/bin/env python3
"""Exports PyTorch modules to ONNX by both exporters, and compares exg's results with PyTorch's.

    pip install '.[onnx]' onnxruntime onnxscript torch torchvision

The exit status is 1 if an export gives a wrong value or crashes. A refusal is no failure. Nor is an export that does
not mean what its module does, which shows in that ONNX Runtime agrees with exg against PyTorch.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import re
import sys
import traceback
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import exg
import numpy as np
import onnxruntime
from pytorch.exports import EXPORTERS, Export

DEFAULT_FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "exg" / "pytorch"
OUTCOMES = ("agrees", "refused", "not exported", "exported wrongly", "wrong", "crashed")
FAILURES = ("wrong", "crashed")
TIMEOUT_SECONDS = 120


def find_difference(results: Sequence[np.ndarray], references: Sequence[np.ndarray], tolerance: float) -> str | None:
    """Floats may be off by `tolerance` times the largest finite element of their reference. All else must be equal."""
    if len(results) != len(references):
        return f"there are {len(results)} results, not {len(references)}"
    for position, (got, want) in enumerate(zip(results, references, strict=True)):
        if (got.shape, got.dtype) != (want.shape, want.dtype):
            return f"result {position} is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
        if want.dtype.kind == "f":
            limit = tolerance * float(np.abs(want[np.isfinite(want)]).max(initial=0))
            differs = ~np.isclose(got.astype(float), want.astype(float), rtol=0, atol=limit, equal_nan=True)
        else:
            differs = got != want
        if differs.any():
            example = f"{got[differs][0]} for {want[differs][0]}"
            return f"result {position} differs in {differs.sum()} of {want.size} elements, such as {example}"
    return None


def run_onnxruntime(model: Path, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    onnxruntime.set_default_logger_severity(4)  # only fatal errors
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    feeds = {input.name: array for input, array in zip(session.get_inputs(), inputs, strict=True)}
    return list(session.run(None, feeds))


def judge(export: Export, target: str) -> tuple[str, str]:
    """Returns the outcome and its details."""
    if (error := export.error()) is not None:
        return "not exported", error
    inputs, expected = export.arrays()
    try:
        results = exg.compile(export.model, target, threads=1)(*inputs)
    except exg.CompileError as refusal:
        # Any other is the compiler's complaint about what the importer made.
        return "refused" if str(refusal).startswith("cannot import") else "crashed", str(refusal)
    except Exception:
        return "crashed", traceback.format_exc()
    if (difference := find_difference(results, expected, export.tolerance)) is None:
        return "agrees", ""
    try:
        dissent = find_difference(results, run_onnxruntime(export.model, inputs), export.tolerance)
    except Exception as failure:  # ONNX Runtime's errors have no common base
        return "wrong", f"{difference}; ONNX Runtime fails: {failure}"
    if dissent is None:
        return "exported wrongly", difference
    return "wrong", f"{difference}; against ONNX Runtime, {dissent}"


def judge_all(exports: Iterator[Export], target: str) -> Iterator[tuple[Export, str, str]]:
    """Judges in a child process, and replaces it when an export kills it or hangs."""
    while True:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            try:
                for export in exports:
                    yield export, *pool.apply_async(judge, (export, target)).get(TIMEOUT_SECONDS)
                return
            except multiprocessing.TimeoutError:
                yield export, "crashed", "the process died or took too long"


def format_table(counts: Counter[tuple[str, str]], exporters: Sequence[str]) -> str:
    rows = {"": exporters} | {outcome: [str(counts[name, outcome]) for name in exporters] for outcome in OUTCOMES}
    return "\n".join(f"{title:16}" + "".join(f"{cell:>13}" for cell in cells) for title, cells in rows.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="", type=re.compile, help="selects the modules by name")
    parser.add_argument("--exporter", choices=EXPORTERS, help="default: both")
    parser.add_argument("--dir", type=Path, default=DEFAULT_FOLDER, help="keeps the exports (default: %(default)s)")
    parser.add_argument("--refresh", action="store_true", help="exports again, as is needed after a module changes")
    parser.add_argument("--target", default="cpu")
    args = parser.parse_args()

    # The child process loads this file too, and has no use for PyTorch.
    from pytorch.cases import all_cases
    from pytorch.exporting import get_export

    cases = [case for case in all_cases() if args.pattern.search(case.name)]
    if not cases:
        parser.error(f"no module's name matches {args.pattern.pattern!r}")
    exporters = [args.exporter] if args.exporter else EXPORTERS
    exports = (get_export(case, exporter, args.dir, args.refresh) for case in cases for exporter in exporters)
    counts: Counter[tuple[str, str]] = Counter()
    for export, outcome, details in judge_all(exports, args.target):
        counts[export.exporter, outcome] += 1
        if outcome != "agrees":
            print(f"{outcome}: {export.name} by {export.exporter}: {details.strip()}", flush=True)
    print(f"{len(cases)} modules", format_table(counts, exporters), sep="\n")
    return 1 if any(outcome in FAILURES for _, outcome in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
