"""The element types, and how the evaluator holds them.

An i32 is held as its unsigned value in an int64, other integers as themselves, and a float as a complex number: the
real part is its value, and the imaginary part bounds its error. Complex numbers are held as themselves, and are
always exact. Ops that only move elements need not know the type.
"""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
Array = NDArray[Any]


@dataclass(frozen=True)
class Format:
    digits: int
    max_exponent: int

    @property
    def roundoff(self) -> float:
        """Twice the true one, since NumPy's float64 rounds too."""
        return 2.0 ** (1 - self.digits)

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self.max_exponent)

    @property
    def largest(self) -> float:
        return (2 - self.roundoff) * 2.0**self.max_exponent

    def round(self, x: Array) -> Array:
        step = np.maximum(np.frexp(x)[1], 2 - self.max_exponent) - self.digits
        rounded = np.ldexp(np.rint(np.ldexp(x, -step)), step)
        return np.where(abs(rounded) > self.largest, np.copysign(np.inf, x), rounded)


FLOATS = {"f16": Format(11, 15), "bf16": Format(8, 127), "f32": Format(24, 127), "f64": Format(53, 1023)}
INTEGERS = ("i8", "i16", "i32", "i64")
UNSIGNED = ("ui8", "ui16", "ui32", "ui64")  # These can only be moved.
COMPLEX = {"complex<f32>": "f32", "complex<f64>": "f64"}  # With the types of their parts.
DTYPES = {"i1": "?", "bf16": "V2", "f16": "f2", "f32": "f4", "f64": "f8", "complex<f32>": "c8", "complex<f64>": "c16"}
DTYPES |= {name: f"{name[0]}{int(name.lstrip('ui')) // 8}" for name in INTEGERS + UNSIGNED}


def hold(x: Array, element: str) -> Array:
    """Takes exact numbers. Integers wrap."""
    if element in FLOATS or element in COMPLEX:
        return x.astype(np.complex128)
    return x.astype(np.uint32).astype(np.int64) if element == "i32" else x.astype(DTYPES[element])


def external(x: Array, element: str) -> Array:
    """A held array as exg-run takes and gives it."""
    if element == "bf16":
        return np.asarray(x.real.astype(np.float32).view(np.uint32) >> 16, np.uint16).view("V2")
    return (x if element in COMPLEX else x.real).astype(DTYPES[element])


def parts(x: Array) -> Array:
    """Complex numbers as reals, with a last dimension of two."""
    return np.stack([x.real, x.imag], -1)


def numbers(x: Array) -> Array:
    """An external array in a type that NumPy computes with."""
    return np.asarray(x.view(np.uint16).astype(np.uint32) << 16).view(np.float32) if x.dtype.kind == "V" else x


def random_elements(source: random.Random, shape: Shape, element: str = "i32") -> Array:
    """Integers take any value. Floats are small whole numbers, whose sums and products are exact in any order."""
    if element in COMPLEX:
        return np.asarray(random_elements(source, shape, "f32") + 1j * random_elements(source, shape, "f32"))
    words = np.frombuffer(source.randbytes(8 * math.prod(shape)), "<i8")
    words = words % 7 - 3 if element in FLOATS else words % 2 if element == "i1" else words
    return hold(words.reshape(shape), element)
