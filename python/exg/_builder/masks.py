"""Selection by a mask. Each mask is counted once, so all that it selects has one size."""

from __future__ import annotations

from .dtypes import BOOL, INT64, astype
from .extents import data_size
from .gathers import gather
from .syntax import ValueType
from .tracing import current, emit_many, to_value
from .value import Counter, Operand, Value


def flatnonzero(x: Operand) -> Value:
    value = to_value(x)
    if (known := current().recall(_key(value))) is not None:
        return Counter(known)
    return _compress(astype(value, BOOL).reshape(-1), value, 0)[1]


def keep(x: Value, mask: Value, axis: int) -> Value:
    """Returns the slices along an axis for which the elements of a mask, of any rank, are not zero."""
    if (known := current().recall(_key(mask))) is not None:
        return gather(x, Value(known), axis)
    return _compress(x, mask, axis)[0]


def _compress(x: Value, mask: Value, axis: int) -> tuple[Value, Value]:
    count = data_size(current().unused_name(), x.shape[axis])
    types = [ValueType((*x.shape[:axis], count, *x.shape[axis + 1 :]), x.dtype), ValueType([count], INT64)]
    flat = astype(mask, BOOL).reshape(x.shape[axis])
    values, positions = emit_many(f"exg.compress $0 by $1 axis {axis} : $types -> $results", [x, flat], types)
    current().remember(_key(mask), positions._ssa)
    return values, Counter(positions._ssa)


def _key(mask: Value) -> tuple[str, str]:
    return "nonzero", mask._ssa.name
