"""bitcast_convert. The narrower of two types has a last dimension for the pieces, of which the lowest comes first."""

from __future__ import annotations

from functools import partial, reduce

import numpy as np

from ..._builder.extents import Shape, fixed
from ..._builder.value import Value
from ..._types import DType
from .._conversions import convert
from .._elements import Element, apply, part_type, reinterpret
from .._scope import Node, translates
from .._tensors import calculate, concatenate, reshape, take_box
from .._values import Iota, map_elements, view


@translates("bitcast_convert", on_scalars=True)
def _bitcast(node: Node, x: Value) -> Value:
    dtype = node.dtype
    source, target = _count_bits(x.dtype), _count_bits(dtype)
    shape = x.shape[:-1] if source < target else (*x.shape, source // target) if source > target else x.shape
    if x.dtype.kind == "c":
        x = concatenate([reshape(calculate(part, x), (*x.shape, 1)) for part in ("real", "imag")], x.ndim)
    if dtype.kind == "c":
        return calculate("complex", *_list_columns(_cast_reals(x, part_type(dtype), (*shape, 2))))
    return _cast_reals(x, dtype, shape)


def _cast_reals(x: Value, dtype: DType, shape: Shape) -> Value:
    source, target = _count_bits(x.dtype), _count_bits(dtype)
    if source < target:
        return _join(reshape(x, (*shape, target // source)), dtype)
    cast = _split(x, dtype) if source > target else map_elements(partial(reinterpret, dtype=dtype), [x], x.shape)
    return reshape(cast, shape)


def _split(x: Value, dtype: DType) -> Value:
    whole, width = _unsigned(x.dtype), _count_bits(dtype)
    shape = (*x.shape, _count_bits(x.dtype) // width)

    def cut(element: Element, position: Element) -> Element:
        piece = apply("arith.shrui", reinterpret(element, whole), apply("arith.muli", position, width))
        piece = apply("arith.andi", piece, 1) if width == 1 else piece
        return reinterpret(convert(piece, _unsigned(dtype)), dtype)

    return map_elements(cut, [view(x, range(x.ndim), shape), view(Iota(shape[-1:], whole), [x.ndim], shape)], shape)


def _join(x: Value, dtype: DType) -> Value:
    def join(*pieces: Element) -> Element:
        wide = (convert(reinterpret(piece, _unsigned(x.dtype)), _unsigned(dtype)) for piece in pieces)
        placed = (apply("arith.shli", piece, position * _count_bits(x.dtype)) for position, piece in enumerate(wide))
        return reinterpret(reduce(partial(apply, "arith.ori"), placed), dtype)

    return map_elements(join, _list_columns(x), x.shape[:-1])


def _list_columns(x: Value) -> list[Value]:
    shape, (count,) = x.shape[:-1], fixed(x.shape[-1:])
    return [reshape(take_box(x, [0] * len(shape) + [position], (*shape, 1)), shape) for position in range(count)]


def _count_bits(dtype: DType) -> int:
    return 1 if dtype.kind == "b" else 8 * dtype.itemsize


def _unsigned(dtype: DType) -> DType:
    return dtype if dtype.kind == "b" else np.dtype(f"u{dtype.itemsize}")
