#!/usr/bin/env python3
"""Compares exg with ONNX Runtime on seeded variants of the operators of ONNX Runtime's own domain.

    pip install '.[onnx]' onnxruntime

Each variant is one node with open sizes. It is compiled once, and called with several sizes. The exit status is 1 if
either side refuses a call, or if an element that the operator specifies is outside the tolerance.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

import exg
import exg.onnx
import onnxruntime
from contrib_cases import OPERATORS, Call, draw

CALLS = 6


def find_fault(calls: Sequence[Call], target: str) -> str | None:
    model, options = calls[0].model(), onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    # Importing first rules out a program that compiles a variant for each call.
    program = exg.compile(exg.onnx.import_model(model, target=target), target=target, threads=1)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    for call in calls:
        feeds = call.feeds()
        error = call.error(program(*feeds.values()), session.run(None, feeds))
        if not error <= call.tolerance:
            return f"call {call.number}, with {call.sizes}, has an error of {error:.1e}"
    return None


def check(op_type: str, seed: int, target: str) -> bool:
    """Prints what is wrong with a variant, and returns whether it passes."""
    calls = draw(op_type, seed, CALLS)
    try:
        fault = find_fault(calls, target)
    except Exception as error:  # ONNX Runtime's errors have no other base
        fault = f"{type(error).__name__}: {error}"
    if fault:
        call = calls[0]
        print(f"{op_type} {seed}: FAILED: {fault}\n  {call.attributes}, {call.shapes} -> {list(call.outputs)}")
    return fault is None


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("operators", nargs="*", metavar="OPERATOR", help=f"default: all of {', '.join(OPERATORS)}")
    parser.add_argument("--seed", type=int, default=0, help="the first seed (default: %(default)s)")
    parser.add_argument("--count", type=int, default=50, help="variants of each operator (default: %(default)s)")
    parser.add_argument("--target", default="cpu", help="default: %(default)s")
    args = parser.parse_args(argv)
    if unknown := [name for name in args.operators if name not in OPERATORS]:
        parser.error(f"there is no operator {unknown[0]!r}, only {', '.join(OPERATORS)}")

    failures = 0
    for op_type in args.operators or OPERATORS:
        passes = sum(check(op_type, seed, args.target) for seed in range(args.seed, args.seed + args.count))
        print(f"{op_type}: {passes} of {args.count} pass", flush=True)
        failures += args.count - passes
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
