"""exg.elementwise, exg.cast and exg.reduce: their text and their meaning."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fuzzer.elements import DTYPES, FLOATS, Array, Shape, hold
from fuzzer.evaluator import Evaluator, certain, operand_numbers, operand_reals
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, arrow
from fuzzer.reals import EXACT_SUMS, Real, wide

Function = Callable[..., Any]

COMPARISONS: dict[str, Function] = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
BITWISE: dict[str, Function] = {"and": operator.and_, "or": operator.or_, "xor": operator.xor, "not": np.invert}
ARITHMETIC: dict[str, Function] = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "neg": operator.neg}
# These do not round, and grow no error.
CHOICES: dict[str, Function] = {"min": np.minimum, "max": np.maximum, "abs": np.abs, "relu": lambda x: np.maximum(x, 0)}
# These jump, so they need exact operands.
STEPS: dict[str, Function] = {"floor": np.floor, "ceil": np.ceil, "round": np.rint, "rem": np.fmod}
INEXACT: dict[str, Callable[..., Real]] = {
    "div": operator.truediv,
    "reciprocal": lambda x: x.lift(1) / x,
    "pow": lambda x, y: x.approximated(certain(x) ** certain(y), np.zeros(())),
    "exp": Real.exp,
    "tanh": Real.tanh,
    "erf": Real.erf,
    "sigmoid": Real.sigmoid,
    "log": lambda x: x.monotone(np.log),
    "sqrt": lambda x: x.monotone(np.sqrt),
    "rsqrt": lambda x: x.monotone(lambda v: 1 / np.sqrt(v)),
    "sin": lambda x: x.approximated(np.sin(x.value), x.error),
    "cos": lambda x: x.approximated(np.cos(x.value), x.error),
}


def divide(x: Array, y: Array, kind: str) -> Array:
    if np.any((y == 0) | ((y == -1) & (x == np.iinfo(x.dtype).min))):
        raise InvalidProgram("a division traps")
    return np.asarray(np.fmod(x, y) if kind == "rem" else (x - np.fmod(x, y)) // y)


@dataclass(frozen=True)
class Elementwise(Kind):
    kind: str

    def text(self, p: Printer, op: Op) -> str:
        return f"exg.elementwise {self.kind} {p.names(op.operands)} : {arrow(op)}"

    def admits(self, op: Op) -> bool:
        extents = op.results[0].shape[::-1]
        return all(m in (1, n) for x in op.operands for m, n in zip(x.shape[::-1], extents, strict=False))

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        kind, element = self.kind, op.results[0].element
        if kind == "select":
            return [np.where(*operands)]
        if element in FLOATS and kind not in STEPS:
            xs = operand_reals(op, operands)
            if kind in CHOICES:
                return [
                    Real(CHOICES[kind](*(x.value for x in xs)), np.maximum(xs[0].error, xs[-1].error), element).held()
                ]
            return [(ARITHMETIC | INEXACT)[kind](*xs).held()]
        exact = operand_numbers(op, operands)
        if element not in FLOATS and kind in ("div", "rem"):
            return [hold(divide(exact[0], exact[1], kind), element)]
        return [hold(np.asarray((COMPARISONS | BITWISE | ARITHMETIC | CHOICES | STEPS)[kind](*exact)), element)]


class Convert(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"exg.cast {p.names(op.operands)} : {arrow(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        source, target = op.operands[0].element, op.results[0].element
        if source in FLOATS and target in FLOATS:
            return [Real.of(operands[0], source).to(target).held()]
        (x,) = operand_numbers(op, operands)
        if target in FLOATS:
            return [Real.rounded(x.astype(float), 0, target).held()]
        if source in FLOATS and target != "i1":
            limits = np.iinfo(DTYPES[target])
            # The largest i64 is no float.
            clipped = np.where(x < limits.max, np.maximum(x, limits.min), 0).astype(np.int64)
            x = np.where(x >= limits.max, limits.max, clipped)
        return [hold(x, target)]


def extreme(kind: str, x: Array, axes: Shape) -> Array:
    """The least or the greatest of numbers, starting from the neutral one."""
    lowest, highest = (-np.inf, np.inf) if x.dtype.kind == "f" else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return np.asarray(x.max(axes, initial=lowest) if kind == "max" else x.min(axes, initial=highest))


def real_extreme(kind: str, x: Real, axes: Shape) -> Real:
    return Real(extreme(kind, x.value, axes), x.error.max(axes, initial=0), x.element)


def real_product(x: Real, axes: Shape) -> Real:
    """Only a product that is exact in any order is checked."""
    magnitude = np.maximum(abs(x.value), 1).prod(axes)
    exact = ((x.error == 0) & (x.value == np.rint(x.value))).all(axes) & (magnitude <= EXACT_SUMS)
    return Real.rounded(x.value.prod(axes), np.where(exact, 0, np.inf), wide(x.element))


@dataclass(frozen=True)
class Reduce(Kind):
    kind: str
    axes: Shape

    def text(self, p: Printer, op: Op) -> str:
        keeps = " keep_dims" * (len(op.results[0].shape) == len(op.operands[0].shape))
        return f"exg.reduce {self.kind} {p.names(op.operands)} axes {list(self.axes)}{keeps} : {arrow(op)}"

    def of_reals(self, x: Real) -> Real:
        if self.kind in ("min", "max"):
            return real_extreme(self.kind, x, self.axes)
        if self.kind == "product":
            return real_product(x, self.axes)
        return x.mean(self.axes) if self.kind == "mean" else (x if self.kind == "sum" else x * x).sum(self.axes)

    def of_integers(self, x: Array) -> Array:
        if self.kind in ("min", "max"):
            return extreme(self.kind, x, self.axes)
        combiners: dict[str, Function] = {"product": np.prod, "all": np.all, "any": np.any}
        return np.asarray(combiners.get(self.kind, np.sum)(x * x if self.kind == "sum_squares" else x, self.axes))

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (result,) = op.results
        if result.element in FLOATS:
            held = self.of_reals(Real.of(operands[0], result.element).widened()).to(result.element).held()
        else:
            held = hold(self.of_integers(*operand_numbers(op, operands)), result.element)
        return [held.reshape(result.shape)]


@dataclass(frozen=True)
class LinalgSum(Reduce):
    """A sum of floats as linalg spells it, with an accumulator that is no wider than the terms."""

    def text(self, p: Printer, op: Op) -> str:
        (x, zeros), element = op.operands, op.results[0].element
        head = f"linalg.reduce ins({p.typed([x])}) outs({p.typed([zeros])}) dimensions = {list(self.axes)}"
        body = f"%next = arith.addf %sum, %term : {element} linalg.yield %next : {element}"
        return f"{head} (%term: {element}, %sum: {element}) {{ {body} }}"
