#!/usr/bin/env python3
"""Measures int8 models on an emulated Cortex-M, in the firmware of docs/examples/bare-metal.

A model has one input and one output, and its results must equal those on the host. Sizes are in bytes. `Code` is all of
the firmware but the constants, and `Of exg` is the model's share of that. QEMU counts instructions, not cycles.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import exg
import numpy as np
from compile_time.growth import print_row
from harness.arguments import positive
from on_board.firmware import ROOT, TOOLS, Failed, Firmware
from on_board.products import count_multiply_adds

HEADINGS = [
    "Model", "Code", "Of exg", "Constants", "Arena", "Stack used", "Stack reported", "RAM", "Instructions",
    "Multiply-adds", "Per multiply-add",
]  # fmt: skip
# Loud noise alone saturates a classifier's scores, which would hide errors.
AMPLITUDES = (128, 32, 8, 2)


def load(path: Path) -> exg.Module:
    if path.suffix == ".tflite":
        from exg._tflite import importer, model

        return importer.import_model(model.Model(path), None, None, takes_stored_shapes=True)
    return exg.Module.load(path)


def draw_inputs(program: exg.Program) -> list[np.ndarray]:
    arrays = [*program.inputs, *program.outputs]
    is_static = all(isinstance(size, int) for array in arrays for size in array.shape)
    if len(program.inputs) != 1 or [array.dtype for array in arrays] != [np.int8] * 2 or not is_static:
        raise Failed(
            f"it must have one int8 input and one int8 output of fixed size, not {', '.join(map(str, arrays))}"
        )
    rng, shape = np.random.default_rng(0), list(map(int, program.inputs[0].shape))
    return [rng.integers(-amplitude, amplitude, shape, np.int8) for amplitude in AMPLITUDES]


def measure(path: Path, arguments: argparse.Namespace, folder: Path) -> tuple[list[int | float], Counter[str]]:
    """Gives the figures of the table, and the instructions of each function if they are asked for."""
    module = load(path)
    text, program = str(module), exg.compile(module, threads=1)
    inputs = draw_inputs(program)
    settings = {"optimize": arguments.optimize, "memory-limit": arguments.memory_limit}
    flags = [f"--{name}={value}" for name, value in settings.items() if value]
    firmware = Firmware(folder, text, arguments.exg_compile, arguments.cpu, flags)
    calls = firmware.measure(b"".join(x.tobytes() for x in inputs))
    if [call.scores for call in calls] != [program(x)[0].ravel().tolist() for x in inputs]:
        raise Failed("the results differ from those on the host")
    if any(call.instructions < 0 for call in calls):
        raise Failed("a call takes longer than the board's timer can count")

    report, multiply_adds = firmware.report, count_multiply_adds(text)
    instructions = max(call.instructions for call in calls)
    figures = [
        *(firmware.code_bytes(), firmware.code_bytes("model.o"), report["constant_bytes"], report["arena_bytes"]),
        *(max(call.stack_bytes for call in calls), report["stack_bytes"], report["ram_bytes"]),
        *(instructions, multiply_adds, round(instructions / multiply_adds, 2) if multiply_adds else np.nan),
    ]
    return figures, firmware.profile(inputs[0].tobytes()) if arguments.functions else Counter()


def print_header(*headings: str) -> None:
    print_row(*headings)
    print("|---" + "|--:" * (len(headings) - 1) + "|")


def print_profile(name: str, counts: Counter[str]) -> None:
    print()
    print_header(f"Function of `{name}`", "Instructions", "Share")
    for function, count in counts.most_common():
        if (share := count / counts.total()) >= 0.001:
            print_row(f"`{function}`", f"{count:,}", f"{share:.1%}")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("models", nargs="+", type=Path, metavar="MODEL", help="a .tflite file, or TOSA in an .mlir file")
    add("--cpu", choices=["cortex-m4", "cortex-m55"], default="cortex-m4")
    add("--optimize", choices=["size", "speed"])
    add("--memory-limit", type=positive, metavar="BYTES")
    add("--functions", action="store_true", help="also traces one call, and counts the instructions of each function")
    add("--keep", type=Path, metavar="FOLDER", help="builds there, in a folder for each model")
    add("--exg-compile", type=Path, default=ROOT / "build" / "bin" / "exg-compile")
    arguments = parser.parse_args(argv)
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        parser.error(f"{missing[0]} is not on PATH; docs/guide/microcontrollers.md lists the packages")
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments, profiles, has_failed = parse_arguments(argv), {}, False
    print_header(*HEADINGS)
    with tempfile.TemporaryDirectory() as scratch:
        for path in arguments.models:
            try:
                figures, profiles[path.stem] = measure(path, arguments, (arguments.keep or Path(scratch)) / path.stem)
                print_row(f"`{path.stem}`", *(f"{figure:,}" for figure in figures))
            except (Failed, ImportError, OSError, ValueError, exg.Error) as problem:
                print(f"{path}: {problem}", file=sys.stderr)
                has_failed = True
    for name, counts in profiles.items():
        if counts:
            print_profile(name, counts)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
