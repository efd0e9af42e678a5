"""Reads a `jax.export.Exported`, whose module takes other arguments than its function does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .._native import CompileError
from .._types import to_dtype
from ._program import Op, Port, Program, Type, Var
from ._reading import read_program

if TYPE_CHECKING:
    from jax.export import Exported

_PREFERRED_PLATFORMS = ("exg", "cpu")


def read_exported(exported: Exported) -> Program:
    """The entry point takes each leaf of the function's arguments, also those that JAX has dropped as unused."""
    program = read_program(bytes(exported.mlir_module_serialized), f"the exported function {exported.fun_name}")
    main = program.functions["main"]
    body = main.body
    if len(exported.platforms) > 1:
        index, _ = body.arguments.pop(0), main.inputs.pop(0)
        chosen = next(
            (exported.platforms.index(name) for name in _PREFERRED_PLATFORMS if name in exported.platforms), 0
        )
        index.producer = Op("constant", [], {"value": np.array(chosen, index.type.dtype)}, None, results=[index])
        body.ops.insert(0, index.producer)
    for position, aval in enumerate(exported.in_avals):
        if position not in exported.module_kept_var_idx:
            body.arguments.insert(position, Var(_to_type(aval, position)))
            main.inputs.insert(position, Port())
    return program


def _to_type(aval: Any, position: int) -> Type:
    # Whoever has an Exported has jax, which the rest of the front end does without.
    import jax

    if jax.dtypes.issubdtype(aval.dtype, jax.dtypes.prng_key):
        aval = jax.eval_shape(jax.random.key_data, aval)
    sizes = tuple(size if isinstance(size, int) else None for size in aval.shape)
    try:
        return Type(sizes, aval.dtype if aval.dtype.kind == "c" else to_dtype(aval.dtype))
    except TypeError:
        raise CompileError(f"exg has no element type {aval.dtype}; remove the unused argument {position}") from None
