"""From a model to one module."""

from __future__ import annotations

from collections.abc import Sequence

from .._builder.emitter import Emitter
from .._importing.signature import find_covered, find_sizes, fix_shapes, to_arrays, with_ranks
from .._module import Module
from .._options import Shapes, check_target
from ._importer import Import, read_inputs
from ._model import Model, Source
from ._variants import import_variant


def import_model(
    model: Source, shapes: Shapes | None = None, inputs: Sequence[object] | None = None, *, target: str = "cpu"
) -> Module:
    """Returns a module whose entry point `main` takes the model's inputs, or raises `CompileError`.

    Args:
        model: An `onnx.ModelProto` or the path of a file.
        shapes: Fixes symbolic dimensions, as in `exg.compile`. The others stay open.
        inputs: An array for each input. They fix the remaining dimensions, and the values that determine shapes.
        target: Where the module is to run, as in `exg.compile`. It decides the precision of narrow floats.
    """
    check_target(target)
    return to_module(emit_model(Model(model), shapes, inputs, target))


def emit_model(
    model: Model, shapes: Shapes | None, inputs: Sequence[object] | None, target: str, bounds: Shapes | None = None
) -> Emitter:
    """The dimensions that `bounds` covers stay open despite `inputs`, unless a node needs them fixed."""
    declared = read_inputs(model)
    arrays = None if inputs is None else to_arrays(declared, inputs)
    bounded = find_covered(declared if arrays is None else with_ranks(declared, arrays), bounds)
    declared = fix_shapes(declared, shapes)
    if arrays is None:
        return Import(model, declared, target).emit()
    fixed = find_sizes(declared, arrays).keys() - bounded
    return import_variant(model, declared, arrays, target, fixed, specializes=True)[0]


def to_module(emitter: Emitter) -> Module:
    """Callers first drop the model if they can, so that each weight is freed once the module has it."""
    return emitter.module(consume=True)
