"""The command `exg-import-tflite`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from .._importing.command import Command, read_sizes
from .._module import Module
from .importer import import_model
from .model import Model


def main(argv: Sequence[str] | None = None) -> int:
    command = Command("tflite", "a TFLite", target="the module is the same for all")
    command.add_argument(
        "--stored-shapes",
        action="store_true",
        help="fixes the dimensions that the other flags leave open to the sizes that the file stores",
    )
    return command.run(_translate, argv)


def _translate(arguments: argparse.Namespace) -> Module:
    model = Model(arguments.model)
    if len(model.graphs) > 1:
        # The files may be for any of them.
        arguments.input = None
    sizes = read_sizes(arguments, [input for graph in model.graphs for input in graph.inputs])
    return import_model(model, *sizes, takes_stored_shapes=arguments.stored_shapes)
