"""All that is taken from JAX's private modules. The public ways to it are missing, or cost more than a whole call."""

from operator import attrgetter
from typing import Any

from jax._src import config, core
from jax._src.array import ArrayImpl
from jax._src.lax.linalg import _lu_python, geqrf_p
from jax._src.random.prng import PRNGKeyArray

__all__ = [
    "ArrayImpl",
    "PRNGKeyArray",
    "disable_jit",
    "eliminate_in_a_loop",
    "enable_x64",
    "geqrf_p",
    "is_outside_transformations",
    "resolve_keywords",
    "trace_context",
    "unwrap_key",
    "wrap_key",
]

disable_jit, enable_x64 = config.disable_jit, config.enable_x64
eliminate_in_a_loop = _lu_python
is_outside_transformations = core.trace_state_clean
# The values, in this thread, of all the settings that may change a trace.
trace_context = config.trace_context
# Gives the generator of an array of keys, and its bits.
unwrap_key = attrgetter("_impl", "_base_array")


def wrap_key(dtype: Any, bits: Any) -> PRNGKeyArray:
    return PRNGKeyArray(dtype._impl, bits)


def resolve_keywords(jitted: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns those for static and for donated arguments. `jax.jit` has completed positions from names, and back."""
    static, donate = (
        {keyword: getattr(jitted._jit_info, keyword) for keyword in (f"{role}_argnums", f"{role}_argnames")}
        for role in ("static", "donate")
    )
    return static, donate
