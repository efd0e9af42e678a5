"""Reads atoms and polynomials: as text, for their unknowns, and for the fractions that floats stand for."""

from __future__ import annotations

from typing import NamedTuple

from .polynomials import Atom, Polynomial

_INFIXES = {
    "add": "+", "and": "&", "div": "/", "eq": "==", "floordiv": "//", "mul": "*", "ne": "!=", "or": "|", "pow": "**",
    "sge": ">=", "sub": "-",
}  # fmt: skip
# Text leaves out what nests deeper.
_MAX_TEXT_DEPTH = 4
# A float with a larger denominator is a rounded one, such as 0.1.
_MAX_DENOMINATOR = 256


class Dimension(NamedTuple):
    """An open dimension of an entry point's inputs. Only one without a name has a `place`: its input and its axis."""

    label: str
    place: tuple[int, ...] = ()


def find_unknowns(*formulas: Atom | Polynomial) -> list[Atom]:
    """Returns the dimensions and the data sizes that some formulas follow from."""
    pending: list[object] = list(formulas)
    seen: set[Atom] = set()
    while pending:
        formula = pending.pop()
        if isinstance(formula, Polynomial):
            pending += [atom for monomial in formula.terms for atom in monomial]
        elif isinstance(formula, Atom) and formula not in seen:
            seen.add(formula)
            pending += formula.operands
    unknowns = (atom for atom in seen if atom.op == "dimension" or atom.is_data)
    return sorted(unknowns, key=lambda atom: (atom.op, atom.operands))


def to_text(formula: Atom | Polynomial, depth: int = _MAX_TEXT_DEPTH) -> str:
    if isinstance(formula, Polynomial):
        return _sum_text(formula, depth) if formula.atom is None else to_text(formula.atom, depth)
    if formula.op in ("dimension", "constant") or formula.is_data:
        return str(getattr(formula.operands[0], "label", formula.operands[0]))
    if not depth:
        return "..."
    operands = [to_text(operand, depth - 1) for operand in formula.operands]
    if formula.op in _INFIXES:
        return f" {_INFIXES[formula.op]} ".join(map(_group, operands))
    return operands[0] if formula.op == "convert" else f"{formula.op}({', '.join(operands)})"


def _sum_text(polynomial: Polynomial, depth: int) -> str:
    terms = []
    for monomial, factor in polynomial.terms.items():
        parts = [str(abs(factor))] * (abs(factor) != 1 or not monomial) + sorted(to_text(x, depth) for x in monomial)
        terms.append((not monomial, factor < 0, " * ".join(map(_group, parts)) if len(parts) > 1 else parts[0]))
    text = " ".join(f"{'-' if is_negative else '+'} {term}" for _, is_negative, term in sorted(terms))
    return f"-{text[2:]}" if text.startswith("-") else text[2:] or "0"


def _group(text: str) -> str:
    return f"({text})" if " " in text else text


def as_fraction(real: Atom) -> tuple[Polynomial, int] | None:
    """Returns a numerator and a denominator that round to the same integers as a float does, if there are such.

    This holds while the numerator fits the float's mantissa. Beyond that, the fraction is the more exact.
    """
    if real.op != "div":
        return _as_exact_fraction(real)
    dividend, divisor = map(_as_exact_fraction, real.operands)
    if dividend is None or divisor is None or (factor := divisor[0].constant or 0) <= 0:
        return None
    return dividend[0] * divisor[1], dividend[1] * factor


def _as_exact_fraction(real: Atom | Polynomial) -> tuple[Polynomial, int] | None:
    """Follows the operations that do not round, as their denominators are powers of two."""
    if isinstance(real, Polynomial):
        return real, 1
    if real.op == "constant":
        if not abs(real.operands[0]) < 2**63:
            return None
        numerator, denominator = real.operands[0].as_integer_ratio()
        return (Polynomial.of(numerator), denominator) if denominator <= _MAX_DENOMINATOR else None
    if real.op == "convert":
        return _as_exact_fraction(real.operands[0])
    if real.op == "div":
        fraction = as_fraction(real)
        return fraction if fraction and fraction[1].bit_count() == 1 else None
    if real.op not in ("add", "sub", "mul"):
        return None
    left, right = map(_as_exact_fraction, real.operands)
    if left is None or right is None:
        return None
    (a, b), (c, d) = left, right
    return a * c if real.op == "mul" else a * d + c * (b if real.op == "add" else -b), b * d
