"""Follows the small integer tensors that a call computes, in case a size depends on them.

Their nodes are translated as any others, and their results get a *reading*: formulas in the integers that a call reads
from data. It is worked out only on demand, by the arithmetic that open sizes get.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from .._builder.extents import is_open
from . import _arithmetic, _numbers
from ._arithmetic import Fold
from ._node import Node
from ._tensors import Contents, Deferred, Item, Tensor, map_tensors, tensors_in


def attach(node: Node, results: Sequence[Item | None], fold: Fold) -> list[Item | None]:
    """Returns the results of a node, with their readings."""
    if not _arithmetic.covers(node.op_type) or not all(map(_is_readable, tensors_in(results))):
        return list(results)

    @cache
    def apply() -> list[Item | None] | None:
        return _arithmetic.apply(replace(node, items=map_tensors(_to_formulas, node.items)), fold, reread)

    def reread(position: int, bounds: tuple[int, int]) -> object:
        (result,) = tensors_in(results)
        number = _numbers.read(result.value(), position, bounds)
        return number != 0 if result.dtype == bool else number

    def compute(position: int, result: Tensor) -> Contents:
        formulas = applied[position] if (applied := apply()) else None
        return (formulas if isinstance(formulas, Tensor) else result).read()

    ingredients = [operand.reading for operand in tensors_in(node.items) if operand.reading]
    return [
        replace(result, reading=Deferred(partial(compute, position, result), ingredients))
        if isinstance(result, Tensor) and not result.is_known
        else result
        for position, result in enumerate(results)
    ]


def _is_readable(tensor: Tensor) -> bool:
    return not is_open(tensor.shape) and _arithmetic.holds(tensor) and tensor.dtype.kind in "bi"


def _to_formulas(tensor: Tensor) -> Tensor:
    return Tensor(tensor.read()) if _is_readable(tensor) else tensor
