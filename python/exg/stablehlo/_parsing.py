"""Has jaxlib parse a module, and rewrite what StableHLO can say in other words."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from jaxlib.mlir import ir, passmanager
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, mhlo, sdy, stablehlo

from .._native import CompileError
from ._places import find_place

_BYTECODE_MAGIC = b"ML\xefR"
# The producer's name follows the magic number and the version.
_ARTIFACT_PRODUCER = b"StableHLO_v"
_HEADER_BYTES = 32
_DEPRECATED = {"broadcast", "dot", "einsum", "torch_index_select", "unary_einsum"}


def parse(source: str | bytes, name: str) -> ir.Module:
    """Returns a verified module of text, bytecode or a portable artifact. `name` is the file's in messages."""
    context = make_context()
    errors: list[str] = []

    def note(diagnostic: ir.Diagnostic) -> bool:
        errors.append(diagnostic.message)
        return True

    try:
        if isinstance(source, bytes) and _is_artifact(source):
            with context.attach_diagnostic_handler(note):  # type: ignore[attr-defined]
                module: ir.Module = stablehlo.deserialize_portable_artifact(context, source)
                return module
        if isinstance(source, bytes) and not source.startswith(_BYTECODE_MAGIC):
            source = _decode(source)
        return ir.Module.parse(source, context)
    except ir.MLIRError as error:
        causes = [_describe(diagnostic, name) for diagnostic in error.error_diagnostics]
        raise CompileError("\n".join(causes) or f"cannot parse {name}") from None
    except ValueError as error:
        cause = errors[0] if errors else error
        newest = f"this jaxlib reads StableHLO up to version {stablehlo.get_current_version()}"
        raise CompileError(f"cannot read {name}: {cause} ({newest})") from None


def choose_passes(names: Collection[str], foreign_types: Collection[str]) -> list[str]:
    """Returns the passes that rewrite some of these ops and types."""
    is_quantized = any(type.startswith("!quant.") for type in foreign_types)
    has_chlo = is_quantized or any(name.startswith(("chlo.", "shape.")) and name != "chlo.top_k" for name in names)
    needed = {
        "stablehlo-legalize-quantized-op-to-qdq,stablehlo-legalize-quant-to-math": is_quantized,
        "chlo-legalize-to-stablehlo,canonicalize,shape-legalize-to-stablehlo,canonicalize": has_chlo,
        "stablehlo-legalize-deprecated-ops{fail-on-unused=false}": has_chlo or not _DEPRECATED.isdisjoint(names),
    }
    return [passes for passes, is_needed in needed.items() if is_needed]


def legalize(module: ir.Operation, pipelines: Iterable[str]) -> None:
    """An op that the passes cannot rewrite stays, and is refused later, by its name."""
    module.walk(_turn_scan)
    for passes in pipelines:
        with suppress(ir.MLIRError):
            passmanager.PassManager.parse(f"builtin.module(func.func({passes}))", module.context).run(module)


def _turn_scan(op: ir.Operation) -> ir.WalkResult:
    """Makes a reverse `chlo.scan` a forward one between reversals, since jaxlib's pass misplaces its results."""
    if op.name == "chlo.scan" and "is_reverse" in op.attributes and bool(op.attributes["is_reverse"]):
        scan: Any = op.opview
        axes, scan.is_reverse = [scan.dimension.value], ir.BoolAttr.get(False, op.context)
        with op.context, op.location, ir.InsertionPoint(op):
            for position, input in enumerate(scan.inputs):
                op.operands[position] = stablehlo.reverse(input, axes)
        with op.context, op.location, ir.InsertionPoint.after(op):
            for output in list(op.results)[: len(op.results) - len(scan.inits)]:
                turned = stablehlo.ReverseOp(output, axes)
                output.replace_all_uses_except(turned.result, turned.operation)
    return ir.WalkResult.ADVANCE


def _is_artifact(source: bytes) -> bool:
    return source.startswith(_BYTECODE_MAGIC) and _ARTIFACT_PRODUCER in source[:_HEADER_BYTES]


def _decode(source: bytes) -> str:
    is_wide = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return source.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def _describe(diagnostic: ir.DiagnosticInfo, name: str) -> str:
    # The location of a diagnostic lacks its class.
    place = find_place(ir.Location.from_attr(diagnostic.location.attr, diagnostic.location.context), name)
    return f"{place or name}: error: {diagnostic.message}"


def make_context() -> ir.Context:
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
    # The bindings cannot load the quant dialect, but a pass that depends on it does.
    nothing = ir.Module.parse("", context)
    passmanager.PassManager.parse("builtin.module(vhlo-legalize-to-stablehlo)", context).run(nothing.operation)
    return context


@cache
def _make_registry() -> ir.DialectRegistry:
    stablehlo.register_stablehlo_passes()
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    return registry
