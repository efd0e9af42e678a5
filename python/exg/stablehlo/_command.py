"""The command `exg-import-stablehlo`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from .._importing.command import Command, read_sizes
from .._importing.signature import find_covered, find_sizes, fix_shapes, with_sizes
from .._module import Module
from ._importer import find_default, read, translate
from ._signature import read_inputs


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("stablehlo", "a StableHLO", target="the module is the same for all", suffix="mlir")
    return command.run(_translate, argv)


def _translate(arguments: argparse.Namespace) -> Module:
    program = read(Path(arguments.model).read_bytes(), arguments.model)
    if len(program.entries()) > 1:
        # The files may be for any of them.
        arguments.input = None
    if (entry := find_default(program)) is None:
        if arguments.shape:
            raise ValueError(f"{arguments.model} has no entry point @main; import it first, and then fix the shapes")
        return translate(program, {})
    inputs = read_inputs(program, entry)
    shapes, bounds, arrays = read_sizes(arguments, inputs)
    bounded, inputs = find_covered(inputs, bounds), fix_shapes(inputs, shapes)
    given = {} if arrays is None else find_sizes(inputs, arrays)
    fixed = {dimension: size for dimension, size in given.items() if dimension not in bounded}
    return translate(program, {entry.name: with_sizes(inputs, fixed)})
