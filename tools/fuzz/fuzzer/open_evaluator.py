"""Evaluates a call of a program with open sizes. It learns those that depend on data as it goes."""

import math
from collections.abc import Sequence

import numpy as np

from fuzzer.elements import Array
from fuzzer.evaluator import Evaluator
from fuzzer.extents import DataSize
from fuzzer.ir import Block, InvalidProgram, Op, Program, Refusal, Value
from fuzzer.shape_ops import Indexed
from fuzzer.specialize import Specializer

# Work is counted in elements, which keeps NumPy and the interpreter quick.
MAX_WORK, WORK_PER_OP = 200_000, 300
# A call is drawn by an estimate of its work, which a carry that doubles exceeds by far.
MAX_ACTUAL_WORK = 5 * MAX_WORK


def is_valid(op: Op) -> bool:
    return op.kind.admits(op) and all(n >= 0 for y in op.results for n in y.shape)


def indexes_nothing(op: Op) -> bool:
    """Such an op may be admitted or refused."""
    return isinstance(op.kind, Indexed) and op.operands[0].shape[op.kind.axis] == 0


def elements(value: Value) -> int:
    """An empty tensor may still have long loops around nothing."""
    return math.prod(max(int(n), 1) for n in value.shape)


class OpenEvaluator(Evaluator):
    """Takes a program in which only the data sizes are still open. Raises `Refusal` at an op that would not verify."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.sizes: dict[str, int] = {}
        self.entered: set[Block] = set()
        self.work = 0

    def run(self, block: Block, arguments: Sequence[Array | int] = ()) -> list[Array]:
        self.entered.add(block)
        self.learn(block.arguments, arguments)
        return super().run(block, arguments)

    def apply(self, op: Op, operands: list[Array]) -> Sequence[Array]:
        fixed = Specializer(self.sizes).head(op)
        self.work += WORK_PER_OP + max(map(elements, fixed.operands + fixed.results), default=0)
        if self.work > MAX_ACTUAL_WORK or indexes_nothing(fixed):
            raise InvalidProgram("the call is too large, or may be admitted or refused")
        if not is_valid(fixed):
            raise Refusal(op)
        try:
            results = fixed.kind.run(self, fixed, operands)
        except Refusal as refusal:
            raise Refusal(op if refusal.op is fixed else refusal.op) from None
        self.learn(op.results, results)
        return results

    def learn(self, values: list[Value], arrays: Sequence[Array | int]) -> None:
        for value, x in zip(values, arrays, strict=True):
            axes = zip(value.shape, np.shape(x), strict=False)
            self.sizes.update({str(n): size for n, size in axes if isinstance(n, DataSize)})
