"""Matches the arguments of `Builder.call` with the inputs that a model declares."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._arrays import convert
from .._types import UNNAMED, Array, DType, TensorType
from .dtypes import assign
from .extents import Size, is_open
from .shapes import conform_all
from .syntax import ValueType
from .tracing import type_of
from .trees import flatten
from .value import Value

_Argument: TypeAlias = Value | Array

_MAX_LISTED = 6


class Parameter(NamedTuple):
    # Empty if the input has only a position.
    name: str
    dtype: DType
    # An open dimension is its name. None if even the rank is open.
    shape: tuple[int | str, ...] | None

    def __str__(self) -> str:
        return f"{self.dtype.name}[...]" if self.shape is None else str(TensorType(self.shape, self.dtype))


def bind(
    model: str, parameters: Sequence[Parameter], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> list[_Argument]:
    """Returns an argument of the declared type for each parameter. Open sizes that must agree are left to a call."""
    roles = [f"the input {parameter.name or position!r} of {model}" for position, parameter in enumerate(parameters)]
    given = _to_positions(model, [parameter.name for parameter in parameters], args, kwargs)
    arguments = list(map(_to_argument, given, parameters, roles))
    sizes = _choose_sizes(arguments, parameters)
    return [_conform(*items, sizes) for items in zip(arguments, parameters, roles, strict=True)]


def _to_positions(model: str, names: Sequence[str], args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Any]:
    keys = [name or position for position, name in enumerate(names)]
    for name in kwargs:
        if name not in keys:
            raise TypeError(f"{model} has no input {name!r}; its inputs are {_list(keys)}")
        if name in keys[: len(args)]:
            raise TypeError(f"the input {name!r} of {model} is given both by position and by name")
    if (count := len(args) + len(kwargs)) != len(keys):
        missing = _list([key for key in keys[len(args) :] if key not in kwargs])
        counts = f"{model} takes {len(keys)} inputs, but got {count}"
        raise TypeError(f"{counts}, and none for {missing}" if missing else counts)
    return [*args, *(kwargs[name] for name in names[len(args) :])]


def _list(keys: Sequence[int | str]) -> str:
    return ", ".join(map(repr, keys[:_MAX_LISTED])) + (", ..." if len(keys) > _MAX_LISTED else "")


def _to_argument(given: Any, parameter: Parameter, role: str) -> _Argument:
    """Converts anything but a value, as the call of a program does."""
    if isinstance(given, Value):
        if given.dtype != parameter.dtype:
            raise TypeError(f"{role} must be {parameter}, but is {type_of(given)}; convert it with astype")
        return given
    leaves, _ = flatten(given)
    if any(isinstance(leaf, Value) for leaf in leaves):
        raise TypeError(f"{role} must be one value, not a {type(given).__name__} of them; unpack it, or use ops.stack")
    if is_open(leaves):
        return assign(given, parameter.dtype, role)
    shape = np.shape(given) if parameter.shape is None else parameter.shape
    return convert(given, TensorType(shape, parameter.dtype), role)


def _choose_sizes(arguments: Sequence[_Argument], parameters: Sequence[Parameter]) -> dict[str, Size]:
    """Returns a size for each named dimension: the first that is fixed, or else the first."""
    given: dict[str, list[Size]] = {}
    for argument, parameter in zip(arguments, parameters, strict=True):
        for name, size in zip(parameter.shape or (), argument.shape, strict=False):
            if isinstance(name, str) and name != UNNAMED:
                given.setdefault(name, []).append(size)
    return {name: min(sizes, key=lambda size: is_open([size])) for name, sizes in given.items()}


def _conform(argument: _Argument, parameter: Parameter, role: str, sizes: Mapping[str, Size]) -> _Argument:
    if (declared := parameter.shape) is None:
        return argument
    actual = ValueType(argument.shape, argument.dtype)
    if len(declared) == argument.ndim:
        pairs = zip(declared, argument.shape, strict=True)
        shape = [name if isinstance(name, int) else sizes.get(name, size) for name, size in pairs]
        wanted = ValueType(shape, actual.dtype)
        if wanted == actual:
            return argument
        if isinstance(argument, Value) and (conformed := conform_all([argument], [wanted], f"{role} and its type")):
            return conformed[0]
        for name, size, given in zip(declared, wanted.shape, actual.shape, strict=True):
            if isinstance(name, str) and (size == given) is False:
                raise ValueError(f"{role} must be {parameter}, where {name} is {size}, but is {actual}")
    raise ValueError(f"{role} must be {parameter}, but is {actual}")
