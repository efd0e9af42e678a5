"""Functions. Those of a model become subgraphs, and those that define ONNX's operators are expanded in place."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import onnx

from .._builder.calls import Callee
from .._builder.extents import Size, identity
from .._builder.regions import is_visible
from .._builder.tracing import emit_many, type_of
from .._builder.value import Value
from ._model import read_opsets
from ._node import Node
from ._schemas import find_body
from ._scope import Subgraph
from ._steps import function_outputs
from ._tensors import (
    Contents,
    Deferred,
    Item,
    Origin,
    Recipe,
    Tensor,
    are_small,
    is_sequence,
    is_supported,
    map_tensors,
    tensors_in,
)


def expand(node: Node) -> list[Item | None]:
    """Imports ONNX's definition of an operator. A graph among its attributes sees the values around the node."""
    assert node.schema is not None
    function = find_body(node.schema, node.opset, node.proto, node.items)
    defaults = {name: formal.default_value for name, formal in node.schema.attributes.items()}
    return _run_body(replace(node, scope=replace(node.scope, owner=node.name)), function, defaults)


def call(node: Node, function: onnx.FunctionProto) -> list[Item | None]:
    """Imports a call of one of the model's functions. Small known tensors are built in, as they may give shapes."""
    if function in node.scope.callers:
        node.refuse("the function calls itself")
    if len(node.items) > len(function.input) or node.output_count > len(function.output):
        node.refuse(f"the function has {len(function.input)} inputs and {len(function.output)} outputs")
    scope = replace(node.scope, values=ChainMap(), prefix=f"{function.name}/", callers=(*node.scope.callers, function))
    node = replace(node, scope=scope)
    if not all(map(_can_be_passed, node.items)):
        return _run_body(node, function, _defaults(function))
    operands = {
        position: item.stored().value()
        for position, item in enumerate(node.items)
        if isinstance(item, Tensor) and not _is_built_in(item)
    }
    is_traced = (signature := _signature(node)) in scope.subgraphs
    if (subgraph := scope.subgraphs[signature] if is_traced else _trace(node, function, operands)) is None:
        return _run_body(node, function, _defaults(function))
    types = [output.stored().type for output in _returned(subgraph.outputs)]
    results = iter(subgraph.callee.call(list(operands.values()), types))

    def receive(output: Tensor) -> Tensor:
        # Such a recipe only names the sizes to fix, and so suits each call.
        recipe = output.recipe if output.origin is Origin.SIZES else None
        return output if output.is_known else Tensor(next(results), recipe).typed(output.dtype)

    return map_tensors(receive, subgraph.outputs)


def _trace(node: Node, function: onnx.FunctionProto, operands: Mapping[int, Value]) -> Subgraph | None:
    """Returns None if the function is better expanded in place: a call would hide which sizes are equal."""
    specialized: list[int] = []
    read: list[int] = []

    def read_argument(position: int, argument: Value) -> Contents:
        read.append(position)
        return Tensor(argument).read()

    def specialize(position: int) -> Contents:
        specialized.append(position)
        contents = node.tensor(position).contents()
        assert contents is not None
        return contents

    items = list(node.items)
    formulas = [number for item in tensors_in(items) if item.formulas is not None for number in item.formulas.flat]
    callee = Callee([type_of(operand) for operand in operands.values()], formulas)
    with callee.body() as arguments:
        for position, argument in zip(operands, arguments, strict=True):
            given = node.tensor(position)
            recipe = None if given.origin is None else Recipe(partial(specialize, position), given.origin)
            reading = Deferred(partial(read_argument, position, argument))
            items[position] = Tensor(argument, recipe, reading).typed(given.dtype)
        outputs = _run_body(replace(node, items=items), function, _defaults(function))
        values = [output.stored().value() for output in _returned(outputs)]
        emit_many('"exg.return"($operands) : $signature', values, [])
    if read or any(map(is_sequence, outputs)) or not all(map(is_visible, _numbers_in(outputs))):
        node.scope.subgraphs[_signature(node)] = None
        return None
    callee.define(function.name, [type_of(value) for value in values])
    subgraph = Subgraph(callee, outputs)
    # A body that has looked at the contents of an operand suits no other call.
    if not specialized:
        node.scope.subgraphs[_signature(node)] = subgraph
    return subgraph


def _numbers_in(items: Iterable[Item | None]) -> list[Size]:
    tensors = tensors_in(items)
    formulas = [number for tensor in tensors if tensor.formulas is not None for number in tensor.formulas.flat]
    return formulas + [size for tensor in tensors for size in tensor.shape]


def _can_be_passed(item: Item | None) -> bool:
    """A subgraph takes no sequence, and no weights of a type that only their readers can store, such as int4."""
    return item is None or (isinstance(item, Tensor) and (is_supported(item.dtype) or _is_built_in(item)))


def _is_built_in(tensor: Tensor) -> bool:
    return tensor.is_known and are_small([tensor])


def _returned(outputs: Iterable[Item | None]) -> list[Tensor]:
    return [output for output in tensors_in(outputs) if not output.is_known]


def _signature(node: Node) -> Hashable:
    def of_input(item: Item | None) -> Hashable:
        if not isinstance(item, Tensor):
            return None
        if item.formulas is not None:
            return item.type, identity(list(item.formulas.flat))
        contents = item.constant.tobytes() if item.constant is not None and are_small([item]) else None
        return item.type, item.data.dtype, contents

    attributes = tuple(attribute.SerializeToString() for attribute in node.proto.attribute)
    return node.proto.domain, node.op_type, node.proto.overload, attributes, node.read, *map(of_input, node.items)


def _defaults(function: onnx.FunctionProto) -> dict[str, onnx.AttributeProto]:
    return {attribute.name: attribute for attribute in function.attribute_proto}


def _run_body(
    node: Node, function: onnx.FunctionProto, defaults: Mapping[str, onnx.AttributeProto]
) -> list[Item | None]:
    arguments = {name: item for name, item in zip(function.input, node.items, strict=False) if item is not None}
    attributes = {**defaults, **{attribute.name: attribute for attribute in node.proto.attribute}}
    body = onnx.GraphProto(node=function.node, value_info=function.value_info)
    _bind(body.node, attributes, [name for name in function.input if name not in arguments])
    opsets = {**node.scope.opsets, **read_opsets(function)}
    scope = replace(node.scope, opsets=opsets)
    return scope.run_graph(body, arguments, function_outputs(function, node.read))


def _bind(
    nodes: Iterable[onnx.NodeProto], attributes: Mapping[str, onnx.AttributeProto], absent: Sequence[str]
) -> None:
    """Replaces references to the function's attributes, and clears the inputs that the call leaves out."""
    for node in nodes:
        node.input[:] = ["" if name in absent else name for name in node.input]
        for attribute in list(node.attribute):
            if not attribute.ref_attr_name:
                _bind(attribute.g.node, attributes, absent)
            elif (given := attributes.get(attribute.ref_attr_name)) is not None and given.type:
                name = attribute.name
                attribute.CopyFrom(given)
                attribute.name = name
            else:
                node.attribute.remove(attribute)
