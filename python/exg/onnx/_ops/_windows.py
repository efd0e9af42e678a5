"""The geometry of a sliding window, from the attributes that convolutions and pools share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ... import ops
from ..._builder.extents import Extent, Size, fixed, max_size
from ..._builder.sizes import nonnegative
from ..._builder.value import Value
from .._node import Node
from ._operands import choice


@dataclass(frozen=True, eq=False)
class Slide:
    """How a window moves along one axis of `size` elements."""

    size: Size
    taps: int
    stride: int
    dilation: int
    low: Size
    high: Size
    # How far the last window reaches beyond the padding, in `ceil_mode`.
    overhang: int = 0

    @property
    def extent(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    @property
    def count(self) -> Size:
        """The number of windows."""
        return (self.low + self.size + self.high + self.overhang - self.extent) // self.stride + 1

    def positions(self) -> Value:
        """Returns what each tap of each window reads, as [count, taps]. The padding lies outside [0, size)."""
        count = self.count if isinstance(self.count, int) else nonnegative(self.count, "the number of windows")
        return ops.arange(count)[:, None] * self.stride + (ops.arange(self.taps) * self.dilation - self.low)


def explicit_slides(node: Node, sizes: Sequence[Size], kernel: Sequence[int]) -> list[Slide]:
    """Reads `strides`, `dilations` and `pads`."""
    rank = len(sizes)
    strides, dilations = (node.attribute(name, None) or [1] * rank for name in ("strides", "dilations"))
    pads = node.attribute("pads", None) or [0] * 2 * rank
    if not rank or {len(kernel), len(strides), len(dilations)} != {rank} or len(pads) != 2 * rank:
        raise ValueError(f"the kernel, strides, dilations and pads must describe {rank} spatial axes")
    if min(*kernel, *strides, *dilations) < 1 or min(pads) < 0:
        node.refuse("the kernel, strides and dilations must be positive, and the pads not negative")
    return [Slide(*axis) for axis in zip(sizes, kernel, strides, dilations, pads[:rank], pads[rank:], strict=True)]


def read_slides(node: Node, sizes: Sequence[Size], kernel: Sequence[int]) -> list[Slide]:
    """Also applies `auto_pad` and `ceil_mode`."""
    slides, mode = explicit_slides(node, sizes, kernel), auto_pad(node)
    if mode != "NOTSET":
        return [_pad_automatically(slide, mode) for slide in slides]
    return [_round_up(slide) for slide in slides] if node.attribute("ceil_mode", 0) else slides


def auto_pad(node: Node) -> str:
    return choice(node, "auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")


def split_padding(total: Size, mode: str) -> tuple[Size, Size]:
    half = total // 2
    return (half, total - half) if mode == "SAME_UPPER" else (total - half, half)


def options(slides: Sequence[Slide]) -> dict[str, Any]:
    """Returns the keyword arguments for `ops.conv` and the pools."""
    return {
        "strides": [slide.stride for slide in slides],
        "dilations": [slide.dilation for slide in slides],
        "padding": [(slide.low, slide.high + slide.overhang) for slide in slides],
        "channels_first": True,
    }


def _pad_automatically(slide: Slide, mode: str) -> Slide:
    last_start = (slide.size - 1) // slide.stride * slide.stride
    low, high = split_padding(0 if mode == "VALID" else max_size(last_start + slide.extent - slide.size, 0), mode)
    return replace(slide, low=low, high=high)


def _round_up(slide: Slide) -> Slide:
    """Adds the window that fits only in part, but drops the last one if it starts behind the input."""
    low, high = fixed((slide.low, slide.high))
    if isinstance(slide.size, Extent) and high < slide.extent:
        # At any size, this has room for all of these windows and for no more.
        return replace(slide, overhang=min(slide.stride, slide.extent - high) - 1)
    end = low + int(slide.size)
    last_start = -((slide.extent - end - high) // slide.stride) * slide.stride
    if last_start >= end:
        last_start -= slide.stride
    beyond = max(last_start + slide.extent - end, 0)
    return replace(slide, high=min(beyond, high), overhang=max(beyond - high, 0))
