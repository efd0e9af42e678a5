"""Resize and Upsample. Each axis is resampled in turn, at the positions that the node's conventions give.

A scale is a float32, so 1/3 is slightly more than a third, and position 3 / scale lies just below pixel 9. That must
not pick pixel 8. So a scale stands for the simple fraction that rounds to it.

ONNX Runtime and PyTorch each miss the exact size or nearest pixel now and then, by rounding. The median of the exact
number and their two is theirs where they agree, as for 45 / 0.36, and the exact one where they do not.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

import numpy as np

from ... import ops
from ..._builder.shapes import to_axes
from ..._builder.signals import resample
from ..._builder.value import Value
from ..._types import Array, kind_of
from .._node import Node
from .._registry import operator
from ._operands import along, choice, widen

# Positions keep these, so that an error of rounding carries no whole or half over to the next pixel.
_DIGITS = 9
# Below this, a float32 holds each whole and half position.
_MAX_FLOAT32_POSITION = 2**23


@dataclass(frozen=True)
class _Axis:
    number: int
    old: int
    new: int
    scale: float
    # The part of the input to resample, as fractions.
    start: float
    end: float


@operator("Resize", "Upsample", limits="`roi` must be known at import, as `scales` and `sizes` must")
def resize(node: Node) -> Value:
    x, mode = node.input(0), choice(node, "mode", "nearest", "linear", "cubic")
    is_float = kind_of(x.dtype) == "f"
    y = x if mode == "nearest" else widen(x) if is_float else x.astype(np.float64)
    axes = _read_axes(node)
    shape = list(x.shape)
    for axis in axes:
        shape[axis.number] = axis.new
    if 0 in shape:
        return ops.zeros(shape, x.dtype)
    if tuple(shape) == x.shape and not _crops(node):
        # Both ONNX Runtime and PyTorch ignore scales that are too near 1 to change a size.
        return x
    # Shrinking first leaves less for the other axes to do.
    sources = {axis: _coordinates(node, axis) for axis in sorted(axes, key=lambda axis: axis.scale)}
    for axis, coordinates in sources.items():
        if not np.array_equal(coordinates, np.arange(axis.old)):
            y = resample(
                y,
                axis.number,
                _round(node, axis, coordinates) if mode == "nearest" else coordinates,
                mode,
                # Against aliasing, the filter widens as the image shrinks.
                stretch=max(1 / axis.scale, 1) if node.attribute("antialias", 0) else 1,
                slope=node.attribute("cubic_coeff_a", -0.75),
                exclude_outside=bool(node.attribute("exclude_outside", 0)),
            )
    if _crops(node):
        for axis, coordinates in sources.items():
            is_outside = ((coordinates < 0) | (coordinates > axis.old - 1)).reshape(along(y.ndim, axis.number))
            y = ops.where(is_outside, np.array(node.attribute("extrapolation_value")).astype(y.dtype), y)
    return (y if is_float else ops.round(y)).astype(x.dtype)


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


def _read_sizes(node: Node, old: list[int]) -> tuple[list[int], list[float]]:
    """Returns the new sizes and the scales."""
    if new := node.integers(3):
        if len(new) != len(old) or min(new) < 0 or any(b and not a for a, b in zip(old, new, strict=True)):
            node.refuse(f"cannot resize {old} to {new}")
        scales = [after / max(before, 1) for before, after in zip(old, new, strict=True)]
        policy = choice(node, "keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
        if policy == "stretch":
            return new, scales
        scale = min(scales) if policy == "not_larger" else max(scales)
        return [int(scale * size + 0.5) for size in old], [scale] * len(old)
    position = 1 if node.op_type == "Upsample" or node.opset < 11 else 2
    scales = node.static(position).tolist() if node.has_input(position) else node.attribute("scales", [])
    if len(scales) != len(old) or not all(0 < scale < math.inf for scale in scales):
        node.refuse(f"expected {len(old)} sizes or positive scales, not {scales}")
    fractions = [_simple_fraction(scale) for scale in scales]
    return list(map(_scale_size, old, fractions)), list(map(float, fractions))


def _scale_size(size: int, scale: Fraction) -> int:
    """ONNX Runtime multiplies in float32, and PyTorch in float64."""
    products = math.floor(size * scale), int(np.float32(size) * np.float32(scale)), int(size * float(scale))
    return sorted(products)[1]


def _simple_fraction(scale: float) -> Fraction:
    fractions = (Fraction(scale).limit_denominator(2**bits) for bits in count())
    return next(fraction for fraction in fractions if np.float32(fraction) == np.float32(scale))


def _unscale(node: Node, axis: _Axis, positions: Array) -> Array:
    """Divides positions of the result by the scale."""
    exact = positions / axis.scale
    if node.attribute("mode") != "nearest" or axis.new >= _MAX_FLOAT32_POSITION:
        return exact
    # ONNX Runtime divides in float32, and PyTorch multiplies by the reciprocal.
    narrow = positions.astype(np.float32)
    median: Array = np.median([exact, narrow / np.float32(axis.scale), narrow * np.float32(1 / axis.scale)], 0)
    return median


def _coordinates(node: Node, axis: _Axis) -> Array:
    """Returns where in the input each element of the result lies."""
    steps, last = np.arange(axis.new), axis.old - 1
    centers = _unscale(node, axis, steps + 0.5) - 0.5
    fractions = np.linspace(axis.start, axis.end, axis.new)
    by_name = {
        "align_corners": fractions * last,
        "asymmetric": _unscale(node, axis, steps),
        "half_pixel": centers,
        "half_pixel_symmetric": centers + (axis.old - axis.new / axis.scale) / 2,
        "pytorch_half_pixel": centers if axis.new > 1 else np.zeros(1),
        "tf_crop_and_resize": (fractions if axis.new > 1 else np.array([axis.start + axis.end]) / 2) * last,
        "tf_half_pixel_for_nn": centers + 0.5,
    }
    if (name := _transformation(node)) not in by_name:
        node.refuse(f"there is no coordinate_transformation_mode {name!r}")
    coordinates: Array = by_name[name].round(_DIGITS)
    return coordinates


def _round(node: Node, axis: _Axis, coordinates: Array) -> Array:
    by_name = {
        "floor": np.floor(coordinates),
        "ceil": np.ceil(coordinates),
        "round_prefer_floor": np.ceil(coordinates - 0.5),
        "round_prefer_ceil": np.floor(coordinates + 0.5),
    }
    # Opset 11 brought the attribute.
    is_old_shrinking = node.opset < 11 and axis.scale < 1
    nearest: Array = by_name["ceil" if is_old_shrinking else choice(node, "nearest_mode", *by_name)]
    return nearest
