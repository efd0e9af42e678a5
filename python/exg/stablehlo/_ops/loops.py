"""while.

StableHLO's only loop carries all that its body uses. Here a carry that no trip changes becomes an outer value, and a
loop that counts up to such a value becomes an `exg.for`. Its counter is then a formula with known bounds, so most
indices that follow from it need no clamping.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._builder.emitter import Ssa
from ..._builder.extents import Extent, Size, bounds
from ..._builder.polynomials import Atom, Polynomial
from ..._builder.regions import terminate
from ..._builder.shapes import conform_all
from ..._builder.tracing import current, emit_many, type_of
from ..._builder.value import Value
from .._conversions import convert
from .._elements import INT64, from_index
from .._folding import fits, known_number
from .._program import Block
from .._scope import Node, translates
from .._tensors import to_index
from .._values import Known, Scalar, to_element
from ._counters import find_steps


class _Count(NamedTuple):
    """The carry at `position` runs up to `stop`."""

    position: int
    stop: Value
    step: int


@translates("while")
def _while(node: Node, *inits: Value) -> Sequence[Value]:
    steps = find_steps(node.op, node.scope)
    if count := _find_count(node, inits, steps):
        return _emit_for(node, inits, steps, count)
    condition, body = node.op.blocks
    carried = [position for position, step in enumerate(steps) if step != 0]
    types = [type_of(inits[position]) for position in carried]
    with current().region(types) as test:
        (goes_on,) = node.run(condition, _replace(inits, carried, test.arguments))
        terminate("exg.condition", [to_element(goes_on).ssa, *test.arguments])
    with current().region(types) as trip:
        _run_trip(node, body, _replace(inits, carried, trip.arguments), carried)
    template = '"exg.while"($operands) ($region0, $region1) : $signature'
    return _replace(inits, carried, emit_many(template, [inits[position] for position in carried], types, [test, trip]))


def _replace(values: Sequence[Value], positions: Sequence[int], others: Sequence[Value | Ssa]) -> list[Value]:
    replaced = list(values)
    for position, other in zip(positions, others, strict=True):
        replaced[position] = other if isinstance(other, Value) else Value(other)
    return replaced


def _run_trip(node: Node, body: Block, arguments: Sequence[Value], carried: Sequence[int]) -> None:
    results = node.run(body, arguments)
    types = [type_of(arguments[position]) for position in carried]
    following = conform_all([results[position] for position in carried], types, "the next carry and the first")
    if following is None:
        raise ValueError("a carry changes its shape from one trip to the next")
    terminate("exg.yield", following)


def _find_count(node: Node, inits: Sequence[Value], steps: Sequence[int | None]) -> _Count | None:
    """Recognizes the condition `carry < stop`."""
    condition = node.op.blocks[0]
    test = condition.results[0].producer
    if not test or test.name != "compare" or test.attributes["comparison_direction"] not in ("LT", "GT"):
        return None
    counter, limit = test.operands[:: 1 if test.attributes["comparison_direction"] == "LT" else -1]
    if counter not in condition.arguments or any(op is not test and op.name != "constant" for op in condition.ops):
        return None
    position, dtype = condition.arguments.index(counter), counter.type.dtype
    step = steps[position]
    if not step or step < 0 or not np.can_cast(dtype, INT64):
        return None
    if limit in condition.arguments:
        other = condition.arguments.index(limit)
        stop = inits[other] if steps[other] == 0 else None
    elif limit.producer and limit.producer in condition.ops:
        stop = Known(limit.producer.attributes["value"], dtype)
    else:
        stop = node.scope.values[limit]
    if stop is None:
        return None
    # A longer step could wrap around before it reaches the stop.
    is_safe = step == 1 or (isinstance(last := known_number(stop), int) and fits(last + step, dtype))
    return _Count(position, stop, step) if is_safe else None


def _emit_for(node: Node, inits: Sequence[Value], steps: Sequence[int | None], count: _Count) -> Sequence[Value]:
    emitter, start, body = current(), inits[count.position], node.op.blocks[1]
    first, stop = known_number(start), known_number(count.stop)
    is_known = first is not None and stop is not None
    if is_known and (first >= stop) is True:
        return inits
    limits = [to_index(start), to_index(count.stop), emitter.index(count.step)]
    with emitter.region(["index"]) as trip:
        (index,) = trip.arguments
        if is_known:
            counters = _derive_counters(_name_counter(index, first, stop, start), inits, steps, count)
        else:
            counters = {count.position: Scalar(convert(from_index(index), start.dtype))}
        # A counter is carried only for its last value.
        carried = [
            position
            for position, step in enumerate(steps)
            if step != 0 and (position not in counters or node.op.results[position].is_used)
        ]
        types = [type_of(inits[position]) for position in carried]
        carries = _replace(inits, carried, [emitter.add_argument(type) for type in types])
        _run_trip(node, body, _replace(carries, list(counters), list(counters.values())), carried)
    operands: list[Value | Ssa] = [*limits, *(inits[position] for position in carried)]
    return _replace(inits, carried, emit_many('"exg.for"($operands) ($region0) : $signature', operands, types, [trip]))


def _name_counter(index: Ssa, first: Size, stop: Size, start: Value) -> Extent:
    limits = np.iinfo(start.dtype)
    low, high = max(bounds(first)[0], limits.min), min(bounds(stop)[1], limits.max) - 1
    atom = Atom("number", (index.name.replace("%", "counter"),), low=low, high=high)
    current().remember(atom, index)
    return Extent(Polynomial.of(atom))


def _derive_counters(
    counter: Extent, inits: Sequence[Value], steps: Sequence[int | None], count: _Count
) -> dict[int, Value]:
    """Returns the carries that follow from the counter, by their position. `fori_loop` keeps a second one."""
    first = known_number(inits[count.position])
    numbers = {count.position: counter}
    for position, (init, step) in enumerate(zip(inits, steps, strict=True)):
        if not step or step % count.step or (number := known_number(init)) is None:
            continue
        if fits(derived := number + (counter - first) * (step // count.step), init.dtype):
            numbers[position] = derived
    return {position: Known(np.array(number, object), inits[position].dtype) for position, number in numbers.items()}
