"""Seeded random arrays. Element types are spelled as in MLIR: "f32", "i8", "i1"."""

import numpy as np

from support.mlir import DTYPES

SPECIAL_FLOATS = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 2.5]


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def between(self, low, high, shape, element="f32"):
        """Uniform values; for an integer type both bounds are included."""
        if element.startswith("f"):
            return np.asarray(self.rng.uniform(low, high, shape), DTYPES[element])
        return np.asarray(self.rng.integers(low, high, shape, endpoint=True)).astype(DTYPES[element])

    def whole(self, shape, element="f32", limit=4):
        """Small whole numbers. Their sums and products are exact in any order, so results can be compared exactly."""
        return self.between(-limit, limit, shape, "i64").astype(DTYPES[element])

    def any(self, shape, element="f32"):
        """Normally distributed floats, or integers over the type's whole range, with both ends where there is room."""
        if element.startswith("f"):
            return np.asarray(self.rng.standard_normal(shape), DTYPES[element])
        if element == "i1":
            return self.between(0, 1, shape, element)
        limits = np.iinfo(DTYPES[element])
        values = self.between(limits.min, limits.max, shape, element)
        if values.size >= 7:
            values.flat[self.rng.choice(values.size, 3, replace=False)] = [limits.min, limits.max, 0]
        return values

    def with_nans(self, shape, share=0.1):
        return np.where(self.rng.random(shape) < share, np.float32("nan"), self.any(shape))


def special_pairs(element="f32"):
    """Two arrays that hold every pair of NaN, the infinities, the zeros and a few ordinary numbers."""
    values = np.array(SPECIAL_FLOATS, DTYPES[element])
    return np.repeat(values, len(values)), np.tile(values, len(values))
