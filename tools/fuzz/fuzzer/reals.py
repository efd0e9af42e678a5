"""Float arithmetic that bounds, for each element, how far a correct implementation may be from its value.

The bound is zero while every order of evaluation gives the same bits, and infinite where any result is to be accepted.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from fuzzer.elements import FLOATS, Array, Shape

EXACT_SUMS = 2**24  # Up to here, f32 holds every whole number.
FRACTION_BITS = 20  # Numbers with more are taken to be inexact in a sum.
FUNCTION_ROUNDOFFS = 16  # What exp, tanh and their kin may be off by.


def wide(element: str) -> str:
    """The type in which sums and layers are computed."""
    return "f64" if element == "f64" else "f32"


@dataclass(frozen=True)
class Real:
    value: Array
    error: Array
    element: str

    @staticmethod
    def of(held: Array, element: str) -> Real:
        return Real(held.real, held.imag, element)

    @staticmethod
    def rounded(value: Array, error: Array | float, element: str) -> Real:
        """The result of an op that rounds once."""
        form = FLOATS[element]
        # Beyond f32, fusing a product into a sum or converting in two steps may change the rounding.
        exact = (error == 0) & ((value == np.float32(value)) | np.isnan(value))
        error = error + form.roundoff * (abs(value) + error + 2 * form.smallest_normal)
        known = abs(value) + error < form.largest
        value = np.where(exact, form.round(value), np.where(known, value, 0))
        return Real(value, np.where(exact, 0, np.where(known, error, np.inf)), element)

    def held(self) -> Array:
        held = np.array(self.value, np.complex128)
        held.imag = self.error
        return held

    def to(self, element: str) -> Real:
        return self if element == self.element else Real.rounded(self.value, self.error, element)

    def widened(self) -> Real:
        return replace(self, element=wide(self.element))

    def lift(self, other: Real | float) -> Real:
        return other if isinstance(other, Real) else Real.rounded(np.array(float(other)), 0, self.element)

    def moved(self, move: Callable[[Array], Array]) -> Real:
        return Real(move(self.value), move(self.error), self.element)

    def __neg__(self) -> Real:
        return replace(self, value=-self.value)

    def __add__(self, other: Real | float) -> Real:
        y = self.lift(other)
        error = self.error + y.error
        # An infinity swallows any bounded error, so a mask of -inf leaves exactly that.
        swallowed = (np.isinf(self.value) | np.isinf(y.value)) & np.isfinite(error)
        return Real.rounded(self.value + y.value, np.where(swallowed, 0, error), self.element)

    def __sub__(self, other: Real | float) -> Real:
        return self + -other

    def __mul__(self, other: Real | float) -> Real:
        y = self.lift(other)
        return Real.rounded(self.value * y.value, spread(np.multiply, self, y), self.element)

    def __truediv__(self, other: Real | float) -> Real:
        """Never exact, since it may be a product with the reciprocal."""
        y = self.lift(other)
        quotient = self.value / y.value
        error = (self.error + abs(quotient) * y.error) / np.maximum(abs(y.value) - y.error, 0)
        return Real.rounded(quotient, error + FLOATS[self.element].roundoff * abs(quotient), self.element)

    def __matmul__(self, other: Real) -> Real:
        return contract(np.matmul, self, other, self.value.shape[-1])

    def sum(self, axes: Shape) -> Real:
        """Keeps the axes, with size one."""
        count = math.prod(self.value.shape[axis] for axis in axes)
        return contract(lambda x, y: np.sum(x * y, axes, keepdims=True), self, self.lift(1), count)

    def mean(self, axes: Shape) -> Real:
        return self.sum(axes) / math.prod(self.value.shape[axis] for axis in axes)

    def approximated(self, value: Array, error: Array) -> Real:
        """The result of a library function, given what the errors of its operands do to it."""
        form, computed = FLOATS[self.element], FLOATS[wide(self.element)]
        relative = FUNCTION_ROUNDOFFS * computed.roundoff + form.roundoff
        error = error + relative * (abs(value) + error) + 2 * form.smallest_normal
        return Real.rounded(value, np.where(np.isinf(self.error), np.inf, error), self.element)

    def monotone(self, function: Callable[[Array], Array]) -> Real:
        low, value, high = (function(self.value + side * self.error) for side in (-1, 0, 1))
        return self.approximated(value, np.maximum(abs(low - value), abs(high - value)))

    def exp(self) -> Real:
        return self.monotone(np.exp)

    def tanh(self) -> Real:
        return self.monotone(np.tanh)

    def erf(self) -> Real:
        return self.monotone(np.vectorize(math.erf, otypes=[float]))

    def sigmoid(self) -> Real:
        return self.monotone(lambda x: 1 / (1 + np.exp(-x)))


def spread(product: Callable[[Array, Array], Array], x: Real, y: Real) -> Array | float:
    """What the errors of the factors do to a bilinear function."""
    if not (x.error.any() or y.error.any()):
        return 0
    return np.asarray(product(x.error, abs(y.value) + y.error) + product(abs(x.value), y.error))


def grain(x: Real) -> float:
    """The largest power of two, up to 1, that all elements are multiples of, or 0 if they have too many digits."""
    scaled = np.ldexp(x.value, FRACTION_BITS)
    if not np.array_equal(scaled, np.rint(scaled)):
        return 0
    fractions = np.mod(scaled[np.isfinite(scaled)], 2**FRACTION_BITS).astype(np.int64)
    return math.ldexp(np.gcd.reduce(fractions, initial=2**FRACTION_BITS), -FRACTION_BITS)


def contract(product: Callable[[Array, Array], Array], x: Real, y: Real, terms: int, start: Real | None = None) -> Real:
    """Adds sums of `terms` products to `start`, in any order."""
    start = start or x.lift(0)
    magnitude, error = product(abs(x.value), abs(y.value)) + abs(start.value), spread(product, x, y) + start.error
    unit = min(grain(x) * grain(y), grain(start))
    rounding = (terms + 1) * FLOATS[wide(x.element)].roundoff * (magnitude + error)
    error = np.where((magnitude <= EXACT_SUMS * unit) & (error == 0), 0, error + rounding)
    return Real.rounded(product(x.value, y.value) + start.value, error, x.element)
