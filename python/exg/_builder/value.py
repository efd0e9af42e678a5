"""Traced values. Their methods and operators stand for the functions of the other files."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex

from numpy.typing import DTypeLike

from .._types import DType, Integers, Shape, TensorType
from .emitter import Ssa

if TYPE_CHECKING:
    from .tracing import Operand


class Value:
    """A tensor of a graph that is being traced. Its shape and dtype are known, but not its elements."""

    # Makes `array + value` defer to the value.
    __array_ufunc__ = None

    def __init__(self, ssa: Ssa) -> None:
        assert isinstance(ssa.type, TensorType)
        self._ssa = ssa
        self._type = ssa.type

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
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Value:
        return shapes.transpose(self)

    @property
    def at(self) -> indexing.At:
        """`x.at[key].set(y)` is `x` with `x[key]` replaced by `y`."""
        return indexing.At(self)

    def astype(self, dtype: DTypeLike) -> Value:
        """Converts the elements. From a float to an integer they saturate, and NaN gives 0."""
        return dtypes.astype(self, dtype)

    def reshape(self, *shape: Any) -> Value:
        return shapes.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Value:
        return shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def sum(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.sum(self, axis, keepdims=keepdims)

    def prod(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.prod(self, axis, keepdims=keepdims)

    def max(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.max(self, axis, keepdims=keepdims)

    def min(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.min(self, axis, keepdims=keepdims)

    def mean(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.mean(self, axis, keepdims=keepdims)

    def all(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.all(self, axis, keepdims=keepdims)

    def any(self, axis: Integers | None = None, *, keepdims: bool = False) -> Value:
        return reductions.any(self, axis, keepdims=keepdims)

    def argmax(self, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Value:
        return reductions.argmax(self, axis, keepdims=keepdims)

    def argmin(self, axis: SupportsIndex | None = None, *, keepdims: bool = False) -> Value:
        return reductions.argmin(self, axis, keepdims=keepdims)

    def __neg__(self) -> Value:
        return elementwise.negative(self)

    def __abs__(self) -> Value:
        return elementwise.abs(self)

    def __invert__(self) -> Value:
        return elementwise.invert(self)

    def __pos__(self) -> Value:
        return self

    def __add__(self, other: Operand) -> Value:
        return elementwise.add(self, other)

    def __radd__(self, other: Operand) -> Value:
        return elementwise.add(other, self)

    def __sub__(self, other: Operand) -> Value:
        return elementwise.subtract(self, other)

    def __rsub__(self, other: Operand) -> Value:
        return elementwise.subtract(other, self)

    def __mul__(self, other: Operand) -> Value:
        return elementwise.multiply(self, other)

    def __rmul__(self, other: Operand) -> Value:
        return elementwise.multiply(other, self)

    def __truediv__(self, other: Operand) -> Value:
        return elementwise.divide(self, other)

    def __rtruediv__(self, other: Operand) -> Value:
        return elementwise.divide(other, self)

    def __floordiv__(self, other: Operand) -> Value:
        return elementwise.floor_divide(self, other)

    def __rfloordiv__(self, other: Operand) -> Value:
        return elementwise.floor_divide(other, self)

    def __mod__(self, other: Operand) -> Value:
        return elementwise.remainder(self, other)

    def __rmod__(self, other: Operand) -> Value:
        return elementwise.remainder(other, self)

    def __pow__(self, other: Operand) -> Value:
        return elementwise.power(self, other)

    def __rpow__(self, other: Operand) -> Value:
        return elementwise.power(other, self)

    def __and__(self, other: Operand) -> Value:
        return elementwise.bitwise_and(self, other)

    def __rand__(self, other: Operand) -> Value:
        return elementwise.bitwise_and(other, self)

    def __or__(self, other: Operand) -> Value:
        return elementwise.bitwise_or(self, other)

    def __ror__(self, other: Operand) -> Value:
        return elementwise.bitwise_or(other, self)

    def __xor__(self, other: Operand) -> Value:
        return elementwise.bitwise_xor(self, other)

    def __rxor__(self, other: Operand) -> Value:
        return elementwise.bitwise_xor(other, self)

    def __matmul__(self, other: Operand) -> Value:
        return contractions.matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Value:
        return contractions.matmul(other, self)

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        return elementwise.compare("eq", self, other)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return elementwise.compare("ne", self, other)

    def __lt__(self, other: Operand) -> Value:
        return elementwise.compare("lt", self, other)

    def __le__(self, other: Operand) -> Value:
        return elementwise.compare("le", self, other)

    def __gt__(self, other: Operand) -> Value:
        return elementwise.compare("gt", self, other)

    def __ge__(self, other: Operand) -> Value:
        return elementwise.compare("ge", self, other)

    def __getitem__(self, key: object) -> Value:
        return indexing.get(self, key)

    def __setitem__(self, key: object, value: object) -> NoReturn:
        raise TypeError("a traced value cannot be changed; write x = x.at[key].set(y)")

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a value of rank 0 has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Value]:
        return (self[row] for row in range(len(self)))

    def __bool__(self) -> NoReturn:
        raise TypeError("the truth of a traced value is known only at run time; use ops.cond, ops.where, & or |")

    def __index__(self) -> NoReturn:
        raise TypeError("a traced value is known only at run time, but a Python number is needed here")

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError("a traced value is known only at run time; use exg.ops in place of NumPy's functions")

    def __repr__(self) -> str:
        return f"<exg.Value {self._type}>"


class Counter(Value):
    """The counter of a loop that starts at 0 or more. As an index it needs no care for negative numbers."""


# These need `Value` themselves.
from . import contractions, dtypes, elementwise, indexing, reductions, shapes  # noqa: E402
