"""Has jaxlib parse a module, and rewrite what StableHLO can say in other words."""

from __future__ import annotations

import codecs
from contextlib import suppress
from functools import cache

from jaxlib.mlir import ir, passmanager
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, mhlo, sdy, stablehlo

from .._native import CompileError

_BYTECODE_MAGIC = b"ML\xefR"
# The producer's name follows the magic number and the version.
_ARTIFACT_PRODUCER = b"StableHLO_v"
_HEADER_BYTES = 32
_DEPRECATED = "stablehlo-legalize-deprecated-ops{fail-on-unused=false}"
_CHLO = "chlo-legalize-to-stablehlo,shape-legalize-to-stablehlo"


def parse(source: str | bytes, name: str) -> ir.Operation | ir.Module:
    """Returns a verified module of text, bytecode or a portable artifact. `name` is the file's in locations."""
    context = _make_context()
    errors: list[str] = []

    def note(diagnostic: ir.Diagnostic) -> bool:
        errors.append(diagnostic.message)
        return True

    try:
        if isinstance(source, bytes) and _is_artifact(source):
            with context.attach_diagnostic_handler(note):
                module: ir.Module = stablehlo.deserialize_portable_artifact(context, source)
                return module
        return _parse_module(source, name, context)
    except ir.MLIRError as error:
        causes = [_describe(diagnostic, name) for diagnostic in error.error_diagnostics]
        raise CompileError("\n".join(causes) or f"cannot parse {name}") from None
    except ValueError as error:
        cause = errors[0] if errors else error
        newest = f"this jaxlib reads StableHLO up to version {stablehlo.get_current_version()}"
        raise CompileError(f"cannot read {name}: {cause} ({newest})") from None


def legalize(module: ir.Operation, *, has_chlo: bool) -> None:
    """An op that the passes cannot rewrite stays, and is refused later, by its name."""
    for passes in [_CHLO] * has_chlo + [_DEPRECATED]:
        with suppress(ir.MLIRError):
            passmanager.PassManager.parse(f"builtin.module(func.func({passes}))", module.context).run(module)


def _is_artifact(source: bytes) -> bool:
    return source.startswith(_BYTECODE_MAGIC) and _ARTIFACT_PRODUCER in source[:_HEADER_BYTES]


def _parse_module(source: str | bytes, name: str, context: ir.Context) -> ir.Operation | ir.Module:
    if isinstance(source, bytes) and source.startswith(_BYTECODE_MAGIC):
        return ir.Module.parse(source, context)
    # Unlike a module, this names the file in locations.
    text = source if isinstance(source, str) else _decode(source)
    with suppress(ir.MLIRError):
        if (op := ir.Operation.parse(text, source_name=name, context=context).operation).name == "builtin.module":
            return op
    return ir.Module.parse(text, context)


def _decode(source: bytes) -> str:
    is_wide = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return source.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def _describe(diagnostic: ir.DiagnosticInfo, name: str) -> str:
    where = diagnostic.location
    if isinstance(where, ir.FileLineColLoc):
        name = f"{name if where.filename == '-' else where.filename}:{where.start_line}:{where.start_col}"
    return f"{name}: error: {diagnostic.message}"


def _make_context() -> ir.Context:
    context = ir.Context()
    context.enable_multithreading(False)
    context.append_dialect_registry(_make_registry())
    context.load_all_available_dialects()
    for register in (
        stablehlo.register_dialect,
        chlo.register_dialect,
        mhlo.register_mhlo_dialect,
        sdy.register_dialect,
    ):
        register(context)
    return context


@cache
def _make_registry() -> ir.DialectRegistry:
    stablehlo.register_stablehlo_passes()
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    return registry
