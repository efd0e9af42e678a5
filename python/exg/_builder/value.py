"""Traced values.

Their methods and operators stand for functions that make values themselves, and so lie above this file. It only
declares them, in `IMPLEMENTATIONS`, and `methods` fills that in when the package is imported.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, Protocol, SupportsIndex, TypeAlias

from numpy.typing import ArrayLike, DTypeLike

from .._types import DType, Integers
from .emitter import Ssa
from .extents import Condition, Extent, Real, Shape, Size, product
from .syntax import ValueType


class Value:
    """A tensor of a graph that is being traced. Its elements are not known, and nor are its open sizes."""

    # Makes `array + value` defer to the value.
    __array_ufunc__ = None

    def __init__(self, ssa: Ssa) -> None:
        assert isinstance(ssa.type, ValueType)
        self._source = ssa
        self._type = ssa.type

    @property
    def _ssa(self) -> Ssa:
        return self._source

    @property
    def shape(self) -> Shape:
        return self._type.shape

    @property
    def dtype(self) -> DType:
        return self._type.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Size:
        return product(self.shape)

    @property
    def T(self) -> Value:
        return IMPLEMENTATIONS.transpose(self, None)

    @property
    def at(self) -> At:
        """`x.at[key].set(y)` is `x` with `x[key]` replaced by `y`."""
        return At(self)

    def astype(self, dtype: DTypeLike) -> Value:
        """Converts the elements. From a float to an integer they saturate, and NaN gives 0."""
        return IMPLEMENTATIONS.astype(self, dtype)

    def reshape(self, *shape: Any) -> Value:
        return IMPLEMENTATIONS.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Value:
        return IMPLEMENTATIONS.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def sum(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.sum(self, axis, keepdims=keepdims)

    def prod(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.prod(self, axis, keepdims=keepdims)

    def max(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.max(self, axis, keepdims=keepdims)

    def min(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.min(self, axis, keepdims=keepdims)

    def mean(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.mean(self, axis, keepdims=keepdims)

    def all(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.all(self, axis, keepdims=keepdims)

    def any(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.any(self, axis, keepdims=keepdims)

    def argmax(self, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.argmax(self, axis, keepdims=keepdims)

    def argmin(self, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Value:
        return IMPLEMENTATIONS.argmin(self, axis, keepdims=keepdims)

    def __neg__(self) -> Value:
        return IMPLEMENTATIONS.negative(self)

    def __abs__(self) -> Value:
        return IMPLEMENTATIONS.abs(self)

    def __invert__(self) -> Value:
        return IMPLEMENTATIONS.invert(self)

    def __pos__(self) -> Value:
        return self

    def __add__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.add(self, other)

    def __radd__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.add(other, self)

    def __sub__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.subtract(self, other)

    def __rsub__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.subtract(other, self)

    def __mul__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.multiply(self, other)

    def __rmul__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.multiply(other, self)

    def __truediv__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.divide(self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.divide(other, self)

    def __floordiv__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.floor_divide(self, other)

    def __rfloordiv__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.floor_divide(other, self)

    def __mod__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.remainder(self, other)

    def __rmod__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.remainder(other, self)

    def __pow__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.power(self, other)

    def __rpow__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.power(other, self)

    def __and__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.bitwise_and(self, other)

    def __rand__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.bitwise_and(other, self)

    def __or__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.bitwise_or(self, other)

    def __ror__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.bitwise_or(other, self)

    def __xor__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.bitwise_xor(self, other)

    def __rxor__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.bitwise_xor(other, self)

    def __matmul__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.matmul(other, self)

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return IMPLEMENTATIONS.compare("eq", self, other)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return IMPLEMENTATIONS.compare("ne", self, other)

    def __lt__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.compare("lt", self, other)

    def __le__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.compare("le", self, other)

    def __gt__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.compare("gt", self, other)

    def __ge__(self, other: Operand) -> Value:
        return IMPLEMENTATIONS.compare("ge", self, other)

    def __getitem__(self, key: object) -> Value:
        return IMPLEMENTATIONS.index(self, key)

    def __setitem__(self, key: object, value: object) -> NoReturn:
        raise TypeError("a traced value cannot be changed; write x = x.at[key].set(y)")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a value of rank 0 has no length")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Value]:
        return (self[row] for row in range(len(self)))

    def __bool__(self) -> NoReturn:
        raise TypeError("the truth of a traced value is known only at run time; use ops.cond, ops.where, & or |")

    def __index__(self) -> NoReturn:
        raise TypeError(
            "a traced value is known only at run time, but a Python number is needed here; for a size, use ops.to_size"
        )

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a traced value is known only at run time; use exg.ops in place of NumPy's functions")

    def __repr__(self) -> str:
        return f"<exg.Value {self._type}>"


class Counter(Value):
    """Integers that count from 0 or more, as a loop may. As indices they need no care for negative numbers."""


Operand: TypeAlias = Value | ArrayLike | Extent | Real | Condition


class Place(Protocol):
    """What `x.at[key]` gives."""

    def set(self, values: Operand) -> Value:
        """Returns the tensor with `values` at this place. Of several for one position, the last remains."""


class At:
    def __init__(self, x: Value) -> None:
        self._x = x

    def __getitem__(self, key: object) -> Place:
        return IMPLEMENTATIONS.place(self._x, key)


_Unary: TypeAlias = Callable[[Value], Value]
_Binary: TypeAlias = Callable[[Operand, Operand], Value]


class _Reduction(Protocol):
    def __call__(self, x: Value, axis: Integers | None, *, keepdims: bool) -> Value: ...


class _Search(Protocol):
    def __call__(self, x: Value, axis: SupportsIndex | None, *, keepdims: bool) -> Value: ...


class _Implementations:
    astype: Callable[[Value, DTypeLike], Value]
    reshape: Callable[[Value, Any], Value]
    transpose: Callable[[Value, Integers | None], Value]
    sum: _Reduction
    prod: _Reduction
    max: _Reduction
    min: _Reduction
    mean: _Reduction
    all: _Reduction
    any: _Reduction
    argmax: _Search
    argmin: _Search
    negative: _Unary
    abs: _Unary
    invert: _Unary
    add: _Binary
    subtract: _Binary
    multiply: _Binary
    divide: _Binary
    floor_divide: _Binary
    remainder: _Binary
    power: _Binary
    bitwise_and: _Binary
    bitwise_or: _Binary
    bitwise_xor: _Binary
    compare: Callable[[str, Operand, Operand], Value]
    matmul: _Binary
    index: Callable[[Value, object], Value]
    place: Callable[[Value, object], Place]


IMPLEMENTATIONS = _Implementations()
