"""From a JAX function and arguments to a module, by way of StableHLO."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import jax
from jax.extend import source_info_util
from jax.interpreters import mlir

from .._module import Module
from ..stablehlo._importer import import_as_xla
from ._internals import resolve_keywords
from ._refusals import PLATFORM, check_primitives, explain_failed_lowering
from ._rules import RULES

# Locations are to name the user's lines, and not those of this package.
source_info_util.register_exclusion(str(Path(__file__).parent))

is_exporting = ContextVar("is_exporting", default=False)


class Export(NamedTuple):
    module: Module
    # For each input of the module: its position among the leaves of the arguments, and whether it is donated.
    positions: Sequence[int]
    donated: list[bool]
    result_tree: Any
    result_dtypes: list[Any]


class Exporter:
    def __init__(self, function: Callable[..., Any], **keywords: Any) -> None:
        """`keywords` are those of `jax.jit` for static and donated arguments."""
        self._function = function
        self.static, self._donate = resolve_keywords(jax.jit(function, **keywords))
        self.jitted = jax.jit(function, **self.static)

    def export(self, args: Sequence[object], kwargs: Mapping[str, object]) -> Export:
        # JAX's caches hold a megabyte for each signature, for as long as the function that was traced lives.
        function = wraps(self._function, updated=())(lambda *args, **kwargs: self._function(*args, **kwargs))
        token = is_exporting.set(True)
        try:
            # JAX drops donations, with a warning, when it lowers for a platform that it does not know. So only this
            # trace has them, and the export finds it in JAX's cache.
            traced = jax.jit(function, **self.static, **self._donate).trace(*args, **kwargs)
            name, jaxpr = traced.fun_name, traced.jaxpr.jaxpr
            check_primitives(name, jaxpr)
            export = jax.export.export(
                jax.jit(function, **self.static), platforms=[PLATFORM], _override_lowering_rules=RULES
            )
            try:
                exported = export(*args, **kwargs)
            except (NotImplementedError, ValueError) as error:
                raise explain_failed_lowering(name, jaxpr, error) from None
        finally:
            is_exporting.reset(token)
        leaves, positions = jax.tree.leaves(traced.args_info), exported.module_kept_var_idx
        donated = [leaves[position].donated for position in positions]
        source = _mark_donated(exported, donated) if any(donated) else exported.mlir_module_serialized
        dtypes = [result.dtype for result in exported.out_avals]
        return Export(import_as_xla(source, name), positions, donated, exported.out_tree, dtypes)

    def find_complaint(self, args: Sequence[object], kwargs: Mapping[str, object]) -> Exception | None:
        """Returns JAX's error for arguments that it does not take, which names the one at fault."""
        try:
            self.jitted.trace(*args, **kwargs)
        except (TypeError, ValueError, OverflowError) as error:
            return error
        return None


def _mark_donated(exported: jax.export.Exported, donated: Sequence[bool]) -> bytes:
    ir = mlir.ir
    with mlir.make_ir_context():
        module = exported.mlir_module(serialized=False)
        main = ir.SymbolTable(module.operation)["main"]
        present = main.attributes["arg_attrs"] if "arg_attrs" in main.attributes else [()] * len(donated)
        main.attributes["arg_attrs"] = ir.ArrayAttr.get(
            [
                ir.DictAttr.get({each.name: each.attr for each in others} | {"jax.buffer_donor": ir.BoolAttr.get(mark)})
                for others, mark in zip(present, donated, strict=True)
            ]
        )
        return mlir.module_to_bytecode(module)
