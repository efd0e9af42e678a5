"""Branches and loops. Their graphs may use the values around them, as the regions of exg's ops may."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import onnx

from ... import ops
from ..._builder.control import terminate, to_condition
from ..._builder.emitter import Region
from ..._builder.tracing import current, emit_many, from_index, to_index, type_of
from ..._builder.value import Counter, Value
from ..._types import Shape
from .._node import Node
from .._precision import widest
from .._problems import UNBOUNDED_SCAN_OUTPUTS, Blocked, some_of
from .._registry import Outputs, operator
from .._steps import graph_outputs
from .._tensors import Item, Tensor, map_tensors, static_type, tensors_in

# Exporters write a `while` as a loop of 2^63 - 1 trips, which is no bound.
_MAX_STACKED_TRIPS = 2**24

# The next carries, and a row of each scan output that something reads.
_Trip: TypeAlias = tuple[list[Value], list[Item | None]]


@operator("If", limits="Both branches must give the same types, unless the condition is known at import")
def if_(node: Node) -> Outputs:
    graphs = [node.attribute("then_branch"), node.attribute("else_branch")]
    if (condition := node.constant(0)) is None:
        branches = [_trace_branch(node, graph) for graph in graphs]
        if branches[0] is None or branches[1] is None:
            raise Blocked
        (then_region, first), (else_region, second) = branches[0], branches[1]
        if not (differences := _find_differences(first, second)):
            template = '"exg.if"($0) ($region0, $region1) : $signature'
            types = [_to_yielded(node, tensor).type for tensor in tensors_in(first)]
            results = iter(emit_many(template, [to_condition(node.input(0))], types, [then_region, else_region]))
            return map_tensors(lambda tensor: Tensor(next(results)).typed(tensor.dtype), first)
        if (condition := node.tensor(0).static()) is None:
            node.refuse(f"the branches must give tensors of the same types, but {some_of(differences)}")
    return _run(node, graphs[0 if condition.item() else 1], [], is_conditional=node.scope.is_conditional)


def _trace_branch(node: Node, graph: onnx.GraphProto) -> tuple[Region, list[Item | None]] | None:
    """Returns None after a problem, so that those of the other branch are found too."""
    with current().region() as region:
        try:
            items = _run(node, graph, [])
        except Blocked:
            return None
        terminate("exg.yield", [_to_yielded(node, tensor).value() for tensor in tensors_in(items)])
    return region, items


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
    if not node.has_input(0) or (bound := node.tensor(0).static()) is None:
        node.refuse(UNBOUNDED_SCAN_OUTPUTS)
    start = _initial_condition(node)
    trips = max(int(bound.item()), 0) if start.constant is None or _is_true(start) else 0
    if trips > _MAX_STACKED_TRIPS:
        node.refuse(f"{UNBOUNDED_SCAN_OUTPUTS}, and at most {_MAX_STACKED_TRIPS}, not {trips}")
    message = f"the loop ended early, but its scan outputs have {trips} rows"
    if trips and not _is_true(start):
        ops.require(start.value(), message)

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
        f"{name.name!r} {'grows' if after.size > before.size else 'changes'} from {type_of(before)} to {type_of(after)}"
        for name, before, after in zip(names, carries, values, strict=False)
        if type_of(before) != type_of(after)
    ]
    if changes:
        node.refuse(f"a carried value must keep its shape and element type, but {some_of(changes)}")
    return values, list(items[len(carries) :])


def _find_differences(first: Sequence[Item | None], second: Sequence[Item | None]) -> list[str]:
    """Says what keeps the results of two branches from being joined."""
    if len(first) != len(second):
        return [f"they have {len(first)} and {len(second)} outputs"]
    pairs = [(_describe(a), _describe(b)) for a, b in zip(first, second, strict=True)]
    return [f"output {i} is {a} or {b}" for i, (a, b) in enumerate(pairs) if a != b or isinstance(first[i], tuple)]


def _describe(item: Item | None) -> str:
    return str(item.type) if isinstance(item, Tensor) else "a sequence"
