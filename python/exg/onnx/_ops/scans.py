"""Scan, a loop over the slices of its inputs."""

from dataclasses import replace

from ... import ops
from ..._builder.shapes import conform_all
from ..._builder.tracing import type_of
from ..._builder.value import Value
from .._node import Node
from .._registry import Outputs, operator
from .._tensors import Item, Tensor, is_sequence, map_tensors, tensors_in
from ._graphs import conditional, run_graph, to_values


@operator("Scan", limits="Opset 9 or later. Carried values must keep their types")
def scan(node: Node) -> Outputs:
    if node.opset < 9:
        node.refuse("the version of opset 8, with a batch axis, is not supported")
    graph, tensors = node.attribute("body"), [node.tensor(position) for position in range(len(node.items))]
    carry_count = len(tensors) - node.attribute("num_scan_inputs")
    scanned = tensors[carry_count:]
    # A row of each scan output that something reads.
    rows: list[Item | None] = []

    def layouts(kind: str, count: int) -> list[tuple[int, slice]]:
        axes, directions = (node.attribute(f"scan_{kind}_{name}", [0] * count) for name in ("axes", "directions"))
        if not len(axes) == len(directions) == count:
            node.refuse(f"there must be an axis and a direction for each of the {count} scan {kind}s")
        return [(axis, slice(None, None, -1 if back else 1)) for axis, back in zip(axes, directions, strict=True)]

    def step(carries: list[Value], slices: list[Value]) -> tuple[list[Value], list[Value]]:
        typed = [Tensor(part).typed(tensor.dtype) for part, tensor in zip(slices, scanned, strict=True)]
        items = run_graph(conditional(node), graph, [*map(Tensor, carries), *typed], slice(carry_count))
        if len(items) < max(node.output_count, carry_count) or any(map(is_sequence, items)):
            node.refuse("the body must give a tensor for each output")
        following, rows[:] = to_values(items[:carry_count]), items[carry_count:]
        types = [type_of(carry) for carry in carries]
        if (conformed := conform_all(following, types, "a carried value and its next one")) is None:
            before, after = (", ".join(str(type_of(value)) for value in values) for values in (carries, following))
            node.refuse(f"the carried values must keep their types, but change from {before} to {after}")
        # Rows are stacked as they are held.
        return conformed, [row.stored().value() for row in tensors_in(rows)]

    def lay_out(output: Item | None, axis: int, order: slice) -> Tensor | None:
        if not isinstance(output, Tensor):
            return None
        return replace(output, data=ops.moveaxis(output.data[order], 0, axis))

    inputs = zip(scanned, layouts("input", len(scanned)), strict=True)
    xs = [ops.moveaxis(tensor.stored().value(), axis, 0)[order] for tensor, (axis, order) in inputs]
    carries, stacked = ops.scan(step, [tensor.value() for tensor in tensors[:carry_count]], xs)
    outputs = map_tensors(lambda row: Tensor(stacked.pop(0)).typed(row.dtype), rows)
    return [*carries, *(lay_out(y, *layout) for y, layout in zip(outputs, layouts("output", len(rows)), strict=True))]
