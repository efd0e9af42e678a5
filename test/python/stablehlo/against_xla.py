"""Compares a JAX function, exported and compiled by exg, with the same function under XLA."""

import zlib

import exg
import jax
import numpy as np

TARGETS = ("interp", "cpu", "gpu-sim")
TOLERANCES = {2: 2e-2, 4: 2e-5, 8: 1e-11}


def draw(dtype, *shape, seed=0):
    """Floats are normal, and integers have all their bits random."""
    dtype = np.dtype(dtype)
    random = np.random.default_rng([seed, zlib.crc32(dtype.name.encode()), *shape])
    if dtype.kind in "iu":
        return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    real, imaginary = random.standard_normal((2, *shape))
    return np.asarray(real > 0 if dtype.kind == "b" else real + 1j * imaginary if dtype.kind == "c" else real, dtype)


def export(function, *arguments):
    with jax.enable_x64():
        return jax.export.export(jax.jit(function), platforms=["exg"])(*arguments)


def translate(function, *arguments):
    return str(exg.stablehlo.import_module(export(function, *arguments)))


def assert_same(results, function, arguments, *, exact=False):
    with jax.enable_x64():
        expected = [np.asarray(leaf) for leaf in jax.tree.leaves(jax.jit(function)(*arguments))]
    assert [(x.shape, x.dtype) for x in results] == [(x.shape, x.dtype) for x in expected]
    for position, (result, wanted) in enumerate(zip(results, expected, strict=True)):
        if result.dtype.kind in "biu":
            np.testing.assert_array_equal(result, wanted, f"result {position}")
            continue
        tolerance = 0 if exact else TOLERANCES[result.real.dtype.itemsize]
        wide = np.complex128 if result.dtype.kind == "c" else np.float64
        np.testing.assert_allclose(
            result.astype(wide), wanted.astype(wide), tolerance, tolerance, True, f"result {position}"
        )


def check(function, *arguments, exact=False):
    module = exg.stablehlo.import_module(export(function, *arguments))
    results = [exg.compile(module, target, threads=1)(*jax.tree.leaves(arguments)) for target in TARGETS]
    for result in results:
        assert_same(result, function, arguments, exact=exact)


def run_everywhere(text, *arguments):
    """Yields the results of StableHLO on each target."""
    for target in TARGETS:
        yield exg.compile(text, target, threads=1)(*arguments)
