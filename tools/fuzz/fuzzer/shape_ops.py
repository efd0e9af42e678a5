"""The ops of exg that only move elements: their text and their meaning."""

import math
from dataclasses import dataclass

import numpy as np

from fuzzer.elements import FLOATS, Array, Shape, hold
from fuzzer.evaluator import Evaluator, exact_numbers
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, arrow, types


@dataclass(frozen=True)
class Refit(Kind):
    """exg.reshape or exg.broadcast."""

    name: str

    def text(self, p: Printer, op: Op) -> str:
        sizes = p.open_extents(op.results[0].shape)
        return f"exg.{self.name} {p.names(op.operands)}{f' sizes({sizes})' * bool(sizes)} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        return self.name == "broadcast" or math.prod(op.operands[0].shape) == math.prod(op.results[0].shape)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (x,), shape = operands, op.results[0].shape
        return [x.reshape(shape) if self.name == "reshape" else np.broadcast_to(x, shape)]


@dataclass(frozen=True)
class Permute(Kind):
    order: Shape

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.transpose {p.names(op.operands)} {list(self.order)} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [operands[0].transpose(self.order)]


@dataclass(frozen=True)
class Join(Kind):
    axis: int

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.concat {p.names(op.operands)} axis {self.axis} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        return len({x.shape[: self.axis] + x.shape[self.axis + 1 :] for x in op.operands}) == 1

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.concatenate(operands, self.axis)]


def box(offsets: Shape, sizes: Shape) -> tuple[slice, ...]:
    return tuple(slice(offset, offset + size) for offset, size in zip(offsets, sizes, strict=True))


@dataclass(frozen=True)
class Surround(Kind):
    low: Shape
    fill: int

    def text(self, p: Printer, op: Op) -> str:
        (x,), (result,) = op.operands, op.results
        high = [n - m - low for n, m, low in zip(result.shape, x.shape, self.low, strict=True)]
        value = f" value ({self.fill}{'.0' * (x.element in FLOATS)} : {x.element})" * bool(self.fill)
        return f"exg.pad {p.name(x)} low {list(self.low)} high {high}{value} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        result = hold(np.full(op.results[0].shape, self.fill), op.results[0].element)
        result[box(self.low, operands[0].shape)] = operands[0]
        return [result]


@dataclass(frozen=True)
class Crop(Kind):
    offsets: Shape

    def text(self, p: Printer, op: Op) -> str:
        place = f"offsets {list(self.offsets)} sizes {list(op.results[0].shape)}"
        return f"exg.slice {p.names(op.operands)} {place} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        axes = zip(self.offsets, op.results[0].shape, op.operands[0].shape, strict=True)
        return all(offset + size <= n for offset, size, n in axes)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [operands[0][box(self.offsets, op.results[0].shape)]]


@dataclass(frozen=True)
class Indexed(Kind):
    """The first operands are a tensor and indices into it."""

    axis: int
    batch_dims: int

    def access(self, p: Printer, op: Op) -> str:
        batch = f" batch_dims {self.batch_dims}" * bool(self.batch_dims)
        return f"{p.name(op.operands[0])}[{p.name(op.operands[1])}] axis {self.axis}{batch}"

    def positions(self, op: Op, operands: list[Array], shape: Shape) -> Array:
        """Where in the flat tensor each element of the gathered one, of `shape`, lies."""
        x, indices = operands[0], exact_numbers(operands[1], op.operands[1].element)
        if np.any((indices < 0) | (indices.astype(np.int64) >= x.shape[self.axis])):
            raise InvalidProgram("an index is out of bounds")
        everywhere, positions = np.arange(x.size).reshape(x.shape), np.zeros(shape, np.int64)
        for batch in np.ndindex(x.shape[: self.batch_dims]) if positions.size else ():
            positions[batch] = np.take(everywhere[batch], indices[batch], self.axis - self.batch_dims)
        return positions


class Gather(Indexed):
    def text(self, p: Printer, op: Op) -> str:
        return f"exg.gather {self.access(p, op)} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [operands[0].ravel()[self.positions(op, operands, op.results[0].shape)]]


class Scatter(Indexed):
    def text(self, p: Printer, op: Op) -> str:
        updates = op.operands[2]
        return f"exg.scatter {p.name(updates)} into {self.access(p, op)} : {updates.type} into {types(op.operands[:2])}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        result, updates = operands[0].flatten(), operands[2]
        result[self.positions(op, operands, updates.shape).ravel()] = updates.ravel()
        return [result.reshape(operands[0].shape)]
