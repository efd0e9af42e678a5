"""Factorizations of one small matrix, written in JAX.

LU and QR give what LAPACK does. The other two are by Jacobi's method: a *rotation* mixes two rows so that an entry off
the diagonal of a Hermitian matrix vanishes. That matrix is the input for `eigh`, and the products of the input's rows
for `svd`. A *round* pairs row i of the upper half with row i of the lower half, so that its rotations are independent,
and then moves the rows on as the players of a round-robin tournament move. A *sweep* is the rounds in which all pairs
meet, and it leaves each row where it began.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

# Convergence is quadratic, and takes about ten.
_MAX_SWEEPS = 40


def eliminate_unrolled(a: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """As LAPACK's getrf: gives L and U in one, the pivots, and the order of the rows. No index depends on data."""
    pivots, order = jnp.zeros(min(a.shape), jnp.int32), jnp.arange(len(a), dtype=jnp.int32)[:, None]
    for k in range(len(pivots)):
        pivot = k + lax.argmax(jnp.abs(a[k:, k].real) + jnp.abs(a[k:, k].imag), 0, jnp.int32)
        pivots = jnp.where(jnp.arange(len(pivots)) == k, pivot, pivots)
        a, order = _swap_rows(a, k, pivot), _swap_rows(order, k, pivot)
        factors = a[k + 1 :, k, None] / jnp.where(a[k, k] == 0, 1, a[k, k])
        a = jnp.block([[a[: k + 1]], [a[k + 1 :, :k], factors, a[k + 1 :, k + 1 :] - factors * a[k, k + 1 :]]])
    return a, pivots, order[:, 0]


def reflect_to_triangle(a: jax.Array) -> tuple[jax.Array, jax.Array]:
    """As LAPACK's geqrf: gives R with the reflectors below it, and their factors."""
    rows, columns = map(jnp.arange, a.shape)

    def eliminate(a: jax.Array, k: jax.Array) -> tuple[jax.Array, jax.Array]:
        column = jnp.where(rows >= k, a[:, k], 0)
        head, tail = column[k], jnp.where(rows > k, column, 0)
        scale = _find_scale(column)
        length = scale * jnp.linalg.norm(column / scale)
        is_done = jnp.all(tail == 0) & (head.imag == 0)
        diagonal = jnp.where(is_done, head, -jnp.copysign(length, head.real))
        factor = jnp.where(is_done, 0, (diagonal - head) / diagonal)
        reflector = jnp.where(rows == k, 1, tail / jnp.where(is_done, 1, head - diagonal))
        a = jnp.where(columns > k, _reflect(a, reflector, factor.conj()), a)
        return a.at[:, k].set(jnp.select([rows < k, rows == k], [a[:, k], diagonal], reflector)), factor

    return lax.scan(eliminate, a, jnp.arange(min(a.shape)))


def multiply_reflections(packed: jax.Array, factors: jax.Array) -> jax.Array:
    """As LAPACK's orgqr: gives the first columns of Q."""
    identity = jnp.eye(*packed.shape, dtype=packed.dtype)
    reflectors = (jnp.tril(packed, -1) + identity).T[: len(factors)]
    return lax.scan(lambda q, step: (_reflect(q, *step), None), identity, (reflectors, factors), reverse=True)[0]


def diagonalize(a: jax.Array, *, lower: bool, **_: Any) -> tuple[jax.Array, jax.Array]:
    """Gives the eigenvectors and the rising eigenvalues of the Hermitian matrix of which `a` holds a triangle."""
    size, triangle = len(a), jnp.tril(a if lower else a.conj().T, -1)
    a = triangle + triangle.conj().T + jnp.diag(a.diagonal().real).astype(a.dtype)
    scale, half = _find_scale(a), (size + 1) // 2

    def play_round(a: jax.Array) -> tuple[jax.Array, _Rotations, jax.Array]:
        diagonal, between = a.diagonal().real, a.diagonal(half)
        rotations = _Rotations.find(diagonal[:half], diagonal[half:], between)
        return rotations.apply(rotations.apply(a).conj().T), rotations, jnp.abs(between) > jnp.finfo(a.dtype).eps

    a, turned = _sweep(play_round, jnp.pad(a / scale, (0, size % 2)))
    values = a.diagonal().real[:size] * scale
    order = jnp.argsort(values)
    return turned[order, :size].conj().T, values[order]


def decompose(a: jax.Array, *, full_matrices: bool, compute_uv: bool, **_: Any) -> tuple[jax.Array, ...]:
    """Gives the falling singular values, and if asked U and the adjoint of V."""
    size, width = a.shape
    if size > width:
        values, *factors = decompose(a.T, full_matrices=full_matrices, compute_uv=compute_uv)
        return values, *(factor.T for factor in reversed(factors))
    scale, epsilon = _find_scale(a), jnp.finfo(a.dtype).eps

    def play_round(a: jax.Array) -> tuple[jax.Array, _Rotations, jax.Array]:
        top, bottom = jnp.split(a, 2)
        upper, lower, between = jnp.vecdot(top, top).real, jnp.vecdot(bottom, bottom).real, jnp.vecdot(bottom, top)
        rotations = _Rotations.find(upper, lower, between)
        # A row that holds only rounding errors never becomes orthogonal to the others.
        matters = (jnp.abs(between) > 4 * epsilon * jnp.sqrt(upper * lower)) & (jnp.minimum(upper, lower) > epsilon**2)
        return rotations.apply(a), rotations, matters

    a, turned = _sweep(play_round, jnp.pad(a / scale, ((0, size % 2), (0, 0))))
    lengths = jnp.linalg.norm(a[:size], axis=1)
    order = jnp.argsort(-lengths)
    if not compute_uv:
        return (lengths[order] * scale,)
    # Unlike a division by the lengths, this also finds directions for rows that have vanished.
    q, r = jnp.linalg.qr(a[order].T, mode="complete" if full_matrices else "reduced")
    is_flipped = jnp.pad(r.diagonal().real < 0, (0, q.shape[1] - size))
    return lengths[order] * scale, turned[order, :size].conj().T, jnp.where(is_flipped, -q, q).T


def _find_scale(a: jax.Array) -> jax.Array:
    """A divisor that keeps squares in range, and spreads a NaN."""
    largest = jnp.abs(a).max(initial=0)
    return jnp.where(largest == 0, 1, largest)


def _swap_rows(a: jax.Array, known: int, later: jax.Array) -> jax.Array:
    chosen = a[known]
    for row in range(known + 1, len(a)):
        chosen = jnp.where(later == row, a[row], chosen)
    rest = jnp.where(jnp.arange(known + 1, len(a))[:, None] == later, a[known], a[known + 1 :])
    return jnp.vstack([a[:known], chosen, rest])


def _reflect(a: jax.Array, reflector: jax.Array, factor: jax.Array) -> jax.Array:
    return a - jnp.outer(factor * reflector, reflector.conj() @ a)


class _Rotations(NamedTuple):
    """Those of a round, with a row for each pair."""

    cosine: jax.Array
    sine: jax.Array

    @staticmethod
    def find(upper: jax.Array, lower: jax.Array, between: jax.Array) -> "_Rotations":
        """For each Hermitian [[upper, between], [..., lower]], the least rotation that makes it diagonal."""
        gap = (lower - upper) / 2
        divisor = gap + jnp.copysign(jnp.hypot(gap, jnp.abs(between)), gap)
        tangent = between / jnp.where(divisor == 0, 1, divisor)
        cosine = 1 / jnp.sqrt(1 + jnp.abs(tangent) ** 2)
        return _Rotations(cosine[:, None], (cosine * tangent)[:, None])

    def apply(self, a: jax.Array) -> jax.Array:
        """Rotates the rows, and moves them on for the next round."""
        top, bottom = jnp.split(a, 2)
        top, bottom = self.cosine * top - self.sine * bottom, self.sine.conj() * top + self.cosine * bottom
        return jnp.concatenate([top[:1], bottom[:1], top[1:-1], bottom[1:], top[1:][-1:]])


def _sweep(
    play_round: Callable[[jax.Array], tuple[jax.Array, _Rotations, jax.Array]], a: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """Sweeps until no rotation has mattered. Gives what is left of `a`, and the product of all rotations."""

    def advance(_: jax.Array, state: Any) -> Any:
        a, turned, has_changed = state
        a, rotations, matters = play_round(a)
        return a, rotations.apply(turned), has_changed | matters.any()

    def sweep(state: Any) -> Any:
        count, a, turned, _ = state
        return count + 1, *lax.fori_loop(1, len(a), advance, (a, turned, False))

    start = (0, a, jnp.eye(len(a), dtype=a.dtype), True)
    return lax.while_loop(lambda state: state[-1] & (state[0] < _MAX_SWEEPS), sweep, start)[1:3]
