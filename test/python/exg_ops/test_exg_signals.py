"""exg.cumulative, exg.fft and exg.resize."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
from support.batch import Batch, cases_for
from support.draw import SPECIAL_FLOATS
from support.elements import ALL, FLOATS, NUMBERS, encode, sample, summands
from support.mlir import Constant

COMBINERS = {"sum": np.add, "product": np.multiply, "min": np.minimum, "max": np.maximum}
FLAGS = ["", "exclusive", "reverse", "exclusive reverse"]
# Of the type that the op computes in.
EPSILON = {"f16": 2**-23, "bf16": 2**-23, "f32": 2**-23, "f64": 2**-52}


def running(x, kind, axis, flags):
    lowest, highest = (-np.inf, np.inf) if x.dtype.kind == "f" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    neutral = {"sum": 0, "product": 1, "min": highest, "max": lowest}[kind]
    rows, result = np.moveaxis(x, axis, 0), np.empty_like(x)
    for k in range(len(rows)):
        own = "exclusive" not in flags
        part = rows[k + 1 - own :] if "reverse" in flags else rows[: k + own]
        np.moveaxis(result, axis, 0)[k] = COMBINERS[kind].reduce(part, 0, x.dtype, initial=neutral)
    return result


def add_running(batch, x, kind, axis, flags):
    batch.add(f"cumulative {kind} {{}} axis {axis} {flags}", [x], partial(running, kind=kind, axis=axis, flags=flags))


@pytest.mark.parametrize("element", NUMBERS)
def test_cumulative_kinds(backend, draw, element):
    batch, x = Batch(), summands(draw, (3, 9), element)
    for kind, flags in itertools.product(COMBINERS, cases_for(FLAGS[::-1], element, 1)):
        add_running(batch, x, kind, 1, flags)
    for kind in COMBINERS:
        add_running(batch, x, kind, 0, "")
        if element in FLOATS:
            add_running(batch, encode(list(itertools.permutations(SPECIAL_FLOATS[:6], 3)), element), kind, 1, "")
    batch.check(backend)


def test_cumulative_shapes(backend, draw):
    batch, flags = Batch(), itertools.cycle(FLAGS)
    for shape in [(7,), (8,), (17,), (2, 33, 9), (1, 5), (1, 5), (0, 3), (3, 0)]:
        for axis in range(len(shape)):
            add_running(batch, draw.whole(shape), "sum", axis, next(flags))
    batch.check(backend)


def test_long_running_sums_stay_accurate(backend, draw):
    """In the elements' own type, the first would drift by hundreds of roundoffs, and the others stall."""
    batch = Batch()
    for x in (np.full(20000, 0.1, np.float32), encode(np.ones(3000), "f16"), encode(np.ones(1000), "bf16")):
        batch.add("cumulative sum {} axis 0", [x], np.cumsum)
    batch.check(backend)


def spectrum(real, imaginary, axis, inverse):
    x = real + 1j * imaginary
    if x.size:
        x = np.fft.ifft(x, axis=axis, norm="forward") if inverse else np.fft.fft(x, axis=axis)
    return [x.real, x.imag]


def add_fft(batch, parts, axis, inverse, element, n):
    """The results are about sqrt(n) in size."""
    op, reference = f"fft {{}}, {{}} axis {axis}{' inverse' * inverse}", partial(spectrum, axis=axis, inverse=inverse)
    batch.add(op, parts, reference, exact=False, atol=32 * math.sqrt(n) * EPSILON[element])


# One product up to 64 and for primes up to 256, a chirp for longer primes, and otherwise a split.
@pytest.mark.parametrize("lengths", [(1, 2, 7, 8, 9), (64, 65, 67), (257,)], ids=str)
def test_fft_lengths(backend, draw, lengths):
    batch = Batch()
    for n in lengths:
        add_fft(batch, [draw.any(n), draw.any(n)], 0, n % 3 == 1, "f32", n)
    batch.check(backend)


@pytest.mark.parametrize(("n", "element"), [(263, "f64"), (514, "f32"), (1031, "f32"), (8192, "f32")])
def test_long_ffts(exg, draw, n, element):
    batch = Batch()
    add_fft(batch, [draw.any((2, n, 3), element) for _ in range(2)], 1, n % 2 == 1, element, n)
    batch.check(exg, "--threads=2", "--poison")


@pytest.mark.parametrize("element", FLOATS)
def test_fft_axes(backend, draw, element):
    batch = Batch()
    cases = [((2, 66), 1), ((5, 3), 0), ((2, 6, 3), 1), ((66, 2), 0), ((4, 1), 1), ((0, 3), 0), ((0, 3), 1)]
    for k, (shape, axis) in enumerate(cases_for(cases, element, 2)):
        real, imaginary = sample(draw, shape, element), sample(draw, shape, element)
        add_fft(batch, [real, Constant(imaginary) if k == 2 else imaginary], axis, k % 2 == 1, element, shape[axis])
    batch.check(backend)


def test_a_nan_spoils_only_its_own_signal(backend, draw):
    batch, parts = Batch(), [draw.any((3, 65)), draw.any((3, 65))]
    parts[0][1, 4] = parts[1][1, 4] = np.nan
    add_fft(batch, parts, 1, False, "f32", 65)
    batch.check(backend)


def weight(kind, d, slope):
    if kind == "linear":
        return max(1 - d, 0)
    if d >= 1:
        return slope * (d**3 - 5 * d**2 + 8 * d - 4) if d < 2 else 0
    return (slope + 2) * d**3 - (slope + 3) * d**2 + 1


def resampled(x, kind, axis, positions, stretch=1.0, slope=-0.75, exclude_outside=False):
    rows = np.moveaxis(x, axis, 0)
    result = np.zeros((len(positions), *rows.shape[1:]), x.dtype)
    for j, position in enumerate(positions):
        if kind == "nearest":
            result[j] = rows.take(math.floor(position + 0.5), 0, mode="clip")
            continue
        near = range(math.floor(position - 2 * stretch), math.ceil(position + 2 * stretch))
        places = range(len(rows)) if exclude_outside else near
        weights = {i: w for i in places if (w := weight(kind, abs(i - position) / stretch, slope))}
        result[j] = sum(w * rows.take(i, 0, mode="clip") for i, w in weights.items()) / sum(weights.values())
    return np.moveaxis(result, 0, axis)


def add_resize(batch, x, kind, axis, positions, element="f32", **options):
    at = ", ".join(f"{position:.17e}" for position in positions)
    given = ", ".join(name if value is True else f"{name} = {value}" for name, value in options.items())
    op = f"resize {kind} {{}} axis {axis} at [{at}] " + "{{" + given + "}}"
    reference = partial(resampled, kind=kind, axis=axis, positions=positions, **options)
    batch.add(op, [x], reference, exact=kind == "nearest", atol=16 * EPSILON.get(element, 0))


# On elements, halfway between them, out of order, and beyond the ends.
POSITIONS = [0, 0.5, 1.5, 2.25, 4, 3.875, 1, -0.5, 4.5]
FAR = [-1.25, 6.5, -(2.0**40), 2.0**40]


def test_nearest(backend, draw):
    batch = Batch()
    for element in ALL:
        add_resize(batch, sample(draw, (2, 5), element), "nearest", 1, POSITIONS + FAR)
    x = draw.with_nans((3, 1, 4))
    for axis, repeats in itertools.product(range(3), (1, 3)):
        add_resize(batch, x, "nearest", axis, (np.arange(repeats * x.shape[axis]) + 0.5) / repeats - 0.5)
    batch.check(backend)


@pytest.mark.parametrize("element", FLOATS)
def test_filters(backend, draw, element):
    batch, x = Batch(), sample(draw, (5, 5, 3), element)
    options = [
        {},
        {"stretch": 2.5, "slope": -0.5, "exclude_outside": True},
        {"stretch": 2.0},
        {"exclude_outside": True},
    ]
    for kind, (k, given) in itertools.product(["linear", "cubic"], enumerate(cases_for(options, element, 2))):
        add_resize(batch, x, kind, k % 2, POSITIONS + FAR * ("exclude_outside" not in given), element, **given)
    batch.check(backend)


def test_resize_of_f64_has_its_accuracy(backend):
    batch = Batch()
    add_resize(batch, np.float64([0, 1]), "linear", 0, [1 / 3], "f64")
    batch.check(backend)


def test_resize_of_small_and_empty_axes(backend, draw):
    batch = Batch()
    for kind in ("nearest", "linear", "cubic"):
        add_resize(batch, draw.any((2, 1)), kind, 1, [-0.25, 0, 0.25])
        add_resize(batch, draw.any((2, 3)), kind, 1, [])
        add_resize(batch, draw.any((0, 3)), kind, 0, [])
        add_resize(batch, draw.any((0, 3)), kind, 1, [0.5, 1])
    batch.check(backend)


def test_an_element_without_weight_adds_nothing(backend):
    batch, x = Batch(), np.float32([1, np.nan, 2, np.inf, 3, 4, 5, 6, 7, 8, 9, 10])
    for kind, stretch in itertools.product(["linear", "cubic"], [1.0, 2.0]):
        add_resize(batch, x, kind, 0, [0, 0.5, 2, 3, 4, 4.5, 5, 7], stretch=stretch)
    batch.check(backend)
