"""Runs a function of `xp` and arrays twice: compiled, with `xp` as `exg.ops`, and with `xp` as `NUMPY`."""

import exg
import numpy as np

from support import reference

TARGETS = ["cpu", "interp", "gpu-sim"]


def _windows(x, window, strides, padding, dilations, channels_first, fill):
    """[N, output spatial..., C, window...]"""
    rank = x.ndim - 2
    window, strides, dilations = (tuple(np.broadcast_to(sizes, rank)) for sizes in (window, strides, dilations))
    pad = tuple(np.broadcast_to(padding, (rank, 2)).flat)
    x = np.moveaxis(x, 1, -1) if channels_first else x
    return reference.windows(x, window, strides, dilations, pad, fill)


class _NumPy:
    """NumPy, with the functions that only `exg.ops` has."""

    def __getattr__(self, name):
        return getattr(np, name)

    @staticmethod
    def conv(x, filters, *, strides=1, padding=0, dilations=1, groups=1, channels_first=False):
        filters = filters if channels_first else np.moveaxis(filters, -1, 1)
        patches = _windows(x, filters.shape[2:], strides, padding, dilations, channels_first, 0)
        pairs = zip(np.split(patches, groups, x.ndim - 1), np.split(reference.widen(filters), groups), strict=True)
        y = np.concatenate([np.tensordot(a, np.moveaxis(w, 0, -1), x.ndim - 1) for a, w in pairs], -1).astype(x.dtype)
        return np.moveaxis(y, -1, 1) if channels_first else y

    @staticmethod
    def max_pool(x, window, *, strides, padding=0, dilations=1, channels_first=False):
        lowest = -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
        patches = _windows(x, window, strides, padding, dilations, channels_first, lowest)
        y = patches.max(tuple(range(x.ndim, patches.ndim)))
        return np.moveaxis(y, -1, 1) if channels_first else y

    @staticmethod
    def average_pool(x, window, *, strides, padding=0, dilations=1, channels_first=False):
        patches = _windows(x, window, strides, padding, dilations, channels_first, np.nan)
        y = np.nanmean(patches, tuple(range(x.ndim, patches.ndim)))
        return np.moveaxis(y, -1, 1) if channels_first else y

    @staticmethod
    def for_loop(start, stop, body, carry):
        for i in range(start, stop):
            carry = body(i, carry)
        return carry


NUMPY = _NumPy()


class Twins:
    """`function` returns a list. Each of `types` is an array, or an `exg.tensor` if it has open sizes."""

    def __init__(self, function, *types, target="cpu", threads=1, **settings):
        types = [exg.tensor(x.shape, x.dtype) if isinstance(x, np.ndarray) else x for x in types]
        builder = exg.Builder()
        builder.graph(*types, name="main")(lambda *values: function(exg.ops, *values))
        self.function = function
        self.program = exg.compile(builder.module(), target, threads, poison=True, profile=target == "cpu", **settings)

    def check(self, *arrays, atol=0.0):
        with np.errstate(invalid="ignore"):
            expected = self.function(NUMPY, *arrays)
        for k, (got, want) in enumerate(zip(self.program(*arrays), expected, strict=True)):
            np.testing.assert_allclose(got, want, 0, atol, err_msg=f"result {k}", strict=True)
        return self.program.report


def check(function, *arrays, atol=0.0, **options):
    """Returns the report."""
    return Twins(function, *arrays, **options).check(*arrays, atol=atol)
