#!/usr/bin/env python3
"""Times exg-to-plan on families of programs at growing sizes, and measures the memory of compiling large weights.

The columns are those of bufferize.py. The exit status is 1 if 100,000 ops take 30 s or 2 GB, if ten times the ops cost
over 15 times as much, or if compiling takes over three times the bytes of the weights.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compile_time.growth import Tool, Unfinished, create_parser, print_header, print_row, run_family

TARGET_SECONDS = 30.0
TARGET_WEIGHT_FACTOR = 3.0
WIDTH = 1024
LAYER_BYTES = 4 * WIDTH * WIDTH


def write_perceptron(model: Path, layers: int) -> None:
    """Streams the weights, which are random finite numbers: a child's peak memory starts at this process's."""
    x, w = f"tensor<8x{WIDTH}xf32>", f"tensor<{WIDTH}x{WIDTH}xf32>"
    below_one = bytes(byte & 0xBB for byte in range(256))
    with model.open("w") as file:
        print(f"func.func @main(%x0: {x}) -> {x} {{", file=file)
        for k in range(layers):
            print(f"  %w{k} = arith.constant dense_resource<w{k}> : {w}", file=file)
            print(f"  %y{k} = exg.matmul %x{k}, %w{k} : {x}, {w} -> {x}", file=file)
            print(f"  %x{k + 1} = math.tanh %y{k} : {x}", file=file)
        print(f"  return %x{layers} : {x}\n}}\n{{-# dialect_resources: {{ builtin: {{", file=file)
        for k in range(layers):
            data = os.urandom(LAYER_BYTES).translate(below_one).hex()
            print(f'{"," if k else ""} w{k}: "0x40000000{data}"', file=file)
        print("} } #-}", file=file)


def measure(command: list[str | Path]) -> tuple[float, int]:
    """Returns the seconds and the peak bytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise Unfinished(f"{command[0]} failed with status {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def run_weights(exg_opt: Path, megabytes: int, scratch: Path) -> list[str]:
    """Prints a row for each way of compiling, and returns those that miss the target."""
    layers = -(-megabytes * 10**6 // LAYER_BYTES)
    text, bytecode = scratch / "weights.mlir", scratch / "weights.mlirbc"
    write_perceptron(text, layers)
    measure([exg_opt, text, "--emit-bytecode", "-o", bytecode])
    _, idle = measure([exg_opt, os.devnull])
    print_row("Weights (MB)", "From", "To", "Seconds", "Peak (MB)")
    print("|---" * 5 + "|")
    weights, misses = layers * LAYER_BYTES, []
    outputs: dict[str, list[str | Path]] = {
        "a plan": [exg_opt, "--exg-to-plan", "--emit-bytecode", "-o", scratch / "plan.mlirbc"],
        "an object file": [exg_opt.with_name("exg-compile"), "-o", scratch / "model.o"],
        "a shared library": [exg_opt.with_name("exg-compile"), "-o", scratch / "model.so"],
    }
    for source, model in (("bytecode", bytecode), ("text", text)):
        for output, command in outputs.items():
            seconds, peak = measure([*command, model])
            print_row(f"{weights / 1e6:,.0f}", source, output, f"{seconds:.1f}", f"{peak / 1e6:,.0f}")
            # The tools themselves count only where the weights outweigh them.
            if peak > TARGET_WEIGHT_FACTOR * max(weights, 2 * idle):
                misses.append(f"from {source} to {output}: takes {peak / weights:.1f} times the weights")
    return misses


def main() -> int:
    parser = create_parser(__doc__)
    parser.add_argument("--weights", type=int, default=1000, metavar="MB", help="0 skips that part (%(default)s)")
    arguments = parser.parse_args()

    exg = Tool("exg", str(arguments.exg_opt), ["--exg-to-plan"], [], arguments.timeout, TARGET_SECONDS)
    misses = []
    print_header()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for family in arguments.families:
                misses += run_family(exg, family, sorted(set(arguments.sizes)), arguments.repeat, Path(scratch))
            if arguments.weights > 0:
                print()
                misses += run_weights(arguments.exg_opt, arguments.weights, Path(scratch))
        except (OSError, Unfinished) as problem:
            sys.exit(f"cannot run the tools: {problem}")
    if misses:
        sys.exit("\n  ".join(["exg misses its target:", *misses]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
