"""Arrays of every element type that the compute ops take, bf16 included."""

import numpy as np

from support.mlir import BF16, DTYPES

INTEGERS = ["i8", "i16", "i32", "i64"]
FLOATS = ["f16", "bf16", "f32", "f64"]
NUMBERS = [*INTEGERS, *FLOATS]
ALL = ["i1", *NUMBERS]

# The significant bits of a float type, and the binary logarithm of its least positive value.
FORMATS = {"f16": (11, -24), "bf16": (8, -133), "f32": (24, -149), "f64": (53, -1074)}


def decode(x):
    """Floats as float64; anything else as it is."""
    if x.dtype == BF16:
        x = np.asarray(x.view(np.uint16).astype(np.uint32) << 16, np.uint32).view(np.float32)
    return x.astype(np.float64) if x.dtype.kind == "f" else x


def encode(x, element):
    """Integers wrap. Floats are rounded once, to the nearest, with ties to even."""
    if element not in FLOATS:
        return np.asarray(x).astype(DTYPES[element])
    bits, least = FORMATS[element]
    with np.errstate(all="ignore"):
        x = np.asarray(x, np.longdouble)
        step = np.maximum(np.frexp(x)[1] - bits, least)
        x = np.ldexp(np.rint(np.ldexp(x, -step)), step)
        if element != "bf16":
            return np.asarray(x, DTYPES[element])
        return np.asarray(np.asarray(x, np.float32).view(np.uint32) >> 16, np.uint16).view(BF16)


def sample(draw, shape, element):
    """`draw.any`, for bf16 too."""
    return encode(draw.any(shape, "f64"), element) if element in FLOATS else draw.any(shape, element)


def summands(draw, shape, element):
    """Values whose sums and products do not depend on the order: integers, which wrap, or small whole floats."""
    return encode(draw.whole(shape), element) if element in FLOATS else draw.any(shape, element)
