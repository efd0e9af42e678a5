"""Emits the arithmetic that gives extents, conditions and floats their values, each once."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from .._types import DType, to_mlir_element
from . import syntax
from .emitter import Emitter, Ssa
from .extents import Condition, Extent, Shape, Size, Symbol, same, select, to_real, unknowns_of
from .formulas import to_text
from .polynomials import MAX_SIZE, Atom, Polynomial, is_nonzero

_INTEGER_OPS = {"and": "arith.andi", "min": "arith.minsi", "or": "arith.ori"}
_FLOAT_OPS = {
    "add": "arith.addf", "div": "arith.divf", "max": "arith.maximumf", "min": "arith.minimumf", "mul": "arith.mulf",
    "pow": "math.powf", "sqrt": "math.sqrt", "sub": "arith.subf",
}  # fmt: skip


class Scalars:
    def __init__(self, emitter: Emitter) -> None:
        self._emitter = emitter

    def emit(self, number: Symbol[Atom] | Size) -> Ssa:
        """Returns an `index`, an `i1` or a float."""
        return self._recall(number.formula) if isinstance(number, Symbol) else self._emitter.index(number)

    def element(self, number: Any, dtype: DType) -> Ssa:
        """Returns a number as an element of a tensor, whose type must be of its kind or a wider one."""
        if not isinstance(number, Symbol):
            return self._emitter.scalar(np.array(number, dtype))
        if isinstance(number, Condition) and dtype.kind != "b":
            number = select(number, 1, 0)
        scalar = self.emit(to_real(number, dtype) if dtype.kind == "f" else number)
        return self._cast("arith.index_cast", scalar, to_mlir_element(dtype)) if scalar.type == "index" else scalar

    def admit(self, condition: Condition, message: str, *sizes: Size) -> None:
        """Has a call refused on entry unless the condition holds. Each `{}` of the message shows one of `sizes`."""
        if self._emitter.recall(key := ("admitted", condition.formula.key)):
            return
        extents = [size for size in sizes if isinstance(size, Extent)]
        shown = [f"{{}} ({str(size).replace('{}', '{ }')})" if isinstance(size, Extent) else size for size in sizes]
        operands = [self.emit(condition), *map(self.emit, extents)]
        listed = f" ({', '.join(f'${position}' for position in range(1, len(operands)))})" if extents else ""
        self._emitter.op(f"exg.admit $0, {syntax.string(message.format(*shown))}{listed}", operands)
        self._emitter.remember(key, operands[0])

    def note_sizes(self, tensor: Ssa) -> None:
        """Has the data sizes, quotients and broadcasts that first occur in this shape read from it.

        The compiler derives the last two in its own form, which it could not always prove equal to another.
        """
        for size in _shape(tensor):
            atom = _sole_atom(size)
            if atom and atom.op in ("data", "broadcast", "floordiv") and not self._emitter.recall(("holder", atom)):
                self._emitter.remember(("holder", atom), tensor)

    def is_visible(self, size: Size) -> bool:
        """Whether the current region knows all the data sizes that a size follows from."""
        atoms = (atom for atom in unknowns_of([size]) if atom.is_data)
        return all(self._emitter.recall(atom) or self._emitter.recall(("holder", atom)) for atom in atoms)

    def _measure(self, tensor: Ssa, atom: Atom) -> Ssa:
        axis, size = next(pair for pair in enumerate(_shape(tensor)) if _sole_atom(pair[1]) == atom)
        operands = [tensor, self._recall(Polynomial.of(axis))]
        (measured,) = self._emitter.op("tensor.dim $0, $1 : $type0", operands, ["index"])
        offset = size - Extent(Polynomial.of(atom))
        return self._apply("arith.subi", measured, self.emit(offset)) if offset else measured

    def _recall(self, formula: Atom | Polynomial) -> Ssa:
        key = formula.key if isinstance(formula, Polynomial) else formula
        if (ssa := self._emitter.recall(key)) is None:
            ssa = self._sum(formula) if isinstance(formula, Polynomial) else self._atom(formula)
            self._emitter.remember(key, ssa)
        return ssa

    def _sum(self, polynomial: Polynomial) -> Ssa:
        plus, minus = polynomial.sides()
        if minus.terms and polynomial.constant is None:
            return self._apply("arith.subi", self._recall(plus), self._recall(minus))
        terms = []
        for monomial, factor in polynomial.terms.items() or [((), 0)]:
            factors = [*map(self._recall, monomial)]
            factors += [self._emitter.index(factor)] if factor != 1 or not monomial else []
            terms.append(reduce(lambda a, b: self._apply("arith.muli", a, b), factors))
        return reduce(lambda a, b: self._apply("arith.addi", a, b), terms)

    def _atom(self, atom: Atom) -> Ssa:
        if holder := self._emitter.recall(("holder", atom)):
            return self._measure(holder, atom)
        if atom.op == "dimension":
            return self._dimension(atom)
        if atom.is_data:
            raise ValueError(
                f"the data size {to_text(atom)} is used outside the graph, loop body or branch that made it; "
                "read it from the shape of a result, or pass it as an argument"
            )
        if atom.op == "constant":
            return self._float(atom.operands[0], atom.type)
        operands = [self._recall(operand) for operand in atom.operands]
        match atom.op:
            case "eq" | "ne" | "sge":
                return self._emitter.op(f"arith.cmpi {atom.op}, $operands : index", operands, ["i1"])[0]
            case "select":
                return self._apply("arith.select", *operands)
            case "broadcast":
                return reduce(lambda a, b: self._replace(a, 1, b), operands)
            case "floordiv":
                return self._apply("arith.floordivsi", operands[0], self._divisor(atom.operands[1]))
            case "convert":
                return self._convert(operands[0], atom.type)
            case "floor" | "ceil" | "trunc":
                return self._round(atom.op, operands[0])
        return self._apply((_FLOAT_OPS if atom.type.startswith("f") else _INTEGER_OPS)[atom.op], *operands)

    def _dimension(self, atom: Atom) -> Ssa:
        for argument in self._emitter.graph_arguments():
            if any(same(size, Extent(Polynomial.of(atom))) for size in _shape(argument)):
                return self._measure(argument, atom)
        raise ValueError(f"the size {to_text(atom)} is used outside the graph that has it; pass it as an argument")

    def _divisor(self, divisor: Polynomial) -> Ssa:
        if is_nonzero(divisor):
            return self._recall(divisor)
        message = f"a size is divided by {to_text(divisor)}, which is 0".replace("{", "(").replace("}", ")")
        self.admit(Condition(Atom("ne", (divisor, Polynomial.of(0)), "i1")), message)
        # Extents may be computed before the refusal.
        return self._replace(self._recall(divisor), 0, self._recall(Polynomial.of(1)))

    def _replace(self, index: Ssa, number: int, replacement: Ssa) -> Ssa:
        operands = [index, self._recall(Polynomial.of(number))]
        (is_number,) = self._emitter.op("arith.cmpi eq, $operands : index", operands, ["i1"])
        return self._apply("arith.select", is_number, replacement, index)

    def _convert(self, number: Ssa, type: str) -> Ssa:
        if number.type == "index":
            return self._cast("arith.sitofp", self._cast("arith.index_cast", number, "i64"), type)
        return self._cast("arith.extf" if type == "f64" else "arith.truncf", number, type)

    def _round(self, op: str, real: Ssa) -> Ssa:
        real = real if op == "trunc" else self._apply(f"math.{op}", real)
        # NaN and the infinities would convert to poison.
        for clamp, limit in (("arith.maxnumf", -MAX_SIZE), ("arith.minnumf", MAX_SIZE)):
            real = self._apply(clamp, real, self._float(limit, str(real.type)))
        return self._cast("arith.index_cast", self._cast("arith.fptosi", real, "i64"), "index")

    def _float(self, value: float, type: str) -> Ssa:
        return self._emitter.scalar(np.array(value, np.float32 if type == "f32" else np.float64))

    def _apply(self, op: str, *operands: Ssa) -> Ssa:
        return self._emitter.op(f"{op} $operands : $results", operands, [operands[-1].type])[0]

    def _cast(self, op: str, operand: Ssa, type: str) -> Ssa:
        return self._emitter.op(f"{op} $0 : $type0 to $results", [operand], [type])[0]


def _shape(value: Ssa) -> Shape:
    return () if isinstance(value.type, str) else value.type.shape


def _sole_atom(size: Size) -> Atom | None:
    """Returns the atom that a size is, but for a constant."""
    return (size.formula - size.formula.terms.get((), 0)).atom if isinstance(size, Extent) else None
