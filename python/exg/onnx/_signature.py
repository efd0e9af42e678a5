"""The inputs that a model declares, and the ways to fix their symbolic dimensions."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import onnx

from .._arrays import convert
from .._options import Shapes
from .._types import Array, DType, Shape, TensorType, to_integers
from ._model import Model
from ._problems import NeedsInputs, Unsupported, some_of
from ._steps import initializers
from ._tensors import from_onnx_dtype, require_supported

_ANONYMOUS = "?"


@dataclass(frozen=True)
class Input:
    name: str
    dtype: DType
    # A symbolic dimension is its name. None if even the rank is open.
    sizes: tuple[int | str, ...] | None

    def __str__(self) -> str:
        return f"{self.dtype.name}[{'...' if self.sizes is None else ', '.join(map(str, self.sizes))}]"

    @property
    def is_static(self) -> bool:
        return self.sizes is not None and all(isinstance(size, int) for size in self.sizes)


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
        size.dim_value if size.HasField("dim_value") and size.dim_value >= 0 else size.dim_param or _ANONYMOUS
        for size in type.shape.dim
    )
    dtype = require_supported(from_onnx_dtype(type.elem_type))
    return Input(input.name, dtype, sizes if type.HasField("shape") else None)


def fix_shapes(inputs: Sequence[Input], shapes: Shapes | None) -> list[Input]:
    """Applies shapes by position or by the name of an input, and sizes by the name of a dimension."""
    fixed, sizes = list(inputs), {}
    for key, given in shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes or ()):
        if given is None:
            continue
        if min(to_integers(given), default=0) < 0:
            raise ValueError(f"shapes must hold no negative number, but is {shapes!r}")
        if isinstance(given, Iterable):
            position = _find_position(inputs, key)
            fixed[position] = _with_shape(inputs[position], to_integers(given))
        elif key in (names := _dimension_names(inputs)):
            sizes[key] = operator.index(given)
        else:
            raise ValueError(f"the model has no dimension {key!r}, only {names}; the shape of an input is a tuple")
    for declared, input in zip(inputs, fixed, strict=True):
        for name, size in zip(declared.sizes or (), input.sizes or (), strict=False):
            is_named = isinstance(name, str) and name != _ANONYMOUS
            if is_named and isinstance(size, int) and sizes.setdefault(name, size) != size:
                raise ValueError(f"the dimension {name!r} is {sizes[name]}, but {size} in the input {input.name!r}")
    return [
        input if input.sizes is None else replace(input, sizes=tuple(sizes.get(size, size) for size in input.sizes))
        for input in fixed
    ]


def to_types(inputs: Sequence[Input]) -> list[TensorType]:
    if open_inputs := [f"{input.name!r} is {input}" for input in inputs if not input.is_static]:
        raise NeedsInputs(f"the shapes of the inputs must be fixed, but {some_of(open_inputs)}")
    return [TensorType(tuple(map(int, input.sizes or ())), input.dtype) for input in inputs]


def to_arrays(inputs: Sequence[Input], values: Sequence[Any]) -> list[Array]:
    """Converts the inputs of a call to the declared element types. Their shapes stay as they are."""
    if len(values) != len(inputs):
        names = some_of(repr(input.name) for input in inputs)
        raise TypeError(f"the model takes {len(inputs)} inputs, {names}, but got {len(values)}")
    return [
        convert(value, TensorType(tuple(np.shape(value)), input.dtype), f"the input {input.name!r}")
        for input, value in zip(inputs, values, strict=True)
    ]


def _dimension_names(inputs: Sequence[Input]) -> list[str]:
    return sorted({size for input in inputs for size in input.sizes or () if isinstance(size, str)} - {_ANONYMOUS})


def _find_position(inputs: Sequence[Input], key: object) -> int:
    names = [input.name for input in inputs]
    if isinstance(key, str) and key in names:
        return names.index(key)
    if isinstance(key, int) and 0 <= key < len(names):
        return key
    raise ValueError(f"the model has no input {key!r}; its inputs are {names}")


def _with_shape(input: Input, shape: Shape) -> Input:
    if input.sizes is not None and (
        len(shape) != len(input.sizes)
        or any(isinstance(size, int) and size != given for size, given in zip(input.sizes, shape, strict=True))
    ):
        raise ValueError(f"the input {input.name!r} must be {input}, but has the shape {shape}")
    return replace(input, sizes=shape)
