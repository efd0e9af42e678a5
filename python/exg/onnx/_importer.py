"""From a model to a module."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from functools import partial

from .._builder.control import require
from .._builder.emitter import Emitter
from .._builder.tracing import current, emit_many, tracing, type_of
from .._builder.value import Value
from .._module import Module
from .._options import Shapes, check_target
from .._types import Array, TensorType
from ._model import Model, Source
from ._problems import Blocked, NeedsInputs, NeedsValues, Problem, Unsupported, refusal
from ._signature import Input, declared_inputs, fix_shapes, read_input, to_arrays, to_types
from ._support import find_all_problems
from ._tensors import Item, Origin, Recipe, Tensor, are_small
from ._walk import Walk

_WORTH_COLLECTING = 1 << 24  # bytes
# A CPU has to widen narrow floats anyway. A GPU computes in them, and much faster.
_WIDENING_TARGETS = ("cpu", "interp")


def import_model(
    model: Source, shapes: Shapes | None = None, inputs: Sequence[object] | None = None, *, target: str = "cpu"
) -> Module:
    """Returns a module whose entry point `main` takes the model's inputs, or raises `CompileError`.

    Args:
        model: An `onnx.ModelProto` or the path of a file.
        shapes: Fixes symbolic dimensions, as in `exg.compile`.
        inputs: An array for each input. They fix the remaining dimensions, and the values that determine shapes.
        target: Where the module is to run, as in `exg.compile`. It decides the precision of narrow floats.
    """
    check_target(target)
    return to_module(emit_model(Model(model), shapes, inputs, target))


def emit_model(model: Model, shapes: Shapes | None, inputs: Sequence[object] | None, target: str) -> Emitter:
    declared = fix_shapes(read_inputs(model), shapes)
    return Import(model, declared, None if inputs is None else to_arrays(declared, inputs), target).emit()


def to_module(emitter: Emitter) -> Module:
    """Callers first drop the model if they can, so that the weights are never held more than twice."""
    # The tensors of an import lie in cycles.
    if emitter.resource_bytes > _WORTH_COLLECTING:
        gc.collect()
    return emitter.module(consume=True)


def read_inputs(model: Model) -> list[Input]:
    inputs, problems = [], []
    for input in declared_inputs(model):
        try:
            inputs.append(read_input(input))
        except Unsupported as error:
            problems.append(Problem("input", input.name, str(error)))
    if problems:
        raise refusal(model.name, [*problems, *find_all_problems(model)])
    return inputs


class Import:
    """The import of a model for some shapes and, if `arrays` are given, for a call with those."""

    def __init__(self, model: Model, inputs: Sequence[Input], arrays: Sequence[Array] | None, target: str) -> None:
        self._model = model
        self._inputs = inputs if arrays is None else fix_shapes(inputs, [array.shape for array in arrays])
        self._arrays = arrays
        self._scope = Walk(model, model.opsets, widens=target in _WIDENING_TARGETS)
        # The contents that the module is tied to, by the position of the input.
        self.specialized: dict[int, Array] = {}

    def emit(self) -> Emitter:
        emitter, model, problems = Emitter(), self._model, self._scope.problems
        name = model.proto.graph.name or "main"
        try:
            with tracing(emitter), emitter.named(name):
                self._trace(to_types(self._inputs))
        except Blocked:
            pass
        except Unsupported as error:
            problems.append(Problem("graph", name, str(error)))
        except NeedsInputs as need:
            self._scope.needs.append(need)
            problems.extend(find_all_problems(model))
        # What no call can mend comes first.
        if problems:
            raise refusal(model.name, problems)
        if self._scope.needs:
            raise self._scope.needs[0]
        return emitter

    def _trace(self, types: Sequence[TensorType]) -> None:
        graph = self._model.proto.graph
        with current().region(types, isolated=True) as body:
            values = [Value(argument) for argument in body.arguments]
            arguments = {
                input.name: self._to_argument(position, value)
                for position, (input, value) in enumerate(zip(self._inputs, values, strict=True))
            }
            names = [output.name for output in graph.output]
            items = self._scope.run_graph(graph, arguments, names, state=names)
            results = [_to_result(name, item) for name, item in zip(names, items, strict=True)]
            for position, contents in sorted(self.specialized.items()):
                _require_contents(self._inputs[position].name, values[position], contents)
            emit_many('"exg.return"($operands) : $signature', results, [])
        labels = [input.name for input in self._inputs]
        current().graph("main", body, [type_of(result) for result in results], public=True, labels=labels)

    def _to_argument(self, position: int, value: Value) -> Tensor:
        if not are_small([Tensor(value)]):
            return Tensor(value)
        return Tensor(value, Recipe(partial(self._specialize, position), Origin.INPUTS))

    def _specialize(self, position: int) -> Array:
        if self._arrays is None:
            name = self._inputs[position].name
            raise NeedsValues(
                f"the value of the input {name!r} must be fixed, since it determines a shape or attribute"
            )
        return self.specialized.setdefault(position, self._arrays[position].copy())


def _to_result(name: str, item: Item | None) -> Value:
    if not isinstance(item, Tensor):
        raise Unsupported(f"only tensors are supported, but the output {name!r} is a sequence")
    with current().named(name):
        return item.value()


def _require_contents(name: str, value: Value, contents: Array) -> None:
    if contents.size:
        with current().named(name):
            is_same = value == contents
            if (is_nan := contents != contents).any():
                is_same |= (value != value) & is_nan
            require(is_same, f"the model was imported for {name} = {contents.tolist()}")
