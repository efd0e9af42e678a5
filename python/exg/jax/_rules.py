"""How to lower the primitives for which JAX has no rule on a platform that it does not know.

The rules are passed to each export, so JAX's own tables stay as they are.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
from jax.extend.core import primitives
from jax.interpreters import mlir

from . import _factorizations
from ._internals import geqrf_p


def _lower_for_each_matrix(function: Callable[..., Any]) -> mlir.LoweringRule:
    """The leading dimensions of all operands of `function` are a batch."""

    def apply(*operands: jax.Array, **parameters: Any) -> list[jax.Array]:
        if parameters.get("subset_by_index") not in (None, (0, min(operands[0].shape[-2:]))):
            raise NotImplementedError("subset_by_index is not supported; slice the results instead")
        batched = partial(function, **parameters)
        for _ in operands[0].shape[:-2]:
            batched = jax.vmap(batched)
        # The user's rules of promotion are for the user's code.
        with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("allow"):
            return jax.tree.leaves(batched(*operands))

    return mlir.lower_fun(apply, multiple_results=True)


RULES = (
    (geqrf_p, _lower_for_each_matrix(_factorizations.reflect_to_triangle)),
    (primitives.householder_product_p, _lower_for_each_matrix(_factorizations.multiply_reflections)),
    (primitives.eigh_p, _lower_for_each_matrix(_factorizations.diagonalize)),
    (primitives.svd_p, _lower_for_each_matrix(_factorizations.decompose)),
)
