"""Traces a model into a subgraph of the builder.

The model is traced for the types of each call, and not once for those that it declares. So the sizes of its results are
formulas in the caller's own, and a loop around it sees that a cache has grown by one row.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple, NoReturn

import onnx

from .._builder.calls import Callee
from .._builder.extents import Extent, bounds, identity
from .._builder.parameters import Parameter
from .._builder.randomness import Generator
from .._builder.syntax import ValueType
from .._builder.tracing import current, emit_many, to_value, type_of
from .._builder.value import Value
from .._types import Array
from ._attempts import attempt
from ._importer import read_inputs, trace_outputs
from ._model import Model, Source
from ._problems import NeedsValues
from ._tensors import Origin, Recipe, Tensor, are_small
from ._walk import Walk


class _Trace(NamedTuple):
    callee: Callee
    results: list[ValueType]


class _ReadOnce(Model):
    """Gives all traces the same arrays."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        # By the identity of a tensor, which is kept for that.
        self._read: dict[int, tuple[object, Array]] = {}

    def read(self, tensor: onnx.TensorProto | onnx.SparseTensorProto) -> Array:
        if id(tensor) not in self._read:
            self._read[id(tensor)] = tensor, super().read(tensor)
        return self._read[id(tensor)][1]


class OnnxModel:
    """A model as one builder calls it."""

    def __init__(self, source: Source, label: str) -> None:
        """`label` starts the names of the model's graphs and variables."""
        self._source, self._label = source, label
        self._generators: dict[tuple[str, float | None], Generator] = {}
        self._load()

    def describe(self) -> tuple[str, list[Parameter]]:
        """Returns the name of the model and its inputs, for the call that follows."""
        if isinstance(self._source, onnx.ModelProto):
            # Its owner may have changed it. Weights that are still the same are stored only once.
            self._load()
        return self._model.name, [Parameter(input.name, input.dtype, input.sizes) for input in self._inputs]

    def call(self, arguments: Sequence[Value | Array]) -> list[Value]:
        """Small constants and formulas are built in, as they may give shapes. All else is passed at run time."""
        tensors = [Tensor(argument) for argument in arguments]
        if (signature := tuple(map(_signature, tensors))) not in self._traces:
            # The target is not known yet, and to widen narrow floats is right on any.
            scope = partial(
                Walk,
                self._model,
                self._model.opsets,
                widens=True,
                generators=self._generators,
                variable_prefix=f"{self._label}.",
            )
            trace = attempt(scope, partial(self._trace, tensors))
            trace.callee.define(self._label, trace.results)
            self._traces[signature] = trace
        callee, results = self._traces[signature]
        return callee.call([to_value(tensor.data) for tensor in tensors if not _is_built_in(tensor)], results)

    def _load(self) -> None:
        self._model = _ReadOnce(self._source)
        self._inputs = read_inputs(self._model)
        self._traces: dict[Hashable, _Trace] = {}

    def _trace(self, tensors: Sequence[Tensor], scope: Walk) -> _Trace:
        given = {input.name: tensor for input, tensor in zip(self._inputs, tensors, strict=True)}
        passed = {name: tensor.type for name, tensor in given.items() if not _is_built_in(tensor)}
        callee = Callee(list(passed.values()), [number for tensor in tensors for number in _formulas(tensor)])
        with current().named(self._model.graph_name), callee.body() as values:
            results = trace_outputs(scope, given | dict(zip(passed, map(_to_argument, passed, values), strict=True)))
            emit_many('"exg.return"($operands) : $signature', results, [])
        return _Trace(callee, [type_of(result) for result in results])


def _is_built_in(tensor: Tensor) -> bool:
    return tensor.is_known and are_small([tensor])


def _formulas(tensor: Tensor) -> list[object]:
    return [] if tensor.formulas is None else list(tensor.formulas.flat)


def _signature(tensor: Tensor) -> Hashable:
    formulas = _formulas(tensor)
    contents = tensor.constant.tobytes() if tensor.constant is not None and are_small([tensor]) else None
    # What is known of an open size may not hold in another entry point.
    known = tuple(bounds(size) for size in [*tensor.shape, *formulas] if isinstance(size, Extent))
    return tensor.type, contents, identity(formulas), known


def _to_argument(name: str, value: Value) -> Tensor:
    def refuse() -> NoReturn:
        raise NeedsValues(f"the input {name!r} determines a shape or attribute; give a NumPy array or a list for it")

    return Tensor(value, Recipe(refuse, Origin.INPUTS)) if are_small([Tensor(value)]) else Tensor(value)
