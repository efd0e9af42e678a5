"""Compares what `exg.jax.jit` gives with what JAX does."""

import exg.jax
import jax
import numpy as np

from support.runner import assert_same


def assert_same_trees(results, references, tolerance=1e-5):
    assert jax.tree.structure(results) == jax.tree.structure(references)
    for (path, got), want in zip(jax.tree.leaves_with_path(results), jax.tree.leaves(references), strict=True):
        where = f"result{jax.tree_util.keystr(path)}"
        assert got.dtype == want.dtype, where
        if jax.dtypes.issubdtype(want.dtype, jax.dtypes.prng_key):
            got, want = jax.random.key_data(got), jax.random.key_data(want)
        for part in (np.real, np.imag) if want.dtype.kind == "c" else (np.asarray,):
            assert_same(part(np.asarray(got)), part(np.asarray(want)), tolerance, tolerance, where)


def assert_agrees(function, *arguments, tolerance=1e-5):
    assert_same_trees(exg.jax.jit(function)(*arguments), jax.jit(function)(*arguments), tolerance)
