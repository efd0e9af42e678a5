"""The walk over the nodes of a graph or function."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import onnx

from .._builder.emitter import Emitter
from .._builder.shapes import zeros
from .._builder.tracing import current, tracing
from .._builder.value import Value
from .._types import Array
from . import _folding, _functions, _idioms, _offsets, _schemas, _support
from ._model import Model
from ._node import Node
from ._problems import Blocked, NeedsInputs, Unsupported
from ._registry import OPERATORS, Output, Outputs
from ._tensors import Item, Tensor, static_type

# The builder and ONNX's reference implementation raise these for operands that do not fit.
_NODE_ERRORS = (Unsupported, ArithmeticError, LookupError, MemoryError, RuntimeError, TypeError, ValueError)


@dataclass(frozen=True)
class Scope:
    """The values that a node can name. A value is None if the node that gives it was refused."""

    model: Model
    opsets: Mapping[str, int]
    values: ChainMap[str, Item | None] = field(default_factory=ChainMap)
    # The nodes of this graph so far, by their outputs.
    producers: dict[str, Node] = field(default_factory=dict)
    # What the names of the nodes start with.
    prefix: str = ""
    # Inside ONNX's definition of an operator: the user's node, which stands for all nodes here.
    owner: str | None = None
    # The model's functions that are being imported.
    callers: tuple[onnx.FunctionProto, ...] = ()
    # All scopes of an import share these.
    problems: list[tuple[str, str]] = field(default_factory=list)
    needs: list[NeedsInputs] = field(default_factory=list)
    subgraphs: dict[Hashable, _functions.Subgraph] = field(default_factory=dict)

    def opset(self, domain: str) -> int:
        return self.opsets.get(_schemas.to_domain(domain), 0)

    def run_graph(self, graph: onnx.GraphProto, arguments: Mapping[str, Item | None]) -> list[Item]:
        """Imports a graph that sees the values of this scope, and returns its outputs."""
        values: dict[str, Item | None] = {
            name: Tensor(self.model.read(tensor)) for name, tensor in _initializers(graph) if name not in arguments
        }
        inner = replace(self, values=self.values.new_child({**values, **arguments}), producers={})
        inner.run_nodes(graph.node, [*graph.value_info, *graph.output])
        return [inner.find(output.name) for output in graph.output]

    def run_nodes(self, nodes: Iterable[onnx.NodeProto], declared: Iterable[onnx.ValueInfoProto] = ()) -> None:
        """Imports nodes. After one that is refused it goes on, so that one error can list all problems."""
        types = {value.name: value.type for value in declared}
        for proto in nodes:
            name = self.owner or self.prefix + _support.node_name(proto)
            results: list[Item | None] | None = None
            with self._recording(proto, name), current().named(name):
                results = self._run_node(proto, name)
            if results is None:
                self.problems.extend(_support.find_problems(self.model, self.opsets, [proto], self.prefix, self.owner))
                results = [_stand_in(types.get(output)) for output in proto.output]
            self.values.update({output: item for output, item in zip(proto.output, results, strict=False) if output})
        # The nodes refer to this scope, and such a cycle would keep the weights alive.
        self.producers.clear()

    def find(self, name: str) -> Item:
        if name not in self.values:
            raise Unsupported(f"no input, initializer or earlier node gives the value {name!r}")
        if (item := self.values[name]) is None:
            raise Blocked
        return item

    def expand(self, node: Node) -> list[Item | None]:
        return _functions.expand(node)

    @contextmanager
    def _recording(self, proto: onnx.NodeProto, name: str) -> Iterator[None]:
        try:
            yield
        except Blocked:
            pass
        except NeedsInputs as need:
            self.needs.append(need)
        except _NODE_ERRORS as error:
            self.problems.append((_support.describe(proto, name, self.owner), str(error)))

    def _run_node(self, proto: onnx.NodeProto, name: str) -> list[Item | None]:
        if cause := _support.find_cause(self.model, self.opsets, proto):
            raise Unsupported(cause)
        items = [self.find(input) if input else None for input in proto.input]
        if function := self.model.function(proto):
            return _functions.call(Node(proto, items, None, self, name), function)
        schema = _schemas.find_schema(proto.domain, proto.op_type, self.opset(proto.domain))
        assert schema is not None
        _schemas.check_node(schema, proto, items)
        node = _idioms.recognize(Node(proto, items, schema, self, name))
        results = _fold(node) if _folding.is_arithmetic(node) else _translate(node)
        self.producers.update(dict.fromkeys(proto.output, node))
        return [_offsets.track(proto.op_type, items, result) for result in results]


def _translate(node: Node) -> list[Item | None]:
    operator = OPERATORS.get(_schemas.qualified_name(node.proto.domain, node.op_type))
    outputs: Outputs = operator.translate(node) if operator else node.expand()
    listed: list[Output | None] = outputs if isinstance(outputs, list) else [outputs]  # type: ignore[list-item]
    items = [Tensor(output) if isinstance(output, Value | np.ndarray) else output for output in listed]
    for position, name in enumerate(node.proto.output):
        if name and (position >= len(items) or items[position] is None):
            node.refuse(f"output {position} is not supported")
    return items[: node.output_count]


def _fold(node: Node) -> list[Item | None]:
    """Imports a node of shape arithmetic. Its translation checks the inputs and gives the types in any case."""
    if all(item.constant is not None for item in node.items if isinstance(item, Tensor)):
        with tracing(Emitter()):
            results = _translate(node)
        if _folding.are_small(results):
            return [Tensor(array) for array in _folding.evaluate(node, results)]
        return _translate(node)
    results = _translate(node)
    if not _folding.are_small(results):
        return results
    evaluate = cache(partial(_folding.evaluate, node, results))
    return [
        Tensor(result.data, partial(_select, evaluate, position)) if isinstance(result, Tensor) else result
        for position, result in enumerate(results)
    ]


def _select(evaluate: Callable[[], Sequence[Array]], position: int) -> Array:
    return evaluate()[position]


def _stand_in(declared: onnx.TypeProto | None) -> Tensor | None:
    """Returns a value for the output of a refused node, if its type is declared, so that its users are checked too."""
    try:
        type = None if declared is None else static_type(declared)
        return None if type is None else Tensor(zeros(type.shape, type.dtype), _block)
    except _NODE_ERRORS:
        return None


def _block() -> Array:
    raise Blocked


def _initializers(graph: onnx.GraphProto) -> Iterator[tuple[str, onnx.TensorProto | onnx.SparseTensorProto]]:
    yield from ((tensor.name, tensor) for tensor in graph.initializer)
    yield from ((tensor.values.name, tensor) for tensor in graph.sparse_initializer)
