"""The problems of a model that show without its shapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

import onnx

from . import _ops  # noqa: F401 (registers the operators)
from ._model import Model, read_opsets
from ._problems import UNBOUNDED_SCAN_OUTPUTS
from ._registry import OPERATORS
from ._schemas import find_schema, has_body, qualified_name, to_domain

# Earlier ones broadcast differently.
_MIN_OPSET = 7


def node_name(node: onnx.NodeProto) -> str:
    """A node without a name goes by that of its first output."""
    return node.name or next(filter(None, node.output), node.op_type)


def describe(node: onnx.NodeProto, name: str, owner: str | None) -> str:
    operator = qualified_name(node.domain, node.op_type)
    return f"{operator} {name!r}" if owner is None else f"{operator} within {owner!r}"


def find_cause(model: Model, opsets: Mapping[str, int], node: onnx.NodeProto) -> str | None:
    """Says why a node is refused whatever its inputs are, if it is."""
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
    if node.op_type == "Loop" and not any(node.input[:1]) and len(node.output) > len(node.input[2:]):
        return UNBOUNDED_SCAN_OUTPUTS
    return None


def _has_changed(schema: onnx.defs.OpSchema) -> bool:
    oldest = find_schema("", schema.name, _MIN_OPSET)
    return oldest is None or oldest.since_version != schema.since_version


def find_problems(
    model: Model,
    opsets: Mapping[str, int],
    nodes: Iterable[onnx.NodeProto],
    prefix: str = "",
    owner: str | None = None,
) -> Iterator[tuple[str, str]]:
    """Gives a place and a cause for each such node, also inside branches, loops and the model's functions."""
    pending = [(node, opsets, prefix) for node in nodes][::-1]
    seen = set()
    while pending:
        node, opsets, prefix = pending.pop()
        if cause := find_cause(model, opsets, node):
            yield describe(node, owner or prefix + node_name(node), owner), cause
        inner = [(nested, opsets, prefix) for attribute in node.attribute for nested in attribute.g.node]
        if (function := model.function(node)) and (key := (node.domain, node.op_type, node.overload)) not in seen:
            seen.add(key)
            inner += [(nested, {**opsets, **read_opsets(function)}, f"{function.name}/") for nested in function.node]
        pending += reversed(inner)
