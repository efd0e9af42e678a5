"""The command `exg-import-onnx`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

from .._builder.emitter import Emitter
from .._native import Error
from .._options import TARGETS
from .._types import Shape
from ._importer import emit_model, to_module
from ._inputs import load_inputs
from ._model import Model
from ._problems import NeedsInputs, NeedsValues
from ._signature import declared_inputs

_NAME = "exg-import-onnx"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Exits with 1, as the other tools do."""
        sys.exit(f"{_NAME}: error: {message}")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(_NAME, description="Translates an ONNX model to a module with the entry point @main.")
    parser.add_argument("model", metavar="MODEL.onnx")
    parser.add_argument("-o", dest="output", metavar="FILE", required=True, help="bytecode if it ends in .mlirbc")
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="INDEX:2x3x4",
        help="fixes the shape of an input; repeat it or use commas",
    )
    parser.add_argument(
        "--input",
        action="append",
        metavar="FILE",
        help="an .npy file for each input, in order, or an .npz file of several; fixes their shapes, and the values "
        "that determine shapes",
    )
    parser.add_argument(
        "--target",
        choices=TARGETS,
        default="cpu",
        help="where the module is to run; for cpu, the default, and for interp, f16 and bf16 are computed in f32",
    )
    arguments = parser.parse_args(argv)
    # exg-run and exg-compile show these messages too, so they name only flags that all three commands have.
    try:
        to_module(_emit(arguments)).save(arguments.output)
    except NeedsValues as error:
        parser.error(f"{error}; make it an initializer, or give the input files to exg-run or {_NAME}")
    except NeedsInputs as error:
        parser.error(f"{error}; use --shape")
    except OSError as error:
        parser.error(f"{error.filename or arguments.output}: {error.strerror}")
    except (Error, TypeError, ValueError) as error:
        parser.error(str(error))
    except MemoryError:
        parser.error("out of memory")
    return 0


def _emit(arguments: argparse.Namespace) -> Emitter:
    model = Model(arguments.model)
    inputs = arguments.input and load_inputs(arguments.input, [input.name for input in declared_inputs(model)])
    return emit_model(model, _parse_shapes(arguments.shape), inputs, arguments.target)


def _parse_shapes(flags: Sequence[str]) -> dict[int, Shape]:
    shapes: dict[int, Shape] = {}
    for item in (item for flag in flags for item in flag.split(",")):
        if not (match := re.fullmatch(r"(\d+):(\d+(?:x\d+)*)?", item)):
            raise ValueError(f"--shape must be like 0:2x3x4, not {item!r}")
        shape = tuple(map(int, match[2].split("x"))) if match[2] else ()
        if shapes.setdefault(int(match[1]), shape) != shape:
            raise ValueError(f"--shape gives input {match[1]} two shapes")
    return shapes
