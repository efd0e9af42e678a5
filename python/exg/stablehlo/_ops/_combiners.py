"""Recognizes the regions that exg has ops of its own for."""

from __future__ import annotations

import numpy as np

from ..._builder.value import Value
from ..._types import kind_of
from .._folding import known_number
from .._program import Block

# By the op of the region: exg's name for it, and the kinds of element for which that means the same.
_KINDS = {
    "add": ("sum", "iuf"),
    "and": ("all", "b"),
    "maximum": ("max", "if"),
    "minimum": ("min", "if"),
    "multiply": ("product", "iuf"),
    "or": ("any", "b"),
}


def find_kind(block: Block) -> str | None:
    """Returns the kind of `exg.reduce` that a block computes."""
    if len(block.ops) != 1 or len(block.arguments) != 2:
        return None
    (op,) = block.ops
    kind, elements = _KINDS.get(op.name, ("", ""))
    is_plain = set(op.operands) == set(block.arguments) and op.results == block.results
    return kind if is_plain and kind_of(block.arguments[0].type.dtype) in elements else None


def is_neutral(init: Value, kind: str) -> bool:
    number = known_number(init)
    if not isinstance(number, int | float):
        return False
    if kind not in ("min", "max"):
        return number == (kind in ("product", "all"))
    low, high = (np.iinfo(init.dtype).min, np.iinfo(init.dtype).max) if init.dtype.kind == "i" else (-np.inf, np.inf)
    return bool(number == (low if kind == "max" else high))
