"""Branches and loops. Their graphs may use the values around them, as the regions of exg's ops may."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx

from ... import ops
from ..._builder.control import terminate, to_condition
from ..._builder.emitter import Region
from ..._builder.extents import Shape, max_size, may_be_equal, same
from ..._builder.shapes import conform_all
from ..._builder.syntax import ValueType
from ..._builder.tracing import current, emit_many, from_index, to_index, type_of
from ..._builder.value import Counter, Value
from .._node import Node
from .._precision import widest
from .._problems import UNBOUNDED_SCAN_OUTPUTS, Blocked, some_of
from .._registry import Outputs, operator
from .._steps import graph_outputs
from .._tensors import Item, Origin, Recipe, Tensor, map_tensors, static_type, tensors_in

# Exporters write a `while` as a loop of 2^63 - 1 trips, which is no bound.
_MAX_STACKED_TRIPS = 2**24

# The next carries, and a row of each scan output that something reads.
_Trip: TypeAlias = tuple[list[Value], list[Item | None]]


class _Branch(NamedTuple):
    """A region that lacks only its terminator."""

    region: Region
    items: list[Item | None]


@operator(
    "If",
    limits="Both branches must give the same types, unless the condition is known at import",
    fixes="Those that decide the condition, if the branches give other shapes or do not take all sizes",
)
def if_(node: Node) -> Outputs:
    graphs = [node.attribute("then_branch"), node.attribute("else_branch")]
    if node.constant(0) is None:
        branch = _branch_on_sizes if node.tensor(0).origin is Origin.SIZES else _branch_on_data
        if (results := branch(node, graphs)) is not None:
            return results
    return _run(node, graphs[0 if node.static(0).item() else 1], [], is_conditional=node.scope.is_conditional)


def _branch_on_data(node: Node, graphs: Sequence[onnx.GraphProto]) -> list[Item | None] | None:
    """Returns None if the condition is better known at import."""
    first, second = (_trace_branch(node, graph) for graph in graphs)
    if first is None or second is None:
        raise Blocked
    if _find_differences(first.items, second.items, ValueType.__eq__) and node.tensor(0).origin is not None:
        return None
    if differences := _find_differences(first.items, second.items, _may_be_equal):
        node.refuse(f"the branches must give tensors of the same types, but {some_of(differences)}")
    return _join(node, first, second, None)


def _branch_on_sizes(node: Node, graphs: Sequence[onnx.GraphProto]) -> list[Item | None] | None:
    """Returns None unless both branches suit all sizes, since a call is refused for what either of them demands."""
    trial = replace(node, scope=replace(node.scope, is_trial=True, subgraphs=dict(node.scope.subgraphs)))
    demands = current().demands
    first, second = (_trace_branch(trial, graph) for graph in graphs)
    if first is None or second is None or current().demands > demands:
        return None
    if _find_differences(first.items, second.items, ValueType.__eq__):
        return None
    # If a result decides a shape, the condition has to be known after all.
    return _join(node, first, second, Recipe(partial(node.static, 0), Origin.SIZES))


def _trace_branch(node: Node, graph: onnx.GraphProto) -> _Branch | None:
    """Returns None after a problem, so that those of the other branch are found too."""
    with current().region() as region:
        try:
            return _Branch(region, _run(node, graph, []))
        except Blocked:
            return None


def _join(node: Node, first: _Branch, second: _Branch, recipe: Recipe | None) -> list[Item | None]:
    types = [_to_yielded(node, tensor).type for tensor in tensors_in(first.items)]
    for region, items in (first, second):
        with current().inside(region):
            values = [_to_yielded(node, tensor).value() for tensor in tensors_in(items)]
            terminate("exg.yield", conform_all(values, types, "the results of the branches") or [])
    template = '"exg.if"($0) ($region0, $region1) : $signature'
    results = iter(emit_many(template, [to_condition(node.input(0))], types, [first.region, second.region]))
    return map_tensors(lambda tensor: Tensor(next(results), recipe).typed(tensor.dtype), first.items)


def _to_yielded(node: Node, tensor: Tensor) -> Tensor:
    """One branch may hold a float wider than the other does, but both must yield one type."""
    return widest(tensor) if node.scope.widens else tensor


@operator("Loop", limits="Carried values must keep their types. Scan outputs need a trip count, and all those trips")
def loop(node: Node) -> Outputs:
    if max(node.read) >= len(node.items[2:]):
        return _stacking_loop(node)
    return _counted_loop(node) if node.has_input(0) else _open_loop(node)


def _counted_loop(node: Node) -> list[Value]:
    carries, trips = _initial_carries(node), node.input(0).reshape(())
    if not _is_true(start := _initial_condition(node)):
        trips = ops.where(start.value().reshape(()), trips, 0)
    bounds = [current().index(0), to_index(trips), current().index(1)]
    types = [type_of(carry) for carry in carries]
    with current().region(["index", *types]) as body:
        index, *arguments = body.arguments
        goes_on, following, _ = _trip(node, Counter(from_index(index)), [Value(argument) for argument in arguments])
        if _is_true(goes_on):
            terminate("exg.yield", following)
        else:
            terminate("exg.condition", [to_condition(goes_on.value()), *following])
    return emit_many('"exg.for"($operands) ($region0) : $signature', [*bounds, *carries], types, [body])


def _open_loop(node: Node) -> list[Value]:
    if not node.has_input(1):
        node.refuse("without a trip count and a condition, the loop never ends")

    def step(state: Sequence[Value]) -> list[Value]:
        _, count, *carries = state
        goes_on, following, _ = _trip(node, count, carries)
        return [goes_on.value().reshape(()), count + 1, *following]

    initial = [node.input(1).reshape(()), ops.asarray(0), *_initial_carries(node)]
    return list(ops.while_loop(lambda state: state[0], step, initial)[2:])


def _stacking_loop(node: Node) -> Outputs:
    """A loop with scan outputs, whose shapes would depend on data if it ended early."""
    if not node.has_input(0) or node.tensor(0).origin is None:
        node.refuse(UNBOUNDED_SCAN_OUTPUTS)
    start, (bound,) = _initial_condition(node), node.sizes(0) or []
    trips = max_size(bound, 0) if start.constant is None or _is_true(start) else 0
    if (trips > _MAX_STACKED_TRIPS) is True:
        node.refuse(f"{UNBOUNDED_SCAN_OUTPUTS}, and at most {_MAX_STACKED_TRIPS}, not {trips}")
    message = f"the loop ended early, but its scan outputs have {trips} rows"
    if not same(trips, 0) and not _is_true(start):
        ops.require(start.value() if isinstance(trips, int) else start.value() | (trips == 0), message)

    def step(carries: list[Value], count: Value) -> _Trip:
        goes_on, following, rows = _trip(node, count, carries)
        if not _is_true(goes_on):
            ops.require(goes_on.value() | (count == trips - 1), message)
        return following, rows

    carries, stacked = _scan(step, _initial_carries(node), ops.arange(trips))
    return [*carries, *stacked]


def _scan(step: Callable[[list[Value], Any], _Trip], initial: list[Value], xs: Any) -> _Trip:
    """Like `ops.scan`, but the rows are stacked as they are held."""
    rows: list[Item | None] = []

    def step_on_values(carries: list[Value], x: Any) -> tuple[list[Value], list[Value]]:
        following, rows[:] = step(carries, x)
        return following, [row.stored().value() for row in tensors_in(rows)]

    carries, stacked = ops.scan(step_on_values, initial, xs)
    return carries, map_tensors(lambda row: Tensor(stacked.pop(0)).typed(row.dtype), rows)


def _initial_carries(node: Node) -> list[Value]:
    if any(isinstance(item, tuple) for item in node.items):
        node.refuse("a loop cannot carry a sequence, which may grow")
    return [node.input(position) for position in range(2, len(node.items))]


def _initial_condition(node: Node) -> Tensor:
    return node.tensor(1) if node.has_input(1) else Tensor(np.array(True))


def _is_true(condition: Tensor) -> bool:
    return condition.constant is not None and bool(condition.constant.item())


def _trip(node: Node, count: Value, carries: Sequence[Value]) -> tuple[Tensor, list[Value], list[Item | None]]:
    """Imports the body of a Loop. Returns whether to go on, the next carries, and a row of each scan output."""
    graph = node.attribute("body")
    # Exporters declare the counter and the condition with rank 0 or 1.
    count_shape, condition_shape = (_declared_shape(input) for input in graph.input[:2])
    arguments = [Tensor(count.reshape(count_shape)), Tensor(np.ones(condition_shape, bool)), *map(Tensor, carries)]
    goes_on, *items = _run(node, graph, arguments, state=slice(1, 1 + len(carries)))
    if not isinstance(goes_on, Tensor) or not node.has_input(1):
        goes_on = Tensor(np.array(True))
    return goes_on, *_split_results(node, graph.input[2:], carries, items)


def _declared_shape(input: onnx.ValueInfoProto) -> Shape:
    declared = static_type(input.type)
    return declared.shape if declared else ()


@operator("Scan", limits="Opset 9 or later. Carried values must keep their types")
def scan(node: Node) -> Outputs:
    if node.opset < 9:
        node.refuse("the version of opset 8, with a batch axis, is not supported")
    graph, tensors = node.attribute("body"), [node.tensor(position) for position in range(len(node.items))]
    carry_count = len(tensors) - node.attribute("num_scan_inputs")
    scanned = tensors[carry_count:]

    def layouts(kind: str, count: int) -> list[tuple[int, slice]]:
        axes, directions = (node.attribute(f"scan_{kind}_{name}", [0] * count) for name in ("axes", "directions"))
        if not len(axes) == len(directions) == count:
            node.refuse(f"there must be an axis and a direction for each of the {count} scan {kind}s")
        return [(axis, slice(None, None, -1 if back else 1)) for axis, back in zip(axes, directions, strict=True)]

    def step(carries: list[Value], rows: list[Value]) -> _Trip:
        typed = [Tensor(row).typed(tensor.dtype) for row, tensor in zip(rows, scanned, strict=True)]
        items = _run(node, graph, [*map(Tensor, carries), *typed], state=slice(carry_count))
        return _split_results(node, graph.input, carries, items)

    def lay_out(rows: Item | None, axis: int, order: slice) -> Tensor | None:
        if not isinstance(rows, Tensor):
            return None
        return replace(rows, data=ops.moveaxis(rows.data[order], 0, axis))

    inputs = zip(scanned, layouts("input", len(scanned)), strict=True)
    xs = [ops.moveaxis(tensor.stored().value(), axis, 0)[order] for tensor, (axis, order) in inputs]
    carries, stacked = _scan(step, [tensor.value() for tensor in tensors[:carry_count]], xs)
    outputs = zip(stacked, layouts("output", len(stacked)), strict=True)
    return [*carries, *(lay_out(rows, *layout) for rows, layout in outputs)]


def _run(
    node: Node,
    graph: onnx.GraphProto,
    arguments: Sequence[Item],
    *,
    state: slice = slice(0),
    is_conditional: bool = True,
) -> list[Item | None]:
    """Imports a graph of the node. `state` selects the outputs that are carried. Those that are not needed are None."""
    if len(graph.input) != len(arguments):
        node.refuse(f"the graph {graph.name!r} must have {len(arguments)} inputs, but has {len(graph.input)}")
    named = {input.name: item for input, item in zip(graph.input, arguments, strict=True)}
    outputs = graph_outputs(node.proto, node.read, graph)
    return replace(node.scope, is_conditional=is_conditional).run_graph(graph, named, outputs, outputs[state])


def _split_results(
    node: Node, names: Sequence[onnx.ValueInfoProto], carries: Sequence[Value], items: Sequence[Item | None]
) -> _Trip:
    if len(items) < max(node.output_count, len(carries)) or any(isinstance(item, tuple) for item in items):
        node.refuse("the body must give a tensor for each output")
    values = [tensor.value() for tensor in tensors_in(items[: len(carries)])]
    changes = [
        f"{name.name!r} {'grows' if (after.size > before.size) is True else 'changes'} "
        f"from {type_of(before)} to {type_of(after)}"
        for name, before, after in zip(names, carries, values, strict=False)
        if not _may_be_equal(type_of(before), type_of(after))
    ]
    if changes:
        node.refuse(f"a carried value must keep its shape and element type, but {some_of(changes)}")
    conformed = conform_all(values, [type_of(carry) for carry in carries], "a carried value and its next one")
    return conformed or [], list(items[len(carries) :])


def _may_be_equal(first: ValueType, second: ValueType) -> bool:
    return first.dtype == second.dtype and may_be_equal(first.shape, second.shape)


def _find_differences(
    first: Sequence[Item | None], second: Sequence[Item | None], match: Callable[[ValueType, ValueType], bool]
) -> list[str]:
    """Says what keeps the results of two branches from being joined."""
    if len(first) != len(second):
        return [f"they have {len(first)} and {len(second)} outputs"]
    return [
        f"output {position} is {_describe(a)} or {_describe(b)}"
        for position, (a, b) in enumerate(zip(first, second, strict=True))
        if not (a is b is None or (isinstance(a, Tensor) and isinstance(b, Tensor) and match(a.type, b.type)))
    ]


def _describe(item: Item | None) -> str:
    return str(item.type) if isinstance(item, Tensor) else "a sequence"
