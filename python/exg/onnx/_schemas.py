"""ONNX's definitions of its operators: signatures and function bodies."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import onnx

from .._builder.extents import fixed
from .._types import DType
from . import _contrib
from ._problems import Unsupported
from ._tensors import Item, Tensor, tensors_in, to_onnx_type


def to_domain(domain: str) -> str:
    return "" if domain == "ai.onnx" else domain


def qualified_name(domain: str, op_type: str) -> str:
    return f"{domain}.{op_type}" if to_domain(domain) else op_type


@cache
def find_schema(domain: str, op_type: str, opset: int) -> onnx.defs.OpSchema | None:
    try:
        return onnx.defs.get_schema(op_type, opset, to_domain(domain))
    except onnx.defs.SchemaError:
        return _contrib.find_schema(to_domain(domain), op_type)


def has_body(schema: Any) -> bool:
    return bool(schema.has_function or schema.has_context_dependent_function)


def find_body(schema: Any, opset: int, node: onnx.NodeProto, items: Sequence[Item | None]) -> onnx.FunctionProto:
    """Returns the function that defines a node. Some depend on its attributes and on the types of its inputs."""
    versions = schema.function_opset_versions or schema.context_dependent_function_opset_versions
    version = max((version for version in versions if version <= opset), default=min(versions))
    if schema.has_function:
        body = schema.get_function_with_opset_version(version)
    else:
        types = [b"" if item is None else to_onnx_type(item).SerializeToString() for item in items]
        body = schema.get_context_dependent_function_with_opset_version(version, node.SerializeToString(), types)
    function: onnx.FunctionProto = onnx.FunctionProto.FromString(body)
    if not function.output:
        # Some definitions need to know a shape, most likely that of the weights behind the first input.
        for tensor in tensors_in([*items[1:], *items[:1]]):
            fixed(tensor.shape)
        raise Unsupported("ONNX defines no function body for these inputs and attributes")
    return function


def check_node(schema: onnx.defs.OpSchema, node: onnx.NodeProto, items: Sequence[Item | None]) -> None:
    """Refuses what a translation would overlook or, as NumPy does, silently convert."""
    if not schema.min_input <= len(items) <= schema.max_input:
        raise Unsupported(f"the operator does not take {len(items)} inputs")
    if not schema.min_output <= len(node.output) <= schema.max_output:
        raise Unsupported(f"the operator does not give {len(node.output)} outputs")
    formal_attributes: dict[str, Any] = schema.attributes
    for attribute in node.attribute:
        # By ONNX's convention, a tool's own attributes start with two underscores.
        if (formal := formal_attributes.get(attribute.name)) is None and not attribute.name.startswith("__"):
            raise Unsupported(f"version {schema.since_version} of the operator has no attribute {attribute.name!r}")
        if formal is not None and attribute.type != int(formal.type):
            raise Unsupported(f"the attribute {attribute.name!r} must have the type {formal.type.name}")
    if (schema.domain, schema.name) in _contrib.SCHEMAS:
        _contrib.check_types(schema, items)
    formals = schema.inputs
    first_types: dict[str, DType] = {}
    for position, item in enumerate(items):
        parameter = formals[min(position, len(formals) - 1)]
        if isinstance(item, Tensor) and parameter.is_homogeneous:
            first = first_types.setdefault(parameter.type_str, item.dtype)
            if first != item.dtype:
                raise Unsupported(f"the inputs must have one element type, but have {first} and {item.dtype}")
