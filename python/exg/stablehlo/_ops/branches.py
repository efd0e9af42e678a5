"""if and case."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from ..._builder.regions import Arm, join_arms
from ..._builder.tracing import current
from ..._builder.value import Value
from .._folding import known_number
from .._scope import Node, translates
from .._tensors import convert, relate
from .._values import Known, to_element

_UINT32 = np.dtype(np.uint32)


@translates("if")
def _if(node: Node, condition: Value) -> Sequence[Value]:
    return _branch(condition, *(partial(node.run, block, []) for block in node.op.blocks))


@translates("case")
def _case(node: Node, index: Value) -> Sequence[Value]:
    """Halves the arms until one is left. Without its sign, any index that is out of range leads to the last."""
    unsigned = convert(index, _UINT32)

    def choose(start: int, stop: int) -> Sequence[Value]:
        if stop - start == 1:
            return node.run(node.op.blocks[start], [])
        middle = (start + stop) // 2
        is_early = relate("LT", unsigned, Known(middle, _UINT32))
        return _branch(is_early, partial(choose, start, middle), partial(choose, middle, stop))

    return choose(0, len(node.op.blocks))


def _branch(condition: Value, *arms: Callable[[], Sequence[Value]]) -> Sequence[Value]:
    if isinstance(choice := known_number(condition), bool):
        return arms[0 if choice else 1]()
    traced = []
    for arm in arms:
        with current().region() as region:
            traced.append(Arm(region, arm()))
    return join_arms(to_element(condition).ssa, *traced)
