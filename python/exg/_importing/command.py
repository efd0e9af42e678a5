"""The command line of a front end, as exg-run and exg-compile call it."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from .._module import Module
from .._native import Error
from .._options import TARGETS, Shapes
from .._types import Array
from .input_files import load_inputs
from .signature import Input, dimension_names


class Sizes(NamedTuple):
    """What the flags say about the sizes of the inputs."""

    shapes: Shapes
    bounds: Shapes
    arrays: list[Array] | None


class Command(argparse.ArgumentParser):
    """`key` names the format, and is the suffix of its files by default. `target` says what the target changes."""

    def __init__(self, key: str, title: str, target: str, suffix: str | None = None) -> None:
        description = f"Translates {title} model to a module with the entry point @main."
        super().__init__(f"exg-import-{key}", description=description)
        add = self.add_argument
        add("model", metavar=f"MODEL.{suffix or key}")
        add("-o", dest="output", metavar="FILE", required=True, help="bytecode if it ends in .mlirbc")
        add(
            "--shape",
            action="append",
            default=[],
            metavar="KEY:SIZE",
            help="fixes a dimension, as batch:1, or an input by its name or position, as 0:1x128; repeat it or use "
            "commas",
        )
        add(
            "--bound",
            action="append",
            default=[],
            metavar="KEY:SIZE",
            help="keeps dimensions open despite --input, for a compiler that gets the same flag; the keys are "
            "--shape's",
        )
        add(
            "--input",
            action="append",
            metavar="FILE",
            help="an .npy file for each input, in order, or an .npz file of several; fixes their shapes, and any "
            "values that determine shapes",
        )
        add("--target", choices=TARGETS, default="cpu", help=f"where the module is to run; {target}")

    def error(self, message: str) -> NoReturn:
        """Exits with 1, as the other tools do."""
        sys.exit(f"{self.prog}: error: {message}")

    def run(self, translate: Callable[[argparse.Namespace], Module], argv: Sequence[str] | None) -> int:
        arguments = self.parse_args(argv)
        try:
            translate(arguments).save(arguments.output)
        except OSError as error:
            self.error(f"{error.filename or arguments.output}: {error.strerror}")
        except (Error, TypeError, ValueError) as error:
            self.error(str(error))
        except MemoryError:
            self.error("out of memory")
        return 0


def read_sizes(arguments: argparse.Namespace, inputs: Sequence[Input]) -> Sizes:
    arrays = arguments.input and load_inputs(arguments.input, [input.name for input in inputs])
    shapes, bounds = (_parse_sizes(f"--{flag}", getattr(arguments, flag), inputs) for flag in ("shape", "bound"))
    return Sizes(shapes, bounds, arrays)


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
