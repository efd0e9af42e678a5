"""The scalar regions that combine two elements: their text and their meaning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fuzzer.elements import COMPLEX, FLOATS, Array
from fuzzer.evaluator import whole
from fuzzer.printer import Printer, braces, commas


@dataclass(frozen=True)
class Combiner:
    """The ops for each class of elements. Without one, the region yields the new element."""

    function: Callable[[Array, Array], Array]
    integers: str = ""
    floats: str = ""
    complexes: str = ""

    def op_for(self, element: str) -> str:
        return self.complexes if element in COMPLEX else self.floats if element in FLOATS else self.integers


COMBINERS = {
    "add": Combiner(np.add, "arith.addi", "arith.addf", "complex.add"),
    "sub": Combiner(np.subtract, "arith.subi", "arith.subf", "complex.sub"),
    "max": Combiner(np.maximum, "arith.maxsi", "arith.maximumf"),
    "min": Combiner(np.minimum, "arith.minsi", "arith.minimumf"),
    "xor": Combiner(np.bitwise_xor, "arith.xori"),
    "replace": Combiner(lambda old, new: new),
}


def combiners_for(element: str, in_any_order: bool = False) -> list[str]:
    names = ["xor"] if element == "i1" else [name for name, combiner in COMBINERS.items() if combiner.op_for(element)]
    return [name for name in names if name != "sub"] if in_any_order else [*names, "replace"]


def combination(name: str, element: str) -> Callable[[Array, Array], Array]:
    """Takes and gives exact numbers."""
    function = COMBINERS[name].function
    return (lambda old, new: whole(function(old, new), element)) if name in ("add", "sub") else function


def region(names: Sequence[str], elements: Sequence[str], lines: list[str]) -> str:
    return braces(lines, f"\n^bb0({commas(map(': '.join, zip(names, elements, strict=True)))}):")


def combining_region(p: Printer, names: Sequence[str], elements: Sequence[str]) -> str:
    """It takes all the old elements and then the new ones, and has a combiner for each pair."""
    olds, news = [p.fresh() for _ in names], [p.fresh() for _ in names]
    lines, results = [], []
    for name, element, old, new in zip(names, elements, olds, news, strict=True):
        op = COMBINERS[name].op_for(element)
        results.append(p.fresh() if op else new)
        lines += [f"{results[-1]} = {op} {old}, {new} : {element}"] * bool(op)
    return region(olds + news, [*elements] * 2, [*lines, f"exg.yield {commas(results)} : {commas(elements)}"])


def comparison(relation: str, a: str, b: str, element: str, unsigned: bool = False) -> str:
    """`relation` is gt, ge, lt, le or eq."""
    if element in FLOATS:
        return f"arith.cmpf o{relation}, {a}, {b} : {element}"
    sign = "" if relation == "eq" else "u" if unsigned or element == "i1" else "s"
    return f"arith.cmpi {sign}{relation}, {a}, {b} : {element}"
