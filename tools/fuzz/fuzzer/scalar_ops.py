"""The ops on indices and single elements: their text and their meaning."""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import Array
from fuzzer.evaluator import Evaluator, defined
from fuzzer.ir import Kind, Op
from fuzzer.printer import Printer


@dataclass(frozen=True)
class Number(Kind):
    n: int

    def text(self, p: Printer, op: Op) -> str:
        p.named[op.results[0]] = p.index(self.n)
        return ""

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.array(self.n)]


@dataclass(frozen=True)
class Linear(Kind):
    """scale * i + offset, then the remainder by `modulus` unless that is 0."""

    scale: int
    offset: int
    modulus: int = 0
    affine: bool = False

    def text(self, p: Printer, op: Op) -> str:
        i = p.name(op.operands[0])
        if self.affine:
            remainder = f" mod {self.modulus}" if self.modulus else ""
            return f"affine.apply affine_map<(i) -> ((i * {self.scale} + {self.offset}){remainder})>({i})"
        if abs(self.scale) != 1:
            i = p.helper(f"arith.muli {i}, {p.constant(abs(self.scale))} : index")
        offset = p.constant(self.offset)
        text = f"arith.addi {i}, {offset} : index" if self.scale > 0 else f"arith.subi {offset}, {i} : index"
        return f"arith.remui {p.helper(text)}, {p.constant(self.modulus)} : index" if self.modulus else text

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        i = operands[0] * self.scale + self.offset
        return [i % self.modulus if self.modulus else i]


class ToIndex(Kind):
    """Makes an index of an i32, so that data steers offsets, branches and trip counts."""

    def text(self, p: Printer, op: Op) -> str:
        bound = p.constant(op.results[0].bound, "i32")
        return f"arith.index_cast {p.helper(f'arith.remui {p.name(op.operands[0])}, {bound} : i32')} : i32 to index"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [defined(operands[0]) % op.results[0].bound]


class ToScalar(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"arith.index_cast {p.name(op.operands[0])} : index to i32"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return operands


class Extract(Kind):
    def text(self, p: Printer, op: Op) -> str:
        x, *at = op.operands
        return f"tensor.extract {p.name(x)}[{p.names(at)}] : {x.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        x, *at = operands
        return [x[tuple(at)]]


class Insert(Kind):
    def text(self, p: Printer, op: Op) -> str:
        element, x, *at = op.operands
        return f"tensor.insert {p.name(element)} into {p.name(x)}[{p.names(at)}] : {x.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        element, x, *at = operands
        result = x.copy()
        result[tuple(at)] = element
        return [result]
