"""Tensors that persist from call to call."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import syntax
from .dtypes import assign
from .emitter import Emitter, constant_type
from .shapes import broadcast_to
from .tracing import current, emit, emit_many
from .value import Operand, Value


class Variable:
    """A variable, as `Builder.variable` returns it."""

    def __init__(self, emitter: Emitter, name: str, initial: ArrayLike) -> None:
        array = np.asarray(initial)
        emitter.variable(name, array)
        self._emitter = emitter
        self._name = name
        self._type = constant_type(array)

    def read(self) -> Value:
        """Returns the current value, which a later write does not change."""
        current(self._emitter)
        return emit(f"exg.read {syntax.symbol(self._name)} : $results", [], self._type.shape, self._type.dtype)

    def write(self, value: Operand) -> None:
        """Sets the variable, converting and broadcasting as `x.at[...].set(value)` does."""
        current(self._emitter)
        stored = broadcast_to(assign(value, self._type.dtype, f"the variable {self._name!r}"), self._type.shape)
        emit_many(f"exg.write {syntax.symbol(self._name)}, $0 : $type0", [stored], [])

    def __repr__(self) -> str:
        return f"<exg.Variable {self._name!r} {self._type}>"
