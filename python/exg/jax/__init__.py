"""`exg.jax.jit` compiles a JAX function with exg, as `jax.jit` does with XLA."""

from importlib.util import find_spec

if find_spec("jax") is None:
    raise ModuleNotFoundError("exg.jax needs the package jax: pip install 'jax>=0.10.2,<0.11'", name=__name__)

from ._jit import Function, jit
from ._leaves import Array

__all__ = ["Array", "Function", "jit"]
