"""What the importer knows about each named value of a graph."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
import onnx

from .._builder.dtypes import INT64
from .._builder.extents import OpenSizeError, Shape, Size, bounds, fixed, is_open
from .._builder.syntax import ValueType
from .._builder.tracing import Formulas, to_value
from .._builder.value import Value
from .._types import Array, DType, to_dtype
from . import _numbers
from ._problems import Unsupported

# Anything larger is data or weights, and takes no part in shape arithmetic.
_MAX_SMALL_ELEMENTS = 256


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


class Deferred:
    """Contents that are worked out when they are first asked for."""

    def __init__(self, compute: Callable[[], Contents], ingredients: Sequence[Deferred] = ()) -> None:
        """`ingredients` are those that `compute` evaluates."""
        self._compute = compute
        self._ingredients = ingredients
        self._contents: Contents | None = None

    def evaluate(self) -> Contents:
        # A chain of nodes may be longer than Python's stack is deep.
        pending = [self]
        while self._contents is None:
            step = pending.pop()
            if missing := [ingredient for ingredient in step._ingredients if ingredient._contents is None]:
                pending += [step, *reversed(missing)]
            elif step._contents is None:
                step._contents = step._compute()
        return self._contents


class Recipe(Deferred):
    """Gives the contents of a value at import. If they follow from inputs, that ties the module to the present call.

    If they follow from open sizes, and are no formulas, it raises `OpenSizeError`.
    """

    def __init__(self, compute: Callable[[], Contents], origin: Origin, ingredients: Sequence[Recipe] = ()) -> None:
        super().__init__(compute, ingredients)
        self.origin = origin


@dataclass(frozen=True, eq=False)
class Quantized:
    """Integers that stand for distinct float32 values, in the same order."""

    integers: Value
    scale: float
    zero_point: int


@dataclass(frozen=True, eq=False)
class ScaledWeights:
    """Constant integers that stand for float32 values. The scale and the zero point broadcast to them."""

    integers: Array
    scale: Array
    zero_point: Array | None


@dataclass(frozen=True, eq=False)
class Tensor:
    """A constant, or a value of the graph that is being traced."""

    data: Value | Array
    recipe: Recipe | None = None
    # Gives formulas for the elements, in integers that a call reads.
    reading: Deferred | None = None
    # The element type, where `data` holds it as a float of another width.
    stands_for: DType | None = None
    # The number that all elements are known to be, whatever the shape.
    fill: float | None = None
    # What the tensor was dequantized from: for an operator to work on in its place, and to be rearranged at import.
    quantized: Quantized | None = None
    weights: ScaledWeights | None = None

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

    def read(self) -> Contents:
        """Returns the contents as integers or truths, of which the call reads those that are not known at import."""
        if self.origin not in (None, Origin.INPUTS):
            with suppress(OpenSizeError):
                if (contents := self.contents()) is not None:
                    return contents
        if self.reading:
            return self.reading.evaluate()
        value, shape = self.stored().value(), fixed(self.shape)
        numbers = [_numbers.read(value, position) for position in range(math.prod(shape))]
        if self.dtype == bool:
            return from_elements([number != 0 for number in numbers], shape, self.dtype)
        return from_elements(numbers, shape, self.dtype if self.dtype.kind == "i" else INT64)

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


@dataclass(frozen=True, eq=False)
class Packed:
    """A sequence whose length only a call knows. `_ops._packing` describes the form."""

    rows: Tensor
    # The axes along which the elements may differ, and for each element its sizes along those.
    ragged: tuple[int, ...] = ()
    lengths: Value | None = None

    @property
    def count(self) -> Size:
        return (self.rows if self.lengths is None else self.lengths).shape[0]

    @property
    def held(self) -> Value:
        """The rows, in the element type in which they are held."""
        return self.rows.stored().value()

    def typed(self, value: Value) -> Tensor:
        """Returns a part of `held`, standing for the sequence's element type."""
        return Tensor(value).typed(self.rows.dtype)


# A sequence whose length is known at import is a tuple.
Item: TypeAlias = Tensor | Packed | tuple[Tensor, ...]


def tensors_in(items: Iterable[Item | None]) -> list[Tensor]:
    def of(item: Item) -> Sequence[Tensor]:
        return item if isinstance(item, tuple) else [item.rows if isinstance(item, Packed) else item]

    return [tensor for item in items if item for tensor in of(item)]


def map_tensors(function: Callable[[Tensor], Tensor], items: Iterable[Item | None]) -> list[Item | None]:
    def apply(item: Item) -> Item:
        if isinstance(item, Packed):
            return replace(item, rows=function(item.rows))
        return tuple(map(function, item)) if isinstance(item, tuple) else function(item)

    return [item and apply(item) for item in items]


def is_sequence(item: Item | None) -> bool:
    return isinstance(item, tuple | Packed)


def are_small(items: Iterable[Item | None]) -> bool:
    """Whether they are small, or can be if their sizes are open."""
    return all(bounds(tensor.data.size)[0] <= _MAX_SMALL_ELEMENTS for tensor in tensors_in(items))


def from_elements(elements: Sequence[object], shape: Shape, dtype: DType) -> Contents:
    """Returns a constant, unless one of the elements follows from open sizes."""
    # This raises OverflowError for an integer that the type does not hold.
    constants = np.array([0 if is_open([element]) else element for element in elements], dtype).reshape(shape)
    return Formulas(np.fromiter(elements, object).reshape(constants.shape), dtype) if is_open(elements) else constants


def to_list(contents: Contents) -> list[Any]:
    """Returns Python's numbers and formulas, in row-major order."""
    numbers: list[Any] = (contents.elements if isinstance(contents, Formulas) else contents).ravel().tolist()
    return numbers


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
    if isinstance(item, Packed):
        code = onnx.helper.np_dtype_to_tensor_dtype(item.rows.dtype)
        return onnx.helper.make_sequence_type_proto(onnx.helper.make_tensor_type_proto(code, None))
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
