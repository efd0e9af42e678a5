"""The command `exg-import-onnx`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from .._builder.emitter import Emitter
from .._importing.command import Command, read_sizes
from .._native import CompileError
from ._importer import read_inputs
from ._model import Model
from ._modules import emit_model, to_module
from ._problems import NeedsInputs, NeedsValues


def main(argv: Sequence[str] | None = None) -> int:
    command = Command(
        "onnx", "an ONNX", target="for cpu, the default, and for interp, f16 and bf16 are computed in f32"
    )
    return command.run(lambda arguments: to_module(_emit(arguments)), argv)


def _emit(arguments: argparse.Namespace) -> Emitter:
    model = Model(arguments.model)
    shapes, bounds, arrays = read_sizes(arguments, read_inputs(model))
    # exg-run and exg-compile show these messages too, so they name only flags that all three commands have.
    try:
        return emit_model(model, shapes, arrays, arguments.target, bounds)
    except NeedsValues as error:
        remedy = "make it an initializer, or give the input files to exg-run or exg-import-onnx"
        raise CompileError(f"{error}; {remedy}") from None
    except NeedsInputs as error:
        raise CompileError(f"{error}; use --shape") from None
