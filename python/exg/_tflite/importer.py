"""From a .tflite file to a module.

Only a batch, the first axis of an input, can stay open: the converter needs the other sizes for pads and means. A size
that must be fixed and that nobody gives is the stored one, as in TFLite.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from .._builder.formulas import Dimension
from .._importing.signature import Input, find_covered, find_sizes, fix_shapes, open_dimensions, with_sizes
from .._module import Module
from .._native import CompileError
from .._options import Shapes
from .._types import Array
from .converter import convert
from .model import Graph, Model
from .names import add_names


@dataclass(frozen=True)
class _Request:
    """The inputs of a graph with the sizes that the user gives, and the batches that have a bound."""

    graph: Graph
    inputs: Sequence[Input]
    bounded: set[Dimension]

    def fix_the_rest(self, *, keeps_batches: bool) -> list[Input]:
        kept_open = _find_batches(self.inputs) if keeps_batches else self.bounded
        stored = {
            dimension: shape[axis]
            for position, (input, shape) in enumerate(zip(self.inputs, self.graph.stored_shapes, strict=True))
            for axis, dimension in open_dimensions(input, position).items()
            if dimension not in kept_open
        }
        return with_sizes(self.inputs, stored)


def import_model(
    model: Model,
    shapes: Shapes | None,
    bounds: Shapes | None,
    arrays: Sequence[Array] | None = None,
    *,
    takes_stored_shapes: bool,
) -> Module:
    """A batch that `bounds` covers stays open despite `arrays` and `takes_stored_shapes`."""
    if len(model.graphs) == 1:
        requests = [_make_request(model.graphs[0], shapes, bounds, arrays)]
    elif shapes:
        raise ValueError(f"{model.name} has several signatures; import it first, and then fix the shapes of one")
    else:
        # Only the compiler knows which of them the bounds are for.
        requests = [_Request(each, each.inputs, _find_batches(each.inputs if bounds else ())) for each in model.graphs]
    opened, stored = ([request.fix_the_rest(keeps_batches=keeps) for request in requests] for keeps in (True, False))
    if not takes_stored_shapes and opened != stored:
        # Some operators can be converted only for a fixed batch.
        with suppress(CompileError):
            return _translate(model, opened)
    return _translate(model, stored)


def _make_request(
    graph: Graph, shapes: Shapes | None, bounds: Shapes | None, arrays: Sequence[Array] | None
) -> _Request:
    inputs = fix_shapes(graph.inputs, shapes)
    bounded = find_covered(graph.inputs, bounds) & _find_batches(inputs)
    given = {} if arrays is None else find_sizes(inputs, arrays)
    fixed = {dimension: size for dimension, size in given.items() if dimension not in bounded}
    return _Request(graph, with_sizes(inputs, fixed), bounded)


def _find_batches(inputs: Sequence[Input]) -> set[Dimension]:
    opened = (open_dimensions(input, position) for position, input in enumerate(inputs))
    return {dimensions[0] for dimensions in opened if 0 in dimensions}


def _translate(model: Model, inputs: Sequence[Sequence[Input]]) -> Module:
    text = add_names(convert(model.name, model.with_sizes(inputs)), model.graphs)
    try:
        return Module.parse(text)
    except CompileError as error:
        cause = str(error).partition("error: ")[2].partition("\n")[0]
        raise CompileError(f"cannot import {model.name}: Arm's converter gives invalid TOSA: {cause}") from None
