"""What branches and loops share: their graphs, and the way of tensors and sequences into and out of a region."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import onnx

from ..._builder.value import Value
from .._node import Node
from .._steps import graph_outputs
from .._tensors import Item, Packed, Tensor


def run_graph(
    node: Node, graph: onnx.GraphProto, arguments: Sequence[Item], state: slice = slice(0)
) -> list[Item | None]:
    """Imports a graph of the node. `state` selects the outputs that are carried. Those that are not needed are None."""
    if len(graph.input) != len(arguments):
        node.refuse(f"the graph {graph.name!r} must have {len(arguments)} inputs, but has {len(graph.input)}")
    named = {input.name: item for input, item in zip(graph.input, arguments, strict=True)}
    outputs = graph_outputs(node.proto, node.read, graph)
    return node.scope.run_graph(graph, named, outputs, outputs[state])


def conditional(node: Node) -> Node:
    """Returns the node for graphs that a call may pass by."""
    return replace(node, scope=replace(node.scope, is_conditional=True))


def to_values(items: Iterable[Item | None]) -> list[Value]:
    return [value for item in items if item for value in _values_of(item)]


def _values_of(item: Item) -> list[Value]:
    if isinstance(item, Packed):
        return [item.rows.value(), *([] if item.lengths is None else [item.lengths])]
    return [tensor.value() for tensor in (item if isinstance(item, tuple) else [item])]


def from_values(values: Iterator[Value], like: Item) -> Item:
    """Undoes `to_values` for one item."""
    if isinstance(like, tuple):
        return tuple(Tensor(next(values)).typed(tensor.dtype) for tensor in like)
    if isinstance(like, Tensor):
        return Tensor(next(values)).typed(like.dtype)
    rows = Tensor(next(values)).typed(like.rows.dtype)
    return Packed(rows, like.ragged, None if like.lengths is None else next(values))


def differ_only_in_sizes(first: Item | None, second: Item | None) -> bool:
    if isinstance(first, Tensor) and isinstance(second, Tensor):
        return (len(first.shape), first.dtype) == (len(second.shape), second.dtype)
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(differ_only_in_sizes, first, second))
    return first is second is None


def describe(item: Item | None) -> str:
    return str(item.type) if isinstance(item, Tensor) else "a sequence"
