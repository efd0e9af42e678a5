"""Running sums and their kin, which take linear time. As windows they would take quadratic time."""

from __future__ import annotations

from collections.abc import Sequence

from ..._builder.extents import Size
from ..._builder.regions import terminate
from ..._builder.sizes import to_operand
from ..._builder.syntax import flag
from ..._builder.tracing import current, emit, emit_many, type_of
from ..._builder.value import Value
from ..._types import kind_of
from .._program import Block
from .._scope import Node
from .._tensors import put_box, take_box
from .._values import emit_generic, splat
from ._combiners import find_kind, is_neutral

_MAX_SHORT = 16


def is_short(length: Size) -> bool:
    """A short axis costs little in any form, so it is combined in StableHLO's order and type, and rounds as in XLA."""
    return isinstance(length, int) and length <= _MAX_SHORT


def accumulate(
    node: Node, block: Block, inputs: Sequence[Value], inits: Sequence[Value], axis: int, *, is_reverse: bool
) -> Sequence[Value]:
    x, kind = inputs[0], find_kind(block)
    # The op sums narrow floats in f32.
    is_widened = kind_of(x.dtype) == "f" and x.dtype.itemsize == 2
    if kind and x.dtype.kind != "b" and is_neutral(inits[0], kind) and not (is_widened and is_short(x.shape[axis])):
        template = f"exg.cumulative {kind} $0 axis {axis} {flag('reverse', is_reverse)} : $type0 -> $results"
        return [emit(template, [x], x.shape, x.dtype)]
    emitter, count = current(), len(inputs)
    row: tuple[Size, ...] = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    carries = [*(splat(init, row) for init in inits), *inputs]
    limits = [emitter.index(0), to_operand(x.shape[axis]), emitter.index(1)]
    with emitter.region(["index", *map(type_of, carries)]) as trip:
        index, values = trip.arguments[0], [Value(argument) for argument in trip.arguments[1:]]
        if is_reverse:
            (index,) = emitter.op("arith.subi $operands : index", [to_operand(x.shape[axis] - 1), index], ["index"])
        starts = [index if each == axis else 0 for each in range(x.ndim)]
        operands = [*values[:count], *(take_box(whole, starts, row) for whole in values[count:])]
        rows = emit_generic(
            lambda *elements: node.combine(block, elements), [(y, range(x.ndim)) for y in operands], row
        )
        terminate("exg.yield", [*rows, *map(put_box, values[count:], rows, [starts] * count)])
    template = '"exg.for"($operands) ($region0) : $signature'
    return emit_many(template, [*limits, *carries], list(map(type_of, carries)), [trip])[count:]
