"""The ops that turn extents into values, or test them: their text and their meaning."""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import COMPLEX, FLOATS, Array, hold
from fuzzer.evaluator import Evaluator
from fuzzer.ir import Kind, Op
from fuzzer.printer import Printer, braces, commas

PATTERN_FACTORS = (1, 3, 2, 5, 4, 6)
PATTERN_PERIOD = 7


@dataclass(frozen=True)
class Measure(Kind):
    """An extent as an integer tensor of rank 0."""

    n: int

    def text(self, p: Printer, op: Op) -> str:
        (result,) = op.results
        number = p.helper(f"arith.index_cast {p.index(self.n)} : index to {result.element}")
        return f"tensor.from_elements {number} : {result.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [hold(np.array(self.n), op.results[0].element)]


@dataclass(frozen=True)
class Clamp(Kind):
    """The lesser of an index and an extent."""

    limit: int

    def text(self, p: Printer, op: Op) -> str:
        return f"arith.minsi {p.names(op.operands)}, {p.index(self.limit)} : index"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.minimum(operands[0], self.limit)]


@dataclass(frozen=True)
class Pattern(Kind):
    """Whole numbers from -3 to 3 that follow from their positions. It stands for a constant of an open shape."""

    start: int

    def text(self, p: Printer, op: Op) -> str:
        (result,) = op.results
        element, positions, total, lines = result.element, [p.fresh() for _ in result.shape], p.constant(self.start), []

        def emit(text: str) -> str:
            lines.append(f"{(name := p.fresh())} = {text}")
            return name

        for position, factor in zip(positions, PATTERN_FACTORS, strict=False):
            total = emit(f"arith.addi {total}, {emit(f'arith.muli {position}, {p.constant(factor)} : index')} : index")
        total = emit(f"arith.remui {total}, {p.constant(PATTERN_PERIOD)} : index")
        total = emit(f"arith.subi {total}, {p.constant(PATTERN_PERIOD // 2)} : index")
        real = COMPLEX.get(element, element)
        total = emit(f"arith.index_cast {total} : index to {'i32' if real in FLOATS else real}")
        total = emit(f"arith.sitofp {total} : i32 to {real}") if real in FLOATS else total
        total = emit(f"complex.create {total}, {p.constant(1, real)} : {element}") if element in COMPLEX else total
        label = f"\n^bb0({commas(f'{position}: index' for position in positions)}):"
        body = braces([*lines, f"tensor.yield {total} : {element}"], label)
        return f"tensor.generate {p.open_extents(result.shape)} {body} : {result.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (result,) = op.results
        terms = zip(np.indices(result.shape), PATTERN_FACTORS, strict=False)
        numbers = np.asarray(sum((at * factor for at, factor in terms), self.start) % PATTERN_PERIOD)
        numbers = numbers - PATTERN_PERIOD // 2 + (1j if result.element in COMPLEX else 0)
        return [hold(np.asarray(numbers % 2 if result.element == "i1" else numbers), result.element)]


@dataclass(frozen=True)
class Admit(Kind):
    """Refuses a call in which the first extent exceeds the second."""

    low: int
    high: int

    def text(self, p: Printer, op: Op) -> str:
        both = f"{p.index(self.low)}, {p.index(self.high)}"
        return f'exg.admit {p.helper(f"arith.cmpi sle, {both} : index")}, "{{}} exceeds {{}}" ({both})'

    def admits(self, op: Op) -> bool:
        return self.low <= self.high

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return []
