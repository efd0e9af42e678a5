"""Prints a program as MLIR."""

import itertools
import json
from collections.abc import Callable, Iterable

import numpy as np

from fuzzer.elements import COMPLEX, FLOATS, Array, Shape, external, numbers
from fuzzer.extents import Extent, Size, is_open
from fuzzer.ir import Block, Function, InvalidProgram, Op, Program, Tensor, Value, Variable


def commas(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def types(values: Iterable[Value]) -> str:
    return commas(value.type for value in values)


def arrow(op: Op) -> str:
    return f"{types(op.operands)} -> {types(op.results)}"


def functional(op: Op) -> str:
    return f"({types(op.operands)}) -> ({types(op.results)})"


def dense(held: Array, element: str = "i32") -> str:
    """Many elements are spelled as bytes, which is quicker on both sides. So are infinities and NaN."""
    x = external(held, element)
    if (x.size > 100 and element != "i1") or not np.isfinite(held).all():
        text = f'"0x{x.tobytes().hex()}"'
    elif element in COMPLEX:
        text = json.dumps(x.tolist(), default=lambda z: f"({z.real}, {z.imag})").replace('"', "") if x.size else ""
    else:
        text = json.dumps(numbers(x).tolist()) if x.size else ""
    return f"dense<{text}> : {Tensor(x.shape, element=element)}"


def braces(lines: list[str], label: str = "") -> str:
    return "{" + label + "\n".join(["", *lines]).replace("\n", "\n  ") + "\n}"


class Printer:
    def __init__(self, program: Program) -> None:
        self.program, self.native = program, program.settings.native
        self.symbols: dict[Function | Variable, str] = {f: f"@f{k}" for k, f in enumerate(program.functions)}
        self.symbols.update({variable: f"@g{k}" for k, variable in enumerate(program.variables)})
        self.numbers = itertools.count()
        self.named: dict[Value, str] = {}
        self.constants: dict[str, str] = {}
        self.lines: list[str] = []
        self.known: dict[int, str | tuple[Value, int]] = {}  # For each open extent in scope, an index or a dimension.
        self.prefix = "%"  # Of constants. It grows in each isolated region, since a name cannot be shadowed.

    def fresh(self) -> str:
        return f"%v{next(self.numbers)}"

    def name(self, value: Value) -> str:
        if value not in self.named:
            self.named[value] = self.fresh()
        return self.named[value]

    def names(self, values: Iterable[Value]) -> str:
        return commas(map(self.name, values))

    def typed(self, values: list[Value]) -> str:
        return f"{self.names(values)} : {types(values)}" if values else ""

    def declare(self, values: Iterable[Value]) -> str:
        return commas(f"{self.name(value)}: {value.type}" for value in values)

    def constant(self, n: int, element: str = "index") -> str:
        """The name of a constant at the top of the function."""
        if part := COMPLEX.get(element):
            name = f"{self.prefix}z{n}_{part}"
            self.constants[name] = f"{name} = complex.constant [{n}.0 : {part}, 0.0 : {part}] : {element}"
            return name
        name = f"{self.prefix}c{n}" if element == "index" else f"{self.prefix}c{n}_{element}"
        self.constants[name] = f"{name} = arith.constant {n}{'.0' * (element in FLOATS)} : {element}"
        return name

    def helper(self, text: str) -> str:
        """Prints an op that is part of the spelling of another, and returns its result."""
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def learn(self, values: Iterable[Value]) -> None:
        self.known.update({n: (value, axis) for value in values for axis, n in enumerate(value.shape) if is_open(n)})

    def compute(self, n: Extent) -> str:
        if isinstance(n, Size):
            raise InvalidProgram(f"no tensor in scope tells {n}")
        a, b = map(self.index, n.operands)
        if n.operation != "broadcast":
            return f"arith.{n.operation} {a}, {b} : index"
        return f"arith.select {self.helper(f'arith.cmpi eq, {a}, {self.constant(1)} : index')}, {b}, {a} : index"

    def index(self, n: int) -> str:
        """The name of an extent. An open one is read off the latest tensor that has it, or else computed."""
        if not isinstance(n, Extent):
            return self.constant(n)
        known = self.known.get(n)
        if isinstance(known, tuple):
            x, axis = known
            known = self.helper(f"tensor.dim {self.name(x)}, {self.constant(axis)} : {x.type}")
        self.known[n] = name = known or self.helper(self.compute(n))
        return name

    def extent(self, n: int) -> str:
        """For a list in which a static extent is a literal."""
        return self.index(n) if is_open(n) else str(n)

    def open_extents(self, shape: Shape) -> str:
        return commas(self.index(n) for n in shape if is_open(n))

    def nonzero(self, index: Value) -> str:
        return self.helper(f"arith.cmpi ne, {self.name(index)}, {self.constant(0)} : index")

    def block(self, block: Block, terminator: Callable[[], str]) -> list[str]:
        outer, known, self.lines = self.lines, dict(self.known), []
        self.learn(block.arguments[::-1])
        for op in block.ops:
            if text := op.kind.text(self, op):
                self.lines.append(f"{self.names(op.results)} = {text}" if op.results else text)
            self.learn(op.results)
        self.lines.append(terminator().rstrip())
        lines, self.lines, self.known = self.lines, outer, known
        return lines

    def plain_block(self, block: Block, terminator: str) -> list[str]:
        return self.block(block, lambda: f"{terminator} {self.typed(block.yields)}")

    def isolated_block(self, block: Block, terminator: str) -> list[str]:
        """It has constants and extents of its own."""
        outer, known, self.constants, self.known = self.constants, self.known, {}, {}
        self.prefix += "_"
        lines = self.plain_block(block, terminator)
        own, self.constants, self.known, self.prefix = self.constants, outer, known, self.prefix[:-1]
        return [*own.values(), *lines]

    def argument(self, value: Value) -> str:
        marks = ["exg.donated"] * (value in self.program.donated)
        labels = [self.program.labels.get(n, "") for n in value.shape]
        if any(labels) and value in self.program.main.arguments:
            marks.append(f"exg.dims = {json.dumps(labels)}")
        states = self.program.states
        name = f' loc("past{states.index(value)}")' if value in states else ""
        return self.declare([value]) + f" {{{commas(marks)}}}" * bool(marks) + name

    def results(self, body: Block) -> str:
        named = len(self.program.states) if body is self.program.main else 0
        return commas(f"{y.type}" + f' {{exg.name = "present{k}"}}' * (k < named) for k, y in enumerate(body.yields))

    def function(self, symbol: str, body: Block, no_inline: bool = False) -> str:
        self.numbers, self.constants = itertools.count(), {}
        arguments = commas(map(self.argument, body.arguments))
        op, terminator = ("exg.graph", "exg.return") if self.native else ("func.func", "return")
        lines = self.plain_block(body, terminator)
        header = f"{op} {symbol}({arguments}) -> ({self.results(body)}){' attributes {no_inline}' * no_inline}"
        return f"{header} {braces([*self.constants.values(), *lines])}"

    def variable(self, variable: Variable) -> str:
        symbol, start = self.symbols[variable], dense(variable.start, variable.element)
        if self.native:
            return f"exg.variable {symbol} = {start}"
        return f"ml_program.global private mutable {symbol}({start}) : {variable.type}"


def to_mlir(program: Program) -> str:
    p = Printer(program)
    functions = [p.function(f"private {p.symbols[f]}", f.body, f.no_inline) for f in program.functions]
    return "\n".join([*map(p.variable, program.variables), *functions, p.function("@main", program.main), ""])
