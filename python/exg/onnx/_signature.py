"""The inputs that an ONNX model declares, and their types in the module."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import onnx

from .._builder.formulas import Dimension
from .._builder.syntax import ValueType, input_type
from .._importing.problems import some_of
from .._importing.signature import Input
from .._types import UNNAMED, TensorType
from ._model import Model
from ._problems import NeedsInputs, Unsupported
from ._steps import initializers
from ._tensors import from_onnx_dtype, require_supported


def declared_inputs(model: Model) -> list[onnx.ValueInfoProto]:
    """Returns the inputs of a call. Old models also list their initializers, which are constants here."""
    graph = model.proto.graph
    constants = initializers(graph)
    return [input for input in graph.input if input.name not in constants]


def read_input(input: onnx.ValueInfoProto) -> Input:
    if (kind := input.type.WhichOneof("value")) != "tensor_type":
        raise Unsupported(f"only tensors are supported, but this has {f'a {kind}' if kind else 'no type'}")
    type = input.type.tensor_type
    sizes = tuple(
        size.dim_value if size.HasField("dim_value") and size.dim_value >= 0 else size.dim_param or UNNAMED
        for size in type.shape.dim
    )
    dtype = require_supported(from_onnx_dtype(type.elem_type))
    declared = sizes if type.HasField("shape") else None
    return Input(input.name, dtype, declared, declared)


def to_types(inputs: Sequence[Input], least: Mapping[Dimension, int]) -> list[ValueType]:
    if unranked := [repr(input.name) for input in inputs if input.sizes is None]:
        raise NeedsInputs(f"the rank of {some_of(unranked)} must be fixed, since the model declares no shape")
    return [
        input_type(TensorType(input.sizes or (), input.dtype), position, input.name, least)
        for position, input in enumerate(inputs)
    ]
