"""Ties values to the emitter of the graph that is being traced."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from .._types import DType, TensorType, tensor
from .emitter import Emitter, Region, Ssa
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
    template: str, operands: Sequence[Value | Ssa], results: Sequence[TensorType], regions: Sequence[Region] = ()
) -> list[Value]:
    """Like `Emitter.op`, but on values."""
    inputs = [operand._ssa if isinstance(operand, Value) else operand for operand in operands]
    return [Value(result) for result in current().op(template, inputs, results, regions)]


def emit(template: str, operands: Sequence[Value | Ssa], shape: Sequence[int], dtype: DType) -> Value:
    """Appends an op with one result."""
    return emit_many(template, operands, [TensorType(tuple(shape), dtype)])[0]


def to_value(operand: Operand) -> Value:
    """Returns a value as it is, and anything else as a constant."""
    return operand if isinstance(operand, Value) else Value(current().constant(np.asarray(operand)))


def type_of(value: Value) -> TensorType:
    return TensorType(value.shape, value.dtype)


def reinterpret(value: Value, dtype: DType) -> Value:
    """Takes integers with the other signedness. The IR is the same for both."""
    return Value(Ssa(value._ssa.name, TensorType(value.shape, dtype), value._ssa.region))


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
    return current().op("tensor.from_elements $0 : $results", scalar, [tensor((), np.int64)])[0]
