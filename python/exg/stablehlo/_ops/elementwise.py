"""The ops that compute each element from those at its position."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..._builder.value import Value
from ..._types import kind_of
from .. import _conversions
from .._arithmetic import RULES
from .._scope import Node, translates
from .._tensors import calculate, common_shape, convert, relate
from .._values import Known, View, base_of, map_elements, view


@translates(*RULES, on_scalars=True)
def _calculate(node: Node, *operands: Value) -> Value:
    if not any(kind_of(operands[-1].dtype) in kinds for kinds in RULES[node.op.name]):
        raise ValueError(f"StableHLO does not define it on {operands[-1].dtype}")
    if node.op.name == "divide" and node.scope.program.takes_reciprocals:
        reciprocal = _invert_constant(operands[1])
        if reciprocal is not None:
            return calculate("multiply", operands[0], reciprocal)
    return calculate(node.op.name, *operands)


def _invert_constant(x: Value) -> Value | None:
    base = base_of(x)
    if not (isinstance(base, Known) and base.is_constant and x.dtype.name in ("float32", "float64")):
        return None
    with np.errstate(all="ignore"):
        inverse = Known(1 / base.elements, x.dtype)
    return view(inverse, x.axes, x.shape) if isinstance(x, View) else inverse


@translates("compare", on_scalars=True)
def _compare(node: Node, a: Value, b: Value) -> Value:
    return relate(node["comparison_direction"], a, b, is_total=node.get("compare_type") == "TOTALORDER")


@translates("convert", on_scalars=True)
def _convert(node: Node, x: Value) -> Value:
    return convert(x, node.dtype)


@translates("reduce_precision", on_scalars=True)
def _reduce_precision(node: Node, x: Value) -> Value:
    bits = {name: node[name] for name in ("exponent_bits", "mantissa_bits")}
    return map_elements(partial(_conversions.reduce_precision, **bits), [x], x.shape)


@translates("map")
def _map(node: Node, *operands: Value) -> Value:
    return map_elements(
        lambda *elements: node.combine(node.op.blocks[0], elements)[0], operands, common_shape(operands)
    )
