"""The problems of a model that show without its shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import onnx

from .._importing.problems import Problem
from . import _ops  # noqa: F401 (registers the operators)
from ._model import Model, read_opsets
from ._registry import OPERATORS
from ._schemas import find_schema, has_body, qualified_name, to_domain
from ._steps import Step, find_steps, function_outputs, graph_outputs, graphs_of, node_name

# Earlier ones broadcast differently.
_MIN_OPSET = 7


def describe(node: onnx.NodeProto, name: str, owner: str | None, cause: str) -> Problem:
    operator = qualified_name(node.domain, node.op_type)
    return Problem(operator, name, cause) if owner is None else Problem(f"{operator} within", owner, cause)


def explain_data_size(node: onnx.NodeProto) -> str:
    operator = OPERATORS.get(qualified_name(node.domain, node.op_type))
    needed = operator.fixes if operator and operator.fixes else "Those that decide a rank or an attribute"
    return f"a size depends on data, but these must be known at import: {needed[0].lower()}{needed[1:]}"


def find_cause(model: Model, opsets: Mapping[str, int], step: Step) -> str | None:
    """Says why a node is refused whatever its inputs are, if it is."""
    node = step.proto
    if model.function(node):
        return None
    opset = opsets.get(to_domain(node.domain), 0)
    schema = find_schema(node.domain, node.op_type, opset)
    is_registered = qualified_name(node.domain, node.op_type) in OPERATORS
    if schema is None and is_registered:
        return f"the operator is not in opset {opset}"
    if schema is None or not (is_registered or has_body(schema)):
        return "the operator is not supported"
    if not schema.domain and opset < _MIN_OPSET and _has_changed(schema):
        return f"versions before that of opset {_MIN_OPSET} are not supported; use onnx.version_converter"
    return None


def _has_changed(schema: onnx.defs.OpSchema) -> bool:
    oldest = find_schema("", schema.name, _MIN_OPSET)
    return oldest is None or oldest.since_version != schema.since_version


def find_problems(
    model: Model, opsets: Mapping[str, int], steps: Iterable[Step], prefix: str = "", owner: str | None = None
) -> Iterator[Problem]:
    """Gives the problem of each such node, also inside branches, loops and the model's functions."""
    pending = [(step, opsets, prefix) for step in steps][::-1]
    seen = set()
    while pending:
        step, opsets, prefix = pending.pop()
        node = step.proto
        if cause := find_cause(model, opsets, step):
            yield describe(node, prefix + node_name(node), owner, cause)
        inner = [
            (nested, opsets, prefix)
            for graph in graphs_of(node)
            for nested in find_steps(graph.node, graph_outputs(node, step.read, graph))
        ]
        key = node.domain, node.op_type, node.overload, step.read
        if (function := model.function(node)) and key not in seen:
            seen.add(key)
            body = find_steps(function.node, function_outputs(function, step.read))
            inner += [(nested, {**opsets, **read_opsets(function)}, f"{function.name}/") for nested in body]
        pending += reversed(inner)


def find_all_problems(model: Model) -> Iterator[Problem]:
    graph = model.proto.graph
    return find_problems(model, model.opsets, find_steps(graph.node, [output.name for output in graph.output]))
