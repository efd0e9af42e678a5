"""exg.matmul, exg.conv and exg.pool: their text and their meaning."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fuzzer.arithmetic_ops import extreme, real_extreme
from fuzzer.elements import DTYPES, FLOATS, Array, Shape, hold
from fuzzer.evaluator import Evaluator, operand_numbers
from fuzzer.ir import Kind, Op
from fuzzer.printer import Printer, arrow, functional
from fuzzer.reals import Real, contract

WINOGRAD_ROUNDOFFS = 32  # Of the largest sum that the image's magnitude allows.


def product_reals(op: Op, operands: list[Array]) -> list[Real]:
    """The operands in the type of the result, which holds all their values."""
    return [Real.of(x.astype(complex), op.results[0].element) for x in operands]


def product_integers(op: Op, operands: list[Array]) -> list[Array]:
    return [x.astype(DTYPES[op.results[0].element]) for x in operand_numbers(op, operands)]


class Matmul(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"exg.matmul {p.names(op.operands)} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        return op.operands[0].shape[-1] == op.operands[1].shape[-2:][0]

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        if op.results[0].element in FLOATS:
            x, y = product_reals(op, operands)
            return [(x @ y).held()]
        return [hold(np.asarray(np.matmul(*product_integers(op, operands))), op.results[0].element)]


@dataclass(frozen=True)
class Sliding:
    """How a window moves over an image."""

    window: Shape
    strides: Shape
    dilations: Shape
    low: Shape
    high: Shape
    channels_first: bool

    def text(self) -> str:
        lists = [
            ("strides", self.strides, 1),
            ("dilations", self.dilations, 1),
            ("low", self.low, 0),
            ("high", self.high, 0),
        ]
        given = "".join(f" {name} {list(values)}" for name, values, default in lists if set(values) != {default})
        return given + " channels_first" * self.channels_first

    @property
    def spans(self) -> Shape:
        return tuple((n - 1) * dilation + 1 for n, dilation in zip(self.window, self.dilations, strict=True))

    def extents(self, image: Shape) -> Shape:
        """The places of the window along each spatial dimension."""
        dimensions = zip(image, self.low, self.high, self.spans, self.strides, strict=True)
        return tuple((n + low + high - span) // stride + 1 for n, low, high, span, stride in dimensions)

    def fits(self, x: Shape) -> bool:
        return min(self.extents(x[2:] if self.channels_first else x[1:-1])) > 0

    def shape(self, first: int, spatial: Shape, channels: int) -> Shape:
        return (first, channels, *spatial) if self.channels_first else (first, *spatial, channels)

    def last(self, x: Array) -> Array:
        return np.moveaxis(x, 1, -1) if self.channels_first else x

    def restored(self, x: Array) -> Array:
        return np.moveaxis(x, -1, 1) if self.channels_first else x

    def patches(self, x: Array, fill: Array | float = 0) -> Array:
        """As [batch, places..., channels, elements of the window]."""
        rank = len(self.window)
        padded = np.pad(self.last(x), [(0, 0), *zip(self.low, self.high, strict=True), (0, 0)], constant_values=fill)
        steps = [slice(None, None, step) for step in (1, *self.strides, 1, *self.dilations)]
        views = sliding_window_view(padded, self.spans, tuple(range(1, rank + 1)))[tuple(steps)]
        return np.asarray(views.reshape(*views.shape[:-rank], math.prod(self.window)))


@dataclass(frozen=True)
class Conv(Kind):
    sliding: Sliding
    groups: int

    def text(self, p: Printer, op: Op) -> str:
        bias = "".join(f" bias {p.name(value)}" for value in op.operands[2:])
        groups = f" groups {self.groups}" * (self.groups > 1)
        return f"exg.conv {p.names(op.operands[:2])}{bias}{self.sliding.text()}{groups} : {functional(op)}"

    def admits(self, op: Op) -> bool:
        return self.sliding.fits(op.operands[0].shape)

    def may_transform(self, element: str, filters: int, channels: int) -> bool:
        """Whether Winograd's algorithm could be used, which rounds even whole numbers."""
        return element == "f32" and [n for n in self.sliding.window if n > 1] == [3, 3] and min(filters, channels) > 4

    def correlate(self, x: Array, filters: Array) -> Array:
        """The result has its channels last."""
        patches, terms = self.sliding.patches(x), math.prod(filters.shape[1:])
        rows = patches.reshape(math.prod(patches.shape[:-2]), self.groups, terms).swapaxes(0, 1)
        columns = np.moveaxis(self.sliding.last(filters), -1, 1).reshape(
            self.groups, len(filters) // self.groups, terms
        )
        return np.asarray(rows @ columns.swapaxes(1, 2)).swapaxes(0, 1).reshape(*patches.shape[:-2], len(filters))

    def of_reals(self, x: Real, filters: Real, bias: Real | None = None) -> Real:
        result = contract(self.correlate, x, filters, math.prod(filters.value.shape[1:]), bias)
        if not self.may_transform(x.element, len(filters.value), self.sliding.last(filters.value).shape[-1]):
            return result
        sizes = abs(x.value) + x.error
        largest = sizes.max(initial=0, where=np.isfinite(x.value)) * abs(filters.value).sum(
            tuple(range(1, filters.value.ndim))
        )
        error = result.error + FLOATS["f32"].roundoff * (WINOGRAD_ROUNDOFFS * largest + abs(result.value))
        return replace(result, error=np.where(np.isnan(error), np.inf, error))

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        if op.results[0].element in FLOATS:
            return [self.sliding.restored(self.of_reals(*product_reals(op, operands)).held())]
        x, filters, *bias = product_integers(op, operands)
        return [self.sliding.restored(hold(sum(bias, self.correlate(x, filters)), op.results[0].element))]


@dataclass(frozen=True)
class Pool(Kind):
    kind: str
    sliding: Sliding
    counts_padding: bool

    def text(self, p: Printer, op: Op) -> str:
        attributes = f"window {list(self.sliding.window)}{self.sliding.text()}{' count_padding' * self.counts_padding}"
        return f"exg.pool {self.kind} {p.names(op.operands)} {attributes} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        return self.sliding.fits(op.operands[0].shape)

    def of_reals(self, x: Real) -> Real:
        patches = self.sliding.patches
        if self.kind == "max":
            return real_extreme("max", Real(patches(x.value, -np.inf), patches(x.error), x.element), (-1,))
        counts = patches(np.ones(x.value.shape), self.counts_padding).sum(-1)
        return x.moved(patches).sum((-1,)).moved(lambda sums: sums[..., 0]) / Real(counts, np.zeros(()), x.element)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        element = op.results[0].element
        if element in FLOATS:
            return [self.sliding.restored(self.of_reals(Real.of(operands[0], element).widened()).to(element).held())]
        (x,) = operand_numbers(op, operands)
        greatest = extreme("max", self.sliding.patches(x, np.iinfo(x.dtype).min), (-1,))
        return [self.sliding.restored(hold(greatest, element))]
