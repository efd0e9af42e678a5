"""Tensors that are emitted only if an op needs them whole, and the `linalg.generic` that reads them without that.

StableHLO spells out every broadcast and makes a tensor of every number. These forms undo that:

    Known     elements that are numbers, or formulas of open sizes and loop counters
    Scalar    a tensor of rank 0 whose element is an SSA value
    Iota      0, 1, 2 and so on
    View      another tensor, transposed, broadcast, or with other dimensions of size 1

Each is emitted in the region that made it, however deep its first user lies. The loop or branch around that user is
appended to the region only later, so the order is right.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from .._builder import shapes
from .._builder.emitter import Ssa
from .._builder.extents import Shape, Size, identity, is_open, same
from .._builder.scalars import Scalars
from .._builder.sizes import open_sizes
from .._builder.syntax import ValueType, type_text
from .._builder.tracing import current, emit_many, to_scalar
from .._builder.value import Value
from .._types import Array, DType, to_mlir_element
from ._conversions import convert
from ._elements import Element, constant, from_index, make_complex

# For each dimension of a tensor, the dimension of a view or the loop that runs along it. None reads only position 0.
Axes: TypeAlias = Sequence[int | None]
Body: TypeAlias = Callable[..., Sequence[Element]]


class _Deferred(Value):
    def __init__(self, shape: Sequence[Size], dtype: DType) -> None:
        self._type = ValueType(shape, dtype)
        self.home = current().current_region

    @cached_property
    def _ssa(self) -> Ssa:
        with current().inside(self.home):
            return self._emit()._ssa

    def _emit(self) -> Value:
        raise NotImplementedError


class Known(_Deferred):
    def __init__(self, elements: Any, dtype: DType) -> None:
        array = np.asarray(elements)
        self.is_constant = array.dtype != object or not is_open(array.flat)
        self.elements: Array = array.astype(dtype, copy=False) if self.is_constant else array
        super().__init__(array.shape, dtype)

    def _emit(self) -> Value:
        if not self.is_constant:
            return _from_elements([self._compute(number) for number in self.elements.flat], self._type)
        if self.dtype.kind != "c":
            return Value(current().constant(self.elements))
        parts = [Value(current().constant(np.array(part))) for part in (self.elements.real, self.elements.imag)]
        return map_elements(make_complex, parts, self.shape)

    def element(self) -> Element:
        """Returns the only element."""
        number = self.elements.flat[0]
        return constant(number, self.dtype) if self.is_constant else Element(self._compute(number), self.dtype)

    def _compute(self, number: Any) -> Ssa:
        with current().inside(self.home):
            return Scalars(current()).element(number, self.dtype)


class Scalar(_Deferred):
    def __init__(self, element: Element) -> None:
        super().__init__((), element.dtype)
        self.element = element

    def _emit(self) -> Value:
        return _from_elements([self.element.ssa], self._type)


class Iota(_Deferred):
    def _emit(self) -> Value:
        return map_elements(lambda position: position, [self], self.shape)


class View(_Deferred):
    """Make one with `view`."""

    def __init__(self, base: Value, axes: Axes, shape: Sequence[Size]) -> None:
        super().__init__(shape, base.dtype)
        self.base, self.axes = base, axes

    def _emit(self) -> Value:
        if is_scalar(self.base):
            element = to_element(self.base)
            template = "linalg.fill ins($0 : $type0) outs($1 : $type1) -> $results"
            return emit_many(template, [element.ssa, empty(self.shape, self.dtype)], [self._type])[0]
        if isinstance(self.base, Iota):
            return map_elements(lambda position: position, [self], self.shape)
        moved, kept = self.base, [axis for axis in self.axes if axis is not None]
        if kept != sorted(kept):
            moved = shapes.reshape(moved, [self.shape[axis] for axis in kept])
            moved = shapes.transpose(moved, np.argsort(kept))
        aligned = shapes.reshape(moved, [size if axis in kept else 1 for axis, size in enumerate(self.shape)])
        return shapes.broadcast_to(aligned, self.shape)


def view(x: Value, axes: Axes, shape: Sequence[Size]) -> Value:
    """Returns a tensor in which dimension `i` of `x` is `axes[i]`, and which repeats `x` along the others."""
    x, axes = _look_through(x, axes)
    if list(axes) == list(range(len(shape))) and same(x.shape, shape):
        return x
    axes = [None if same(size, 1) else axis for axis, size in zip(axes, x.shape, strict=True)]
    if isinstance(x, Known) and x.size == 1 and x.ndim:
        x, axes = Known(x.elements.reshape(()), x.dtype), []
    is_unmoved = same(x.shape, shape) and all(axis in (None, position) for position, axis in enumerate(axes))
    return x if is_unmoved else View(x, axes, shape)


def splat(x: Value, shape: Sequence[Size]) -> Value:
    """Repeats a tensor of one element."""
    return view(x, [None] * x.ndim, shape)


def full(number: complex, dtype: DType, shape: Sequence[Size] = ()) -> Value:
    return splat(Known(np.array(number, dtype), dtype), shape)


def empty(shape: Sequence[Size], dtype: DType) -> Ssa:
    emitter, key = current(), ("empty", identity(shape), dtype)
    if (ssa := emitter.recall(key)) is None:
        (ssa,) = emitter.op("tensor.empty($operands) : $results", open_sizes(shape), [ValueType(shape, dtype)])
        emitter.remember(key, ssa)
    return ssa


def base_of(x: Value) -> Value:
    return x.base if isinstance(x, View) else x


def is_scalar(x: Value) -> bool:
    """Whether all elements are one number that is not read from a tensor."""
    base = base_of(x)
    return isinstance(base, Scalar) or (isinstance(base, Known) and base.size == 1)


def to_element(x: Value) -> Element:
    """Returns the element of a tensor that has or repeats only one."""
    base = base_of(x)
    if isinstance(base, Scalar):
        return base.element
    if isinstance(base, Known):
        return base.element()
    with current().inside(base._ssa.region):
        return Element(to_scalar(shapes.reshape(base, ()), to_mlir_element(x.dtype)), x.dtype)


def map_elements(function: Callable[..., Element], operands: Sequence[Value], shape: Shape) -> Value:
    """Applies a function at each position. An operand has the shape, or rank 0."""
    if all(map(is_scalar, operands)):
        return splat(Scalar(function(*map(to_element, operands))), shape)
    inputs = [(operand, range(operand.ndim)) for operand in operands]
    return emit_generic(lambda *elements: [function(*elements)], inputs, shape)[0]


def emit_generic(
    body: Body, inputs: Sequence[tuple[Value, Axes]], shape: Shape, inits: Sequence[Value] = (), reduced: int = 0
) -> list[Value]:
    """Loops over `shape`, and within that over `reduced` more dimensions.

    The body takes an element of each input, and then of each result so far, which starts from its init.
    """
    emitter, rank = current(), len(shape)
    reads = [_look_through(*input) for input in inputs]
    spanned = {loop for value, loops in reads if _is_stored(value) for loop in loops}
    if not spanned.issuperset(range(rank, rank + reduced)):
        # Only operands tell how far a loop runs.
        reads = [(Value(value._ssa), loops) for value, loops in inputs]
    stored = [(value, loops) for value, loops in reads if _is_stored(value)]
    with emitter.region() as region:
        elements = [_read(value, loops) for value, loops in reads]
        so_far = [Element(emitter.add_argument(to_mlir_element(init.dtype)), init.dtype) for init in inits]
        results = body(*elements, *so_far)
        for result in results[len(inits) :]:
            emitter.add_argument(result.ssa.type)
        emitter.op("linalg.yield $operands : $types", [result.ssa for result in results])
    outputs = [splat(init, shape)._ssa for init in inits] or [empty(shape, result.dtype) for result in results]
    maps = [_map_text(loops, rank + reduced) for _, loops in stored]
    maps += [_map_text(range(rank), rank + reduced)] * len(outputs)
    iterators = ", ".join(['"parallel"'] * rank + ['"reduction"'] * reduced)
    sources = [value._ssa for value, _ in stored]
    template = (
        f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{iterators}]}}"
        f"{_list_text('ins', sources)}{_list_text('outs', outputs)} $region0 -> ($results)"
    )
    types = [ValueType(shape, result.dtype) for result in results]
    return emit_many(template, [], types, [region])


def _look_through(x: Value, loops: Axes) -> tuple[Value, Axes]:
    if isinstance(x, View):
        return x.base, [None if axis is None else loops[axis] for axis in x.axes]
    return x, loops


def _is_stored(x: Value) -> bool:
    return not (is_scalar(x) or isinstance(x, Iota))


def _read(x: Value, loops: Axes) -> Element:
    if _is_stored(x):
        return Element(current().add_argument(to_mlir_element(x.dtype)), x.dtype)
    if is_scalar(x):
        return to_element(x)
    if loops[0] is None:
        return constant(0, x.dtype)
    return convert(from_index(current().op(f"linalg.index {loops[0]} : index", [], ["index"])[0]), x.dtype)


def _map_text(axes: Axes, loops: int) -> str:
    dimensions = ", ".join(f"d{loop}" for loop in range(loops))
    return f"affine_map<({dimensions}) -> ({', '.join('0' if axis is None else f'd{axis}' for axis in axes)})>"


def _list_text(keyword: str, operands: Sequence[Ssa]) -> str:
    names, types = ", ".join(x.name for x in operands), ", ".join(type_text(x.type) for x in operands)
    return f" {keyword}({names} : {types})" if operands else ""


def _from_elements(scalars: Sequence[Ssa], type: ValueType) -> Value:
    return emit_many("tensor.from_elements $operands : $results", scalars, [type])[0]
