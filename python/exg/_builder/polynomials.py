"""Integers that follow from open dimensions, in a form in which most equal ones look alike.

A *polynomial* has integer coefficients. Its variables are *atoms*: dimensions, sizes that depend on data, and the
results of operations that are no sums or products. Each such operation first moves all that it can out of its atom, and
a maximum is written as a minimum. So the lengths of `x[1:]` and `x[:-1]` are both `n - min(n, 1)`, and halving twice is
`n // 4`.

Both have bounds, which are no part of their identity. They start from the dimensions, and narrow as more is learnt.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeAlias

# No tensor is this long, so a slice up to the largest integer takes a whole axis.
MAX_SIZE = 2**62
# How many atoms a proof may take apart, one after the other.
_MAX_PROOF_DEPTH = 3
# The work grows with that power of the terms, so a longer sum, as of many joined tensors, has only one taken apart.
_MAX_PROOF_TERMS = 8


@dataclass(frozen=True, order=True)
class Atom:
    """An operation. Its `type` is MLIR's: conditions and floats are atoms too, though never those of a polynomial."""

    op: str = field(compare=False)
    operands: tuple[Any, ...] = field(default=(), compare=False)
    type: str = field(default="index", compare=False)
    low: int = field(default=-(2**63), compare=False)
    high: int = field(default=2**63, compare=False)
    # A digest of the structure, whose text would double with each operation that uses a part twice.
    key: str = field(init=False)

    def __post_init__(self) -> None:
        parts = [getattr(operand, "key", operand) for operand in self.operands]
        object.__setattr__(self, "key", _digest((self.op, self.type, parts)))

    @property
    def is_data(self) -> bool:
        """Whether a call computes it from data: as a size, or as any number."""
        return self.op in ("data", "number")


# A product of atoms, in order.
Monomial: TypeAlias = tuple[Atom, ...]


class Polynomial:
    def __init__(self, terms: Mapping[Monomial, int], low: int | None = None, high: int | None = None) -> None:
        # The leading term comes first, and the constant last.
        order = sorted(terms, key=lambda monomial: (len(monomial), monomial), reverse=True)
        self.terms = {monomial: terms[monomial] for monomial in order if terms[monomial]}
        ranges = [_bound_term(*term) for term in self.terms.items()]
        self.low, self.high = sum(least for least, _ in ranges), sum(most for _, most in ranges)
        self.low = self.low if low is None else max(self.low, low)
        self.high = self.high if high is None else min(self.high, high)

    @staticmethod
    def of(value: Atom | int) -> Polynomial:
        return Polynomial({(value,): 1} if isinstance(value, Atom) else {(): value})

    @cached_property
    def key(self) -> str:
        return _digest([([atom.key for atom in monomial], factor) for monomial, factor in self.terms.items()])

    @property
    def constant(self) -> int | None:
        return None if any(self.terms) else self.terms.get((), 0)

    @property
    def atom(self) -> Atom | None:
        """The atom that is all of the polynomial, if there is one."""
        return next((atom for atom, factor in self.linear_terms() if factor == len(self.terms) == 1), None)

    def linear_terms(self) -> Iterator[tuple[Atom, int]]:
        return ((monomial[0], factor) for monomial, factor in self.terms.items() if len(monomial) == 1)

    def within(self, low: int | None = None, high: int | None = None) -> Polynomial:
        """Returns the same number, known to lie within these bounds too."""
        least = self.low if low is None else max(low, self.low)
        most = self.high if high is None else min(high, self.high)
        return self if (least, most) == (self.low, self.high) else Polynomial(self.terms, least, most)

    def sides(self) -> tuple[Polynomial, Polynomial]:
        """Returns two polynomials with positive coefficients whose difference this is."""
        return (
            Polynomial({monomial: factor for monomial, factor in self.terms.items() if factor > 0}),
            Polynomial({monomial: -factor for monomial, factor in self.terms.items() if factor < 0}),
        )

    def __add__(self, other: Polynomial | int) -> Polynomial:
        other, terms = _lift(other), Counter(self.terms)
        terms.update(other.terms)
        return Polynomial(terms, self.low + other.low, self.high + other.high)

    def __neg__(self) -> Polynomial:
        return self * -1

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        other = _lift(other)
        terms: Counter[Monomial] = Counter()
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                terms[tuple(sorted(left + right))] += a * b
        return Polynomial(terms, *_bound_product((self.low, self.high), (other.low, other.high)))


def is_nonnegative(p: Polynomial, depth: int = _MAX_PROOF_DEPTH) -> bool:
    """Tries to prove `p >= 0`, by putting the operands of minima and quotients in their place."""
    if p.low >= 0 or p.high < 0 or not depth:
        return p.low >= 0
    if len(p.terms) > _MAX_PROOF_TERMS:
        depth = 1
    for atom, factor in p.linear_terms():
        if atom.op == "min":
            cases = (is_nonnegative(_without(p, atom) + operand * factor, depth - 1) for operand in atom.operands)
            if all(cases) if factor > 0 else any(cases):
                return True
        elif atom.op == "floordiv" and (divisor := atom.operands[1].constant):
            multiple = atom.operands[0] - (divisor - 1 if factor > 0 else 0)
            if is_nonnegative(_without(p, atom) * divisor + multiple * factor + (divisor - 1), depth - 1):
                return True
    return False


def is_nonzero(p: Polynomial) -> bool:
    """Tries to prove `p != 0`."""
    step = math.gcd(*(factor for monomial, factor in p.terms.items() if monomial))
    return bool(step and p.terms.get((), 0) % step) or is_nonnegative(p - 1) or is_nonnegative(-p - 1)


def minimum(a: Polynomial, b: Polynomial) -> Polynomial:
    if is_nonnegative(b - a):
        return a
    if is_nonnegative(a - b):
        return b
    left, right = (a - b).sides()
    # Slices of slices would otherwise nest: min(x, min(x, y) + k) is min(x, y + k).
    for x, other in ((left, right), (right, left)):
        shift = other.terms.get((), 0)
        inner = (other - shift).atom
        if inner and inner.op == "min" and x.key in (keys := [operand.key for operand in inner.operands]):
            return a - left + minimum(x, inner.operands[1 - keys.index(x.key)] + shift)
    operands = sorted((left, right), key=lambda side: (side.constant is not None, side.key))
    atom = Atom("min", tuple(operands), low=min(left.low, right.low), high=min(left.high, right.high))
    return (a - left + Polynomial.of(atom)).within(min(a.low, b.low), min(a.high, b.high))


def maximum(a: Polynomial, b: Polynomial) -> Polynomial:
    if is_nonnegative(a - b):
        return a
    return (a + b - minimum(a, b)).within(max(a.low, b.low), max(a.high, b.high))


def floor_divide(a: Polynomial, b: Polynomial) -> Polynomial:
    """Where `b` turns out to be 0, the result means nothing."""
    if (divisor := b.constant) is not None:
        if divisor < 0:
            return floor_divide(-a, -b)
        return _divide_by_constant(a, divisor).within(a.low // divisor, a.high // divisor)
    content = math.gcd(*b.terms.values())
    primitive = Polynomial({monomial: factor // content for monomial, factor in b.terms.items()})
    if (quotient := _divide_exactly(a, primitive)) is not None:
        return _divide_by_constant(quotient, content)
    most = max(-a.low, a.high)
    return Polynomial.of(Atom("floordiv", (a, b), low=0 if min(a.low, b.low) >= 0 else -most, high=most))


def _divide_by_constant(a: Polynomial, divisor: int) -> Polynomial:
    factors = [factor for monomial, factor in a.terms.items() if monomial and factor % divisor]
    # Each quotient can also be written by that of the negative. Take the one with the smaller leading coefficient.
    if factors and (2 * (factors[0] % divisor), 0) > (divisor, factors[0]):
        return -_divide_by_constant(-a + (divisor - 1), divisor)
    whole = Polynomial({monomial: factor // divisor for monomial, factor in a.terms.items()})
    rest = Polynomial({monomial: factor % divisor for monomial, factor in a.terms.items()})
    if rest.low // divisor == rest.high // divisor:
        return whole + rest.low // divisor
    if (common := math.gcd(divisor, *factors)) > 1:
        reduced = Polynomial({monomial: factor // common for monomial, factor in rest.terms.items()})
        return whole + _divide_by_constant(reduced, divisor // common)
    for atom, factor in rest.linear_terms():
        if atom.op == "floordiv" and factor == 1 and (inner := atom.operands[1].constant):
            return whole + _divide_by_constant(atom.operands[0] + _without(rest, atom) * inner, inner * divisor)
    atom = Atom("floordiv", (rest, Polynomial.of(divisor)), low=rest.low // divisor, high=rest.high // divisor)
    return whole + Polynomial.of(atom)


def _divide_exactly(a: Polynomial, b: Polynomial) -> Polynomial | None:
    """Long division, which gives None if it leaves a remainder."""
    quotient, (leading, divisor) = Polynomial({}), next(iter(b.terms.items()))
    while a.terms:
        monomial, factor = next(iter(a.terms.items()))
        if factor % divisor or Counter(leading) - Counter(monomial):
            return None
        term = Polynomial({tuple((Counter(monomial) - Counter(leading)).elements()): factor // divisor})
        quotient, a = quotient + term, a - term * b
    return quotient


def _without(p: Polynomial, atom: Atom) -> Polynomial:
    return Polynomial({**p.terms, (atom,): 0})


def _lift(value: Polynomial | int) -> Polynomial:
    return value if isinstance(value, Polynomial) else Polynomial.of(value)


def _bound_term(monomial: Monomial, factor: int) -> tuple[int, int]:
    bounds = factor, factor
    for atom in monomial:
        bounds = _bound_product(bounds, (atom.low, atom.high))
    return bounds


def _bound_product(first: tuple[int, int], second: tuple[int, int]) -> tuple[int, int]:
    corners = [a * b for a in first for b in second]
    return min(corners), max(corners)


def _digest(structure: object) -> str:
    return blake2b(ascii(structure).encode(), digest_size=16).hexdigest()
