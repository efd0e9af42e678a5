"""A node, as its translation sees it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import onnx

from .._builder.extents import Extent, Real, Size
from .._builder.value import Value
from .._types import Array, DType
from ._numbers import to_size, with_known_sizes
from ._problems import Unsupported
from ._scope import Scope
from ._tensors import Item, Origin, Tensor, from_onnx_dtype, require_supported, to_list

_REQUIRED: Any = object()


@dataclass(frozen=True)
class Node:
    """Inputs are given by position. One that the node leaves out is None in `items`."""

    proto: onnx.NodeProto
    items: Sequence[Item | None]
    # The positions of the outputs that something reads.
    read: frozenset[int]
    schema: onnx.defs.OpSchema | None
    scope: Scope
    # The name in messages and locations.
    name: str

    @property
    def op_type(self) -> str:
        return self.proto.op_type

    @property
    def opset(self) -> int:
        """The version of the node's domain that the model imports."""
        return self.scope.opset(self.proto.domain)

    @property
    def output_count(self) -> int:
        return len(self.proto.output)

    def has_input(self, position: int) -> bool:
        return position < len(self.items) and self.items[position] is not None

    def has_output(self, position: int) -> bool:
        return position < self.output_count and bool(self.proto.output[position])

    def item(self, position: int) -> Item:
        if position >= len(self.items) or (item := self.items[position]) is None:
            self.refuse(f"{self.describe(position)} is missing")
        return item

    def tensor(self, position: int) -> Tensor:
        """Returns an input without emitting anything, for its `shape` and `dtype` or to pass it on."""
        if not isinstance(item := self.item(position), Tensor):
            self.refuse(f"{self.describe(position)} must be a tensor, but is a sequence")
        return item

    def input(self, position: int) -> Value:
        return self.tensor(position).value()

    def optional(self, position: int) -> Value | None:
        return self.input(position) if self.has_input(position) else None

    def inputs(self) -> list[Value]:
        return [self.input(position) for position in range(len(self.items))]

    def constant(self, position: int) -> Array | None:
        """Returns the contents of an input if it is present and follows from constants alone. Never specializes."""
        if not self.has_input(position) or (tensor := self.tensor(position)).origin in (Origin.SIZES, Origin.INPUTS):
            return None
        return tensor.static()

    def is_fixed(self, position: int) -> bool:
        """Whether an input follows from constants alone, or from what this import specializes to."""
        origin = self.tensor(position).origin
        return origin is not None and (origin <= Origin.COMPUTED or self.scope.specializes)

    def static(self, position: int) -> Array:
        """Returns the contents of an input that decides a rank or acts as an attribute. Never use it for data.

        If they follow from inputs of the model or from open sizes, the module is specialized to those. If they follow
        from data, the node is refused.
        """
        if (contents := self.tensor(position).static()) is None:
            self.refuse(f"{self.describe(position)} must be known at import, but depends on data")
        return contents

    def numbers(self, position: int) -> list[Any]:
        """Returns an input as a flat list of numbers and formulas. The floats that only a call knows are truncated."""
        tensor = self.tensor(position)
        contents = tensor.contents() if self.is_fixed(position) else tensor.read()
        assert contents is not None
        return list(map(with_known_sizes, to_list(contents)))

    def signed(self, position: int, attribute: str | None = None) -> list[Size] | None:
        """Like `integers`, but they may be formulas, and unsettled."""
        if not self.has_input(position):
            return None if (numbers := self.integers(position, attribute)) is None else [*numbers]
        return [math.trunc(n) if isinstance(n, Extent | Real) else int(n) for n in self.numbers(position)]

    def sizes(self, position: int, attribute: str | None = None, *, at_most: Size | None = None) -> list[Size] | None:
        """Like `signed`, but settles them. `at_most` is a bound that the operator gives, and that memory follows."""
        numbers = self.signed(position, attribute)
        return numbers and [to_size(number, at_most) for number in numbers]

    def integers(self, position: int, attribute: str | None = None) -> list[int] | None:
        """Returns a static input as a flat list, or else the attribute that older opsets have for it, or else None."""
        if self.has_input(position):
            return [int(number) for number in self.static(position).flat]
        numbers = None if attribute is None else self.attribute(attribute, None)
        return [numbers] if isinstance(numbers, int) else numbers

    def attribute(self, name: str, default: Any = _REQUIRED) -> Any:
        """Returns an attribute of the node, or else the default of ONNX's schema, or else `default`.

        Text is `str`, a tensor is an array, and a graph is a `GraphProto`.
        """
        found = next((attribute for attribute in self.proto.attribute if attribute.name == name), None)
        if found is None and self.schema and name in self.schema.attributes:
            found = self.schema.attributes[name].default_value
        if found is not None and found.type != onnx.AttributeProto.UNDEFINED:
            return self._decode(onnx.helper.get_attribute_value(found))
        if default is _REQUIRED:
            self.refuse(f"the attribute {name!r} is missing")
        return default

    def dtype(self, name: str, default: DType | None = None) -> DType:
        """Returns the element type that an attribute names, or `default` if it is absent or 0."""
        code = self.attribute(name) if default is None else self.attribute(name, 0)
        return require_supported(default if default is not None and not code else from_onnx_dtype(code))

    def refuse(self, cause: str) -> NoReturn:
        """Gives up on this node. The error will name it, beside all other problems of the model."""
        raise Unsupported(cause)

    def refuse_inputs(self, *positions: int) -> None:
        """Refuses the node if it has one of these inputs."""
        for position in filter(self.has_input, positions):
            self.refuse(f"{self.describe(position)} is not supported")

    def refuse_attributes(self, *names: str) -> None:
        """Refuses the node if one of these attributes differs from its default."""
        assert self.schema is not None
        for name in names:
            default = self._decode(onnx.helper.get_attribute_value(self.schema.attributes[name].default_value))
            if (given := self.attribute(name)) != default:
                self.refuse(f"{name} = {given!r} is not supported")

    def describe(self, position: int) -> str:
        """Names an input for a message."""
        formals = self.schema.inputs if self.schema else []
        return f"the input {formals[position].name!r}" if position < len(formals) else f"input {position}"

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._decode(element) for element in value]
        if isinstance(value, onnx.TensorProto | onnx.SparseTensorProto):
            return self.scope.model.read(value)
        return value.decode(errors="replace") if isinstance(value, bytes) else value
