"""What StableHLO's elementwise ops do to scalars. Where the specification leaves a result open, it is XLA's."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from .._types import kind_of
from ._conversions import convert, to_ordered
from ._elements import (
    FLOAT32,
    Element,
    apply,
    both,
    either,
    holds,
    imaginary_part,
    make_complex,
    measure,
    real_part,
    select,
)

# The name of an op, or a function that emits several.
_Rule: TypeAlias = str | Callable[..., Element]


def compute(name: str, *operands: Element) -> Element:
    """Applies one of `RULES`."""
    kind = kind_of(operands[-1].dtype)
    rule = next(rule for kinds, rule in RULES[name].items() if kind in kinds)
    return apply(rule, *operands) if isinstance(rule, str) else rule(*operands)


def compare(direction: str, a: Element, b: Element, *, is_total: bool = False) -> Element:
    """`direction` is EQ, NE, LT, LE, GT or GE. Complex numbers are ordered by their real parts first."""
    kind, relation = kind_of(a.dtype), direction.lower()
    if kind == "c":
        return _compare_complex(direction, a, b)
    if kind == "f":
        if is_total:
            return compare(direction, to_ordered(a), to_ordered(b))
        return holds("une" if relation == "ne" else f"o{relation}", a, b)
    return holds(relation if relation in ("eq", "ne") else f"{'s' if kind == 'i' else 'u'}{relation}", a, b)


def _compare_complex(direction: str, a: Element, b: Element) -> Element:
    reals = real_part(a), real_part(b)
    second = compare(direction, imaginary_part(a), imaginary_part(b))
    return select(compare("EQ", *reals), second, compare(direction, *reals))


def _pick(direction: str, a: Element, b: Element) -> Element:
    return select(compare(direction, a, b), a, b)


def _divide(op: str, a: Element, b: Element) -> Element:
    """Division by zero gives all ones, and leaves the dividend as the remainder. An overflow wraps."""
    if b.number not in (None, 0, -1):
        return apply(op, a, b)
    is_zero = is_unsafe = holds("eq", b, 0)
    if a.dtype.kind == "i":
        is_unsafe = either(is_zero, both(holds("eq", a, np.iinfo(a.dtype).min), holds("eq", b, -1)))
    return select(is_zero, a if "rem" in op else -1, apply(op, a, select(is_unsafe, 1, b)))


def _shift(op: str, x: Element, amount: Element) -> Element:
    """A shift by the width or more moves all bits out."""
    if amount.number is not None and 0 <= amount.number < x.bits:
        return apply(op, x, amount)
    shifted = apply(op, x, apply("arith.minui", amount, x.bits - 1))
    return shifted if op == "arith.shrsi" else select(holds("ult", amount, x.bits), shifted, 0)


def _integer_power(x: Element, exponent: Element) -> Element:
    # The top bit of the exponent changes no power of an odd number, since those repeat sooner.
    power = apply("math.ipowi", x, apply("arith.andi", exponent, (1 << (x.bits - 1)) - 1))
    if x.dtype.kind == "i":
        vanishes = both(holds("ne", x, 1), holds("ne", x, -1))
    else:
        vanishes = holds("eq", apply("arith.andi", x, 1), 0)
    return select(both(holds("slt", exponent, 0), vanishes), 0, power)


def _float_sign(x: Element) -> Element:
    return select(holds("one", x, 0), apply("math.copysign", 1, x), x)


def _logistic(x: Element) -> Element:
    wide = convert(x, FLOAT32) if x.dtype.itemsize < FLOAT32.itemsize else x
    prefix, suffix = ("complex.", "") if x.dtype.kind == "c" else ("arith.", "f")
    denominator = apply(f"{prefix}add{suffix}", 1, compute("exponential", compute("negate", wide)))
    return convert(apply(f"{prefix}div{suffix}", 1, denominator), x.dtype)


def _in_double(op: str, *operands: Element) -> Element:
    """For the functions of complex numbers in whose steps digits cancel."""
    return convert(apply(op, *(convert(z, np.dtype(np.complex128)) for z in operands)), operands[0].dtype)


def _function(name: str) -> dict[str, _Rule]:
    return {"f": f"math.{name}", "c": f"complex.{name}"}


# For each op, the rules by the kinds of element: b(ool), i(nteger), u(nsigned), f(loat) and c(omplex).
RULES: dict[str, dict[str, _Rule]] = {
    "abs": {"i": "math.absi", "f": "math.absf", "c": partial(measure, "complex.abs")},
    "add": {"b": "arith.ori", "iu": "arith.addi", "f": "arith.addf", "c": "complex.add"},
    "and": {"biu": "arith.andi"},
    "atan2": _function("atan2"),
    "cbrt": {"f": "math.cbrt", "c": lambda z: apply("complex.pow", z, 1 / 3)},
    "ceil": {"f": "math.ceil"},
    "clamp": {"biufc": lambda low, x, high: compute("minimum", compute("maximum", x, low), high)},
    "complex": {"f": make_complex},
    "cosine": _function("cos"),
    "count_leading_zeros": {"iu": "math.ctlz"},
    "divide": {
        "i": partial(_divide, "arith.divsi"),
        "u": partial(_divide, "arith.divui"),
        "f": "arith.divf",
        "c": "complex.div",
    },
    "exponential": _function("exp"),
    "exponential_minus_one": _function("expm1"),
    "floor": {"f": "math.floor"},
    "imag": {"fc": imaginary_part},
    "is_finite": {"f": lambda x: holds("olt", apply("math.absf", x), np.inf)},
    "log": _function("log"),
    "log_plus_one": {"f": "math.log1p", "c": partial(_in_double, "complex.log1p")},
    "logistic": {"fc": _logistic},
    "maximum": {"i": "arith.maxsi", "bu": "arith.maxui", "f": "arith.maximumf", "c": partial(_pick, "GT")},
    "minimum": {"i": "arith.minsi", "bu": "arith.minui", "f": "arith.minimumf", "c": partial(_pick, "LT")},
    "multiply": {"b": "arith.andi", "iu": "arith.muli", "f": "arith.mulf", "c": "complex.mul"},
    "negate": {"iu": partial(apply, "arith.subi", 0), "f": "arith.negf", "c": "complex.neg"},
    "not": {"biu": partial(apply, "arith.xori", -1)},
    "or": {"biu": "arith.ori"},
    "popcnt": {"iu": "math.ctpop"},
    "power": {"iu": _integer_power, "f": "math.powf", "c": partial(_in_double, "complex.pow")},
    "real": {"fc": real_part},
    "remainder": {"i": partial(_divide, "arith.remsi"), "u": partial(_divide, "arith.remui"), "f": "arith.remf"},
    "round_nearest_afz": {"f": "math.round"},
    "round_nearest_even": {"f": "math.roundeven"},
    "rsqrt": _function("rsqrt"),
    "select": {"biufc": select},
    "shift_left": {"iu": partial(_shift, "arith.shli")},
    "shift_right_arithmetic": {"iu": partial(_shift, "arith.shrsi")},
    "shift_right_logical": {"iu": partial(_shift, "arith.shrui")},
    "sign": {
        "i": lambda x: apply("arith.maxsi", apply("arith.minsi", x, 1), -1),
        "f": _float_sign,
        "c": "complex.sign",
    },
    "sine": _function("sin"),
    "sqrt": _function("sqrt"),
    "subtract": {"iu": "arith.subi", "f": "arith.subf", "c": "complex.sub"},
    "tan": _function("tan"),
    "tanh": _function("tanh"),
    "xor": {"biu": "arith.xori"},
}
