"""Makes sizes of integers that a call computes."""

from __future__ import annotations

from collections.abc import Hashable

from . import syntax
from .emitter import Ssa
from .extents import Extent, Size, as_size, data_size, identity
from .polynomials import MAX_SIZE, Atom, Polynomial
from .sizes import admit, nonnegative, to_operand
from .tracing import current, to_index, type_of
from .value import Value


def to_size(value: Value | Size, at_most: Size | None = None, name: str | None = None) -> Size:
    """Returns an integer of rank 0 as an extent. The call fails if that is negative, or more than `at_most`.

    Memory is planned for `at_most`. Without it, the size has a capacity that grows as calls need, unless `bounds` gives
    one for `name`.
    """
    if at_most is not None and name is not None:
        raise ValueError("a size is bounded either by at_most or by the capacity that has its name; give only one")
    bound = None if at_most is None else nonnegative(as_size(at_most), "at_most")
    if not isinstance(value, Value):
        size = nonnegative(as_size(value))
        if bound is not None:
            admit(size <= bound, "the size {} must be at most {}", size, bound)
        return size
    if value.ndim or value.dtype.kind not in "iu":
        raise TypeError(f"a size must be an integer of rank 0, not {type_of(value)}")
    return shared_size(("size", value._ssa.name, value.dtype, identity(bound), name), value, bound, name)


def number_of(index: Ssa, low: int = -(2**63), high: int = 2**63) -> Size:
    """Lets an `index` that is no size take part in formulas, in which it may cancel, as in `(i + 4) - i`."""
    atom = Atom("number", (index.name.replace("%", "number"),), low=low, high=high)
    current().remember(atom, index)
    return Extent(Polynomial.of(atom))


def shared_size(key: Hashable, value: Value, at_most: Size | None, name: str | None = None) -> Size:
    """Makes only one size for each key, since each costs a capacity, and two are never known to be equal."""
    emitter = current()
    if (extent := emitter.recall(key)) is None:
        operands = [to_index(value)]
        if at_most is not None:
            operands.append(to_operand(at_most))
        elif name is not None:
            operands += emitter.op(f"exg.capacity {syntax.string(name)}", results=["index"])
        (extent,) = emitter.op(f"exg.extent $0{syntax.flag(' at_most $1', len(operands) > 1)}", operands, ["index"])
        emitter.remember(key, extent)
    size = data_size(extent.name, MAX_SIZE if at_most is None else at_most)
    emitter.remember(size.formula.atom, extent)
    return size
