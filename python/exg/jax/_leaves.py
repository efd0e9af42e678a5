"""Turns the leaves of pytrees into the arrays that a program takes, and those that it gives into leaves."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .. import _types
from ._internals import ArrayImpl, PRNGKeyArray, enable_x64, unwrap_key, wrap_key


class Array(np.ndarray[Any, Any]):
    """A result: a NumPy array that also has the members of `jax.Array` that most code relies on.

    To make a `jax.Array` would take longer than a small program does.
    """

    __slots__ = ()

    @property
    def at(self) -> Any:
        """As `jax.Array.at`. An update gives a `jax.Array`, and leaves this array as it is."""
        return jnp.array(self).at

    def block_until_ready(self) -> "Array":
        """Returns at once, since a call has finished when it returns."""
        return self


# A leaf's data, and what else a trace depends on: whether its type is weak, or what the data stands for.
_Reading = tuple[_types.Array, Hashable]

# The type of the gradient by an integer. It has no bytes, and is lowered to booleans.
_NO_GRADIENT = jax.dtypes.float0
_NARROWED = {
    np.dtype(wide): np.dtype(narrow) for wide, narrow in [("f8", "f4"), ("i8", "i4"), ("u8", "u4"), ("c16", "c8")]
}


def read_leaves(leaves: Iterable[object]) -> tuple[list[_types.Array], tuple[Hashable, ...]]:
    """Returns the arrays, with the types that JAX gives them, and a key that is equal where traces are."""
    arrays, key = [], []
    for leaf in leaves:
        array, flavor = _READERS.get(type(leaf), _read_any)(leaf)
        arrays.append(array)
        key.append((array.shape, array.dtype, flavor))
    return arrays, tuple(key)


def _read_numpy(leaf: _types.Array) -> _Reading:
    if not leaf.itemsize and leaf.dtype == _NO_GRADIENT:
        return np.zeros(leaf.shape, bool), leaf.dtype
    if not enable_x64.value and leaf.dtype in _NARROWED:
        return np.asarray(leaf).astype(_NARROWED[leaf.dtype]), False
    return np.asarray(leaf), False


def _read_jax(leaf: ArrayImpl) -> _Reading:
    return np.asarray(leaf), leaf.aval.weak_type


def _read_key(leaf: PRNGKeyArray) -> _Reading:
    generator, bits = unwrap_key(leaf)
    # A generator is a tuple of functions, and its name is quicker to hash.
    return np.asarray(bits), generator.name


def _read_number(wide: type, narrow: type, leaf: complex) -> _Reading:
    return np.asarray(leaf, wide if enable_x64.value else narrow), True


def _read_any(leaf: Any) -> _Reading:
    type = jax.typeof(leaf)
    if not isinstance(type, jax.core.ShapedArray) or isinstance(leaf, jax.ShapeDtypeStruct):
        raise TypeError(f"an argument must be an array or a number, not {leaf!r}")
    return np.asarray(leaf, type.dtype), type.weak_type


_READERS: dict[type, Callable[[Any], _Reading]] = {
    **dict.fromkeys([np.ndarray, Array, *(np.dtype(code).type for code in "?bhilBHILefdFD")], _read_numpy),
    ArrayImpl: _read_jax,
    PRNGKeyArray: _read_key,
    int: partial(_read_number, np.int64, np.int32),
    float: partial(_read_number, np.float64, np.float32),
    complex: partial(_read_number, np.complex128, np.complex64),
}


def choose_wrapper(dtype: Any) -> Callable[[_types.Array], object]:
    """Returns what makes a result of JAX's `dtype` from a program's output."""
    if jax.dtypes.issubdtype(dtype, jax.dtypes.prng_key):
        return partial(wrap_key, dtype)
    if dtype == _NO_GRADIENT:
        return lambda output: np.zeros(output.shape, dtype)
    return lambda output: output.view(Array)
