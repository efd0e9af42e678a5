"""Follows integers such as `4 * i + 1`, to find the distance of two that are known only at run time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .._builder.extents import Size, same
from ._tensors import Item, Linear, Tensor

_VIEWS = ("Cast", "Flatten", "Reshape", "Squeeze", "Unsqueeze")


def distance(start: Tensor, end: Tensor) -> Size | None:
    """Returns `end - start`, if both are single run-time integers that move together."""
    first, last = _form(start), _form(end)
    if first and last and first.base is last.base and same(first.scale, last.scale):
        return last.offset - first.offset
    return None


def track(op_type: str, inputs: Sequence[Item | None], result: Item | None) -> Item | None:
    """Returns the result of a node, with its `linear` if it has one."""
    operands = [item for item in inputs if isinstance(item, Tensor)]
    if not isinstance(result, Tensor) or result.dtype != np.int64 or not _form(result):
        return result
    if op_type in _VIEWS:
        return replace(result, linear=_form(operands[0]))
    if op_type not in ("Add", "Sub", "Mul"):
        return result
    if op_type != "Sub" and operands[0].is_known:
        operands.reverse()
    known = operands[1].constant if operands[1].formulas is None else operands[1].formulas
    if (form := _form(operands[0])) is None or known is None:
        return result
    number = -known.item() if op_type == "Sub" else known.item()
    if op_type == "Mul":
        return replace(result, linear=Linear(form.base, form.scale * number, form.offset * number))
    return replace(result, linear=Linear(form.base, form.scale, form.offset + number))


def _form(tensor: Tensor) -> Linear | None:
    if tensor.is_known or not same(tensor.data.size, 1) or tensor.dtype.kind != "i":
        return None
    return tensor.linear or Linear(tensor.data, 1, 0)
