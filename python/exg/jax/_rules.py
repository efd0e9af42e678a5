"""How to lower the primitives for which JAX has no rule, or a slow one, on a platform that it does not know.

The rules are passed to each export, so JAX's own tables stay as they are.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
from jax.extend.core import primitives
from jax.interpreters import mlir

from . import _factorizations
from ._internals import eliminate_in_a_loop, geqrf_p

# Beyond this, the time to compile outweighs the gain.
_MAX_UNROLLED_SIZE = 12


def _eliminate(a: jax.Array) -> Any:
    """JAX's loop swaps rows by gathers and scatters, which keep a small matrix out of registers."""
    is_small = max(a.shape) <= _MAX_UNROLLED_SIZE
    return _factorizations.eliminate_unrolled(a) if is_small else eliminate_in_a_loop(a)


def _lower_for_each_matrix(function: Callable[..., Any]) -> mlir.LoweringRule:
    """The leading dimensions of all operands of `function` are a batch."""

    def apply(*operands: jax.Array, **parameters: Any) -> list[jax.Array]:
        if any(map(jax.export.is_symbolic_dim, shape := operands[0].shape[-2:])):
            raise NotImplementedError(f"a matrix that is factorized needs fixed sizes, not {shape}")
        batched = partial(function, **parameters)
        for _ in operands[0].shape[:-2]:
            batched = jax.vmap(batched)
        # The user's rules of promotion are for the user's code.
        with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("allow"):
            return jax.tree.leaves(batched(*operands))

    return mlir.lower_fun(apply, multiple_results=True)


RULES = (
    (primitives.lu_p, _lower_for_each_matrix(_eliminate)),
    (geqrf_p, _lower_for_each_matrix(_factorizations.reflect_to_triangle)),
    (primitives.householder_product_p, _lower_for_each_matrix(_factorizations.multiply_reflections)),
    (primitives.eigh_p, _lower_for_each_matrix(_factorizations.diagonalize)),
    (primitives.svd_p, _lower_for_each_matrix(_factorizations.decompose)),
)
