"""Resize and Upsample. Each axis is resampled in turn, at the positions that the node's conventions give.

A scale is a float32, so 1/3 is slightly more than a third, and position 3 / scale lies just below pixel 9. That must
not pick pixel 8. So a scale stands for the simple fraction that rounds to it.

ONNX Runtime and PyTorch each miss the exact size or nearest pixel now and then, by rounding. The median of the exact
number and their two is theirs where they agree, as for 45 / 0.36, and the exact one where they do not.

The positions along an axis are a constant or, if one of its sizes is open, computed by the call in the same way.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial, reduce
from itertools import count
from typing import Any

import numpy as np

from ... import ops
from ..._builder.extents import Real, Size, Truth, all_of, apply_real, is_open, max_size, min_size, same, to_real
from ..._builder.shapes import to_axes
from ..._builder.signals import order_axes, resample
from ..._builder.sizes import admit, to_shape
from ..._builder.value import Value
from ..._types import kind_of
from .._node import Node
from .._registry import operator
from ._operands import Data, along, choice, widen

# Positions keep these, so that an error of rounding carries no whole or half over to the next pixel.
_DIGITS = 9
# Below this, a float32 holds each whole and half position.
_MAX_FLOAT32_POSITION = 2**23


@dataclass(frozen=True, eq=False)
class _Axis:
    number: int
    old: Size
    new: Size
    scale: float | Real
    # The part of the input to resample, as fractions.
    start: float
    end: float

    @property
    def is_open(self) -> bool:
        return is_open((self.old, self.new, self.scale))

    @property
    def library(self) -> Any:
        """The functions for its positions."""
        return ops if self.is_open else np


@operator(
    "Resize",
    "Upsample",
    limits="`scales` and `roi` must be known at import, and with `antialias` so must `sizes`",
    fixes="Those from which `scales` or `roi` is computed. With `antialias` and `sizes`, those of the resized axes",
)
def resize(node: Node) -> Value:
    x, mode = node.input(0), choice(node, "mode", "nearest", "linear", "cubic")
    is_float = kind_of(x.dtype) == "f"
    y = x if mode == "nearest" else widen(x) if is_float else x.astype(np.float64)
    axes = _read_axes(node)
    shape = list(x.shape)
    for axis in axes:
        shape[axis.number] = axis.new
    if any(same(size, 0) for size in shape):
        return ops.zeros(shape, x.dtype)
    # Both ONNX Runtime and PyTorch ignore scales that are too near 1 to change a size.
    is_ignored = not _crops(node) and all_of(axis.new == axis.old for axis in axes)
    if is_ignored is True:
        return x
    order = order_axes(x.shape, {axis.number: axis.new for axis in axes})
    ordered = sorted(axes, key=lambda axis: order.index(axis.number))
    sources = {axis: _coordinates(node, axis, is_ignored) for axis in ordered if not _is_untouched(node, axis)}
    for axis, coordinates in sources.items():
        if isinstance(coordinates, Value) or not np.array_equal(coordinates, np.arange(int(axis.old))):
            y = resample(
                y,
                axis.number,
                _round(node, axis, coordinates) if mode == "nearest" else coordinates,
                mode,
                # Against aliasing, the filter widens as the image shrinks.
                stretch=max(1 / float(axis.scale), 1) if node.attribute("antialias", 0) else 1,
                slope=node.attribute("cubic_coeff_a", -0.75),
                exclude_outside=bool(node.attribute("exclude_outside", 0)),
            )
    if _crops(node):
        for axis, coordinates in sources.items():
            is_outside = ((coordinates < 0) | (coordinates > axis.old - 1)).reshape(along(y.ndim, axis.number))
            y = ops.where(is_outside, np.array(node.attribute("extrapolation_value")).astype(y.dtype), y)
    return (y if is_float else ops.round(y)).astype(x.dtype)


def _is_untouched(node: Node, axis: _Axis) -> bool:
    """Whether an axis, such as the batch, keeps each element in its place."""
    is_whole = same((axis.new, axis.scale, axis.start, axis.end), (axis.old, 1, 0, 1))
    return is_whole and _transformation(node) != "tf_half_pixel_for_nn"


def _transformation(node: Node) -> str:
    name: str = node.attribute("coordinate_transformation_mode", "asymmetric")
    return name


def _crops(node: Node) -> bool:
    return _transformation(node) == "tf_crop_and_resize"


def _read_axes(node: Node) -> list[_Axis]:
    shape = node.tensor(0).shape
    numbers = to_axes(node.attribute("axes", range(len(shape))), len(shape))
    old = [shape[number] for number in numbers]
    new, scales = _read_sizes(node, old)
    starts, ends = node.static(1).reshape(2, -1).tolist() if _crops(node) else ([0] * len(old), [1] * len(old))
    return [_Axis(*fields) for fields in zip(numbers, old, new, scales, starts, ends, strict=True)]


def _read_sizes(node: Node, old: list[Size]) -> tuple[list[Size], list[float | Real]]:
    """Returns the new sizes and the scales."""
    if new := node.sizes(3):
        fits = len(new) == len(old) and all_of((b == 0) | ((a > 0) & (b > 0)) for a, b in zip(old, new, strict=True))
        if fits is False:
            raise ValueError(f"cannot resize {old} to {new}")
        admit(fits, "cannot resize an empty axis, or to a negative size")
        new = list(to_shape(new))
        scales = [1.0 if same(a, b) and is_open([a]) else b / max_size(a, 1) for a, b in zip(old, new, strict=True)]
        policy = choice(node, "keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
        if policy == "stretch":
            return new, scales
        pick = min if policy == "not_larger" else max
        scale = reduce(partial(apply_real, pick.__name__), scales) if is_open(scales) else pick(scales)
        return [math.trunc(scale * size + 0.5) for size in old], [scale] * len(old)
    position = 1 if node.op_type == "Upsample" or node.opset < 11 else 2
    scales = node.static(position).tolist() if node.has_input(position) else node.attribute("scales", [])
    if len(scales) != len(old) or not all(0 < scale < math.inf for scale in scales):
        raise ValueError(f"expected {len(old)} sizes or positive scales, not {scales}")
    fractions = [_simple_fraction(scale) for scale in scales]
    return list(map(_scale_size, old, fractions)), list(map(float, fractions))


def _scale_size(size: Size, scale: Fraction) -> Size:
    """ONNX Runtime multiplies in float32, and PyTorch in float64."""
    narrow = to_real(size, np.float32) * np.float32(scale)
    exact, wide = size * scale.numerator // scale.denominator, math.floor(size * float(scale))
    return _median(min_size, max_size, exact, math.floor(narrow), wide)  # type: ignore[no-any-return]


def _median(lower: Callable[..., Any], upper: Callable[..., Any], a: Any, b: Any, c: Any) -> Any:
    return upper(lower(a, b), lower(upper(a, b), c))


def _simple_fraction(scale: float) -> Fraction:
    fractions = (Fraction(scale).limit_denominator(2**bits) for bits in count())
    return next(fraction for fraction in fractions if np.float32(fraction) == np.float32(scale))


def _unscale(node: Node, axis: _Axis, positions: Any) -> Any:
    """Divides positions of the result by the scale."""
    exact = positions / axis.scale
    if node.attribute("mode") != "nearest" or (is_long := axis.new >= _MAX_FLOAT32_POSITION) is True:
        return exact
    # ONNX Runtime divides in float32, and PyTorch multiplies by the reciprocal.
    narrow, library = positions.astype(np.float32), axis.library
    quotient, product = narrow / to_real(axis.scale, np.float32), narrow * to_real(1 / axis.scale, np.float32)
    median = _median(library.minimum, library.maximum, exact, quotient, product)
    return median if is_long is False else ops.where(is_long, exact, median)


def _coordinates(node: Node, axis: _Axis, is_ignored: Truth) -> Data:
    """Returns where in the input each element of the result lies."""
    library, last = axis.library, axis.old - 1
    steps = library.arange(axis.new)

    def centers() -> Any:
        return _unscale(node, axis, steps + 0.5) - 0.5

    def fractions() -> Any:
        if not axis.is_open:
            return np.linspace(axis.start, axis.end, int(axis.new))
        return steps * ((axis.end - axis.start) / max_size(axis.new - 1, 1)) + axis.start

    by_name: dict[str, Callable[[], Any]] = {
        "align_corners": lambda: fractions() * last,
        "asymmetric": lambda: _unscale(node, axis, steps),
        "half_pixel": centers,
        "half_pixel_symmetric": lambda: centers() + (axis.old - axis.new / axis.scale) / 2,
        "pytorch_half_pixel": lambda: library.where(axis.new > 1, centers(), 0.0),
        "tf_crop_and_resize": lambda: library.where(axis.new > 1, fractions(), (axis.start + axis.end) / 2) * last,
        "tf_half_pixel_for_nn": lambda: centers() + 0.5,
    }
    if (name := _transformation(node)) not in by_name:
        node.refuse(f"there is no coordinate_transformation_mode {name!r}")
    coordinates: Data = library.round(by_name[name]() * 10.0**_DIGITS) / 10.0**_DIGITS
    return coordinates if is_ignored is False else ops.where(is_ignored, steps, coordinates)


def _round(node: Node, axis: _Axis, coordinates: Data) -> Data:
    library = ops if isinstance(coordinates, Value) else np
    by_name: dict[str, Callable[[], Any]] = {
        "floor": lambda: library.floor(coordinates),
        "ceil": lambda: library.ceil(coordinates),
        "round_prefer_floor": lambda: library.ceil(coordinates - 0.5),
        "round_prefer_ceil": lambda: library.floor(coordinates + 0.5),
    }
    # Opset 11 brought the attribute.
    is_old_shrinking = node.opset < 11 and axis.scale < 1
    nearest: Data = by_name["ceil" if is_old_shrinking else choice(node, "nearest_mode", *by_name)]()
    return nearest
