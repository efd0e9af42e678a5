"""TOSA's pools, resize and Fourier transforms."""

import numpy as np
import pytest
from support.mlir import DTYPES, single
from support.reference import apply_scale, saturate, widen, windows

# input shape, kernel, stride, padding
POOLS = [
    ((2, 7, 17, 7), (3, 3), (2, 2), (1, 1, 1, 1)),
    ((1, 1, 1, 1), (1, 1), (1, 1), (0, 0, 0, 0)),
    ((1, 8, 6, 17), (2, 2), (2, 2), (0, 0, 0, 0)),
    ((1, 7, 7, 100), (7, 7), (1, 1), (0, 0, 0, 0)),
    ((3, 10, 12, 1), (2, 5), (3, 1), (0, 1, 4, 2)),
    ((1, 2, 1, 3), (3, 3), (1, 1), (1, 1, 1, 1)),
]
POOL = ("shape", "kernel", "stride", "pad")


@pytest.mark.parametrize(
    (*POOL, "element"), [*((*pool, "f32") for pool in POOLS), *((*POOLS[0], t) for t in ["f16", "i8", "i16"])]
)
def test_max_pool2d(exg, draw, shape, kernel, stride, pad, element):
    x = draw.between(-128, 20, shape, element)
    expected = windows(x, kernel, stride, pad=pad, fill=-128).max((-2, -1))
    exg.check_tosa("max_pool2d", [x], [expected], kernel=kernel, stride=stride, pad=pad)


def test_max_pool2d_nan(exg, draw):
    x = draw.with_nans((1, 8, 6, 17))
    x[..., 0] = draw.any((1, 8, 6))
    x[0, ::2, ::2, 1:9] = 0.5
    x[0, 1::2, 1::2, 9:] = -0.5
    patches, window = windows(x, (2, 2), (2, 2)), {"kernel": (2, 2), "stride": (2, 2), "pad": (0, 0, 0, 0)}
    exg.check_tosa("max_pool2d", [x], [patches.max((-2, -1))], **window)
    exg.check_tosa("max_pool2d", [x], [np.nanmax(patches, (-2, -1))], nan_mode="#tosa.nan_mode<IGNORE>", **window)


def sums_and_counts(x, kernel, stride, pad):
    """Padding does not count toward an average."""
    return [windows(v, kernel, stride, pad=pad).sum((-2, -1)) for v in (x, np.ones_like(x))]


@pytest.mark.parametrize(
    (*POOL, "element", "accumulator"),
    [*((*pool, "f32", "f32") for pool in POOLS), (*POOLS[0], "f16", "f16"), (*POOLS[0], "f16", "f32")],
)
def test_avg_pool2d(exg, draw, shape, kernel, stride, pad, element, accumulator):
    x, zero = draw.whole(shape, element, 50), single(0, element)
    sums, counts = sums_and_counts(widen(x), kernel, stride, pad)
    window = {"kernel": kernel, "stride": stride, "pad": pad, "acc_type": accumulator}
    rtol = 2 * np.finfo(x.dtype).eps
    exg.check_tosa("avg_pool2d", [x, zero, zero], [(sums / counts).astype(x.dtype)], rtol=rtol, **window)


@pytest.mark.parametrize(
    (*POOL, "element", "input_zp", "output_zp"),
    [*((*pool, "i8", -30, 70) for pool in POOLS), (*POOLS[0], "i8", 0, 0), (*POOLS[0], "i16", 0, 0)],
)
def test_avg_pool2d_quantized(exg, draw, shape, kernel, stride, pad, element, input_zp, output_zp):
    x = draw.any(shape, element)
    sums, counts = sums_and_counts(widen(x) - input_zp, kernel, stride, pad)
    bits = np.ceil(np.log2(counts)).astype(np.int64)
    means = apply_scale(sums, ((2**30 + 1) << bits) // counts, 30 + bits)
    operands = [x, single(input_zp, element), single(output_zp, element)]
    window = {"kernel": kernel, "stride": stride, "pad": pad, "acc_type": "i32"}
    exg.check_tosa("avg_pool2d", operands, [saturate(means + output_zp, x.dtype)], **window)


def resize_axis(x, axis, numerator, denominator, offset, border, mode):
    """A bilinear result is left multiplied by the numerator, as TOSA leaves integers."""
    size = x.shape[axis]
    positions = np.arange(offset, (size - 1) * numerator + border + 1, denominator)
    index, rest = np.divmod(positions, numerator)
    if mode == "NEAREST_NEIGHBOR":
        return x.take(index + (2 * rest >= numerator), axis, mode="clip")
    rest = rest.reshape(-1, *(1,) * (x.ndim - 1 - axis))
    return x.take(index, axis, mode="clip") * (numerator - rest) + x.take(index + 1, axis, mode="clip") * rest


# input shape, scale (y numerator, y denominator, x numerator, x denominator), offset, border
RESIZES = [
    ((2, 7, 5, 3), (4, 2, 4, 2), (-1, -1), (1, 1)),
    ((1, 4, 7, 17), (2, 1, 3, 1), (0, 0), (0, 0)),
    ((1, 17, 7, 1), (1, 2, 2, 3), (0, 0), (0, 0)),
    ((1, 1, 1, 7), (3, 1, 2, 1), (0, 0), (2, 1)),
    ((1, 1, 7, 2), (2, 1, 2, 1), (0, 0), (1, 1)),
]


@pytest.mark.parametrize("mode", ["NEAREST_NEIGHBOR", "BILINEAR"])
@pytest.mark.parametrize(
    ("shape", "scale", "offset", "border", "element"),
    [*((*case, element) for case in RESIZES for element in ["f32", "i8"]), (*RESIZES[0], "f16")],
)
def test_resize(exg, draw, shape, scale, offset, border, element, mode):
    x = draw.any(shape, element)
    rows = resize_axis(widen(x), 1, *scale[:2], offset[0], border[0], mode)
    expected, result = resize_axis(rows, 2, *scale[2:], offset[1], border[1], mode), element
    if mode == "BILINEAR":
        expected, result = (expected, "i32") if element == "i8" else (expected / (scale[0] * scale[2]), element)
    exg.check_tosa(
        "resize",
        [x, scale, offset, border],
        [expected.astype(DTYPES[result])],
        mode=f"#tosa.resize_mode<{mode}>",
        atol=4e-3 if element == "f16" else 2e-6,
    )


def parts(z):
    return [z.real.astype(np.float32), z.imag.astype(np.float32)]


SPECTRA = [(1, 1, 1), (3, 4, 8), (1, 16, 32)]


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize("shape", SPECTRA)
def test_fft2d(exg, draw, shape, inverse):
    real, imaginary = draw.any(shape), draw.any(shape)
    z = widen(real) + 1j * widen(imaginary)
    expected = np.fft.ifft2(z, norm="forward") if inverse else np.fft.fft2(z)
    exg.check_tosa("fft2d", [real, imaginary], parts(expected), inverse=inverse, atol=1e-3)


@pytest.mark.parametrize("shape", SPECTRA)
def test_rfft2d(exg, draw, shape):
    x = draw.any(shape)
    exg.check_tosa("rfft2d", [x], parts(np.fft.rfft2(widen(x))), atol=1e-3)
