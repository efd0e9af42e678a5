"""The comparisons of upstream's `check` dialect, with the tolerances that its interpreter gives them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ROUNDING_ULPS = 16


class Check(NamedTuple):
    """Elements must be equal, lie within `tolerance`, or lie at most `ulps` representable numbers apart."""

    tolerance: float | None = None
    ulps: int | None = None

    def find_fault(self, actual: Array, expected: Array) -> str | None:
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
            return f"is {actual.dtype}{list(actual.shape)}, not {expected.dtype}{list(expected.shape)}"
        parts = (np.real, np.imag) if actual.dtype.kind == "c" else (np.asarray,)
        agree = np.all([self._agree(np.array(part(actual)), np.array(part(expected))) for part in parts], axis=0)
        if agree.all():
            return None
        first = tuple(map(int, np.argwhere(~agree)[0]))
        return f"{np.sum(~agree)} of {agree.size} differ; at {list(first)}, {actual[first]} is not {expected[first]}"

    def _agree(self, actual: Array, expected: Array) -> Array:
        if actual.dtype.kind in "biu":
            return np.asarray(actual == expected)
        with np.errstate(all="ignore"):
            a, b = actual.astype(np.float64), expected.astype(np.float64)
            is_near = np.asarray(np.abs(a - b) <= (self.tolerance or 0))
        if self.ulps is not None:
            is_near |= np.isfinite(a) & np.isfinite(b) & (abs(_count_ulps(actual) - _count_ulps(expected)) <= self.ulps)
        return np.asarray((a == b) | (np.isnan(a) & np.isnan(b)) | is_near)


def differs_by_rounding(actual: Array, expected: Array) -> bool:
    """Whether the errors are tiny beside the largest number, as those of a sum in another order are."""
    if expected.dtype.kind in "biu":
        return not Check().find_fault(actual, expected)
    magnitudes = np.abs(expected[np.isfinite(expected)])
    largest = magnitudes.max() if magnitudes.size else magnitudes.dtype.type(0)
    return not Check(tolerance=_ROUNDING_ULPS * float(np.spacing(largest))).find_fault(actual, expected)


def _count_ulps(floats: Array) -> Array:
    """Returns how many numbers each lies above zero, as integers that cannot overflow."""
    bits = floats.view(f"i{floats.itemsize}").astype(object)
    return np.where(bits < 0, -(bits & (1 << 8 * floats.itemsize - 1) - 1), bits)


# As ops of the interpreter's tests.
OPS = {"expect_eq": Check(), "expect_almost_eq": Check(tolerance=1e-4), "expect_close": Check(ulps=1)}
# As custom calls, in testdata.
CUSTOM_CALLS = {
    "check.eq": Check(tolerance=1e-4),
    "check.expect_almost_eq": Check(tolerance=1e-3),
    "check.expect_close": Check(ulps=3),
    "check.expect_eq": Check(),
}
