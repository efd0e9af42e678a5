"""The destination-style ops: their text and their meaning. The destinations are the last operands."""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import Array, Shape, hold
from fuzzer.evaluator import MASK, Evaluator, defined
from fuzzer.ir import InvalidProgram, Kind, Op
from fuzzer.printer import Printer, braces, commas, types


def ins_and_outs(p: Printer, op: Op) -> str:
    count = len(op.results)
    return f"ins({p.typed(op.operands[:-count])}) outs({p.typed(op.operands[-count:])})"


@dataclass(frozen=True)
class Named(Kind):
    """linalg.add, copy, fill or matmul."""

    name: str

    def text(self, p: Printer, op: Op) -> str:
        return f"linalg.{self.name} {ins_and_outs(p, op)} -> {op.results[0].type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        if self.name in ("copy", "fill"):
            return [np.broadcast_to(operands[0], operands[1].shape)]
        a, b = map(defined, operands[:2])
        if self.name == "matmul":
            return [(a @ b + defined(operands[2])) & MASK]
        return [(a + b) & MASK]


@dataclass(frozen=True)
class Transpose(Kind):
    order: Shape

    def text(self, p: Printer, op: Op) -> str:
        return f"linalg.transpose {ins_and_outs(p, op)} permutation = {list(self.order)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [operands[0].transpose(self.order)]


@dataclass(frozen=True)
class Broadcast(Kind):
    axis: int

    def text(self, p: Printer, op: Op) -> str:
        return f"linalg.broadcast {ins_and_outs(p, op)} dimensions = [{self.axis}]"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [np.broadcast_to(np.expand_dims(operands[0], self.axis), operands[1].shape)]


@dataclass(frozen=True)
class Iota(Kind):
    """The position of each element along an axis, from linalg.index. It makes its own destination."""

    axis: int

    def text(self, p: Printer, op: Op) -> str:
        (result,) = op.results
        empty, element = p.helper(f"tensor.empty({p.open_extents(result.shape)}) : {result.type}"), result.element
        lines = [f"%at = linalg.index {self.axis} : index", f"%number = arith.index_cast %at : index to {element}"]
        body = braces([*lines, f"linalg.yield %number : {element}"])
        return f"linalg.map outs({empty} : {result.type}) (%old: {element}) {body}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [hold(np.indices(op.results[0].shape)[self.axis], op.results[0].element)]


@dataclass(frozen=True)
class Generic(Kind):
    """Hashes its inputs, so that no error cancels out or fades, however often a value meets itself.

    `reads` has the loops that index each input. The destinations are indexed by the first loops, and any further ones
    are reductions. Result k is the hash plus k; with `accumulates`, also plus the destination k from the end.
    """

    reads: tuple[Shape, ...]
    accumulates: bool = False
    mirrors: bool = False  # The first dimension of the first input is read backward.

    def loop_count(self, op: Op) -> int:
        return max([len(op.results[0].shape), *(loop + 1 for loops in self.reads for loop in loops)])

    def text(self, p: Printer, op: Op) -> str:
        rank, count = len(op.results[0].shape), self.loop_count(op)
        loops = [f"d{k}" for k in range(count)]
        indices = [[loops[k] for k in read] for read in self.reads] + [loops[:rank]] * len(op.results)
        if self.mirrors:
            indices[0][0] = f"{op.operands[0].shape[0] - 1} - {indices[0][0]}"
        maps = commas(f"affine_map<({commas(loops)}) -> ({commas(index)})>" for index in indices)
        iterators = commas(['"parallel"'] * rank + ['"reduction"'] * (count - rank))

        ins, outs = [f"%in{k}" for k in range(len(self.reads))], [f"%out{k}" for k in range(len(op.results))]
        lines: list[str] = []

        def apply(name: str, a: str, b: str) -> str:
            lines.append(f"%t{len(lines)} = arith.{name} {a}, {b} : i32")
            return f"%t{len(lines) - 1}"

        total = apply("xori", ins[0], apply("shrui", ins[0], p.constant(5, "i32")))
        for other in ins[1:]:
            total = apply("addi", total, other)
        results = [apply("addi", total, p.constant(k, "i32")) if k else total for k in range(len(outs))]
        if self.accumulates:
            results = [apply("addi", old, new) for old, new in zip(outs[::-1], results, strict=True)]
        lines.append(f"linalg.yield {commas(results)} : {commas(['i32'] * len(outs))}")
        body = braces(lines, f"\n^bb0({commas(f'{name}: i32' for name in ins + outs)}):")
        attributes = f"{{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
        return f"linalg.generic {attributes}\n    {ins_and_outs(p, op)} {body} -> ({types(op.results)})"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        ins, outs, count = operands[: len(self.reads)], operands[len(self.reads) :], self.loop_count(op)
        shape = outs[0].shape
        if any(x.shape[:1] != shape[:1] for x, read in zip(ins, self.reads, strict=True) if shape and read[:1] == (0,)):
            raise InvalidProgram("the numbers of rows differ")
        if self.mirrors:
            ins[0] = ins[0][::-1]
        first, *others = (
            np.expand_dims(defined(x).transpose(np.argsort(read)), [k for k in range(count) if k not in read])
            for x, read in zip(ins, self.reads, strict=True)
        )
        total = np.broadcast_to(np.sum(sum(others, first ^ first >> 5), tuple(range(len(shape), count))), shape)
        return [(total + k + (defined(old) if self.accumulates else 0)) & MASK for k, old in enumerate(outs[::-1])]
