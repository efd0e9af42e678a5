"""Integers that a call reads from data, and the sizes that they become.

Such an integer is *unsettled*: it may be negative, and nothing bounds it. It takes part in formulas, where sums and
products wrap as those of int64 do, so `4 * (i + 1) - 4 * i` is 4, and a list keeps the elements that are known. But it
is in no shape until it is *settled*, by one `exg.extent` for each formula.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from .._builder.data_sizes import number_of, shared_size
from .._builder.dtypes import INT64
from .._builder.elementwise import maximum
from .._builder.extents import Extent, Size, as_size, fixed, max_size, product, same, unknowns_of
from .._builder.polynomials import Atom, Polynomial
from .._builder.sizes import admit, list_sizes, to_operand
from .._builder.tracing import current, to_value
from .._builder.value import Value

ANY = -(2**63), 2**63 - 1


def parts_of(number: object) -> list[Extent]:
    """Returns the unsettled integers that a formula follows from."""
    return [Extent(Polynomial.of(atom)) for atom in unknowns_of([number]) if atom.op == "number"]


def is_unsettled(number: object) -> bool:
    return bool(parts_of(number))


def read(tensor: Value, position: int, bounds: tuple[int, int] = ANY) -> Size:
    """Returns the element at a row-major position. It can be used wherever the tensor can."""
    emitter, source = current(), tensor._ssa
    with emitter.inside(source.region):
        if (index := emitter.recall(key := ("element", source.name, tensor.dtype, position))) is None:
            place = np.unravel_index(position, fixed(tensor.shape))
            operands = [tensor.astype(INT64)._ssa]
            subscripts = list_sizes([emitter.index(int(number)) for number in place], operands)
            element = emitter.op(f"tensor.extract $0{subscripts} : $type0", operands, ["i64"])
            (index,) = emitter.op("arith.index_cast $0 : i64 to index", element, ["index"])
            emitter.remember(key, index)
        low, high = max(bounds[0], ANY[0]), min(bounds[1], ANY[1])
        return low if low == high else number_of(index, low, high)


def to_count(number: Size, at_most: Size | None = None) -> Size:
    """Returns a number, or 0 in place of a negative one, as a size. The call fails if that exceeds `at_most`."""
    if isinstance(number, Extent) and not is_settled_as_count(number):
        # All sizes that follow from a loop's counter then share one capacity.
        number = _substitute(number, lambda atom: atom.low >= 0) if at_most is None else number
    if isinstance(number, int) or not is_unsettled(number):
        return max_size(number, 0)
    factor = math.gcd(*number.formula.terms.values())
    return factor * _settle(as_size(number // factor), at_most)


def to_size(number: Size, at_most: Size | None = None) -> Size:
    """Like `to_count`, but the call fails if the number is negative."""
    if isinstance(number, int) or not is_unsettled(number):
        return number
    if same(at_most, 0):
        admit(number == 0, "a size must be 0, but is {}", number)
        return 0
    admit(number >= 0, "a size must be at least 0, but is {}", number)
    if (atom := number.formula.atom) and atom.low < 0:
        current().remember(("is size", atom), to_operand(number))
    return to_count(number, at_most)


def is_settled_as_count(number: Size) -> bool:
    """Whether `to_count` has a size for a number already."""
    return isinstance(number, Extent) and current().recall(("count", number.formula.key)) is not None


def with_known_sizes(number: Size) -> Size:
    """Puts in their sizes for the integers that `to_size` has taken."""
    if not isinstance(number, Extent) or not is_unsettled(number):
        return number
    return _substitute(number, lambda atom: current().recall(("is size", atom)) is not None)


def _substitute(number: Extent, is_count: Callable[[Atom], bool]) -> Size:
    """Settles those atoms of a number that are sure to be at least 0."""

    def of_atom(atom: Atom) -> Size:
        part = Extent(Polynomial.of(atom))
        return _settle(part, None) if is_unsettled(part) and is_count(atom) else part

    if not any(is_count(atom) for monomial in number.formula.terms for atom in monomial):
        return number
    return sum(factor * product(map(of_atom, monomial)) for monomial, factor in number.formula.terms.items())


def _settle(number: Size, at_most: Size | None) -> Size:
    assert isinstance(number, Extent)
    value = to_value(number)
    return shared_size(("count", number.formula.key), maximum(value, 0) if number.formula.low < 0 else value, at_most)
