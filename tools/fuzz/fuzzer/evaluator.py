"""Evaluates a program with NumPy. Unlike the interpreter, it shares no code with exg and allows any shape."""

from collections.abc import Sequence

import numpy as np

from fuzzer.ir import Array, Block, Index, Program, Value

MASK = 2**32 - 1
UNDEFINED = -1  # An element of a tensor.empty. It may be moved, but not computed with or returned.


class InvalidProgram(Exception):
    """The program has no one right result. Only the shrinker makes such programs."""


def defined(x: Array) -> Array:
    if x.min() == UNDEFINED:
        raise InvalidProgram("an undefined element is read")
    return x


def external(value: Value, x: Array) -> np.ndarray:
    """The array as exg-run takes and gives it."""
    return x if isinstance(value.type, Index) else x.astype(np.int32)


class Evaluator:
    def __init__(self, program: Program) -> None:
        self.variables = {variable: variable.start for variable in program.variables}
        self.values: dict[Value, Array] = {}

    def run(self, block: Block, arguments: Sequence[Array | int] = ()) -> list[Array]:
        values = self.values
        values.update(zip(block.arguments, map(np.asarray, arguments), strict=True))
        for op in block.ops:
            results = op.kind.run(self, op, [values[operand] for operand in op.operands])
            values.update(zip(op.results, map(np.asarray, results), strict=True))
        return [values[value] for value in block.yields]


def inputs_of(program: Program) -> list[np.ndarray]:
    return [external(argument, program.inputs[argument]) for argument in program.main.arguments]


def evaluate(program: Program) -> list[np.ndarray]:
    """The results of the last call."""
    evaluator, main = Evaluator(program), program.main
    for _ in range(program.settings.calls):
        results = evaluator.run(main, [program.inputs[argument] for argument in main.arguments])
    return [external(value, defined(x)) for value, x in zip(main.yields, results, strict=True)]
