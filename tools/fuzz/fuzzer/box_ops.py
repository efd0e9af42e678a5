"""The ops that gather and scatter boxes, and those that go through windows: their text and their meaning."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fuzzer.combiners import combination, combining_region, comparison, region
from fuzzer.elements import Array, Shape, hold
from fuzzer.evaluator import Evaluator, exact_numbers, operand_numbers
from fuzzer.extents import greatest
from fuzzer.ir import Kind, Op
from fuzzer.printer import Printer, commas, types

Combine = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Boxes:
    """How a tensor of starts places boxes in another."""

    axes: Shape
    batch_axes: Shape = ()

    def __str__(self) -> str:
        return f"axes {list(self.axes)}" + f" batch_axes {list(self.batch_axes)}" * bool(self.batch_axes)

    def room(self, whole: Shape) -> Shape:
        return tuple(n for axis, n in enumerate(whole) if axis not in self.batch_axes)

    def fit(self, whole: Shape, starts: Shape, boxes: Shape) -> bool:
        return all(m <= n for m, n in zip(boxes[len(starts) - 1 :], self.room(whole), strict=True))

    def corners(self, starts: Array, rank: int) -> Iterator[tuple[Shape, list[int]]]:
        """For each box, its position in the list, and where it is asked to start along each axis."""
        for at in np.ndindex(starts.shape[:-1]):
            given = dict(zip(self.batch_axes, at, strict=False))
            given.update(zip(self.axes, starts[at].tolist(), strict=True))
            yield at, [given.get(axis, 0) for axis in range(rank)]

    def full_sizes(self, sizes: Shape) -> Shape:
        rest = iter(sizes)
        return tuple(1 if k in self.batch_axes else next(rest) for k in range(len(sizes) + len(self.batch_axes)))

    def gather(self, x: Array, starts: Array, sizes: Shape) -> Array:
        result, box = np.empty(starts.shape[:-1] + sizes, x.dtype), self.full_sizes(sizes)
        for at, corner in self.corners(starts, x.ndim):
            clamped = [min(max(start, 0), n - m) for start, n, m in zip(corner, x.shape, box, strict=True)]
            result[at] = x[tuple(slice(start, start + m) for start, m in zip(clamped, box, strict=True))].reshape(sizes)
        return result

    def scatter(self, updates: Array, x: Array, starts: Array, combine: Combine, partial: bool = False) -> Array:
        result, box = x.copy(), self.full_sizes(updates.shape[starts.ndim - 1 :])
        for at, corner in self.corners(starts, x.ndim):
            spans = [range(max(start, 0), min(start + m, n)) for start, m, n in zip(corner, box, x.shape, strict=True)]
            if all(spans) and (partial or tuple(map(len, spans)) == box):
                place = tuple(slice(span.start, span.stop) for span in spans)
                part = tuple(slice(span.start - k, span.stop - k) for span, k in zip(spans, corner, strict=True))
                result[place] = combine(result[place], updates[at].reshape(box)[part])
        return result


@dataclass(frozen=True)
class GatherSlices(Kind):
    """The type of the result tells the sizes."""

    boxes: Boxes

    def text(self, p: Printer, op: Op) -> str:
        (x, starts), (result,) = op.operands, op.results
        sizes = commas(map(p.extent, result.shape[len(starts.shape) - 1 :]))
        signature = f"{types(op.operands)} -> {result.type}"
        return f"exg.gather_slices {p.name(x)}[{p.name(starts)}] {self.boxes} sizes [{sizes}] : {signature}"

    def admits(self, op: Op) -> bool:
        return self.boxes.fit(op.operands[0].shape, op.operands[1].shape, op.results[0].shape)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        starts = exact_numbers(operands[1], op.operands[1].element)
        return [self.boxes.gather(operands[0], starts, op.results[0].shape[starts.ndim - 1 :])]


@dataclass(frozen=True)
class ScatterSlices(Kind):
    """The operands are the starts, the updates and the destinations. Each of those has a combiner."""

    boxes: Boxes
    combiners: tuple[str, ...]
    partial: bool

    def text(self, p: Printer, op: Op) -> str:
        (starts, *others), count = op.operands, len(op.results)
        updates, dests = others[:count], others[count:]
        head = f"({p.names(updates)}) into ({p.names(dests)})[{p.name(starts)}] {self.boxes}{' partial' * self.partial}"
        signature = f"({types(updates)}) into ({types(dests)}), {starts.type} -> {types(op.results)}"
        return (
            f"exg.scatter_slices {head} : {signature} {combining_region(p, self.combiners, [x.element for x in dests])}"
        )

    def admits(self, op: Op) -> bool:
        return self.boxes.fit(op.results[0].shape, op.operands[0].shape, op.operands[1].shape)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        starts, *others = operand_numbers(op, operands)
        columns = zip(others, others[len(op.results) :], self.combiners, op.results, strict=False)
        return [
            hold(self.boxes.scatter(updates, x, starts, combination(name, y.element), self.partial), y.element)
            for updates, x, name, y in columns
        ]


@dataclass(frozen=True)
class Windows:
    """`low` and `high` pad the input. An op takes either those or `dilations`."""

    window: Shape
    strides: Shape
    dilations: Shape = ()
    low: Shape = ()
    high: Shape = ()

    def __str__(self) -> str:
        return " ".join(f"{name} {list(sizes)}" for name, sizes in vars(self).items() if sizes or name == "window")

    def axes(self) -> Iterator[tuple[int, int, int, int, int]]:
        ones, zeros = (1,) * len(self.window), (0,) * len(self.window)
        return zip(
            self.window,
            self.strides or ones,
            self.dilations or ones,
            self.low or zeros,
            self.high or zeros,
            strict=True,
        )

    def counts(self, shape: Shape) -> Shape:
        return tuple(
            greatest((n + low + high - (width - 1) * dilation - 1) // stride + 1, 0)
            for n, (width, stride, dilation, low, high) in zip(shape, self.axes(), strict=True)
        )

    def taps(self, shape: Shape) -> Iterator[Array]:
        """For each element of a window, in order: where it lies in the flat input for all windows, or -1 outside."""
        counts = self.counts(shape)
        for tap in np.ndindex(self.window):
            flat, is_inside = np.zeros(counts, int), np.ones(counts, bool)
            for k, at, n, (_, stride, dilation, low, _) in zip(
                tap, np.indices(counts), shape, self.axes(), strict=True
            ):
                position = at * stride + k * dilation - low
                flat, is_inside = flat * n + position, is_inside & (position >= 0) & (position < n)
            yield np.where(is_inside, flat, -1)

    def reduce(self, x: Array, init: Array, combine: Combine) -> Array:
        result = np.full(self.counts(x.shape), init)
        for places in self.taps(x.shape):
            result = np.asarray(combine(result, x.ravel()[places]))
        return result

    def scatter(self, updates: Array, init: Array, x: Array, keeps: Combine, combine: Combine) -> Array:
        result, selected, flat = np.full(x.size, init), np.full(updates.shape, -1), x.ravel()
        for places in self.taps(x.shape) if x.size else ():
            selected = np.where(
                (places >= 0) & ((selected < 0) | ~keeps(flat[selected], flat[places])), places, selected
            )
        for place, update in zip(selected[selected >= 0], updates[selected >= 0], strict=True):
            result[place] = combine(result[place], update)
        return result.reshape(x.shape)


@dataclass(frozen=True)
class ReduceWindows(Kind):
    """The operands are the inputs and then the inits. Each input has a combiner."""

    windows: Windows
    combiners: tuple[str, ...]

    def text(self, p: Printer, op: Op) -> str:
        inputs, inits = op.operands[: len(op.results)], op.operands[len(op.results) :]
        head = f"exg.reduce_windows ({p.names(inputs)}) from ({p.names(inits)}) {self.windows}"
        body = combining_region(p, self.combiners, [x.element for x in inputs])
        return f"{head} : ({types(inputs)}), ({types(inits)}) -> {types(op.results)} {body}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        numbers = operand_numbers(op, operands)
        columns = zip(numbers, numbers[len(op.results) :], self.combiners, op.results, strict=False)
        return [
            hold(self.windows.reduce(x, init, combination(name, y.element)), y.element) for x, init, name, y in columns
        ]


@dataclass(frozen=True)
class ScatterWindows(Kind):
    """The element selected so far stays if it has the `relation` to the next."""

    windows: Windows
    relation: str
    combiner: str

    def text(self, p: Printer, op: Op) -> str:
        (updates, init, x), so_far, following, keeps = op.operands, p.fresh(), p.fresh(), p.fresh()
        lines = [f"{keeps} = {comparison(self.relation, so_far, following, x.element)}", f"exg.yield {keeps} : i1"]
        selector = region([so_far, following], [x.element] * 2, lines)
        head = f"exg.scatter_windows {p.name(updates)} into {p.name(init)} by {p.name(x)} {self.windows}"
        combiner = combining_region(p, [self.combiner], [init.element])
        return f"{head} : {types(op.operands)} -> {op.results[0].type} {selector} combine {combiner}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (updates, init, x), element = operand_numbers(op, operands), op.results[0].element
        keeps, combine = getattr(operator, self.relation), combination(self.combiner, element)
        return [hold(self.windows.scatter(updates, init, x, keeps, combine), element)]
