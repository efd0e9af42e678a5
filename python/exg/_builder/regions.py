"""How values leave a region. A size that is not the same on all ways out is a new data size outside."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from .dtypes import BOOL, astype
from .emitter import Region, Ssa
from .extents import Size, bounds, data_size, identity, same
from .scalars import Scalars
from .syntax import ValueType, type_text
from .tracing import current, emit_many, to_scalar, to_value, type_of
from .value import Operand, Value


class Arm(NamedTuple):
    """A region that lacks only its terminator, and the values that it gives."""

    region: Region
    values: Sequence[Value]


def join_arms(condition: Operand | Ssa, first: Arm, second: Arm) -> list[Value]:
    """Appends an `exg.if`, and returns its results."""
    if not differ_only_in_sizes(first.values, second.values):
        raise TypeError(f"the branches must give the same ranks and dtypes, not {first.values} and {second.values}")
    # Sizes that are equal in each arm stay so.
    fresh: dict[Hashable, Size] = {}

    def join(a: Size, b: Size) -> Size:
        if same(a, b):
            return a
        most = max(bounds(a)[1], bounds(b)[1])
        return fresh.setdefault(identity((a, b)), data_size(current().unused_name(), most))

    types = [ValueType(map(join, a.shape, b.shape), a.dtype) for a, b in zip(first.values, second.values, strict=True)]
    for region, values in (first, second):
        with current().inside(region):
            terminate("exg.yield", loosen(values, types))
    test = condition if isinstance(condition, Ssa) else to_condition(condition)
    return emit_many('"exg.if"($0) ($region0, $region1) : $signature', [test], types, [first.region, second.region])


def differ_only_in_sizes(first: Sequence[Value], second: Sequence[Value]) -> bool:
    return [(x.ndim, x.dtype) for x in first] == [(x.ndim, x.dtype) for x in second]


def loosen(values: Sequence[Value], types: Sequence[ValueType]) -> list[Ssa]:
    """Casts values to types that may leave more of their sizes open."""

    def cast(x: Value, wanted: str) -> Ssa:
        if type_text(type_of(x)) == wanted:
            return x._ssa
        return current().op("tensor.cast $0 : $type0 to $results", [x._ssa], [wanted])[0]

    return [cast(x, type_text(type)) for x, type in zip(values, types, strict=True)]


def is_visible(size: Size) -> bool:
    """Whether a size can be used in the current region."""
    return Scalars(current()).is_visible(size)


def terminate(op: str, operands: Sequence[Value | Ssa]) -> None:
    emit_many(f'"{op}"($operands) : $signature', operands, [])


def to_condition(operand: Operand) -> Ssa:
    value = to_value(operand)
    if (value.size == 1) is False:
        raise ValueError(f"a condition must have one element, but has the shape {value.shape}; use .any() or .all()")
    return to_scalar(astype(value.reshape(()), BOOL), "i1")
