"""Loop: `exg.scan` if it stacks rows of one shape in a known number of trips, or else `exg.for` or `exg.while`.

The builder finds the sizes that change from trip to trip. The *form* of a carry may have to change as well: a sequence
that grows is packed. Then the init is put in the new form, and the body is traced again.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import onnx

from ... import ops
from ..._builder.dtypes import INT64
from ..._builder.emitter import Ssa
from ..._builder.extents import Shape, Size, at_least, bounds, min_size, same
from ..._builder.loops import Loop
from ..._builder.regions import is_visible
from ..._builder.shapes import to_axis
from ..._builder.syntax import Type, ValueType
from ..._builder.tracing import current, from_index, to_index
from ..._builder.value import Counter, Value
from .._node import Node
from .._numbers import ANY, read, to_count
from .._registry import Outputs, operator
from .._tensors import Contents, Deferred, Item, Tensor, from_elements, is_sequence, static_type, tensors_in
from . import _packing
from ._graphs import conditional, describe, differ_only_in_sizes, from_values, run_graph, to_values

_COUNTER = ValueType((), INT64)


class _Trip(NamedTuple):
    """What the body of a Loop gives beside the next carries."""

    # None if it is always true.
    goes_on: Value | None
    # A row of each scan output that something reads.
    rows: list[Item | None]


class _Restart(Exception):
    """The body must be traced again, since a carry cannot stay in the form of its init."""

    def __init__(self, following: Sequence[Item]) -> None:
        self.following = following


class _Body:
    """The traced body of a Loop. `counter` is the type of its leading argument, or None if the count is carried."""

    def __init__(self, node: Node, counter: Type | None) -> None:
        self._node = node
        self._graph: onnx.GraphProto = node.attribute("body")
        self._inits = [node.item(position) for position in range(2, len(node.items))]
        state = [] if counter else [node.input(1).reshape(()), ops.asarray(0)]
        while True:
            try:
                self.loop = Loop([*state, *to_values(self._inits)], self._trace, [counter] if counter else [])
                break
            except _Restart as restart:
                self._inits = list(map(self._adapt, range(len(self._inits)), restart.following))
        self.trip, self.rows = self.loop.extra

    def outputs(self, results: Sequence[Value]) -> list[Item | None]:
        """`results` are the carries of the node, and then the stacked rows."""
        values = iter(results)
        return [item and from_values(values, item) for item in [*self._inits, *self.trip.rows]]

    def _trace(self, leading: list[Ssa], carries: list[Value]) -> tuple[list[Value], tuple[_Trip, list[Value]]]:
        if leading:
            count: Value = Counter(from_index(leading[0]) if leading[0].type == "index" else leading[0])
        else:
            _, count, *carries = carries
        values = iter(carries)
        following, trip = self._run(count, [from_values(values, init) for init in self._inits])
        layouts = list(map(_packing.common_layout, self._inits, following))
        if not all(map(_keeps_form, self._inits, following, layouts)):
            raise _Restart(following)
        nexts = to_values(map(_packing.pack_if_needed, following, layouts))
        state = [] if leading else [ops.asarray(True) if trip.goes_on is None else trip.goes_on, count + 1]
        # Rows are stacked as they are held.
        return [*state, *nexts], (trip, [row.stored().value() for row in tensors_in(trip.rows)])

    def _run(self, count: Value, carries: list[Item]) -> tuple[list[Item], _Trip]:
        node = self._node
        # Exporters declare the counter and the condition with rank 0 or 1.
        count_shape, condition_shape = (_declared_shape(input) for input in self._graph.input[:2])
        reading = Deferred(partial(_read_counter, count, count_shape, _trip_count(node)))
        arguments = [Tensor(count.reshape(count_shape), reading=reading), Tensor(np.ones(condition_shape, bool))]
        condition, *items = run_graph(conditional(node), self._graph, arguments + carries, slice(1, 1 + len(carries)))
        following, rows = [item for item in items[: len(carries)] if item is not None], items[len(carries) :]
        if len(items) < max(node.output_count, len(carries)) or any(map(is_sequence, rows)):
            node.refuse("the body must give a value for each carried one, and a tensor for each scan output")
        if not isinstance(condition, Tensor) or not node.has_input(1) or _is_true(condition):
            return following, _Trip(None, rows)
        return following, _Trip(condition.value().reshape(()), rows)

    def _adapt(self, position: int, following: Item) -> Item:
        """Returns an init in a form that holds the next carry too."""
        init, name = self._inits[position], self._graph.input[2 + position].name
        if (layout := _packing.common_layout(init, following)) is not None:
            return _packing.pack_if_needed(init, layout)
        if differ_only_in_sizes(init, following):
            return init
        if (empty := _empty_like(init, following, _find_joining_axis(self._graph, name))) is None:
            change = f"{name!r} changes from {describe(init)} to {describe(following)}"
            self._node.refuse(f"a carried value must keep its rank and element type, but {change}")
        return empty


def _keeps_form(init: Item, following: Item, layout: _packing.Layout | None) -> bool:
    return differ_only_in_sizes(init, following) if layout is None else _packing.has_layout(init, layout)


def _find_joining_axis(graph: onnx.GraphProto, name: str) -> int | None:
    joins = (node for node in graph.node if node.op_type == "Concat" and name in node.input)
    return next((attribute.i for node in joins for attribute in node.attribute if attribute.name == "axis"), None)


def _empty_like(init: Item, following: Item, axis: int | None) -> Tensor | None:
    """PyTorch starts a growing tensor as an empty one of any rank."""
    if axis is None or not (isinstance(init, Tensor) and isinstance(following, Tensor) and same(init.data.size, 0)):
        return None
    shape = list(following.shape)
    shape[to_axis(axis, len(shape))] = 0
    is_possible = init.dtype == following.dtype and all(map(is_visible, shape))
    return Tensor(ops.zeros(shape, init.dtype)) if is_possible else None


def _trip_count(node: Node) -> Size | None:
    """A count that is read from data is in no formula of the counter, so it needs no extent."""
    if not node.has_input(0) or not (node.tensor(0).is_known or node.is_fixed(0)):
        return None
    (trips,) = node.signed(0) or []
    return trips


def _read_counter(count: Value, shape: Shape, trips: Size | None) -> Contents:
    """Writes the counter so that it is provably less than the trip count."""
    _, most = ANY if trips is None else bounds(trips)
    number = read(count, 0, (0, max(most - 1, 0)))
    if not isinstance(trips, int | None):
        number = at_least(min_size(number, trips - 1), 0)
    return from_elements([number], shape, INT64)


def _declared_shape(input: onnx.ValueInfoProto) -> Shape:
    declared = static_type(input.type)
    return declared.shape if declared else ()


def _is_true(condition: Tensor) -> bool:
    return condition.constant is not None and bool(condition.constant.item())


@operator("Loop", limits="Carried values must keep their ranks and element types")
def loop(node: Node) -> Outputs:
    if not node.has_input(0):
        return _while_loop(node)
    always_starts = not node.has_input(1) or _is_true(node.tensor(1))
    if always_starts and max(node.read) >= len(node.items[2:]) and (outputs := _scan_loop(node)) is not None:
        return outputs
    trips = node.input(0).reshape(())
    if not always_starts:
        trips = ops.where(node.input(1).reshape(()), trips, 0)
    limits = [current().index(0), to_index(trips), current().index(1)]
    body = _Body(node, "index")
    for row in body.rows:
        body.loop.stack(row)
    return body.outputs(body.loop.emit_for(limits, body.trip.goes_on))


def _scan_loop(node: Node) -> list[Item | None] | None:
    """Returns None unless the loop makes all its trips, and all have the same shapes."""
    body = _Body(node, _COUNTER)
    sizes = (size for row in body.rows for size in row.shape)
    if body.trip.goes_on is not None or body.loop.changes_sizes or not all(map(is_visible, sizes)):
        return None
    (trips,) = map(to_count, node.signed(0) or [])
    return body.outputs(body.loop.emit_scan([ops.arange(trips)], trips, body.rows, reverse=False))


def _while_loop(node: Node) -> list[Item | None]:
    if not node.has_input(1):
        node.refuse("without a trip count and a condition, the loop never ends")
    body = _Body(node, None)
    for row in body.rows:
        body.loop.stack(row)
    return body.outputs(body.loop.emit_while(lambda state: state[0])[2:])
