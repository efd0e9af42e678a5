"""The ops that compute each element from those at its position."""

from __future__ import annotations

from functools import partial, reduce

import numpy as np

from ..._builder.extents import fixed
from ..._builder.value import Value
from ..._types import DType, kind_of
from .. import _conversions
from .._arithmetic import RULES
from .._elements import Element, apply, reinterpret
from .._scope import Node, translates
from .._tensors import calculate, common_shape, convert, relate, reshape, take_box
from .._values import Iota, map_elements, view


@translates(*RULES, on_scalars=True)
def _calculate(node: Node, *operands: Value) -> Value:
    if not any(kind_of(operands[-1].dtype) in kinds for kinds in RULES[node.op.name]):
        raise ValueError(f"StableHLO does not define it on {operands[-1].dtype}")
    return calculate(node.op.name, *operands)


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


@translates("bitcast_convert", on_scalars=True)
def _bitcast(node: Node, x: Value) -> Value:
    """The narrower of two types has a last dimension for the pieces, of which the lowest comes first."""
    source, target = _count_bits(x.dtype), _count_bits(node.dtype)
    if x.dtype == node.dtype:
        return x
    if "c" in (x.dtype.kind, node.dtype.kind):
        raise ValueError("exg does not reinterpret complex numbers; take their real and imaginary parts first")
    if source == target:
        return map_elements(partial(reinterpret, dtype=node.dtype), [x], x.shape)
    return _split_bits(x, node.dtype) if source > target else _join_bits(x, node.dtype)


def _split_bits(x: Value, dtype: DType) -> Value:
    whole, width = _unsigned(x.dtype), _count_bits(dtype)
    shape = (*x.shape, _count_bits(x.dtype) // width)

    def cut(element: Element, position: Element) -> Element:
        piece = apply("arith.shrui", reinterpret(element, whole), apply("arith.muli", position, width))
        piece = apply("arith.andi", piece, 1) if width == 1 else piece
        return reinterpret(_conversions.convert(piece, _unsigned(dtype)), dtype)

    return map_elements(cut, [view(x, range(x.ndim), shape), view(Iota(shape[-1:], whole), [x.ndim], shape)], shape)


def _join_bits(x: Value, dtype: DType) -> Value:
    shape, (count,), width = x.shape[:-1], fixed(x.shape[-1:]), _count_bits(x.dtype)

    def join(*pieces: Element) -> Element:
        wide = (_conversions.convert(reinterpret(piece, _unsigned(x.dtype)), _unsigned(dtype)) for piece in pieces)
        placed = (apply("arith.shli", piece, position * width) for position, piece in enumerate(wide))
        return reinterpret(reduce(partial(apply, "arith.ori"), placed), dtype)

    columns = [take_box(x, [0] * len(shape) + [position], (*shape, 1)) for position in range(count)]
    return map_elements(join, [reshape(column, shape) for column in columns], shape)


def _count_bits(dtype: DType) -> int:
    return 1 if dtype.kind == "b" else 8 * dtype.itemsize


def _unsigned(dtype: DType) -> DType:
    return dtype if dtype.kind == "b" else np.dtype(f"u{dtype.itemsize}")
