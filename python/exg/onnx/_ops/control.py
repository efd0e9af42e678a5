"""Branches and loops. Their graphs may use the values around them, as the regions of exg's ops may."""

from collections.abc import Sequence

import numpy as np
import onnx

from ... import ops
from ..._builder.control import terminate, to_condition
from ..._builder.emitter import Region
from ..._builder.tracing import current, emit_many, from_index, to_index, type_of
from ..._builder.value import Counter, Value
from ..._types import Shape
from .._node import Node
from .._problems import UNBOUNDED_SCAN_OUTPUTS, Blocked
from .._registry import Outputs, operator
from .._tensors import Item, Tensor, static_type

# Exporters write a `while` as a loop of 2^63 - 1 trips, which is no bound.
_MAX_STACKED_TRIPS = 2**24


@operator("If", limits="Both branches must give the same types, unless the condition is known at import")
def if_(node: Node) -> Outputs:
    graphs = [node.attribute("then_branch"), node.attribute("else_branch")]
    if (condition := node.constant(0)) is None:
        branches = [_trace_branch(node, graph) for graph in graphs]
        if branches[0] is None or branches[1] is None:
            raise Blocked
        (then_region, first), (else_region, second) = branches[0], branches[1]
        types = [item.type for item in first if isinstance(item, Tensor)]
        if len(types) == len(first) and _describe(first) == _describe(second):
            template = '"exg.if"($0) ($region0, $region1) : $signature'
            return emit_many(template, [to_condition(node.input(0))], types, [then_region, else_region])
        if (condition := node.tensor(0).static()) is None:
            node.refuse(
                f"the branches must give tensors of the same types, not {_describe(first)} and {_describe(second)}"
            )
    return _run(node, graphs[0 if condition.item() else 1], [])


def _trace_branch(node: Node, graph: onnx.GraphProto) -> tuple[Region, list[Item]] | None:
    """Returns None after a problem, so that those of the other branch are found too."""
    with current().region() as region:
        try:
            items = _run(node, graph, [])
        except Blocked:
            return None
        terminate("exg.yield", [item.value() for item in items if isinstance(item, Tensor)])
    return region, items


@operator("Loop", limits="Carried values must keep their types. Scan outputs need a trip count, and all those trips")
def loop(node: Node) -> list[Value]:
    if node.output_count > len(node.items[2:]):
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


def _stacking_loop(node: Node) -> list[Value]:
    """A loop with scan outputs, whose shapes would depend on data if it ended early."""
    if not node.has_input(0) or (bound := node.tensor(0).static()) is None:
        node.refuse(UNBOUNDED_SCAN_OUTPUTS)
    trips = max(int(bound.item()), 0)
    if trips > _MAX_STACKED_TRIPS:
        node.refuse(f"{UNBOUNDED_SCAN_OUTPUTS}, and at most {_MAX_STACKED_TRIPS}, not {trips}")
    message = f"the loop ended early, but its scan outputs have {trips} rows"
    if trips and not _is_true(start := _initial_condition(node)):
        ops.require(start.value(), message)

    def step(carries: list[Value], count: Value) -> tuple[list[Value], list[Value]]:
        goes_on, following, rows = _trip(node, count, carries)
        if not _is_true(goes_on):
            ops.require(goes_on.value() | (count == trips - 1), message)
        return following, rows

    carries, stacked = ops.scan(step, _initial_carries(node), ops.arange(trips))
    return [*carries, *stacked]


def _initial_carries(node: Node) -> list[Value]:
    if any(isinstance(item, tuple) for item in node.items):
        node.refuse("a loop cannot carry a sequence, which may grow")
    return [node.input(position) for position in range(2, len(node.items))]


def _initial_condition(node: Node) -> Tensor:
    return node.tensor(1) if node.has_input(1) else Tensor(np.array(True))


def _is_true(condition: Tensor) -> bool:
    return condition.constant is not None and bool(condition.constant.item())


def _trip(node: Node, count: Value, carries: Sequence[Value]) -> tuple[Tensor, list[Value], list[Value]]:
    """Imports the body of a Loop. Returns whether to go on, the next carries, and a row of each scan output."""
    graph = node.attribute("body")
    # Exporters declare the counter and the condition with rank 0 or 1.
    count_shape, condition_shape = (_declared_shape(input) for input in graph.input[:2])
    arguments = [Tensor(count.reshape(count_shape)), Tensor(np.ones(condition_shape, bool)), *map(Tensor, carries)]
    goes_on, *items = _run(node, graph, arguments)
    if not isinstance(goes_on, Tensor) or not node.has_input(1):
        goes_on = Tensor(np.array(True))
    return goes_on, *_split_results(node, graph.input[2:], carries, items)


def _declared_shape(input: onnx.ValueInfoProto) -> Shape:
    declared = static_type(input.type)
    return declared.shape if declared else ()


@operator("Scan", limits="Opset 9 or later. Carried values must keep their types")
def scan(node: Node) -> list[Value]:
    if node.opset < 9:
        node.refuse("the version of opset 8, with a batch axis, is not supported")
    graph, values = node.attribute("body"), node.inputs()
    carry_count = len(values) - node.attribute("num_scan_inputs")

    def layouts(kind: str, count: int) -> list[tuple[int, slice]]:
        axes, directions = (node.attribute(f"scan_{kind}_{name}", [0] * count) for name in ("axes", "directions"))
        if not len(axes) == len(directions) == count:
            node.refuse(f"there must be an axis and a direction for each of the {count} scan {kind}s")
        return [(axis, slice(None, None, -1 if back else 1)) for axis, back in zip(axes, directions, strict=True)]

    def step(carries: list[Value], rows: list[Value]) -> tuple[list[Value], list[Value]]:
        items = _run(node, graph, [Tensor(value) for value in (*carries, *rows)])
        return _split_results(node, graph.input, carries, items)

    inputs = zip(values[carry_count:], layouts("input", len(values) - carry_count), strict=True)
    xs = [ops.moveaxis(value, axis, 0)[order] for value, (axis, order) in inputs]
    carries, stacked = ops.scan(step, values[:carry_count], xs)
    outputs = zip(stacked, layouts("output", len(stacked)), strict=True)
    return [*carries, *(ops.moveaxis(value[order], 0, axis) for value, (axis, order) in outputs)]


def _run(node: Node, graph: onnx.GraphProto, arguments: Sequence[Item]) -> list[Item]:
    if len(graph.input) != len(arguments):
        node.refuse(f"the graph {graph.name!r} must have {len(arguments)} inputs, but has {len(graph.input)}")
    return node.scope.run_graph(graph, {input.name: item for input, item in zip(graph.input, arguments, strict=True)})


def _split_results(
    node: Node, names: Sequence[onnx.ValueInfoProto], carries: Sequence[Value], items: Sequence[Item]
) -> tuple[list[Value], list[Value]]:
    """Returns the next carries and the rows of the scan outputs."""
    values = [item.value() for item in items if isinstance(item, Tensor)]
    if not len(values) == len(items) >= max(node.output_count, len(carries)):
        node.refuse("the body must give a tensor for each output")
    changes = [
        f"{name.name!r} {'grows' if after.size > before.size else 'changes'} from {type_of(before)} to {type_of(after)}"
        for name, before, after in zip(names, carries, values, strict=False)
        if type_of(before) != type_of(after)
    ]
    if changes:
        node.refuse(f"a carried value must keep its shape and element type, but {' and '.join(changes)}")
    return values[: len(carries)], values[len(carries) :]


def _describe(items: Sequence[Item]) -> str:
    return f"({', '.join(str(item.type) if isinstance(item, Tensor) else 'a sequence' for item in items)})"
