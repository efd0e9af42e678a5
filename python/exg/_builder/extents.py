"""The numbers that follow from open dimensions: integers, conditions and floats.

A *data size*, such as the length of `x[mask]`, is like a dimension, except that it is known only within the region that
makes it.

They compute as Python's numbers do, and a result that is the same at all sizes is a plain one. So a comparison gives a
`bool` or a `Condition`, and nothing is ever guessed: to ask for the truth or the value of one raises `OpenSizeError`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar

import numpy as np

from .._types import DType, to_items
from . import polynomials
from .formulas import Dimension, as_fraction, find_unknowns, to_text
from .polynomials import MAX_SIZE, Atom, Polynomial, is_nonnegative, is_nonzero

Formula = TypeVar("Formula", Atom, Polynomial)


class OpenSizeError(TypeError):
    """Something needs a number now that only a call will give. `is_question` if only its truth was asked for.

    To fix the `dimensions` of the inputs would give that number, unless it `depends_on_data`.
    """

    def __init__(self, message: str, numbers: Sequence[object], is_question: bool) -> None:
        self.dimensions = dimensions_of(numbers)
        self.depends_on_data = depends_on_data(numbers)
        self.is_question = is_question
        super().__init__(message)


class Symbol(Generic[Formula]):
    # Makes NumPy's scalars defer to the operators here.
    __array_ufunc__ = None

    def __init__(self, formula: Formula) -> None:
        self.formula: Formula = formula

    def __bool__(self) -> bool:
        message = (
            f"the truth of {self} is known only at run time; use ops.cond, ops.where, ops.min_size or ops.max_size"
        )
        raise OpenSizeError(message, [self], is_question=True)

    def __index__(self) -> NoReturn:
        remedy = "it depends on data, so pad to a fixed size" if depends_on_data([self]) else "give it a fixed size"
        message = f"{self} is known only at run time, but a Python number is needed here; {remedy}"
        raise OpenSizeError(message, [self], is_question=False)

    __int__ = __float__ = __index__

    def __hash__(self) -> int:
        return hash(self.formula.key)

    def __repr__(self) -> str:
        return to_text(self.formula)


def _operators(op: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    """Returns the methods for an arithmetic operator and for its reflection."""
    return lambda self, other: _calculate(op, self, other), lambda self, other: _calculate(op, other, self)


class Extent(Symbol[Polynomial]):
    """An integer that follows from open dimensions, such as the size of one. Its comparisons give a `Truth`."""

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("sub")
    __mul__, __rmul__ = _operators("mul")
    __floordiv__, __rfloordiv__ = _operators("floordiv")
    __mod__, __rmod__ = _operators("mod")
    __truediv__, __rtruediv__ = _operators("div")
    __pow__, __rpow__ = _operators("pow")
    __hash__ = Symbol.__hash__

    def __neg__(self) -> Extent:
        return Extent(-self.formula)

    def __abs__(self) -> Size:
        return at_least(max_size(self, -self), 0)

    def __pos__(self) -> Extent:
        return self

    __floor__ = __ceil__ = __trunc__ = __pos__

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __eq__(self, other: object) -> Any:
        is_same = isinstance(other, Extent) and self.formula.key == other.formula.key
        return is_same or _compare(self, other, _is_zero)

    def __ne__(self, other: object) -> Any:
        return _compare(self, other, lambda difference: negate(_is_zero(difference)))

    def __ge__(self, other: object) -> Any:
        return _compare(self, other, _is_nonnegative)

    def __gt__(self, other: object) -> Any:
        return _compare(self, other, lambda difference: _is_nonnegative(difference - 1))

    def __le__(self, other: object) -> Any:
        return _compare(self, other, lambda difference: _is_nonnegative(-difference))

    def __lt__(self, other: object) -> Any:
        return _compare(self, other, lambda difference: _is_nonnegative(-difference - 1))


class Condition(Symbol[Atom]):
    """A comparison of extents that holds at some sizes."""

    def __and__(self, other: Truth) -> Any:
        return self._join("and", other)

    def __or__(self, other: Truth) -> Any:
        return self._join("or", other)

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> Truth:
        op, (left, right) = self.formula.op, self.formula.operands
        if op in ("and", "or"):
            first, second = ~Condition(left), ~Condition(right)
            return first | second if op == "and" else first & second
        if op == "sge":
            return _is_nonnegative(right - left - 1)
        return Condition(Atom("ne" if op == "eq" else "eq", (left, right), "i1"))

    def _join(self, op: str, other: Any) -> Any:
        if isinstance(other, bool | np.bool_):
            return self if other == (op == "and") else bool(other)
        if not isinstance(other, Condition):
            return NotImplemented
        return self if same(self, other) else Condition(Atom(op, (self.formula, other.formula), "i1"))


class Real(Symbol[Atom]):
    """A float that follows from open dimensions. `math.floor`, `math.ceil` and `math.trunc` make an extent of it."""

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("sub")
    __mul__, __rmul__ = _operators("mul")
    __truediv__, __rtruediv__ = _operators("div")
    __pow__, __rpow__ = _operators("pow")
    __hash__ = Symbol.__hash__

    @property
    def dtype(self) -> DType:
        return np.dtype(np.float32 if self.formula.type == "f32" else np.float64)

    def __neg__(self) -> Any:
        return self * -1

    def __floor__(self) -> Size:
        return self._round("floor", operator.floordiv)

    def __ceil__(self) -> Size:
        return self._round("ceil", ceil_divide)

    def __trunc__(self) -> Size:
        return self._round("trunc", truncating_divide)

    def _round(self, op: str, divide: Callable[[Size, Size], Size]) -> Size:
        if fraction := as_fraction(self.formula):
            return divide(_from_polynomial(fraction[0]), fraction[1])
        low = 0 if self.formula.low >= 0 else -MAX_SIZE
        return _from_polynomial(
            Polynomial.of(Atom("floor" if op == "trunc" and not low else op, (self.formula,), low=low))
        )

    def _order(self, other: object) -> Any:
        return self.__index__() if isinstance(other, _NUMBERS) else NotImplemented

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _order


Size: TypeAlias = int | Extent
Shape: TypeAlias = tuple[Size, ...]
Truth: TypeAlias = bool | Condition

_INTEGERS = (int, np.integer, Extent)
_NUMBERS = (*_INTEGERS, float, np.floating, Real)


def extent_of(dimension: Dimension, least: int = 0) -> Extent:
    return Extent(Polynomial.of(Atom("dimension", (dimension,), low=least, high=MAX_SIZE)))


def data_size(name: str, most: Size = MAX_SIZE) -> Extent:
    """Returns the data size that is called after the name of an SSA value."""
    # Types spell it as a `?`, so its bounds must not show it to be 0.
    high = min(max(bounds(most)[1], 1), MAX_SIZE)
    return Extent(Polynomial.of(Atom("data", (name.replace("%", "size"),), low=0, high=high)))


def unknowns_of(numbers: Iterable[object]) -> list[Atom]:
    """Returns the dimensions and the data sizes that some numbers follow from."""
    return find_unknowns(*(number.formula for number in numbers if isinstance(number, Symbol)))


def dimensions_of(numbers: Iterable[object]) -> list[Dimension]:
    return [atom.operands[0] for atom in unknowns_of(numbers) if atom.op == "dimension"]


def depends_on_data(numbers: Iterable[object]) -> bool:
    return any(atom.is_data for atom in unknowns_of(numbers))


def as_size(size: Any) -> Size:
    return size if isinstance(size, Extent) else operator.index(size)


def as_sizes(sizes: object) -> Shape:
    return tuple(map(as_size, to_items(sizes)))


def fixed(sizes: Iterable[Size]) -> tuple[int, ...]:
    """Returns sizes that must not be open. The error names the dimensions of them all."""
    shape = tuple(sizes)
    if is_open(shape):
        cause = "depend on data" if depends_on_data(shape) else "are known only at run time"
        raise OpenSizeError(f"the sizes {shape} must be fixed here, but {cause}", shape, is_question=False)
    return tuple(map(int, shape))


def is_open(sizes: Iterable[object]) -> bool:
    return any(isinstance(size, Symbol) for size in sizes)


def identity(item: object) -> Hashable:
    """Returns what two numbers, or two shapes, share if they are written alike."""
    if isinstance(item, tuple | list):
        return tuple(map(identity, item))
    return item.formula.key if isinstance(item, Symbol) else item


def same(first: object, second: object) -> bool:
    """Whether two numbers or shapes are equal at all sizes, as far as their form shows."""
    return bool(identity(first) == identity(second))


def may_be_equal(first: Sequence[Size], second: Sequence[Size]) -> bool:
    return len(first) == len(second) and not any((a == b) is False for a, b in zip(first, second, strict=True))


def bounds(size: Size) -> tuple[int, int]:
    polynomial = _to_polynomial(size)
    return polynomial.low, polynomial.high


def at_least(size: Size, low: int) -> Size:
    """Notes of a size what has been made sure of."""
    return Extent(size.formula.within(low, MAX_SIZE)) if isinstance(size, Extent) else size


def min_size(*sizes: Size) -> Size:
    """The smallest of some sizes, which may be open."""
    return _from_polynomial(reduce(polynomials.minimum, map(_to_polynomial, sizes)))


def max_size(*sizes: Size) -> Size:
    """The largest of some sizes, which may be open."""
    return _from_polynomial(reduce(polynomials.maximum, map(_to_polynomial, sizes)))


def product(sizes: Iterable[Size]) -> Size:
    return reduce(operator.mul, sizes, 1)


def ceil_divide(a: Size, b: Size) -> Size:
    return (a + b - 1) // b if isinstance(b, int) and b > 0 else -(-a // b)


def truncating_divide(a: Size, b: Size) -> Size:
    is_positive = ((a >= 0) & (b >= 0)) | ((a <= 0) & (b <= 0))
    return select(is_positive, a // b, -(-a // b))


def select(condition: Truth, a: Size, b: Size) -> Size:
    if not isinstance(condition, Condition) or same(a, b):
        return a if condition is True else b
    x, y = _to_polynomial(a), _to_polynomial(b)
    atom = Atom("select", (condition.formula, x, y), low=min(x.low, y.low), high=max(x.high, y.high))
    return _from_polynomial(Polynomial.of(atom))


def broadcast(a: Size, b: Size) -> Size:
    """Returns the size to which two broadcast, provided that they do."""
    if same(a, b) or same(b, 1):
        return a
    if same(a, 1) or isinstance(a, int) or isinstance(b, int):
        return a if isinstance(a, int) and a != 1 else b
    for whole, part in ((a, b), (b, a)):
        # A size that is cut to 2 or more is 1 only if it was so before.
        if (whole != 1) is True or (part.formula.high > 1 and same(part, min_size(whole, part.formula.high))):
            return whole
    parts = {part.key: part for size in (a, b) for part in _broadcast_parts(size.formula)}
    low, high = min(a.formula.low, b.formula.low), max(a.formula.high, b.formula.high)
    return Extent(Polynomial.of(Atom("broadcast", tuple(parts[key] for key in sorted(parts)), low=low, high=high)))


def negate(truth: Truth) -> Truth:
    return ~truth if isinstance(truth, Condition) else not truth


def all_of(truths: Iterable[Truth]) -> Truth:
    return reduce(operator.and_, truths, True)


def to_real(number: Any, dtype: Any = np.float64) -> Any:
    """Converts any number to float32 or float64."""
    return Real(_to_float_atom(number, np.dtype(dtype))) if isinstance(number, Symbol) else np.dtype(dtype).type(number)


def apply_real(op: str, *operands: Any) -> Real:
    """Computes in the type of the floats among the operands."""
    dtype = next((x.dtype for x in operands if isinstance(x, Real | np.floating)), np.dtype(np.float64))
    atoms = [_to_float_atom(operand, dtype) for operand in operands]
    is_signed = op == "sub" or any(atom.low < 0 for atom in atoms[: 1 if op == "pow" else None])
    return Real(Atom(op, tuple(atoms), atoms[0].type, low=-MAX_SIZE if is_signed else 0))


def _to_float_atom(number: Any, dtype: DType) -> Atom:
    """Of the bounds of a float, only the sign of `low` is kept up."""
    type = f"f{8 * dtype.itemsize}"
    if not isinstance(number, Symbol):
        return Atom("constant", (float(dtype.type(number)),), type, low=0 if number >= 0 else -MAX_SIZE)
    formula = number.formula
    return formula if getattr(formula, "type", None) == type else Atom("convert", (formula,), type, low=formula.low)


def _calculate(op: str, a: Any, b: Any) -> Any:
    if not (isinstance(a, _NUMBERS) and isinstance(b, _NUMBERS)):
        return NotImplemented
    are_integers = isinstance(a, _INTEGERS) and isinstance(b, _INTEGERS)
    if op == "pow" and are_integers and not isinstance(b, Extent) and b >= 0:
        return product([as_size(a)] * int(b))
    if op in ("div", "pow") or not are_integers:
        return NotImplemented if op in ("floordiv", "mod") else apply_real(op, a, b)
    x, y = _to_polynomial(a), _to_polynomial(b)
    if op not in ("floordiv", "mod"):
        return _from_polynomial(getattr(operator, op)(x, y))
    if y.constant == 0:
        raise ZeroDivisionError(f"{a} is divided by zero")
    quotient = polynomials.floor_divide(x, y)
    if op == "floordiv":
        return _from_polynomial(quotient)
    remainder = x - quotient * y
    return _from_polynomial(remainder.within(0, y.high - 1) if y.low >= 0 else remainder)


def _compare(a: Extent, b: Any, test: Callable[[Polynomial], Truth]) -> Any:
    if isinstance(b, float | np.floating):
        numerator, denominator = min(max(float(b), -(2.0**64)), 2.0**64).as_integer_ratio()
        return test(a.formula * denominator - numerator)
    return test(a.formula - _to_polynomial(b)) if isinstance(b, _INTEGERS) else NotImplemented


def _is_nonnegative(p: Polynomial) -> Truth:
    if is_nonnegative(p):
        return True
    return not is_nonnegative(-p - 1) and Condition(Atom("sge", p.sides(), "i1"))


def _is_zero(p: Polynomial) -> Truth:
    if p.constant is not None:
        return p.constant == 0
    if is_nonzero(p):
        return False
    sides = sorted(p.sides(), key=lambda side: (side.constant is not None, side.key))
    return (is_nonnegative(p) and is_nonnegative(-p)) or Condition(Atom("eq", tuple(sides), "i1"))


def _broadcast_parts(p: Polynomial) -> tuple[Polynomial, ...]:
    return p.atom.operands if p.atom and p.atom.op == "broadcast" else (p,)


def _to_polynomial(size: Any) -> Polynomial:
    return size.formula if isinstance(size, Extent) else Polynomial.of(operator.index(size))


def _from_polynomial(p: Polynomial) -> Size:
    return p.low if p.low == p.high else Extent(p)
