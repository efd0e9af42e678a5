"""The ops that make tensors or move their elements: their text and their meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fuzzer.elements import Array, Shape
from fuzzer.evaluator import UNDEFINED, Evaluator
from fuzzer.extents import is_open
from fuzzer.ir import InvalidProgram, Kind, Op, Tensor, Value
from fuzzer.printer import Printer, commas, dense, types


def extents(p: Printer, shape: Shape, dynamic: bool) -> str:
    return commas([p.constant(shape[0]), *shape[1:]] if dynamic else map(p.extent, shape))


def row_count(p: Printer, x: Value) -> str:
    return p.helper(f"tensor.dim {p.name(x)}, {p.constant(0)} : {x.type}")


@dataclass(frozen=True, eq=False)
class Constant(Kind):
    elements: Array

    def text(self, p: Printer, op: Op) -> str:
        (result,) = op.results
        text = f"arith.constant {dense(self.elements, result.element)}"
        if not isinstance(result.type, Tensor):
            return f"arith.constant {self.elements.astype(np.int32)} : i32"
        return f"tensor.cast {p.helper(text)} : {Tensor(result.shape)} to {result.type}" if result.dynamic else text

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [self.elements]


class Empty(Kind):
    """An operand, if any, gives the number of rows."""

    def text(self, p: Printer, op: Op) -> str:
        result = op.results[0]
        rows = row_count(p, op.operands[0]) if op.operands else p.constant(result.shape[0]) if result.dynamic else ""
        return f"tensor.empty({rows or p.open_extents(result.shape)}) : {result.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.full(operands[0].shape if operands else op.results[0].shape, UNDEFINED)]


class Cast(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"tensor.cast {p.typed(op.operands)} to {op.results[0].type}"

    def admits(self, op: Op) -> bool:
        return op.operands[0].shape == op.results[0].shape

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return operands


class Reshape(Kind):
    """Collapses to one dimension, or expands from one."""

    def text(self, p: Printer, op: Op) -> str:
        (x,), (result,) = op.operands, op.results
        signature = f"{x.type} into {result.type}"
        if len(result.shape) == 1:
            return f"tensor.collapse_shape {p.name(x)} [{list(range(len(x.shape)))}] : {signature}"
        groups, shape = list(range(len(result.shape))), extents(p, result.shape, result.dynamic)
        return f"tensor.expand_shape {p.name(x)} [{groups}] output_shape [{shape}] : {signature}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [operands[0].reshape(op.results[0].shape)]


@dataclass(frozen=True)
class Window:
    """A strided part of a tensor. Each offset that is None is an operand of the op."""

    offsets: tuple[int | None, ...]
    sizes: Shape
    strides: Shape

    def text(self, p: Printer, whole: Value, at: list[Value], part: Value) -> str:
        names = map(p.name, at)

        def spell(offset: int | None, size: int, n: int) -> str:
            # Upstream refuses a literal offset at the end of an axis, even for an empty part.
            is_at_end = offset == n and (size == 0 or is_open(size))
            return next(names) if offset is None else p.index(offset) if is_at_end else p.extent(offset)

        offsets = commas(map(spell, self.offsets, self.sizes, whole.shape))
        return f"[{offsets}] [{extents(p, self.sizes, part.dynamic)}] [{commas(self.strides)}]"

    def lies_in(self, whole: Shape, offsets: Sequence[int | None] | None = None) -> bool:
        """Along the axes whose offsets are known."""
        axes = zip(whole, offsets or self.offsets, self.sizes, self.strides, strict=True)
        return all(start is None or 0 <= start <= n - max((m - 1) * stride + 1, 0) for n, start, m, stride in axes)

    def slices(self, whole: Shape, at: list[Array]) -> tuple[slice, ...]:
        given = map(int, at)
        starts = [next(given) if offset is None else offset for offset in self.offsets]
        if not self.lies_in(whole, starts):
            raise InvalidProgram("a window is out of bounds")
        ranges = zip(starts, self.sizes, self.strides, strict=True)
        return tuple(slice(start, start + size * stride, stride) for start, size, stride in ranges)


@dataclass(frozen=True)
class ExtractSlice(Kind):
    window: Window

    def text(self, p: Printer, op: Op) -> str:
        (x, *at), (part,) = op.operands, op.results
        return f"tensor.extract_slice {p.name(x)}{self.window.text(p, x, at, part)} : {x.type} to {part.type}"

    def admits(self, op: Op) -> bool:
        return self.window.lies_in(op.operands[0].shape)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        x, *at = operands
        return [x[self.window.slices(x.shape, at)].reshape(op.results[0].shape)]


@dataclass(frozen=True)
class InsertSlice(Kind):
    window: Window

    def text(self, p: Printer, op: Op) -> str:
        part, x, *at = op.operands
        window = self.window.text(p, x, at, part)
        return f"tensor.insert_slice {p.name(part)} into {p.name(x)}{window} : {part.type} into {x.type}"

    def admits(self, op: Op) -> bool:
        return self.window.lies_in(op.results[0].shape)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        part, x, *at = operands
        result = x.copy()
        result[self.window.slices(x.shape, at)] = part.reshape(self.window.sizes)
        return [result]


def rows_window(p: Printer, x: Value, count: str, last: bool) -> str:
    offset = p.helper(f"arith.subi {row_count(p, x)}, {count} : index") if last else 0
    rest = x.shape[1:]
    return f"[{commas([offset, *[0] * len(rest)])}] [{commas([count, *rest])}] {[1] * len(x.shape)}"


@dataclass(frozen=True)
class ExtractRows(Kind):
    """The first or last n + 1 rows, or all if there are fewer."""

    last: bool

    def text(self, p: Printer, op: Op) -> str:
        x, n = op.operands
        wanted = p.helper(f"arith.addi {p.name(n)}, {p.constant(1)} : index")
        window = rows_window(p, x, p.helper(f"arith.minui {wanted}, {row_count(p, x)} : index"), self.last)
        return f"tensor.extract_slice {p.name(x)}{window} : {x.type} to {op.results[0].type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        x, n = operands
        return [x[-int(n) - 1 :] if self.last else x[: int(n) + 1]]


@dataclass(frozen=True)
class InsertRows(Kind):
    last: bool

    def text(self, p: Printer, op: Op) -> str:
        rows, x = op.operands
        window = rows_window(p, x, row_count(p, rows), self.last)
        return f"tensor.insert_slice {p.name(rows)} into {p.name(x)}{window} : {rows.type} into {x.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        rows, x = operands
        return [np.concatenate([x[: -len(rows)], rows] if self.last else [rows, x[len(rows) :]])]


@dataclass(frozen=True)
class Pad(Kind):
    low: Shape
    high: Shape
    fill: int

    def text(self, p: Printer, op: Op) -> str:
        (x,), (result,) = op.operands, op.results
        arguments = commas(f"{p.fresh()}: index" for _ in x.shape)
        region = f"{{ ^bb0({arguments}): tensor.yield {p.constant(self.fill, x.element)} : {x.element} }}"
        low, high = commas(map(p.extent, self.low)), commas(map(p.extent, self.high))
        return f"tensor.pad {p.name(x)} low[{low}] high[{high}] {region} : {x.type} to {result.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.pad(operands[0], list(zip(self.low, self.high, strict=True)), constant_values=self.fill)]


@dataclass(frozen=True)
class Concat(Kind):
    axis: int

    def text(self, p: Printer, op: Op) -> str:
        return f"tensor.concat dim({self.axis}) {p.names(op.operands)} : ({types(op.operands)}) -> {op.results[0].type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.concatenate(operands, self.axis)]
