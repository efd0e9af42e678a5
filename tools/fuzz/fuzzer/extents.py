"""Extents that only a call decides.

An `Extent` is an integer that remembers its formula. Its value is that at the program's *typical* sizes, and decides
whether an op is worth adding. Arithmetic gives further extents, so the code that works out a static shape works out an
open one too. Two extents are equal only if their formulas are, as polynomials in sizes, quotients and minima:

    (n + 2) - 2 == n        n - n == 0, a plain integer        n != m, even if both are typically 4
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

# The coefficient of each product of factors.
Polynomial = dict[tuple[str, ...], int]
Sizes = Mapping[str, int]


class Extent(int):
    terms: Polynomial
    operation: str  # A key of OPERATIONS.
    operands: tuple[int, ...]

    def __repr__(self) -> str:
        return " + ".join("*".join([str(k)] * (k != 1 or not fs) + list(fs)) for fs, k in sorted(self.terms.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Extent) and self.terms == other.terms

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __deepcopy__(self, memo: dict[int, Any]) -> Extent:
        return self

    def __add__(self, other: int) -> int:
        return add(self, other)

    def __radd__(self, other: int) -> int:
        return add(other, self)

    def __sub__(self, other: int) -> int:
        return subtract(self, other)

    def __rsub__(self, other: int) -> int:
        return subtract(other, self)

    def __mul__(self, other: int) -> int:
        return multiply(self, other)

    def __rmul__(self, other: int) -> int:
        return multiply(other, self)

    def __floordiv__(self, other: int) -> int:
        return divide_down(self, other)


class Size(Extent):
    """An extent that the caller chooses. With `like`, it mostly equals that; if it `stretches`, it is otherwise 1."""

    like: int | None
    stretches: bool


def new_size(name: str, typical: int, like: int | None = None, stretches: bool = False) -> Size:
    size = Size(typical)
    size.terms, size.operands, size.like, size.stretches = {(name,): 1}, (), like, stretches
    return size


class DataSize(Size):
    """An extent that an op or a region takes from data. It is unlikely to exceed `estimate`."""

    estimate: int


def new_data_size(name: str, estimate: int) -> DataSize:
    size = DataSize(max(int(estimate), 1))
    size.terms, size.operands, size.like, size.stretches, size.estimate = {(name,): 1}, (), None, False, estimate
    return size


def depends_on_data(*extents: int) -> bool:
    return any(isinstance(size, DataSize) for n in extents for size in sizes_in(n))


def is_open(*extents: int) -> bool:
    return any(isinstance(n, Extent) for n in extents)


def sizes_in(n: int) -> Iterator[Size]:
    if isinstance(n, Size):
        yield n
    elif isinstance(n, Extent):
        for operand in n.operands:
            yield from sizes_in(operand)


def substitute(n: int, sizes: Sizes, estimates: bool = False) -> int:
    """Sizes that are not given stay open, unless `estimates` stand for those that depend on data."""
    if not isinstance(n, Extent):
        return n
    if isinstance(n, DataSize) and estimates:
        return max(substitute(n.estimate, sizes, estimates), 1)
    if isinstance(n, Size):
        return sizes.get(str(n), n)
    return OPERATIONS[n.operation](*(substitute(operand, sizes, estimates) for operand in n.operands))


def terms_of(n: int) -> Polynomial:
    return n.terms if isinstance(n, Extent) else {(): n}


def derive(operation: str, a: int, b: int, typical: int, terms: Mapping[tuple[str, ...], int]) -> int:
    terms = {factors: k for factors, k in terms.items() if k}
    if not any(terms):
        return typical
    for operand in (a, b):
        if isinstance(operand, Extent) and operand.terms == terms:
            return operand
    result = Extent(typical)
    result.terms, result.operation, result.operands = terms, operation, (a, b)
    return result


def opaque(operation: str, a: int, b: int, function: Callable[[int, int], int]) -> int:
    """A factor of its own."""
    if not is_open(a, b):
        return function(a, b)
    return derive(operation, a, b, function(int(a), int(b)), {(f"{operation}({a}, {b})",): 1})


def add(a: int, b: int) -> int:
    terms = Counter(terms_of(a))
    terms.update(terms_of(b))
    return derive("addi", a, b, int(a) + int(b), terms)


def subtract(a: int, b: int) -> int:
    terms = Counter(terms_of(a))
    terms.subtract(terms_of(b))
    return derive("subi", a, b, int(a) - int(b), terms)


def multiply(a: int, b: int) -> int:
    terms: Counter[tuple[str, ...]] = Counter()
    for left, j in terms_of(a).items():
        for right, k in terms_of(b).items():
            terms[tuple(sorted(left + right))] += j * k
    return derive("muli", a, b, int(a) * int(b), terms)


def divide_down(a: int, b: int) -> int:
    return a if b == 1 else opaque("floordivsi", a, b, operator.floordiv)


def divide_up(a: int, b: int) -> int:
    return a if b == 1 else opaque("ceildivsi", a, b, lambda m, n: -(-m // n))


def least(a: int, b: int) -> int:
    if not is_open(difference := a - b):
        return a if difference < 0 else b
    return opaque("minsi", a, b, min)


def greatest(a: int, b: int) -> int:
    if not is_open(difference := a - b):
        return a if difference > 0 else b
    return opaque("maxsi", a, b, max)


def stretches_to(a: int, b: int) -> bool:
    return a == 1 or a == b or (isinstance(a, Size) and a.stretches and a.like == b)


def broadcast(a: int, b: int) -> int:
    """The extent of the result, provided that the two broadcast."""
    if stretches_to(b, a):
        return a
    if stretches_to(a, b) or (is_open(a) and not is_open(b)):
        return b
    return opaque("broadcast", a, b, lambda m, n: n if m == 1 else m) if is_open(a) else a


def broadcast_shapes(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    result: tuple[int, ...] = (1,) * max(map(len, shapes))
    for shape in shapes:
        result = tuple(map(broadcast, result, (1,) * (len(result) - len(shape)) + shape))
    return result


# All but the last are ops of arith.
OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "floordivsi": divide_down,
    "ceildivsi": divide_up,
    "minsi": least,
    "maxsi": greatest,
    "broadcast": broadcast,
}
