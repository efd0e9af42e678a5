"""Powers. Small whole exponents take multiplications, which vectorize, where `pow` is a call for each element.

Each multiplication rounds, so floats are multiplied in the next wider type. The result then is as good as `pow`'s.
float64 has none, and so takes fewer exponents.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from .._types import Array, DType, kind_of
from . import elementwise
from .control import cond, for_loop
from .dtypes import astype
from .elementwise import where
from .shapes import broadcast_to, ones
from .sizes import broadcast_shapes
from .tracing import to_value
from .value import Operand, Value

_FLOAT32, _FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
# These round at most twice, so they need no wider type.
_SHORT_EXPONENTS = range(-1, 4)


def power(x: Operand, y: Operand) -> Value:
    base, exponent = elementwise.promote_numbers("**", x, y)
    if kind_of(base.dtype) != "f":
        if not isinstance(y, int | np.integer) or y < 0:
            raise TypeError("the exponent of an integer must be a Python integer of at least 0; convert to a float")
        return _multiply(base, int(y))
    if isinstance(y, int | float | np.number) and (result := raise_to_number(base, float(y))) is not None:
        return result
    return elementwise.float_power(base, exponent)


def raise_to_number(base: Value, exponent: float) -> Value | None:
    """Returns the power if it is a few multiplications or a square root."""
    is_small = exponent % 1 == 0 and abs(exponent) <= _largest_exponent(base.dtype)
    if kind_of(base.dtype) != "f":
        return _multiply(base, int(exponent)) if is_small and exponent >= 0 else None
    if abs(exponent) == 0.5:
        # Unlike the square root, the power of -0 and of -inf is positive.
        root = where(base == -np.inf, np.inf, abs(elementwise.sqrt(base)))
        return root if exponent > 0 else 1 / root
    if not is_small:
        return None
    factor = base if exponent in _SHORT_EXPONENTS else _widen(base)
    # A power may overflow although its reciprocal is a subnormal number.
    return astype(_multiply(1 / factor if exponent < 0 else factor, abs(int(exponent))), base.dtype)


def raise_to_integers(base: Value, exponents: Value | Array) -> Value:
    """The result has the type of `base`. Integers wrap, and their reciprocals are rounded toward zero."""
    limit, value = _largest_exponent(base.dtype), to_value(exponents)
    base = broadcast_to(base, broadcast_shapes(base.shape, value.shape))
    raise_to_any = _raise_floats if kind_of(base.dtype) == "f" else _raise_integers
    if isinstance(exponents, Value):
        is_small = exponents <= limit if exponents.dtype.kind == "u" else (exponents >= -limit) & (exponents <= limit)
        power: Value = cond(is_small.all(), partial(_raise_to_small, largest=limit), raise_to_any, base, value)
        return power
    largest = max(int(exponents.max(initial=0)), -int(exponents.min(initial=0)))
    return _raise_to_small(base, value, largest) if largest <= limit else raise_to_any(base, value)


def _largest_exponent(dtype: DType) -> int:
    return 16 if dtype == _FLOAT64 else 63


def _widen(x: Value) -> Value:
    return astype(x, _FLOAT32 if x.dtype.itemsize < 4 else _FLOAT64)


def _multiply(base: Value, count: int) -> Value:
    if count < 2:
        return base if count else ones(base.shape, base.dtype)
    half = _multiply(base, count // 2)
    return half * half * base if count % 2 else half * half


def _raise_to_small(base: Value, exponents: Value, largest: int) -> Value:
    """Squares and multiplies without a loop, so that all steps fuse into one pass."""
    if kind_of(base.dtype) == "f":
        wide = _widen(base)
        square = where(exponents < 0, 1 / wide, wide)
    else:
        square = _invert_integers(base, exponents)
    power, bits = ones(base.shape, square.dtype), abs(exponents)
    for bit in range(largest.bit_length()):
        power, square = where((bits & 2**bit) != 0, power * square, power), square * square
    return astype(power, base.dtype)


def _invert_integers(base: Value, exponents: Value) -> Value:
    """Takes the reciprocal where the exponent is negative."""
    return where((exponents < 0) & (abs(base) != 1), 0, base)


def _raise_integers(base: Value, exponents: Value) -> Value:
    """Squares and multiplies, since a float would lose the low bits of a large power."""

    def step(_: Value, state: tuple[Value, Value, Value]) -> tuple[Value, Value, Value]:
        power, square, bits = state
        return where((bits & 1) == 1, power * square, power), square * square, bits // 2

    first = ones(base.shape, base.dtype), _invert_integers(base, exponents), abs(exponents)
    power: Value = for_loop(0, 8 * exponents.dtype.itemsize, step, first)[0]
    return power


def _raise_floats(base: Value, exponents: Value) -> Value:
    # A large exponent loses its last bit in a float, and that bit decides the sign.
    wide, is_odd = astype(base, _FLOAT64), (exponents & 1) == 1
    magnitude = elementwise.float_power(abs(wide), astype(exponents, _FLOAT64))
    is_negative = (wide < 0) | (1 / wide < 0)
    return astype(where(is_odd & is_negative, -magnitude, magnitude), base.dtype)
