#!/usr/bin/env python3
"""Times exg-bufferize beside stock One-Shot Bufferize on families of programs, at growing sizes.

Both tools get the same file and one thread.

Pass is the time of the passes and of the verifier after them; Process adds starting, parsing and printing. Growth is
from the size before, in pass time and in peak memory beyond what the tool needs for an empty module. Stock's copies and
allocations are counted after an untimed CSE and canonicalization, which it relies on to drop copies onto themselves.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from compile_time.growth import Tool, Unfinished, create_parser, print_header, run_family

TARGET_SECONDS = 10.0

EXG_PASSES = ["--exg-bufferize"]
STOCK_PASSES = [
    "--eliminate-empty-tensors",
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
]
STOCK_CLEANUP = ["--cse", "--canonicalize"]


def main() -> int:
    parser = create_parser(__doc__)
    parser.add_argument("--mlir-opt", default="mlir-opt-22", help="the stock tool (%(default)s)")
    parser.add_argument("--no-stock", action="store_true", help="run only exg-opt")
    arguments = parser.parse_args()

    exg = Tool("exg", str(arguments.exg_opt), EXG_PASSES, [], arguments.timeout, TARGET_SECONDS)
    stock = Tool("stock", arguments.mlir_opt, STOCK_PASSES, STOCK_CLEANUP, arguments.timeout, TARGET_SECONDS)
    sizes, misses = sorted(set(arguments.sizes)), []
    print_header()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            for family in arguments.families:
                misses += run_family(exg, family, sizes, arguments.repeat, Path(scratch))
                if not arguments.no_stock:
                    run_family(stock, family, sizes, arguments.repeat, Path(scratch))
        except (OSError, Unfinished) as problem:
            sys.exit(f"cannot run the tools: {problem}")
    if misses:
        sys.exit("\n  ".join(["exg misses its target:", *misses]))
    return 0


if __name__ == "__main__":
    sys.exit(main())
