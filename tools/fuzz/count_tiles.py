#!/usr/bin/env python3
"""Counts the random programs in which the Tile phase builds a loop, and those in which it skips hidden keys."""

import argparse
import os
import subprocess
from pathlib import Path

from fuzz import BUILD, seed_range
from fuzzer.generate import generate
from fuzzer.printer import to_mlir
from fuzzer.settings import settings_for
from fuzzer.tiling import observe_tiling


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seeds", type=seed_range, default="0:1000", help="one seed, or FIRST:END without END (default: 0:1000)")
    add("--large", action="store_true", help="the programs of fuzz.py --large")
    add("--open", action="store_true", help="the programs of fuzz.py --open")
    add("--bin", type=Path, default=os.environ.get("EXG_BIN", BUILD / "bin"), help="the folder of exg-opt")
    arguments = parser.parse_args()

    tilings = []
    for seed in arguments.seeds:
        settings = settings_for(seed, large=arguments.large, opens=arguments.open)
        if settings.has_small_tiles:
            try:
                tilings.append(observe_tiling(arguments.bin, to_mlir(generate(seed, settings)), *settings.flags))
            except subprocess.CalledProcessError:
                print(f"seed-{seed} does not compile")
    loops, skips = sum(tiling.builds_loop for tiling in tilings), sum(tiling.skips_keys for tiling in tilings)
    print(f"{len(arguments.seeds)} programs, {len(tilings)} with small tiles, {loops} with a loop, {skips} skip keys")


if __name__ == "__main__":
    main()
