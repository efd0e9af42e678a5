"""Fourier transforms."""

from __future__ import annotations

import numpy as np

from .sources import Ops, Shape, Source, encode

FFT_TOLERANCE = 1e-5


def add_fft(ops: Ops, shape: Shape) -> None:
    a, b = ops.floats(*shape), ops.floats(*shape)
    y = np.fft.fft(a.astype(np.float64) + 1j * b)
    op = f"exg.fft {{a}}, {{b}} axis {len(shape) - 1} : {{A}}, {{B}} -> {{R}}"
    ops.add(op, encode(y.real, "f32"), encode(y.imag, "f32"), a=a, b=b)


def fft() -> Source:
    """The lengths are powers of two, a product of small primes, and a prime."""
    ops = Ops()
    for shape in ((16_384,), (37, 256), (3, 3000), (2, 1009)):
        add_fft(ops, shape)
    return ops.finish(FFT_TOLERANCE)
