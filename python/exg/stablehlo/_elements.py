"""Scalars that know their signedness, and the ops of arith, math and complex on them."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from .._builder.emitter import Ssa
from .._builder.tracing import current
from .._types import Array, DType, to_mlir_element

BOOL = np.dtype(np.bool_)
INT64 = np.dtype(np.int64)
FLOAT32 = np.dtype(np.float32)


class Element(NamedTuple):
    ssa: Ssa
    dtype: DType
    # The value of an integer that is a constant.
    number: int | None = None

    @property
    def bits(self) -> int:
        return 8 * self.dtype.itemsize


# A Python number takes the type of the element beside it.
Operand: TypeAlias = Element | float


def constant(number: complex | Array, dtype: DType) -> Element:
    """An integer wraps, so -1 is all ones in any type."""
    value = np.asarray(number).astype(dtype)
    if dtype.kind == "c":
        return make_complex(*(constant(part, part_type(dtype)) for part in (value.real, value.imag)))
    emitter, key = current(), (dtype, value.tobytes())
    if (ssa := emitter.recall(key)) is None:
        emitter.remember(key, ssa := emitter.scalar(value))
    return Element(ssa, dtype, int(value) if dtype.kind in "iu" else None)


def apply(op: str, *operands: Operand) -> Element:
    """Appends an op whose operands and result have one type."""
    elements = _lift(*operands)
    return _emit(f"{op} $operands : $type0", elements, elements[0].dtype)


def cast(op: str, x: Element, dtype: DType) -> Element:
    return _emit(f"{op} $0 : $type0 to $results", [x], dtype)


def holds(predicate: str, a: Operand, b: Operand) -> Element:
    """Compares by a predicate of `arith.cmpi` or `arith.cmpf`."""
    elements = _lift(a, b)
    op = "arith.cmpi" if elements[0].dtype.kind in "biu" else "arith.cmpf"
    return _emit(f"{op} {predicate}, $operands : $type0", elements, BOOL)


def select(condition: Element, a: Operand, b: Operand) -> Element:
    elements = _lift(a, b)
    return _emit("arith.select $operands : $results", [condition, *elements], elements[0].dtype)


def both(a: Element, b: Element) -> Element:
    return apply("arith.andi", a, b)


def either(a: Element, b: Element) -> Element:
    return apply("arith.ori", a, b)


def reinterpret(x: Element, dtype: DType) -> Element:
    """Takes the bits as those of another type of that width."""
    if to_mlir_element(dtype) == x.ssa.type:
        return Element(x.ssa, dtype)
    return cast("arith.bitcast", x, dtype)


def to_bits(x: Element) -> Element:
    """Returns the bits as a signed integer."""
    return reinterpret(x, np.dtype(f"i{x.dtype.itemsize}"))


def from_index(index: Ssa) -> Element:
    return Element(current().op("arith.index_cast $0 : index to i64", [index], ["i64"])[0], INT64)


def part_type(dtype: DType) -> DType:
    return np.dtype(f"f{dtype.itemsize // 2}")


def make_complex(real: Element, imaginary: Element) -> Element:
    return _emit("complex.create $operands : $results", [real, imaginary], np.dtype(f"c{2 * real.dtype.itemsize}"))


def measure(op: str, z: Element) -> Element:
    """Appends an op that gives a real number for a complex one."""
    return _emit(f"{op} $0 : $type0", [z], part_type(z.dtype))


def real_part(x: Element) -> Element:
    return measure("complex.re", x) if x.dtype.kind == "c" else x


def imaginary_part(x: Element) -> Element:
    return measure("complex.im", x) if x.dtype.kind == "c" else constant(0, x.dtype)


def _lift(*operands: Operand) -> list[Element]:
    dtype = next(operand.dtype for operand in operands if isinstance(operand, Element))
    return [operand if isinstance(operand, Element) else constant(operand, dtype) for operand in operands]


def _emit(template: str, operands: list[Element], dtype: DType) -> Element:
    (ssa,) = current().op(template, [operand.ssa for operand in operands], [to_mlir_element(dtype)])
    return Element(ssa, dtype)
