"""What the importer knows about each named value of a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TypeAlias

import numpy as np
import onnx

from .._builder.extents import Shape, Size, bounds, fixed, is_open
from .._builder.syntax import ValueType
from .._builder.tracing import Formulas, to_value
from .._builder.value import Value
from .._types import Array, DType, to_dtype
from ._problems import Unsupported

# Anything larger is data or weights, and takes no part in shape arithmetic.
_MAX_SMALL_ELEMENTS = 256


@dataclass(frozen=True, eq=False)
class Linear:
    """The integer `base * scale + offset`."""

    base: object
    scale: Size
    offset: Size


class Origin(IntEnum):
    """What the contents of a tensor follow from, if not from data."""

    # They are those of a constant, perhaps in another order.
    STORED = 0
    # They are computed from constants.
    COMPUTED = 1
    # They follow from open sizes.
    SIZES = 2
    # They follow by shape arithmetic from small inputs of the model.
    INPUTS = 3


Contents: TypeAlias = Array | Formulas


class Recipe:
    """Gives the contents of a value at import. If they follow from inputs, that ties the module to the present call.

    If they follow from open sizes, and are no formulas, it raises `OpenSizeError`.
    """

    def __init__(self, compute: Callable[[], Contents], origin: Origin, ingredients: Sequence[Recipe] = ()) -> None:
        """`ingredients` are the recipes that `compute` evaluates."""
        self.origin = origin
        self._compute = compute
        self._ingredients = ingredients
        self._contents: Contents | None = None

    def evaluate(self) -> Contents:
        # A chain of nodes may be longer than Python's stack is deep.
        pending = [self]
        while self._contents is None:
            recipe = pending.pop()
            if missing := [ingredient for ingredient in recipe._ingredients if ingredient._contents is None]:
                pending += [recipe, *reversed(missing)]
            elif recipe._contents is None:
                recipe._contents = recipe._compute()
        return self._contents


@dataclass(frozen=True, eq=False)
class Tensor:
    """A constant, or a value of the graph that is being traced."""

    data: Value | Array
    recipe: Recipe | None = None
    linear: Linear | None = None
    # The element type, where `data` holds it as a float of another width.
    stands_for: DType | None = None

    @property
    def shape(self) -> Shape:
        return self.data.shape

    @property
    def dtype(self) -> DType:
        return self.data.dtype if self.stands_for is None else self.stands_for

    @property
    def type(self) -> ValueType:
        return ValueType(self.shape, self.dtype)

    @property
    def constant(self) -> Array | None:
        return None if isinstance(self.data, Value) else self.data

    @property
    def formulas(self) -> Array | None:
        return self.data.elements if isinstance(self.data, Formulas) else None

    @property
    def is_known(self) -> bool:
        """Whether the tensor is a constant or formulas, which any region and any graph may use."""
        return self.constant is not None or self.formulas is not None

    @property
    def origin(self) -> Origin | None:
        if self.recipe:
            return self.recipe.origin
        if self.formulas is not None:
            return Origin.SIZES
        return None if self.constant is None else Origin.STORED

    def value(self) -> Value:
        """Returns the tensor as an operand. A constant is emitted where it is used, so that any region may use it."""
        require_supported(self.dtype)
        return to_value(self.data).astype(self.dtype)

    def contents(self) -> Contents | None:
        """Returns the contents, if need be by specializing, or None if only running the model gives them."""
        if self.recipe:
            return self.recipe.evaluate()
        return self.data if isinstance(self.data, Formulas) else self.constant

    def static(self) -> Array | None:
        """Like `contents`, but raises `OpenSizeError` for formulas."""
        if not isinstance(contents := self.contents(), Formulas):
            return contents
        numbers = map(bool, contents.elements.flat) if self.dtype == bool else fixed(contents.elements.flat)
        return np.array(list(numbers), self.dtype).reshape(contents.elements.shape)

    def typed(self, dtype: DType) -> Tensor:
        """Returns the same data, standing for this element type."""
        return self if dtype == self.dtype else replace(self, stands_for=None if dtype == self.data.dtype else dtype)

    def stored(self) -> Tensor:
        """Returns the tensor with the element type in which it is held."""
        return self.typed(self.data.dtype)


# A sequence has a length that is known at import, and so is a tuple.
Item: TypeAlias = Tensor | tuple[Tensor, ...]


def tensors_in(items: Iterable[Item | None]) -> list[Tensor]:
    return [tensor for item in items if item for tensor in (item if isinstance(item, tuple) else [item])]


def map_tensors(function: Callable[[Tensor], Tensor], items: Iterable[Item | None]) -> list[Item | None]:
    return [item and (tuple(map(function, item)) if isinstance(item, tuple) else function(item)) for item in items]


def are_small(items: Iterable[Item | None]) -> bool:
    """Whether they are small, or can be if their sizes are open."""
    return all(bounds(tensor.data.size)[0] <= _MAX_SMALL_ELEMENTS for tensor in tensors_in(items))


def from_elements(elements: Sequence[object], shape: Shape, dtype: DType) -> Contents:
    """Returns a constant, unless one of the elements follows from open sizes."""
    # This raises OverflowError for an integer that the type does not hold.
    constants = np.array([0 if is_open([element]) else element for element in elements], dtype).reshape(shape)
    return Formulas(np.fromiter(elements, object).reshape(constants.shape), dtype) if is_open(elements) else constants


def is_supported(dtype: DType) -> bool:
    try:
        to_dtype(dtype)
    except TypeError:
        return False
    return True


def require_supported(dtype: DType) -> DType:
    if not is_supported(dtype):
        raise Unsupported(f"the element type {'string' if dtype.kind in 'OSU' else dtype.name} is not supported")
    return dtype


def from_onnx_dtype(code: int) -> DType:
    """Returns the NumPy type for a `TensorProto.DataType`, whether or not exg supports it."""
    try:
        return np.dtype(onnx.helper.tensor_dtype_to_np_dtype(code))
    except KeyError:
        raise Unsupported(f"the element type {code} is not one of ONNX") from None


def to_onnx_type(item: Item) -> onnx.TypeProto:
    if isinstance(item, tuple):
        return onnx.helper.make_sequence_type_proto(to_onnx_type(item[0]) if item else onnx.TypeProto())
    sizes = [size if isinstance(size, int) else None for size in item.shape]
    return onnx.helper.make_tensor_type_proto(onnx.helper.np_dtype_to_tensor_dtype(item.dtype), sizes)


def static_type(type: onnx.TypeProto) -> ValueType | None:
    """Returns a declared type if it is that of a tensor, with all its sizes."""
    declared = type.tensor_type
    sizes = [size.dim_value if size.HasField("dim_value") else -1 for size in declared.shape.dim]
    if not declared.elem_type or not declared.HasField("shape") or any(size < 0 for size in sizes):
        return None
    return ValueType(tuple(sizes), from_onnx_dtype(declared.elem_type))
