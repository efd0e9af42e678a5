"""Ties values to the emitter of the graph that is being traced."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

import numpy as np

from .._types import Array, DType
from .emitter import Emitter, Region, Ssa
from .extents import Condition, Real, Size, Symbol, identity, is_open
from .scalars import Scalars
from .syntax import ValueType
from .value import Operand, Value

_current: ContextVar[Emitter | None] = ContextVar("emitter", default=None)


@contextmanager
def tracing(emitter: Emitter) -> Iterator[None]:
    """Makes the functions on values append to `emitter`."""
    token = _current.set(emitter)
    try:
        yield
    finally:
        _current.reset(token)


def current(owner: Emitter | None = None) -> Emitter:
    """Returns the current emitter, which must be `owner` if that is given."""
    emitter = _current.get()
    if emitter is None:
        raise ValueError("no graph is being traced; use values and exg.ops only in a function under Builder.graph")
    if owner is not None and owner is not emitter:
        raise ValueError("this subgraph or variable belongs to another Builder")
    return emitter


def emit_many(
    template: str, operands: Sequence[Value | Ssa], results: Sequence[ValueType], regions: Sequence[Region] = ()
) -> list[Value]:
    """Like `Emitter.op`, but on values."""
    inputs = [operand._ssa if isinstance(operand, Value) else operand for operand in operands]
    outputs = current().op(template, inputs, results, regions)
    for output in outputs:
        Scalars(current()).note_sizes(output)
    return [Value(output) for output in outputs]


def emit(template: str, operands: Sequence[Value | Ssa], shape: Sequence[Size], dtype: DType) -> Value:
    """Appends an op with one result."""
    return emit_many(template, operands, [ValueType(shape, dtype)])[0]


def to_value(operand: Operand) -> Value:
    """Returns a value as it is, and anything else as a constant."""
    if isinstance(operand, Value):
        return operand
    array = np.asarray(operand)
    if array.dtype == object and is_open(array.flat):
        return Formulas(array, dtype_of(array))
    return Value(current().constant(array))


def dtype_of(array: Array) -> DType:
    """Returns the element type of an array, in which extents count as int64."""
    if array.dtype != object or not is_open(array.flat):
        return array.dtype
    return np.result_type(*map(_number_type, array.flat))


def _number_type(number: object) -> DType:
    if isinstance(number, Symbol):
        return (
            number.dtype if isinstance(number, Real) else np.dtype(bool if isinstance(number, Condition) else np.int64)
        )
    return np.asarray(number).dtype


class Formulas(Value):
    """A tensor whose elements follow from open sizes. Like a constant, it is emitted where it is used."""

    def __init__(self, elements: Array, dtype: DType) -> None:
        self.elements = elements
        self._type = ValueType(elements.shape, dtype)

    @property
    def _ssa(self) -> Ssa:
        emitter, key = current(), (self._type, identity(list(self.elements.flat)))
        if (ssa := emitter.recall(key)) is None:
            scalars = [Scalars(emitter).element(number, self.dtype) for number in self.elements.flat]
            (ssa,) = emitter.op("tensor.from_elements $operands : $results", scalars, [self._type])
            emitter.remember(key, ssa)
        return ssa


def type_of(value: Value) -> ValueType:
    return value._type


def reinterpret(value: Value, dtype: DType) -> Value:
    """Takes integers with the other signedness. The IR is the same for both."""
    return relabel(value, ValueType(value.shape, dtype))


def relabel(value: Value, type: ValueType) -> Value:
    """Gives a value another type that MLIR spells alike."""
    return Value(replace(value._ssa, type=type))


def to_scalar(value: Value, type: str) -> Ssa:
    """Returns the element of a tensor of rank 0, whose element type is `type`."""
    return current().op("tensor.extract $0[] : $type0", [value._ssa], [type])[0]


def to_index(value: Value) -> Ssa:
    """Returns an integer tensor of rank 0 as an `index`."""
    scalar = to_scalar(value.astype(np.int64), "i64")
    return current().op("arith.index_cast $0 : i64 to index", [scalar], ["index"])[0]


def from_index(index: Ssa) -> Ssa:
    """Returns an `index` as an int64 tensor of rank 0."""
    scalar = current().op("arith.index_cast $0 : index to i64", [index], ["i64"])
    return current().op("tensor.from_elements $0 : $results", scalar, [ValueType((), np.dtype(np.int64))])[0]
