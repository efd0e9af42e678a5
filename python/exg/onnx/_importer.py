"""Traces the graph of a model into an entry point."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from .._builder.control import require
from .._builder.emitter import Emitter
from .._builder.extents import extent_of, fixed
from .._builder.formulas import Dimension
from .._builder.sizes import admit
from .._builder.syntax import ValueType
from .._builder.tracing import current, emit_many, tracing, type_of
from .._builder.value import Value
from .._importing.problems import Problem, refusal
from .._importing.signature import Input
from .._types import Array
from ._attempts import attempt
from ._model import Model
from ._problems import NeedsValues, Unsupported
from ._signature import declared_inputs, read_input, to_types
from ._support import find_all_problems
from ._tensors import Item, Origin, Recipe, Tensor, are_small
from ._walk import Walk

# From this size on, an axis is neither empty nor one that broadcasts or can be squeezed.
MANY = 2
# A CPU has to widen narrow floats anyway. A GPU computes in them, and much faster.
_WIDENING_TARGETS = ("cpu", "interp")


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
    """The import of a model, for a call with `arrays` if those are given, and with at least `MANY` in `many`."""

    def __init__(
        self,
        model: Model,
        inputs: Sequence[Input],
        target: str,
        arrays: Sequence[Array] | None = None,
        many: Collection[Dimension] = (),
        *,
        specializes: bool = False,
    ) -> None:
        """Unless it `specializes`, the call reads the sizes that the values of inputs give."""
        self._model = model
        self._inputs = inputs
        self._arrays = arrays
        self._many = many
        self._widens = target in _WIDENING_TARGETS
        self._specializes = specializes
        # The contents that the module is tied to, by the position of the input.
        self.specialized: dict[int, Array] = {}

    def emit(self) -> Emitter:
        scope = partial(Walk, self._model, self._model.opsets, self._widens)
        return attempt(scope, self._emit, specializes=self._specializes)

    def needs_value(self, position: int) -> NeedsValues:
        name = self._inputs[position].name
        return NeedsValues(f"the value of the input {name!r} must be fixed, since it determines a shape or attribute")

    def _emit(self, scope: Walk) -> Emitter:
        emitter, self.specialized = Emitter(), {}
        with tracing(emitter), emitter.named(self._model.graph_name):
            self._trace(scope, to_types(self._inputs, dict.fromkeys(self._many, MANY)))
        return emitter

    def _trace(self, scope: Walk, types: Sequence[ValueType]) -> None:
        with current().region(types, isolated=True) as body:
            values = [Value(argument) for argument in body.arguments]
            for size in map(extent_of, sorted(self._many)):
                admit(size >= MANY, f"the model was imported for a size of at least {MANY}, not {{}}", size)
            arguments = {
                input.name: self._to_argument(position, value)
                for position, (input, value) in enumerate(zip(self._inputs, values, strict=True))
            }
            results = trace_outputs(scope, arguments)
            for position, contents in sorted(self.specialized.items()):
                _require_contents(self._inputs[position].name, values[position], contents)
            emit_many('"exg.return"($operands) : $signature', results, [])
        labels = [input.name for input in self._inputs]
        # A dimension that has been fixed keeps its name, by which a bound may refer to it.
        declared = [input.declared or () for input in self._inputs]
        types = [type_of(result) for result in results]
        names = [output.name for output in self._model.proto.graph.output]
        current().graph("main", body, types, public=True, labels=labels, declared=declared, result_labels=names)

    def _to_argument(self, position: int, value: Value) -> Tensor:
        if not are_small([Tensor(value)]):
            return Tensor(value)
        return Tensor(value, Recipe(partial(self._specialize, position, value), Origin.INPUTS))

    def _specialize(self, position: int, value: Value) -> Array:
        if self._arrays is None:
            raise self.needs_value(position)
        fixed(value.shape)
        return self.specialized.setdefault(position, self._arrays[position].copy())


def trace_outputs(scope: Walk, arguments: Mapping[str, Item]) -> list[Value]:
    """Imports the graph of the scope's model into the current region."""
    graph = scope.model.proto.graph
    names = [output.name for output in graph.output]
    items = scope.run_graph(graph, arguments, names, state=names)
    return [_to_result(name, item) for name, item in zip(names, items, strict=True)]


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
