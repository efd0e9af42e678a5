"""exg.cholesky and exg.triangular_solve: their text and their meaning.

Only systems that no order of elimination rounds are valid: all numbers are whole, and each pivot is a power of two.
"""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import Array, hold
from fuzzer.evaluator import Evaluator, operand_numbers, whole
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, arrow

PIVOTS = (1, 2)


def divide(x: Array, pivots: Array) -> Array:
    if not np.isin(pivots, PIVOTS).all():
        raise InvalidProgram("a division rounds")
    return whole(x / pivots, "f32")


class Cholesky(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"exg.cholesky {p.names(op.operands)} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (a,), element = operand_numbers(op, operands), op.results[0].element
        factor = np.zeros_like(a)
        for j in range(a.shape[-1]):
            column = a[..., j:, j] - (factor[..., j:, :j] * factor[..., j, None, :j].conj()).sum(-1)
            factor[..., j:, j] = divide(column, np.sqrt(column[..., :1]))
        return [hold(whole(factor, element), element)]


@dataclass(frozen=True)
class TriangularSolve(Kind):
    upper: bool
    unit_diagonal: bool

    def text(self, p: Printer, op: Op) -> str:
        flags = " upper" * self.upper + " unit_diagonal" * self.unit_diagonal
        return f"exg.triangular_solve {p.names(op.operands)}{flags} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (a, b), element = operand_numbers(op, operands), op.results[0].element
        others, x = whole(np.triu(a, 1) if self.upper else np.tril(a, -1), element), np.zeros_like(b)
        for i in range(a.shape[-1])[:: -1 if self.upper else 1]:
            row = b[..., i, :] - (others[..., i, :, None] * x).sum(-2)
            x[..., i, :] = divide(row, np.ones(1) if self.unit_diagonal else a[..., i, i, None])
        return [hold(whole(x, element), element)]
