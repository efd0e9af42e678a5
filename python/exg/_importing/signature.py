"""The inputs that a model declares, and the ways to fix their symbolic dimensions."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays import convert
from .._builder.formulas import Dimension
from .._builder.syntax import to_dimension
from .._options import Shapes
from .._types import UNNAMED, Array, DType, TensorType, to_integers
from .problems import some_of


@dataclass(frozen=True)
class Input:
    name: str
    dtype: DType
    # A symbolic dimension is its name. None if even the rank is open.
    sizes: tuple[int | str, ...] | None
    # The sizes before any were fixed.
    declared: tuple[int | str, ...] | None

    def __str__(self) -> str:
        return f"{self.dtype.name}[{'...' if self.sizes is None else ', '.join(map(str, self.sizes))}]"


def fix_shapes(inputs: Sequence[Input], shapes: Shapes | None) -> list[Input]:
    """Applies shapes by position or by the name of an input, and sizes by the name of a dimension."""
    fixed = list(inputs)
    sizes: dict[int | str, int | str] = {}
    for key, given in _list_items(shapes):
        if min(to_integers(given), default=0) < 0:
            raise ValueError(f"shapes must hold no negative number, but is {shapes!r}")
        if isinstance(given, Iterable):
            position = _find_position(inputs, key)
            fixed[position] = _with_shape(inputs[position], to_integers(given))
        else:
            sizes[_find_name(inputs, key)] = operator.index(given)
    for declared, input in zip(inputs, fixed, strict=True):
        for name, size in zip(declared.sizes or (), input.sizes or (), strict=False):
            is_named = isinstance(name, str) and name != UNNAMED
            if is_named and isinstance(size, int) and sizes.setdefault(name, size) != size:
                raise ValueError(f"the dimension {name!r} is {sizes[name]}, but {size} in the input {input.name!r}")
    return [
        input if input.sizes is None else replace(input, sizes=tuple(sizes.get(size, size) for size in input.sizes))
        for input in fixed
    ]


def find_covered(inputs: Sequence[Input], bounds: Shapes | None) -> set[Dimension]:
    """Returns the dimensions that the keys name, by themselves or by an input that has them."""
    covered: set[Dimension] = set()
    for key, given in _list_items(bounds):
        if isinstance(given, Iterable):
            position = _find_position(inputs, key)
            covered.update(open_dimensions(inputs[position], position).values())
        else:
            covered.add(Dimension(_find_name(inputs, key)))
    return covered


def with_ranks(inputs: Sequence[Input], arrays: Sequence[Array]) -> list[Input]:
    """Gives the inputs that declare no shape the rank of a call, and leaves their sizes open."""
    return [
        replace(input, sizes=(UNNAMED,) * array.ndim) if input.sizes is None else input
        for input, array in zip(inputs, arrays, strict=True)
    ]


def find_sizes(inputs: Sequence[Input], arrays: Sequence[Array]) -> dict[Dimension, int]:
    """Returns the size of each open dimension in a call, or raises ValueError if the model does not take its shapes."""
    fix_shapes(inputs, [array.shape for array in arrays])
    return {
        dimension: arrays[position].shape[axis]
        for position, input in enumerate(with_ranks(inputs, arrays))
        for axis, dimension in open_dimensions(input, position).items()
    }


def with_sizes(inputs: Sequence[Input], sizes: Mapping[Dimension, int]) -> list[Input]:
    def fix(position: int, input: Input) -> Input:
        chosen = {axis: sizes[found] for axis, found in open_dimensions(input, position).items() if found in sizes}
        return replace(input, sizes=tuple(chosen.get(axis, size) for axis, size in enumerate(input.sizes or ())))

    return [fix(position, input) for position, input in enumerate(inputs)]


def to_arrays(inputs: Sequence[Input], values: Sequence[Any]) -> list[Array]:
    """Converts the inputs of a call to the declared element types. Their shapes stay as they are."""
    if len(values) != len(inputs):
        names = some_of(repr(input.name) for input in inputs)
        raise TypeError(f"the model takes {len(inputs)} inputs, {names}, but got {len(values)}")
    return [
        convert(value, TensorType(tuple(np.shape(value)), input.dtype), f"the input {input.name!r}")
        for input, value in zip(inputs, values, strict=True)
    ]


def _list_items(shapes: Shapes | None) -> list[tuple[Any, Any]]:
    items = shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes or ())
    return [(key, given) for key, given in items if given is not None]


def open_dimensions(input: Input, position: int) -> dict[int, Dimension]:
    """Returns the open dimensions by their axis."""
    sizes = enumerate(input.sizes or ())
    return {axis: to_dimension(size, position, axis, input.name) for axis, size in sizes if isinstance(size, str)}


def dimension_names(inputs: Sequence[Input]) -> list[str]:
    return sorted({size for input in inputs for size in input.sizes or () if isinstance(size, str)} - {UNNAMED})


def _find_name(inputs: Sequence[Input], key: object) -> str:
    if key not in (names := dimension_names(inputs)):
        raise ValueError(f"the model has no dimension {key!r}, only {names}; the shape of an input is a tuple")
    return str(key)


def _find_position(inputs: Sequence[Input], key: object) -> int:
    names = [input.name for input in inputs]
    if isinstance(key, str) and key in names:
        return names.index(key)
    if isinstance(key, int) and 0 <= key < len(names):
        return key
    raise ValueError(f"the model has no input {key!r}; its inputs are {names}")


def _with_shape(input: Input, shape: tuple[int, ...]) -> Input:
    if input.sizes is not None and (
        len(shape) != len(input.sizes)
        or any(isinstance(size, int) and size != given for size, given in zip(input.sizes, shape, strict=True))
    ):
        raise ValueError(f"the input {input.name!r} must be {input}, but has the shape {shape}")
    return replace(input, sizes=shape)
