#!/usr/bin/env python3
"""Runs libFuzzer on the parsers, in the build that `tools/check.sh --sanitize` leaves.

The exit status is 1 after a finding, whose input is kept beside the corpus.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import seeds

IN_CPP = {"ops": seeds.ops, "npy": seeds.npy, "zip": seeds.npz, "csv": seeds.csv}
SEEDS = IN_CPP | {"variables": seeds.variables, "onnx": seeds.onnx, "tflite": seeds.tflite}
BUILD = seeds.REPOSITORY / "build"
TOOLS = BUILD / "sanitize" / "bin"


def fuzz(parser: str, seconds: int) -> bool:
    """Returns whether nothing was found. The corpus grows from run to run."""
    corpus = BUILD / "fuzz" / parser / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[parser](TOOLS)):
        (corpus / f"seed-{number}").write_bytes(seed)
    command: list[str | Path] = [TOOLS / f"exg-fuzz-{parser}"]
    if parser not in IN_CPP:
        command = [sys.executable, Path(__file__).with_name(f"{parser}_fuzzer.py")]
    flags = [f"-max_total_time={seconds}", "-max_len=4096", "-timeout=10", f"-artifact_prefix={corpus.parent}/"]
    return subprocess.run([*command, *flags, corpus], check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parser", choices=SEEDS)
    parser.add_argument("--seconds", type=int, default=900, help="how long to run (default: %(default)s)")
    arguments = parser.parse_args()
    if arguments.parser in IN_CPP and not (TOOLS / "exg-fuzz-ops").is_file():
        parser.error("the fuzzers are not built; run tools/check.sh --sanitize")
    # Upstream's libraries would not unpoison what their headers poison. libFuzzer links the C++ library ahead of ASan.
    os.environ["ASAN_OPTIONS"] = "allow_user_poisoning=0:verify_asan_link_order=0"
    os.environ["PYTHONPATH"] = str(seeds.REPOSITORY / "python")
    return 0 if fuzz(arguments.parser, arguments.seconds) else 1


if __name__ == "__main__":
    sys.exit(main())
