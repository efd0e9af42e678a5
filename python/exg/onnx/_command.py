"""The command `exg-import-onnx`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from .._native import Error
from .._types import Array, Shape
from ._importer import import_model
from ._problems import NeedsInputs, NeedsValues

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
        metavar="FILE.npy",
        help="one for each input, in order; fixes their shapes, and the values that determine shapes",
    )
    arguments = parser.parse_args(argv)
    try:
        inputs = arguments.input and [_load_array(path) for path in arguments.input]
        import_model(arguments.model, _parse_shapes(arguments.shape), inputs).save(arguments.output)
    except NeedsInputs as error:
        parser.error(f"{error}; use {'--input' if isinstance(error, NeedsValues) else '--shape or --input'}")
    except OSError as error:
        parser.error(f"{error.filename or arguments.output}: {error.strerror}")
    except (Error, TypeError, ValueError) as error:
        parser.error(str(error))
    except MemoryError:
        parser.error("out of memory")
    return 0


def _parse_shapes(flags: Sequence[str]) -> dict[int, Shape]:
    shapes: dict[int, Shape] = {}
    for item in (item for flag in flags for item in flag.split(",")):
        if not (match := re.fullmatch(r"(\d+):(\d+(?:x\d+)*)?", item)):
            raise ValueError(f"--shape must be like 0:2x3x4, not {item!r}")
        shape = tuple(map(int, match[2].split("x"))) if match[2] else ()
        if shapes.setdefault(int(match[1]), shape) != shape:
            raise ValueError(f"--shape gives input {match[1]} two shapes")
    return shapes


def _load_array(path: str) -> Array:
    """Maps the file, since the contents of most inputs are not needed."""
    try:
        array: Array = np.lib.format.open_memmap(path, "r")
    except ValueError as error:
        raise ValueError(f"cannot read {path} as an .npy file: {error}") from None
    return array
