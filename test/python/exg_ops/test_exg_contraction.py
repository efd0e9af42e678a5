"""exg.matmul, exg.conv and exg.pool."""

from functools import partial

import numpy as np
import pytest
from support import reference
from support.batch import Batch, cases_for
from support.draw import special_pairs
from support.elements import FLOATS, NUMBERS, encode, summands
from support.mlir import constant_if

VARIANTS = [*((element, False) for element in NUMBERS), ("f32", True), ("bf16", True), ("i8", True)]

MATMULS = [
    ((7, 5), (5, 17)),
    ((2, 1, 3, 4), (3, 4, 5)),
    ((3, 0), (0, 4)),
    ((5,), (5,)),
    ((5,), (2, 5, 3)),
    ((2, 3, 5), (5,)),
    ((5, 2, 3), (3, 4)),
    ((3, 4), (2, 4, 5)),
    ((1, 1), (1, 1)),
    ((0, 3), (3, 4)),
    ((0, 2, 3), (1, 3, 4)),
    ((33, 20), (20, 35)),
]


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
def test_matmul(backend, draw, element, constant):
    batch = Batch()
    for left, right in cases_for(MATMULS, element, 3):
        operands = [summands(draw, left, element), constant_if(constant, summands(draw, right, element))]
        batch.add("matmul {}, {}", operands, np.matmul)
    batch.check(backend)


def window_text(options):
    return " ".join(name if value is True else f"{name} {value}" for name, value in options.items())


def geometry(rank, strides=None, dilations=None, low=None, high=None):
    """The stride, dilation and pad of `reference.windows`."""
    return strides or [1] * rank, dilations, np.ravel([low or [0] * rank, high or [0] * rank], "F").tolist()


def conv(x, w, bias=0, *, groups=1, channels_first=False, **options):
    if channels_first:
        return np.moveaxis(conv(np.moveaxis(x, 1, -1), np.moveaxis(w, 1, -1), bias, groups=groups, **options), -1, 1)
    parts = zip(np.split(x, groups, -1), np.split(w, groups), strict=True)
    return np.concatenate([reference.conv(*part, *geometry(x.ndim - 2, **options)) for part in parts], -1) + bias


# input, filter, whether there is a bias, attributes
CONVS = [
    ((2, 6, 7, 3), (5, 3, 2, 3), True, {"strides": [2, 1], "low": [1, 0], "high": [1, 2]}),
    ((1, 4, 9), (6, 2, 3), True, {"channels_first": True, "groups": 2, "dilations": [2]}),
    ((1, 5, 5, 4), (17, 1, 1, 4), False, {}),
    ((1, 8, 3), (2, 3, 3), False, {"strides": [3]}),
    ((1, 6, 6, 4), (4, 3, 3, 1), True, {"groups": 4, "low": [1, 1], "high": [1, 1]}),
    ((2, 6, 5, 2), (6, 2, 2, 1), False, {"groups": 2, "dilations": [3, 2], "strides": [1, 2]}),
    ((2, 3, 7, 6), (4, 3, 3, 2), True, {"channels_first": True, "strides": [2, 3], "high": [2, 1]}),
    ((1, 3, 4, 5, 2), (3, 2, 2, 3, 2), True, {"low": [0, 1, 3]}),
    ((1, 2, 2, 2), (3, 4, 4, 2), False, {"low": [1, 1], "high": [1, 1]}),
    ((0, 4, 2), (3, 2, 2), True, {}),
    ((1, 4, 0), (3, 2, 0), True, {}),
    ((1, 4, 2), (0, 2, 2), True, {}),
    ((1, 0, 2), (3, 2, 2), True, {"low": [2], "high": [1]}),
]


@pytest.mark.parametrize(("element", "constant"), VARIANTS)
def test_conv(backend, draw, element, constant):
    batch = Batch()
    for shape, filters, biased, options in cases_for(CONVS, element, 2):
        weights = [constant_if(constant, summands(draw, s, element)) for s in [filters, filters[:1]][: 1 + biased]]
        op = f"conv {{}}, {{}} {'bias {}' * biased} {window_text(options)}"
        batch.add(op, [summands(draw, shape, element), *weights], partial(conv, **options))
    batch.check(backend)


def pool(x, kind, window, *, channels_first=False, count_padding=False, **options):
    if channels_first:
        return np.moveaxis(pool(np.moveaxis(x, 1, -1), kind, window, count_padding=count_padding, **options), -1, 1)

    def combine(function, x, fill):
        patches = reference.windows(x, window, *geometry(len(window), **options), fill)
        return function(patches, tuple(range(-len(window), 0)))

    if kind == "max":
        return combine(np.max, x, -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min)
    return combine(np.sum, x, 0) / combine(np.sum, np.ones_like(x), count_padding)


POOLS = [
    ((2, 6, 7, 3), [3, 2], {"strides": [2, 1], "low": [1, 1], "high": [2, 0]}),
    ((1, 3, 9), [3], {"channels_first": True, "dilations": [2], "low": [2], "high": [1]}),
    ((1, 7, 7, 17), [2, 2], {"strides": [2, 2]}),
    ((2, 3, 5, 4), [5, 4], {"channels_first": True}),
    ((1, 3, 4, 5, 2), [2, 1, 3], {"high": [1, 0, 1]}),
    ((1, 4, 2), [1], {}),
    ((0, 4, 2), [2], {}),
]


def add_pools(batch, x, element, window, options):
    kinds = [("max", {}), ("average", {}), ("average", {"count_padding": True})]
    for kind, more in kinds if element in FLOATS else kinds[:1]:
        op = f"pool {kind} {{}} window {window} {window_text(options | more)}"
        batch.add(op, [x], partial(pool, kind=kind, window=window, **options, **more), exact=kind == "max")


@pytest.mark.parametrize("element", NUMBERS)
def test_pool(backend, draw, element):
    """The values are negative, so a padding of zeros would win."""
    batch = Batch()
    for shape, window, options in cases_for(POOLS, element, 2):
        add_pools(batch, encode(draw.between(-128, -1, shape, "i32"), element), element, window, options)
    batch.check(backend)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("shape", [(1, 61, 67, 19), (2, 9, 11, 1024), (2, 9, 11, 1025)])
def test_padded_windows_large_enough_for_threads(exg, draw, shape, threads):
    """Each task has its own row of padding, if that takes at most 4096 bytes."""
    batch, x = Batch(), encode(draw.between(-8, -1, shape, "i32"), "f32")
    options = {"low": [1, 2], "high": [2, 0]}
    add_pools(batch, x, "f32", [3, 3], options)
    weights = constant_if(True, summands(draw, (5, 3, 3, shape[-1]), "f32"))
    batch.add(f"conv {{}}, {{}} {window_text(options)}", [x, weights], partial(conv, **options))
    batch.check(exg, f"--threads={threads}", "--poison")


@pytest.mark.parametrize("element", ["f32", "f16"])
def test_nan_and_infinities(backend, element):
    """A constant zero does not silence NaN or an infinity."""
    pairs, batch = encode(np.stack(special_pairs("f64"), 1), element), Batch()
    batch.add("matmul {}, {}", [pairs, constant_if(True, encode([[1, 0, 0], [-1, 2, 0]], element))], np.matmul)
    batch.add("conv {}, {}", [pairs[:, :, None], encode([[[1], [0]], [[2], [-1]]], element)], conv)
    add_pools(batch, pairs[:, :, None], element, [2], {"low": [1]})
    batch.check(backend)


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_narrow_floats_are_summed_in_f32(backend, element):
    batch, ones = Batch(), encode(np.ones((2, 5000, 1)), element)
    batch.add("matmul {}, {}", [ones[..., 0], ones[..., 0].T], np.matmul)
    batch.add("conv {}, {}", [ones, ones], conv)
    add_pools(batch, ones, element, [5000], {})
    batch.check(backend)
