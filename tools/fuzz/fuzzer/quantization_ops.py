"""exg.quantize, exg.dequantize, exg.unpack and arith.extui: their text and their meaning."""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import DTYPES, Array, Shape, hold
from fuzzer.evaluator import Evaluator, exact_numbers
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, arrow, functional
from fuzzer.reals import Real, wide


def integer_dtype(element: str, is_unsigned: bool) -> str:
    return DTYPES["u" * is_unsigned + element]


def read_integers(held: Array, element: str, is_unsigned: bool) -> Array:
    return held.astype(integer_dtype(element, is_unsigned)).astype(np.int64)


@dataclass(frozen=True)
class Scaling(Kind):
    """The operands are the input, the scale and perhaps a zero point."""

    is_unsigned: bool
    block: int | None
    axis: int

    def spell(self, name: str, p: Printer, op: Op) -> str:
        zero = "".join(f" zero {p.name(value)}" for value in op.operands[2:])
        blocks = f" block {self.block} axis {self.axis}" * bool(self.block)
        return f"exg.{name} {p.names(op.operands[:2])}{zero}{' unsigned' * self.is_unsigned}{blocks} : {functional(op)}"

    def spread(self, parameter: Array, shape: Shape) -> Array:
        """Gives each element of the input its own entry."""
        entries = parameter.reshape((1,) * (len(shape) - parameter.ndim) + parameter.shape)
        if self.block and entries.shape[self.axis] != 1:
            entries = entries.take(np.arange(shape[self.axis]) // self.block, self.axis)
        return np.broadcast_to(entries, shape)

    def zero_point(self, op: Op, operands: list[Array]) -> Array | int:
        if len(operands) < 3:
            return 0
        return self.spread(read_integers(operands[2], op.operands[2].element, self.is_unsigned), operands[0].shape)


class Dequantize(Scaling):
    def text(self, p: Printer, op: Op) -> str:
        return self.spell("dequantize", p, op)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        element = op.results[0].element
        steps = read_integers(operands[0], op.operands[0].element, self.is_unsigned) - self.zero_point(op, operands)
        scale = Real.of(self.spread(operands[1], operands[0].shape), wide(element))
        product = Real.rounded(steps.astype(float), 0, wide(element)) * scale
        result = product.to(element)
        # A product that is summed in integers skips the rounding to 16 bits.
        skipped = np.where(result.value == product.value, 0, abs(result.value - product.value))
        return [Real(result.value, result.error + skipped, element).held()]


class Quantize(Scaling):
    def text(self, p: Printer, op: Op) -> str:
        return self.spell("quantize", p, op)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        reals, integers = op.operands[0].element, op.results[0].element
        x, scale = (exact_numbers(y, reals).astype(DTYPES[wide(reals)]) for y in operands[:2])
        if not scale.all():
            raise InvalidProgram("the sign of a zero decides")
        steps = np.rint(x / self.spread(scale, x.shape)).astype(float) + self.zero_point(op, operands)
        limits = np.iinfo(integer_dtype(integers, self.is_unsigned))
        return [hold(np.asarray(np.fmin(np.fmax(steps, limits.min), limits.max)).astype(np.int64), integers)]


@dataclass(frozen=True)
class Unpack(Kind):
    axis: int
    is_unsigned: bool

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.unpack {p.names(op.operands)} axis {self.axis}{' unsigned' * self.is_unsigned} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        x = operands[0].astype(integer_dtype("i8", self.is_unsigned))
        shape = [2 * n if axis == self.axis else n for axis, n in enumerate(x.shape)]
        return [hold(np.stack([x << 4 >> 4, x >> 4], self.axis + 1).reshape(shape), "i8")]


class ZeroExtend(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"arith.extui {p.typed(op.operands)} to {op.results[0].type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [hold(read_integers(operands[0], op.operands[0].element, True), op.results[0].element)]
