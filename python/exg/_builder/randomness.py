"""Random numbers from Threefry-2x32, which maps a key and a counter to 64 bits.

A draw gives each element a counter of its own, in row-major order, and then moves the state past them. So no element
waits for another, and the values do not depend on the target or on how the work is split.
"""

from __future__ import annotations

import math
import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from .._types import DType, kind_of, to_dtype
from . import elementwise, reductions
from .control import require
from .dtypes import INT64, astype, result_type
from .elementwise import truncating, where
from .emitter import Emitter
from .extents import Shape, Size, as_size, product
from .ranges import span
from .shapes import Sizes, arange, broadcast_to, concatenate, stack
from .sizes import admit, broadcast_shapes, check_broadcasts, to_shape
from .tracing import emit, to_value
from .value import Operand, Value
from .variables import Variable

_UINT64 = np.dtype(np.uint64)
_FLOAT32 = np.dtype(np.float32)
_FLOAT64 = np.dtype(np.float64)
# The bits of each significand.
_PRECISIONS = {"bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}
# These many terms give a sine or a cosine of up to a right angle within rounding.
_TAYLOR_TERMS = {"float32": 7, "float64": 11}
# Up to this many values, the remainder of 64 bits favours none by more than one part in 2^32.
_MAX_REMAINDER_RANGE = 2**32


class Generator:
    """A source of random numbers, as `Builder.random` returns it. Its state is a variable: the key and the counter.

    As in NumPy, `size` is the shape of a draw, and by default that to which the parameters broadcast.
    """

    def __init__(self, emitter: Emitter, seed: SupportsIndex, name: str) -> None:
        if not -(2**63) <= (key := operator.index(seed)) < 2**64:
            raise ValueError(f"a seed must fit in 64 bits, but is {key}")
        self._state = Variable(emitter, name, np.array([key % 2**64, 0], _UINT64))

    def bits(self, size: Sizes = ()) -> Value:
        """Draws uint64s, all of whose bits are random."""
        shape = to_shape(size)
        state, count = self._state.read(), product(shape)
        key, first = state[0], state[1]
        self._state.write(stack([key, first + count]))
        counters = first + astype(arange(count), _UINT64)
        return emit("exg.random_bits $0, $1 : $types -> $results", [key, counters], [count], _UINT64).reshape(shape)

    def uniform(
        self, low: Operand = 0, high: Operand = 1, size: Sizes | None = None, dtype: DTypeLike = float
    ) -> Value:
        """Draws floats from `low` up to, but not including, `high`."""
        target = _to_float_type(dtype)
        bits = self.bits(_shape_of_draw(size, low, high))
        if _are_numbers((low, high), (0, 1)):
            return _to_fraction(bits, target)
        wide = _widen(target)
        start, stop = astype(low, wide), astype(high, wide)
        result = astype(start + (stop - start) * _to_fraction(bits, wide), target)
        # Rounding may reach the end.
        return where(result == astype(high, target), astype(low, target), result)

    def normal(
        self, loc: Operand = 0, scale: Operand = 1, size: Sizes | None = None, dtype: DTypeLike = float
    ) -> Value:
        """Draws floats from a normal distribution. Targets may differ in how they round them."""
        target, shape = _to_float_type(dtype), _shape_of_draw(size, loc, scale)
        wide, count = _widen(target), product(shape)
        # Box and Muller's transform makes two of each pair of fractions.
        pairs = (count + 1) // 2
        first = self.bits(pairs)
        second = self.bits(pairs) if wide == _FLOAT64 else _shift("shli", first, 32)
        radius = elementwise.sqrt(-2 * elementwise.log(1 - _to_fraction(first, wide)))
        both = concatenate([radius * coordinate for coordinate in _point_on_circle(_to_fraction(second, wide))])
        result = both[span(0, count)].reshape(shape)
        if not _are_numbers((loc, scale), (0, 1)):
            result = result * astype(scale, wide) + astype(loc, wide)
        return astype(result, target)

    def integers(
        self, low: Operand, high: Operand | None = None, size: Sizes | None = None, dtype: DTypeLike = int
    ) -> Value:
        """Draws integers from `low` up to, but not including, `high`, or else from 0 up to `low`."""
        if (target := to_dtype(dtype)).kind not in "iu":
            raise TypeError(f"the dtype of random integers must be an integer type, not {target}")
        if high is None:
            low, high = 0, low
        shape = _shape_of_draw(size, low, high)
        if isinstance(low, int | np.integer) and isinstance(high, int | np.integer):
            if not np.iinfo(target).min <= int(low) < int(high) <= np.iinfo(target).max + 1:
                raise ValueError(f"the integers from {low} up to {high} must be at least one, and fit in {target}")
            return astype(self._below(int(high) - int(low), shape) + int(low) % 2**64, target)
        if any(result_type(bound).kind not in "iu" for bound in (low, high)):
            raise TypeError(f"the bounds must be integers, not {result_type(low)} and {result_type(high)}")
        start, stop = to_value(low), to_value(high)
        require(start < stop, "the low bound of random integers must be less than the high one")
        start, stop = astype(start, _UINT64), astype(stop, _UINT64)
        return astype(self._below(stop - start, shape) + start, target)

    def bernoulli(self, p: Operand, size: Sizes | None = None) -> Value:
        """Draws bools that are true with the probability `p`."""
        return self.uniform(size=_shape_of_draw(size, p)) < astype(p, _FLOAT64)

    def categorical(self, logits: Operand, count: Size | None = None) -> Value:
        """Draws one position along the last axis, or `count` of them, with the probabilities `softmax(logits)`."""
        scores = astype(logits, _FLOAT64)
        if not scores.ndim:
            raise ValueError("the logits must have rank 1 or more")
        admit(scores.shape[-1] != 0, "there are no categories to draw from")
        totals = reductions.cumsum(elementwise.exp(scores - scores.max(-1, keepdims=True)), -1)
        draws = self.uniform(size=(*scores.shape[:-1], 1 if count is None else as_size(count))) * totals[..., -1, None]
        chosen = (totals[..., None, :-1] <= draws[..., None]).sum(-1)
        return chosen[..., 0] if count is None else chosen

    def _below(self, limit: Value | int, shape: Shape) -> Value:
        """Draws uint64s that are less than `limit`."""
        bits = self.bits(shape)
        if isinstance(limit, int) and limit.bit_count() == 1:
            return bits & (limit - 1)
        bound = astype(limit, _UINT64)
        if isinstance(limit, int) and limit <= _MAX_REMAINDER_RANGE:
            return truncating("rem", bits, bound)
        # The integer part of the limit times a fraction of 128 bits.
        low = bits * bound
        return _multiply_high(bits, bound) + (low + _multiply_high(self.bits(shape), bound) < low)


def _shape_of_draw(size: Sizes | None, *parameters: Operand) -> Shape:
    common = broadcast_shapes(*(x.shape if isinstance(x, Value) else np.shape(x) for x in parameters))  # type: ignore[arg-type]
    if size is None:
        return common
    check_broadcasts(common, shape := to_shape(size))
    return shape


def _are_numbers(parameters: tuple[Operand, ...], numbers: tuple[int, ...]) -> bool:
    return all(isinstance(x, int | float) and x == number for x, number in zip(parameters, numbers, strict=True))


def _to_float_type(dtype: DTypeLike) -> DType:
    if kind_of(target := to_dtype(dtype)) != "f":
        raise TypeError(f"the dtype of random floats must be a float type, not {target}")
    return target


def _widen(dtype: DType) -> DType:
    return _FLOAT64 if dtype == _FLOAT64 else _FLOAT32


def _to_fraction(bits: Value, dtype: DType) -> Value:
    """Makes a float from 0 up to 1 of as many of the highest bits as it holds exactly."""
    precision, wide = _PRECISIONS[dtype.name], _widen(dtype)
    # Vector units convert 32 bits best.
    numerator = astype(_shift("shrui", bits, 64 - precision), INT64 if wide == _FLOAT64 else np.int32)
    return astype(astype(numerator, wide) * 2.0**-precision, dtype)


def _point_on_circle(fraction: Value) -> tuple[Value, Value]:
    """Returns a cosine and a sine. Half of the angle is so small that Taylor's series are quicker than the ops."""
    half = (fraction - 0.5) * math.pi
    square, terms = half * half, _TAYLOR_TERMS[fraction.dtype.name]

    def series(lowest: int) -> Value:
        total = astype(0, fraction.dtype)
        for power in reversed(range(lowest, 2 * terms, 2)):
            total = 1 / math.factorial(power) - total * square
        return total

    cosine, sine = series(0), half * series(1)
    return cosine * cosine - sine * sine, 2 * sine * cosine


def _shift(op: str, x: Value, amount: int) -> Value:
    amounts = broadcast_to(astype(amount, x.dtype), x.shape)
    return emit(f"arith.{op} $operands : $results", [x, amounts], x.shape, x.dtype)


def _multiply_high(a: Value, b: Value) -> Value:
    """Returns the upper 64 bits of a product of uint64s."""
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    middle_high, middle_low = _halves(a_high * b_low + _halves(a_low * b_low)[0])
    return a_high * b_high + middle_high + _halves(a_low * b_high + middle_low)[0]


def _halves(x: Value) -> tuple[Value, Value]:
    return _shift("shrui", x, 32), x & 0xFFFFFFFF
