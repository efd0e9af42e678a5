"""Which nodes of a graph its outputs need, and an order in which to import them."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import onnx

from .._importing.problems import some_of
from ._problems import Unsupported
from ._schemas import qualified_name


@dataclass(frozen=True)
class Step:
    """A node that is needed."""

    proto: onnx.NodeProto
    # The positions of the outputs that something reads.
    read: frozenset[int]
    # Its inputs, and the values that its graphs use from outside.
    operands: frozenset[str]


def find_steps(nodes: Sequence[onnx.NodeProto], outputs: Iterable[str | None]) -> list[Step]:
    """Returns the nodes on which these values depend, in their given order."""
    producers = {name: number for number, node in enumerate(nodes) for name in node.output}
    steps: dict[int, Step] = {}
    needed: set[str] = set()
    # Later nodes come first, so that each node of a sorted graph is looked at once, when all its readers are known.
    pending: list[int] = []

    def need(names: Iterable[str | None]) -> None:
        for name in set(filter(None, names)) - needed:
            needed.add(name)
            if name in producers:
                heapq.heappush(pending, -producers[name])

    need(outputs)
    while pending:
        number = -heapq.heappop(pending)
        node = nodes[number]
        read = frozenset(position for position, name in enumerate(node.output) if name in needed)
        if number not in steps or steps[number].read != read:
            steps[number] = Step(node, read, frozenset(filter(None, node.input)) | _find_captures(node, read))
            need(steps[number].operands)
    return [steps[number] for number in sorted(steps)]


def schedule(nodes: Sequence[onnx.NodeProto], outputs: Iterable[str | None], given: Collection[str]) -> list[Step]:
    """Like `find_steps`, but puts each node after those that it reads. `given` are the inputs and initializers."""
    steps = find_steps(nodes, outputs)
    producers = {step.proto.output[position]: number for number, step in enumerate(steps) for position in step.read}
    counts = Counter(name for node in nodes for name in node.output)
    if repeated := sorted(name for name in producers if counts[name] > 1 or name in given):
        raise Unsupported(f"each value needs a name of its own, but several are called {some_of(map(repr, repeated))}")
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for number, step in enumerate(steps):
        sorter.add(number, *sorted(producers[name] for name in step.operands if name in producers))
    try:
        sorter.prepare()
    except CycleError as error:
        names = (repr(node_name(steps[number].proto)) for number in sorted(set(error.args[1])))
        raise Unsupported(f"a value depends on itself, through a cycle of the nodes {some_of(names)}") from None
    # Of the nodes that are ready the earliest goes next, which leaves a sorted graph as it is.
    ordered: list[Step] = []
    ready: list[int] = []
    while sorter.is_active():
        for number in sorter.get_ready():
            heapq.heappush(ready, number)
        number = heapq.heappop(ready)
        sorter.done(number)
        ordered.append(steps[number])
    return ordered


def node_name(node: onnx.NodeProto) -> str:
    """A node without a name goes by that of its first output."""
    return node.name or next(filter(None, node.output), node.op_type)


def graphs_of(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def graph_outputs(node: onnx.NodeProto, read: Collection[int], graph: onnx.GraphProto) -> list[str | None]:
    """Returns the names of the outputs of a node's graph, with None for those that the node can do without."""
    match qualified_name(node.domain, node.op_type):
        case "If":
            conditions, carries = 0, 0
        case "Loop":
            conditions, carries = 1, len(node.input[2:])
        case "Scan":
            conditions, carries = 0, len(node.input) - sum(a.i for a in node.attribute if a.name == "num_scan_inputs")
        case _:
            conditions, carries = 0, len(graph.output)
    return [
        output.name if position < carries or position in read else None
        for position, output in enumerate(graph.output, -conditions)
    ]


def function_outputs(function: onnx.FunctionProto, read: Collection[int]) -> list[str | None]:
    """Returns the names of the outputs of a function, with None for those that nothing reads."""
    return [name if position in read else None for position, name in enumerate(function.output)]


def find_reads(steps: Iterable[Step], outputs: Iterable[str | None]) -> set[str]:
    return set(filter(None, outputs)).union(*(step.operands for step in steps))


def find_last_reads(steps: Sequence[Step], outputs: Iterable[str | None]) -> list[frozenset[str]]:
    """Returns for each step the values that nothing reads after it."""
    later, found = set(outputs), []
    for step in reversed(steps):
        found.append(step.operands - later)
        later |= step.operands
    return found[::-1]


def initializers(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto | onnx.SparseTensorProto]:
    return {t.name: t for t in graph.initializer} | {t.values.name: t for t in graph.sparse_initializer}


def _find_captures(node: onnx.NodeProto, read: Collection[int]) -> set[str]:
    captures: set[str] = set()
    for graph in graphs_of(node):
        outputs = graph_outputs(node, read, graph)
        own = [*(input.name for input in graph.input), *initializers(graph), *(n for x in graph.node for n in x.output)]
        captures |= find_reads(find_steps(graph.node, outputs), outputs).difference(own)
    return captures
