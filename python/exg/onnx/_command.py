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
from ._importer import read_inputs
from ._inputs import load_inputs
from ._model import Model
from ._modules import emit_model, to_module
from ._problems import NeedsInputs, NeedsValues
from ._signature import Input, dimension_names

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
        metavar="KEY:SIZE",
        help="fixes a dimension, as batch:1, or an input by its name or position, as 0:1x128; repeat it or use commas",
    )
    parser.add_argument(
        "--bound",
        action="append",
        default=[],
        metavar="KEY:SIZE",
        help="keeps dimensions open despite --input, for a compiler that gets the same flag; the keys are --shape's",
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
    declared = read_inputs(model)
    inputs = arguments.input and load_inputs(arguments.input, [input.name for input in declared])
    shapes, bounds = (_parse_sizes(f"--{flag}", getattr(arguments, flag), declared) for flag in ("shape", "bound"))
    return emit_model(model, shapes, inputs, arguments.target, bounds)


def _parse_sizes(flag: str, texts: Sequence[str], inputs: Sequence[Input]) -> dict[int | str, tuple[int, ...] | int]:
    """Returns shapes by the position of an input, and sizes by the name of a dimension."""
    names, dimensions = [input.name for input in inputs], dimension_names(inputs)
    parsed: dict[int | str, tuple[int, ...] | int] = {}
    for item in (item for text in texts for item in text.split(",")):
        # A name may hold colons itself.
        if not (match := re.fullmatch(r"(.+):([0-9]+(?:x[0-9]+)*)?", item)):
            raise ValueError(f"{flag} must be like batch:1, input_ids:1x128 or 0:1x128, not {item!r}")
        name, shape = match[1], tuple(map(int, match[2].split("x"))) if match[2] else ()
        key: int | str
        if name in dimensions and len(shape) == 1:
            key = name
        elif name.isascii() and name.isdigit() and (int(name) < len(names) or name not in names):
            key = int(name)
        elif name in names:
            key = names.index(name)
        elif name in dimensions:
            raise ValueError(f"{flag} must give the dimension {name!r} one size, not {item!r}")
        else:
            raise ValueError(f"the model has no input or dimension {name!r}, only {names} and {dimensions}")
        given = shape[0] if isinstance(key, str) else shape
        if parsed.setdefault(key, given) != given:
            raise ValueError(f"{flag} gives {name} two sizes")
    return parsed
