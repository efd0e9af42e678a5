"""Names the primitives of a trace that exg cannot run, each with the user's line."""

import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

import jax
from jax.extend.core import Jaxpr, JaxprEqn, jaxprs_in_params
from jax.interpreters.partial_eval import dce_jaxpr

from .._native import CompileError

PLATFORM = "exg"

_CALLBACK = "compiled code cannot call Python; return the value instead, or compute it outside the function"
_FOREIGN = "compiled code cannot call a kernel that was written for XLA; write it with jax.numpy"
_DEVICES = "exg runs on one device; use jax.vmap, which has collectives too"
_CAUSES = {
    **dict.fromkeys(["buffer_callback", "debug_callback", "debug_print", "io_callback", "pure_callback"], _CALLBACK),
    **dict.fromkeys(["ffi_call", "pallas_call"], _FOREIGN),
    **dict.fromkeys(["custom_partitioning", "shard_map"], _DEVICES),
}
_EQUINOX = "Equinox raises errors through callbacks; set EQX_ON_ERROR=nan in the environment before it is imported"
_OUTER_REFERENCE = "the jax.Ref is from outside the function; pass its value, and return the new one"
_SUBSET = "subset_by_index is not supported; slice the results instead"
_NO_LOWERING = "JAX has it only as a call of a library such as LAPACK; compute it outside the function"

_LIBRARIES = (sysconfig.get_path("stdlib"), *jax.__path__, str(Path(__file__).parent))

# An equation, and those that hold it, from the inside out.
_Nest = tuple[JaxprEqn, ...]


def check_primitives(name: str, jaxpr: Jaxpr) -> None:
    """Raises `CompileError` if the results or the effects of `jaxpr` need what has no meaning here."""
    if found := [(nest, cause) for nest in _walk_live(jaxpr) if (cause := _find_cause(nest, jaxpr))]:
        raise _refusal(name, found)


def explain_failed_lowering(name: str, jaxpr: Jaxpr, error: Exception) -> CompileError:
    """JAX's error names a primitive for which it has no rule, but no place."""
    found = [(nest, _NO_LOWERING) for nest in _walk_live(jaxpr) if f"primitive '{nest[0].primitive}'" in str(error)]
    return _refusal(name, found) if found else CompileError(f"cannot compile {name}: {error}")


def _walk_live(jaxpr: Jaxpr) -> Iterator[_Nest]:
    return _walk(dce_jaxpr(jaxpr, [True] * len(jaxpr.outvars))[0], ())


def _walk(jaxpr: Jaxpr, holders: _Nest) -> Iterator[_Nest]:
    for equation in jaxpr.eqns:
        nest = (equation, *holders)
        yield nest
        for body in _list_bodies(equation):
            yield from _walk(body, nest)


def _list_bodies(equation: JaxprEqn) -> list[Jaxpr]:
    bodies = list(jaxprs_in_params(equation.params))
    if choices := equation.params.get("branches_platforms"):
        # Of `lax.platform_dependent`, only the first branch that applies is lowered.
        return [body for body, names in zip(bodies, choices, strict=True) if names is None or PLATFORM in names][:1]
    return bodies


def _find_cause(nest: _Nest, whole: Jaxpr) -> str | None:
    equation = nest[0]
    if cause := _CAUSES.get(equation.primitive.name):
        return _EQUINOX if any("/equinox/_errors.py" in line for line in _list_lines(nest)) else cause
    if _is_collective(equation):
        return _DEVICES
    if equation.params.get("pivoting"):
        return _NO_LOWERING
    if (subset := equation.params.get("subset_by_index")) and subset != (0, min(equation.invars[0].aval.shape[-2:])):
        return _SUBSET
    references = [operand for operand in equation.invars if isinstance(operand.aval, jax.ref.AbstractRef)]
    if any(reference in whole.invars or reference in whole.constvars for reference in references):
        return _OUTER_REFERENCE
    return None


def _is_collective(equation: JaxprEqn) -> bool:
    """Those of `jax.vmap` are gone, or have numbers for their axes."""
    axes = equation.params.get("axes")
    return "axis_name" in equation.params or (isinstance(axes, tuple) and any(isinstance(axis, str) for axis in axes))


def _list_lines(nest: _Nest) -> list[str]:
    """From the innermost out. The traceback of one equation ends at the nearest `jit`."""
    tracebacks = filter(None, (equation.source_info.traceback for equation in nest))
    return [f"{frame.file_name}:{frame.line_num}" for traceback in tracebacks for frame in traceback.frames]


def _find_users_line(nest: _Nest) -> str:
    """The innermost that is in no library. If the user's code is installed too, the outermost of any package."""
    lines = [line for line in _list_lines(nest) if not line.startswith(_LIBRARIES)]
    return next((line for line in lines if "-packages/" not in line), lines[-1] if lines else "<unknown>")


def _refusal(name: str, found: Iterable[tuple[_Nest, str]]) -> CompileError:
    lines = dict.fromkeys(f"{_find_users_line(nest)}: {nest[0].primitive}: {cause}" for nest, cause in found)
    return CompileError("\n  ".join([f"cannot compile {name}:", *lines]))
