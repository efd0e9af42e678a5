"""Evaluates a program with NumPy. Unlike the interpreter, it shares no code with exg and allows any shape."""

from collections.abc import Sequence

import numpy as np

from fuzzer.elements import COMPLEX, FLOATS, Array, external, hold, parts
from fuzzer.ir import Block, InvalidProgram, Op, Program, Value
from fuzzer.reals import EXACT_SUMS, Real

MASK = 2**32 - 1
UNDEFINED = -1  # An element of a tensor.empty of i32. It may be moved, but not computed with or returned.


def defined(x: Array) -> Array:
    if x.min(initial=0) == UNDEFINED:
        raise InvalidProgram("an undefined element is read")
    return x


def certain(x: Real) -> Array:
    if x.error.any():
        raise InvalidProgram("an inexact value is read by an op that jumps")
    return x.value


def whole(x: Array, element: str) -> Array:
    """Checks that floats are whole numbers, of which the type holds all up to their size."""
    form = FLOATS.get(COMPLEX.get(element, element))
    # The terms of a complex product are no larger than its modulus.
    if form and not np.all((x == np.rint(x)) & (abs(x) <= min(2**form.digits, EXACT_SUMS))):
        raise InvalidProgram("a number may have been rounded")
    return x


def exact_numbers(x: Array, element: str) -> Array:
    """A held array as NumPy computes with it."""
    if element in FLOATS:
        return certain(Real.of(x, element))
    return external(defined(x), element) if element == "i32" else x


def operand_numbers(op: Op, operands: list[Array]) -> list[Array]:
    return [exact_numbers(x, value.element) for value, x in zip(op.operands, operands, strict=True)]


def operand_reals(op: Op, operands: list[Array]) -> list[Real]:
    return [Real.of(x, value.element) for value, x in zip(op.operands, operands, strict=True)]


def expected(x: Array, element: str) -> Array:
    """A result as it is compared. Floats stay as they are held, with the bounds of their errors."""
    if element in COMPLEX:
        return hold(parts(x), COMPLEX[element])
    return x if element in FLOATS else exact_numbers(x, element)


class Evaluator:
    def __init__(self, program: Program) -> None:
        self.settings = program.settings
        self.variables = {variable: variable.start for variable in program.variables}
        self.values: dict[Value, Array] = {}

    def run(self, block: Block, arguments: Sequence[Array | int] = ()) -> list[Array]:
        values = self.values
        values.update(zip(block.arguments, map(np.asarray, arguments), strict=True))
        for op in block.ops:
            results = self.apply(op, [values[operand] for operand in op.operands])
            values.update(zip(op.results, map(np.asarray, results), strict=True))
        return [values[value] for value in block.yields]

    def apply(self, op: Op, operands: list[Array]) -> Sequence[Array]:
        return op.kind.run(self, op, operands)

    def call(self, main: Block, arguments: Sequence[Array]) -> list[Array]:
        with np.errstate(all="ignore"):
            pairs = zip(main.yields, self.run(main, arguments), strict=True)
        return [expected(x, value.element) for value, x in pairs]


def inputs_of(program: Program) -> list[np.ndarray]:
    return [external(program.inputs[argument], argument.element) for argument in program.main.arguments]


def evaluate(program: Program) -> list[np.ndarray]:
    """The results of the last call."""
    evaluator, main = Evaluator(program), program.main
    for _ in range(program.settings.calls):
        results = evaluator.call(main, [program.inputs[argument] for argument in main.arguments])
    return results
