"""Calls of a finished module. The builder only declares its entry point, and links the body in at the end."""

from __future__ import annotations

from collections.abc import Sequence

from .._module import Module
from .._types import Array, TensorType, from_mlir
from . import syntax
from .extents import data_size
from .parameters import Parameter
from .regions import loosen
from .syntax import ValueType
from .tracing import current, emit_many, to_value
from .value import Value


class LinkedModule:
    """A module as one builder calls it."""

    def __init__(self, module: Module, label: str) -> None:
        """`label` starts the names of the module's graphs and variables."""
        entries = module._native.entries()
        if "main" not in entries and len(entries) != 1:
            raise ValueError(f"a module that is called must have the entry point 'main', or only one, not {entries}")
        entry = "main" if "main" in entries else entries[0]
        self._names, *tensors = module._native.signature(entry)
        self._inputs, self._outputs = ([from_mlir(*tensor) for tensor in listed] for listed in tensors)
        self._symbol = current().unused_symbol(label)
        current().link(self._symbol, module.clone(), entry, _new_types(self._inputs), _new_types(self._outputs))

    def describe(self) -> tuple[str, list[Parameter]]:
        """Returns the name of the module and its inputs."""
        pairs = zip(self._names, self._inputs, strict=True)
        return "the module", [Parameter(name, type.dtype, type.shape) for name, type in pairs]

    def call(self, arguments: Sequence[Value | Array]) -> list[Value]:
        operands = loosen([to_value(argument) for argument in arguments], _new_types(self._inputs))
        template = f"exg.call {syntax.symbol(self._symbol)}($operands) : $signature"
        return emit_many(template, operands, _new_types(self._outputs))


def _new_types(types: Sequence[TensorType]) -> list[ValueType]:
    """A module does not say what its open sizes follow from, so each is a new data size."""
    return [
        ValueType(
            [size if isinstance(size, int) else data_size(current().unused_name()) for size in type.shape], type.dtype
        )
        for type in types
    ]
