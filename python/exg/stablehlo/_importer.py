"""From StableHLO to a module."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from .._builder.emitter import Emitter
from .._builder.regions import terminate
from .._builder.syntax import input_type
from .._builder.tracing import current, tracing, type_of
from .._builder.value import Value
from .._importing.problems import refusal
from .._importing.signature import Input, fix_shapes
from .._module import Module
from .._native import CompileError
from .._options import Shapes
from .._types import TensorType
from . import _ops  # noqa: F401 (registers the translations)
from ._exported import read_exported
from ._program import Function, Program
from ._reading import read_program
from ._scope import Refusal, Scope, location_text
from ._signature import read_inputs
from ._support import describe, find_problems

if TYPE_CHECKING:
    from jax.export import Exported

Source: TypeAlias = "str | bytes | Exported"


def import_module(source: Source, shapes: Shapes | None = None) -> Module:
    """Translates StableHLO, or raises a `CompileError` that lists all that exg cannot translate.

    Args:
        source: Text, MLIR bytecode, a portable artifact, or a `jax.export.Exported`.
        shapes: Fixes open dimensions of `main` or the only entry point, as for `exg.compile`.
    """
    program = read(source)
    return translate(program, fix_inputs(program, shapes))


def import_as_xla(source: Source, name: str) -> Module:
    """Like `import_module`, but divides by a constant as XLA does, by a product that may differ in the last bit."""
    return translate(replace(read(source, name), takes_reciprocals=True), {})


def read(source: Source, name: str = "<string>") -> Program:
    if isinstance(source, str | bytes | bytearray):
        return read_program(source if isinstance(source, str) else bytes(source), name)
    # Whoever has an Exported has imported jax.
    if isinstance(source, getattr(sys.modules.get("jax.export"), "Exported", ())):
        return read_exported(source)
    raise TypeError(f"expected StableHLO as str or bytes, or a jax.export.Exported, not {type(source).__name__}")


def find_default(program: Program, name: str | None = None) -> Function | None:
    """Returns the entry point that is called `name`, or else `main` or the only one."""
    entries = program.entries()
    only = entries[0] if len(entries) == 1 and name is None else None
    return next((entry for entry in entries if entry.name == (name or "main")), only)


def fix_inputs(program: Program, shapes: Shapes | None, name: str | None = None) -> dict[str, list[Input]]:
    """Returns the inputs of the default entry point by its name, if there are shapes for them."""
    if not shapes:
        return {}
    if (entry := find_default(program, name)) is None:
        names = [entry.name for entry in program.entries()]
        raise ValueError(f"none of the entry points {names} is {name or 'main'!r}, which these shapes are for")
    return {entry.name: fix_shapes(read_inputs(program, entry), shapes)}


def translate(program: Program, inputs: dict[str, list[Input]]) -> Module:
    """`inputs` replace those that the entry points of these names declare."""
    emitter, entries = Emitter(), program.entries()
    notes: dict[Hashable, Any] = {}
    try:
        problems = list(find_problems(program, entries))
        for entry in [] if problems else entries:
            try:
                with tracing(emitter), emitter.located(location_text(entry.place)):
                    scope = Scope(program, notes, entry.place)
                    _translate_entry(scope, entry, inputs.get(entry.name) or read_inputs(program, entry))
            except Refusal as error:
                problems.append(describe(error.op, error.place, error.cause))
    except RecursionError:
        cause = "its calls and regions nest deeper than Python's recursion limit allows"
        raise CompileError(f"cannot import {program.name}: {cause}") from None
    if problems:
        raise refusal(program.name, problems)
    return emitter.module(consume=True)


def _translate_entry(scope: Scope, entry: Function, inputs: Sequence[Input]) -> None:
    declared = [TensorType(input.sizes or (), input.dtype) for input in inputs]
    types = [input_type(type, position, inputs[position].name) for position, type in enumerate(declared)]
    with current().region(types, isolated=True) as body:
        results = scope.run(entry.body, [Value(argument) for argument in body.arguments])
        terminate("exg.return", results)
    names = [port.name or "" for port in entry.outputs]
    current().graph(
        entry.name,
        body,
        [type_of(result) for result in results],
        public=True,
        donated=[position for position, port in enumerate(entry.inputs) if port.is_donated],
        labels=[input.name for input in inputs],
        declared=[type.shape for type in declared],
        result_labels=names if all(names) and len(set(names)) == len(names) else (),
    )
