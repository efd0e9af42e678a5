"""Shape arithmetic on open sizes. Its results are formulas, which the nodes that read them turn into extents.

A node that only moves elements is folded as on any constants, with a number in the place of each formula. The others
compute with extents. Whatever neither can do is left to the call.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from .._builder.extents import (
    Condition,
    Extent,
    OpenSizeError,
    Real,
    Symbol,
    apply_real,
    bounds,
    max_size,
    min_size,
    negate,
    same,
    select,
    to_real,
    truncating_divide,
)
from .._types import Array, DType
from ._node import Node
from ._numbers import ANY, is_unsettled
from ._tensors import Item, Tensor, from_elements, map_tensors, tensors_in

Fold: TypeAlias = Callable[[Node], list[Item | None] | None]
# Returns an element of a node's result as the call computes it, given its position and its bounds.
Reread: TypeAlias = Callable[[int, tuple[int, int]], Any]

# Each element of a formula takes ops of its own, so a longer tensor is better computed as a whole.
_MAX_ELEMENTS = 32
_BOOL = np.dtype(np.bool_)
_TYPES = frozenset(map(np.dtype, (np.bool_, np.int32, np.int64, np.float32, np.float64)))
# The positions of the inputs whose elements each of these moves.
_MOVES = {
    "Concat": slice(None),
    **dict.fromkeys(("ScatterElements", "ScatterND"), slice(0, 3, 2)),
    **dict.fromkeys(("Expand", "Flatten", "Gather", "GatherElements", "GatherND", "Reshape", "Slice"), slice(1)),
    **dict.fromkeys(("Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"), slice(1)),
}
# The formulas of these are right for any integers. The others move terms across comparisons, which may overflow.
_WRAPPING = frozenset({
    "Add", "And", "Cast", "CastLike", "Equal", "Mul", "Neg", "Not", "Or", "ReduceProd", "ReduceSum", "Sub", "Sum",
    "Where", "Xor",
})  # fmt: skip


def covers(op_type: str) -> bool:
    """Whether an operator may give formulas of integers or truths."""
    return op_type in _WRAPPING or any(op_type in table for table in (_MOVES, _REDUCTIONS, _ON_INTEGERS))


def holds(tensor: Tensor) -> bool:
    """Whether formulas can stand for a tensor of fixed shape."""
    return tensor.dtype in _TYPES and bool(tensor.data.size <= _MAX_ELEMENTS) and not tensor.stands_for


def apply(node: Node, fold: Fold, reread: Reread | None = None) -> list[Item | None] | None:
    """Returns the results of a node whose operands are constants and formulas, or None if they are no formulas.

    `reread` is needed if the operands hold unsettled integers.
    """
    try:
        if node.op_type in _MOVES:
            return _move(node, fold) if node.attribute("reduction", "none") == "none" else None
        with np.errstate(all="ignore"):
            result = _compute(node, None if node.op_type in _WRAPPING else reread)
    except (ArithmeticError, OpenSizeError):
        # The translation knows how such a node wraps, saturates or fails.
        return None
    return None if result is None else [result]


def _move(node: Node, fold: Fold) -> list[Item | None] | None:
    items, dtype = list(node.items), node.tensor(0).dtype
    elements: list[Any] = []
    for position in range(len(items))[_MOVES[node.op_type]]:
        if (moved := _elements(node.tensor(position))) is None:
            return None
        items[position] = Tensor(np.arange(len(elements), len(elements) + moved.size).reshape(moved.shape))
        elements.extend(moved.flat)
    if any(operand.constant is None for operand in tensors_in(items)):
        return None
    results = fold(replace(node, items=items))
    if results is None or any(result.data.size > _MAX_ELEMENTS for result in tensors_in(results)):
        return None

    def restore(result: Tensor) -> Tensor:
        return Tensor(from_elements([elements[i] for i in np.asarray(result.data).flat], result.shape, dtype))

    return map_tensors(restore, results)


def _elements(tensor: Tensor) -> Array | None:
    """Returns Python's integers, and NumPy's floats, which round as their type does."""
    if not tensor.is_known or not holds(tensor):
        return None
    if (constant := tensor.constant) is None:
        return tensor.formulas
    numbers = (number if tensor.dtype.kind == "f" else number.item() for number in constant.flat)
    return np.fromiter(numbers, object).reshape(constant.shape)


def _compute(node: Node, reread: Reread | None) -> Tensor | None:
    count = 1 if node.op_type in ("CastLike", *_REDUCTIONS) else len(node.items)
    operands = [_elements(item) if isinstance(item, Tensor) else np.array(None) for item in node.items[:count]]
    if not operands or any(operand is None for operand in operands):
        return None
    arrays, dtype = [operand for operand in operands if operand is not None], _result_type(node)
    if node.op_type in _REDUCTIONS:
        return _reduce(node, arrays[0], reread)
    if dtype not in _TYPES or (function := _find_function(node, dtype)) is None:
        return None
    if (rows := np.broadcast(*arrays)).size > _MAX_ELEMENTS:
        return None
    elements = [_guard(function(*row), row, position, reread) for position, row in enumerate(rows)]
    return Tensor(from_elements(elements, rows.shape, dtype))


def _guard(result: Any, operands: Iterable[Any], position: int, reread: Reread | None) -> Any:
    """Has the call's own element stand in for a formula that could overflow."""
    if reread is None or not is_unsettled(result) or any(same(result, operand) for operand in operands):
        return result
    return reread(position, bounds(result) if isinstance(result, Extent) else ANY)


def _reduce(node: Node, x: Array, reread: Reread | None) -> Tensor | None:
    if node.has_input(1) and node.tensor(1).constant is None:
        return None
    axes = node.integers(1, "axes")
    if x.ndim != 1 or not x.size or axes not in ([0], [-1], [], None) or node.attribute("noop_with_empty_axes", 0):
        return None
    functions = {"i": _REDUCTIONS, "f": _FLOAT_REDUCTIONS}.get(node.tensor(0).dtype.kind, {})
    if node.op_type not in functions:
        return None
    total = _guard(reduce(functions[node.op_type], x), x, 0, reread)
    return Tensor(from_elements([total], (1,) * node.attribute("keepdims"), node.tensor(0).dtype))


def _result_type(node: Node) -> DType:
    if node.op_type == "Cast":
        return node.dtype("to")
    position = 1 if node.op_type in ("CastLike", "Where") else 0
    return _BOOL if node.op_type in _COMPARISONS else node.tensor(position).dtype


def _find_function(node: Node, dtype: DType) -> Callable[..., Any] | None:
    kind = node.tensor(len(node.items) - 1 if node.op_type == "Where" else 0).dtype.kind
    match node.op_type, kind:
        case "Cast" | "CastLike", _:
            return lambda x: _cast(x, dtype)
        case "Mod", "i":
            return (lambda a, b: a - truncating_divide(a, b) * b) if node.attribute("fmod") else operator.mod
        case "Pow", "i":
            return _integer_power if node.tensor(1).dtype.kind == "i" else None
        case "Clip", _ if node.opset < 11:
            return None
    return {"b": _ON_TRUTHS, "i": _ON_INTEGERS, "f": _ON_FLOATS}[kind].get(node.op_type)


def _cast(x: Any, dtype: DType) -> Any:
    if isinstance(x, Real | np.floating):
        if dtype.kind == "i":
            return math.trunc(x if isinstance(x, Real) else float(x))
        return bool(x != 0) if dtype == _BOOL else to_real(x, dtype)
    number = select(x, 1, 0) if isinstance(x, Condition | bool) else x
    if dtype == _BOOL:
        return x if isinstance(x, Condition | bool) else x != 0
    return to_real(number, dtype) if dtype.kind == "f" else number


def _integer_power(base: Any, exponent: Any) -> Any:
    if not 0 <= int(exponent) < 64:
        raise OverflowError("the power is no formula")
    return base**exponent


def _on_floats(op: str, function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *xs: apply_real(op, *xs) if any(isinstance(x, Symbol) for x in xs) else function(*xs)


def _rounding(on_reals: Callable[[Real], Any], function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: to_real(on_reals(x), x.dtype) if isinstance(x, Real) else function(x)


def _variadic(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *xs: reduce(function, xs)


def _clipping(lower: Callable[..., Any], upper: Callable[..., Any]) -> Callable[..., Any]:
    def clip(x: Any, low: Any = None, high: Any = None) -> Any:
        x = x if low is None else upper(x, low)
        return x if high is None else lower(x, high)

    return clip


def _differ(a: Any, b: Any) -> Any:
    return (a & negate(b)) | (negate(a) & b)


_COMPARISONS = {
    "Equal": operator.eq,
    "Greater": operator.gt,
    "GreaterOrEqual": operator.ge,
    "Less": operator.lt,
    "LessOrEqual": operator.le,
}
_REDUCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "ReduceMax": max_size,
    "ReduceMin": min_size,
    "ReduceProd": operator.mul,
    "ReduceSum": operator.add,
}
_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Mul": operator.mul,
    "Neg": operator.neg,
    "Sub": operator.sub,
    "Sum": _variadic(operator.add),
}
_ON_TRUTHS: dict[str, Callable[..., Any]] = {
    "And": operator.and_,
    "Equal": lambda a, b: negate(_differ(a, b)),
    "Not": negate,
    "Or": operator.or_,
    "Xor": _differ,
}
_ON_INTEGERS: dict[str, Callable[..., Any]] = {
    **_ON_NUMBERS,
    **_COMPARISONS,
    "Abs": abs,
    "Clip": _clipping(min_size, max_size),
    "Div": truncating_divide,
    "Max": max_size,
    "Min": min_size,
    "Relu": lambda x: max_size(x, 0),
    "Where": select,
}
_LOWER, _UPPER = _on_floats("min", np.minimum), _on_floats("max", np.maximum)
_FLOAT_REDUCTIONS = {"ReduceMax": _UPPER, "ReduceMin": _LOWER}
_ON_FLOATS: dict[str, Callable[..., Any]] = {
    **_ON_NUMBERS,
    "Ceil": _rounding(math.ceil, np.ceil),
    "Clip": _clipping(_LOWER, _UPPER),
    "Div": operator.truediv,
    "Floor": _rounding(math.floor, np.floor),
    "Max": _variadic(_UPPER),
    "Min": _variadic(_LOWER),
    "Pow": lambda x, y: x ** to_real(y, x.dtype),
    "Reciprocal": lambda x: 1 / x,
    "Sqrt": _on_floats("sqrt", np.sqrt),
    "Where": lambda condition, x, y: x if condition else y,
}
