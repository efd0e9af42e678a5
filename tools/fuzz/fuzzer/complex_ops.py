"""Generics that compute with complex numbers: their text and their meaning. All parts are whole, so nothing rounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzer.elements import COMPLEX, Array, hold
from fuzzer.evaluator import Evaluator, operand_numbers, whole
from fuzzer.ir import Kind, Op
from fuzzer.printer import Printer, braces, commas

# The ops of the complex dialect.
FUNCTIONS: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "neg": np.negative,
    "conj": np.conjugate,
    "eq": np.equal,
    "neq": np.not_equal,
    "re": np.real,
    "im": np.imag,
    "create": lambda real, imaginary: real + 1j * imaginary,
}


def generic(p: Printer, op: Op, start: str, loops: list[str], indices: list[list[str]], lines: list[str]) -> str:
    """The body has the elements %in0, %in1 and so on, and %old, and defines %new."""
    (result,) = op.results
    maps = commas(f"affine_map<({commas(loops)}) -> ({commas(index)})>" for index in indices)
    iterators = commas('"parallel"' if loop in indices[-1] else '"reduction"' for loop in loops)
    arguments = commas([*(f"%in{k}: {x.element}" for k, x in enumerate(op.operands)), f"%old: {result.element}"])
    body = braces([*lines, f"linalg.yield %new : {result.element}"], f"\n^bb0({arguments}):")
    operands = f"ins({p.typed(op.operands)}) outs({start} : {result.type})"
    attributes = f"{{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
    return f"linalg.generic {attributes} {operands} {body} -> {result.type}"


def empty_result(p: Printer, op: Op) -> str:
    return p.helper(f"tensor.empty({p.open_extents(op.results[0].shape)}) : {op.results[0].type}")


@dataclass(frozen=True)
class ComplexMap(Kind):
    """One of FUNCTIONS, or "select", on tensors of one shape."""

    name: str

    def text(self, p: Printer, op: Op) -> str:
        element = next(x.element for x in op.operands + op.results if x.element in COMPLEX)
        name, count = "arith.select" if self.name == "select" else f"complex.{self.name}", len(op.operands)
        line = f"%new = {name} {commas(f'%in{k}' for k in range(count))} : {element}"
        loops = [f"d{k}" for k in range(len(op.results[0].shape))]
        return generic(p, op, empty_result(p, op), loops, [loops] * (count + 1), [line])

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        function, element = np.where if self.name == "select" else FUNCTIONS[self.name], op.results[0].element
        return [hold(whole(np.asarray(function(*operand_numbers(op, operands))), element), element)]


class ComplexProduct(Kind):
    """Multiplies matrices of which both operands have the same batch."""

    def text(self, p: Printer, op: Op) -> str:
        (result,), element = op.results, op.results[0].element
        zero = f"ins({p.constant(0, element)} : {element})"
        zeros = p.helper(f"linalg.fill {zero} outs({empty_result(p, op)} : {result.type}) -> {result.type}")
        batch = [f"d{k}" for k in range(len(result.shape) - 2)]
        lines = [f"%term = complex.mul %in0, %in1 : {element}", f"%new = complex.add %old, %term : {element}"]
        return generic(p, op, zeros, [*batch, *"ijk"], [[*batch, *pair] for pair in ("ik", "kj", "ij")], lines)

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        a, b = operands
        whole(np.ceil(abs(a) @ abs(b)), op.results[0].element)
        return [a @ b]
