"""exg's rules for LU, QR, `eigh` and `svd`. Vectors are checked by their products, as their signs are free."""

import exg
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from exg.jax import jit
from support.jax_results import assert_agrees

CASES = [((1, 1), np.float32), ((5, 3), np.float32), ((4, 6), np.float32), ((3, 3), np.complex64)]


def hard_batch(shape, dtype):
    """A random matrix, a huge one, one of rank 1, the identity, and zeros."""
    real, imaginary = np.random.default_rng(0).standard_normal((2, *shape))
    a = real + 1j * imaginary if dtype == np.complex64 else real
    return np.array([a, a * 1e25, np.ones(shape), np.eye(*shape), np.zeros(shape)], dtype)


def one_by_one(function, batch):
    """Compiles faster than the whole batch does."""
    return map(np.array, zip(*map(jit(function), batch), strict=True))


def adjoint(a):
    return a.conj().mT


def assert_close(got, want):
    for one, other in zip(got, want, strict=True):
        np.testing.assert_allclose(one, other, rtol=0, atol=1e-5 * np.abs(other).max())


def assert_unitary(a):
    assert_close(a @ adjoint(a), [np.eye(a.shape[-1])] * len(a))


@pytest.mark.parametrize(("shape", "dtype"), [*CASES, ((13, 2), np.float32)])
def test_lu(shape, dtype):
    assert_agrees(jax.lax.linalg.lu, hard_batch(shape, dtype))


@pytest.mark.parametrize(("shape", "dtype"), CASES)
def test_qr(shape, dtype):
    a = hard_batch(shape, dtype)
    q, r = jit(lambda a: jnp.linalg.qr(a, "complete"))(a)
    assert_unitary(q)
    assert_close(q @ r, a)
    assert_close(r, np.linalg.qr(a, "complete").R)


@pytest.mark.parametrize(("shape", "dtype"), CASES)
def test_svd(shape, dtype):
    a = hard_batch(shape, dtype)
    u, s, vh = one_by_one(jnp.linalg.svd, a)
    assert_unitary(u)
    assert_unitary(vh)
    assert_close(u[..., : min(shape)] * s[:, None] @ vh[:, : min(shape)], a)
    assert_close(s, np.linalg.svdvals(a))


@pytest.mark.parametrize(
    ("size", "dtype", "half"), [(2, np.float32, "L"), (7, np.float32, "U"), (3, np.complex64, "U")]
)
def test_eigh_reads_one_triangle(size, dtype, half):
    a = hard_batch((size, size), dtype)
    values, vectors = one_by_one(lambda a: jnp.linalg.eigh(a, half, symmetrize_input=False), a)
    want = np.linalg.eigh(a, half)
    assert_unitary(vectors)
    assert_close(values, want.eigenvalues)
    assert_close(vectors * values[:, None] @ adjoint(vectors), want[1] * want[0][:, None] @ adjoint(want[1]))


def test_a_nan_spreads():
    a = np.array([[1, np.nan], [np.nan, 2]], np.float32)
    assert np.isnan(jit(lambda a: (jnp.linalg.eigvalsh(a), jnp.linalg.svdvals(a)))(a)).all()


def test_empty_matrices():
    assert_agrees(
        lambda a: (jax.lax.linalg.lu(a), jnp.linalg.qr(a), jnp.linalg.svd(a), jnp.linalg.eigh(a.T @ a)),
        np.zeros((2, 0)),
    )


def test_a_gradient_under_strict_promotion():
    with jax.numpy_dtype_promotion("strict"), jax.numpy_rank_promotion("raise"):
        assert_agrees(jax.grad(lambda a: jnp.linalg.svdvals(a).sum()), hard_batch((3, 2), np.float32)[0])


def test_a_subset_is_refused():
    with pytest.raises(exg.CompileError, match="subset_by_index is not supported"):
        jit(lambda a: jax.lax.linalg.eigh(a, subset_by_index=(0, 1)))(np.eye(2))


def test_only_a_batch_may_be_open():
    def module(shape):
        return jit(jnp.linalg.inv).module(jax.ShapeDtypeStruct(jax.export.symbolic_shape(shape), np.float32))

    a = np.float32([[[0, 2], [4, 0]]] * 3)
    assert_close(exg.compile(module("n, 2, 2"))(a)[0], np.linalg.inv(a))
    with pytest.raises(exg.CompileError, match=r"needs fixed sizes, not \(n, n\)"):
        module("n, n")
