"""Loops, branches, calls, variables and order: their text and their meaning. `native` picks exg's op over scf's."""

from dataclasses import dataclass

import numpy as np

from fuzzer.elements import Array, hold
from fuzzer.evaluator import Evaluator
from fuzzer.ir import Block, Bundle, Function, InvalidProgram, Kind, Op, Value, Variable
from fuzzer.printer import Printer, braces, commas, functional, types


def bindings(p: Printer, arguments: list[Value], inits: list[Value]) -> list[str]:
    return [f"{p.name(argument)} = {p.name(init)}" for argument, init in zip(arguments, inits, strict=True)]


@dataclass(frozen=True)
class For(Kind):
    """The operands are the bounds and the inits. With `exits`, the first yield is 0 to leave the loop."""

    native: bool
    step: int = 1
    exits: bool = False

    def text(self, p: Printer, op: Op) -> str:
        (lower, upper, *inits), (body,) = op.operands, op.regions
        counter, *carries = body.arguments
        header = f"{p.name(counter)} = {p.name(lower)} to {p.name(upper)} step {p.constant(self.step)}"
        if inits:
            state = commas(bindings(p, carries, inits))
            header += (
                f" carry ({state}) : {types(inits)}" if self.native else f" iter_args({state}) -> ({types(inits)})"
            )
        dialect = "exg" if self.native else "scf"
        if self.exits:
            lines = p.block(body, lambda: f"exg.condition({p.nonzero(body.yields[0])}) {p.typed(body.yields[1:])}")
        else:
            lines = p.plain_block(body, f"{dialect}.yield")
        return f"{dialect}.for {header} {braces(lines)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        lower, upper, *state = operands
        for i in range(int(lower), int(upper), self.step):
            state = e.run(op.regions[0], [i, *state])
            if self.exits and not state.pop(0):
                break
        return state

    def bundles(self, op: Op) -> list[Bundle]:
        (body,) = op.regions
        return [Bundle(len(op.results), [op.operands, body.arguments, body.yields, op.results])]


@dataclass(frozen=True)
class While(Kind):
    """Runs until a counter reaches the first operand, or the first region's first yield is 0.

    The counter is also the first argument of both regions, and the first result.
    """

    native: bool

    def text(self, p: Printer, op: Op) -> str:
        (limit, *inits), (before, after) = op.operands, op.regions
        dialect = "exg" if self.native else "scf"

        def condition() -> str:
            counter, (more, *forwarded) = before.arguments[0], before.yields
            below = p.helper(f"arith.cmpi slt, {p.name(counter)}, {p.name(limit)} : index")
            both = p.helper(f"arith.andi {below}, {p.nonzero(more)} : i1")
            return f"{dialect}.condition({both}) {p.typed([counter, *forwarded])}"

        def advance() -> str:
            counter = p.helper(f"arith.addi {p.name(after.arguments[0])}, {p.constant(1)} : index")
            return f"{dialect}.yield {commas([counter, *map(p.name, after.yields)])} : {types(before.arguments)}"

        state = commas([f"{p.name(before.arguments[0])} = {p.constant(0)}", *bindings(p, before.arguments[1:], inits)])
        first, second = braces(p.block(before, condition)), p.block(after, advance)
        if self.native:
            return f"exg.while ({state}) : {types(op.results)} {first} do ({p.names(after.arguments)}) {braces(second)}"
        signature = f"({types(before.arguments)}) -> ({types(op.results)})"
        return f"scf.while ({state}) : {signature} {first} do {labelled(p, after, second)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (limit, *state), (before, after), i = operands, op.regions, 0
        while True:
            more, *forwarded = e.run(before, [i, *state])
            if i >= limit or not more:
                return [np.array(i), *forwarded]
            state, i = e.run(after, [i, *forwarded]), i + 1

    def bundles(self, op: Op) -> list[Bundle]:
        before, after = op.regions
        carried, forwarded = [op.operands, before.arguments, after.yields], [before.yields, after.arguments, op.results]
        if self.native:
            return [Bundle(len(after.yields), carried + forwarded)]
        return [Bundle(len(after.yields), carried), Bundle(len(op.results) - 1, forwarded)]


@dataclass(frozen=True)
class Forall(Kind):
    """Trip i takes tile i of the rows of each operand, and yields its replacement."""

    trips: int

    def text(self, p: Printer, op: Op) -> str:
        (body,), head, tail, state = op.regions, [], [], []
        counter, *tiles = body.arguments
        i, places = p.name(counter), []
        for tile, init in zip(tiles, op.operands, strict=True):
            shared, offset, rank = p.fresh(), p.fresh(), len(tile.shape)
            places.append(f"{shared}[{commas([offset, *[0] * (rank - 1)])}] {list(tile.shape)} {[1] * rank}")
            state.append(f"{shared} = {p.name(init)}")
            head.append(f"{offset} = affine.apply affine_map<(i) -> (i * {tile.shape[0]})>({i})")
            head.append(f"{p.name(tile)} = tensor.extract_slice {places[-1]} : {init.type} to {tile.type}")
        for new, place, init in zip(body.yields, places, op.operands, strict=True):
            tail.append(f"tensor.parallel_insert_slice {p.name(new)} into {place} : {new.type} into {init.type}")
        lines = p.block(body, lambda: f"scf.forall.in_parallel {braces(tail)}")
        outs = f" shared_outs({commas(state)}) -> ({types(op.results)})" if state else ""
        return f"scf.forall ({i}) in ({self.trips}){outs} {braces(head + lines)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (body,), results = op.regions, [x.copy() for x in operands]
        for i in range(self.trips):
            places = [slice(i * tile.shape[0], (i + 1) * tile.shape[0]) for tile in body.arguments[1:]]
            tiles = e.run(body, [i, *(x[place] for x, place in zip(operands, places, strict=True))])
            for result, place, tile in zip(results, places, tiles, strict=True):
                result[place] = tile
        return results

    def bundles(self, op: Op) -> list[Bundle]:
        (body,) = op.regions
        return [Bundle(len(op.results), [op.operands, body.arguments, body.yields, op.results])]


def labelled(p: Printer, body: Block, lines: list[str]) -> str:
    return braces(lines, f"\n^bb0({p.declare(body.arguments)}):")


@dataclass(frozen=True)
class Scan(Kind):
    """Has one input, one carry and one output."""

    reverse: bool

    def text(self, p: Printer, op: Op) -> str:
        operands = f"({p.typed(op.operands[:1])}) carry ({p.typed(op.operands[1:])})"
        body = labelled(p, op.regions[0], p.plain_block(op.regions[0], "exg.yield"))
        return f"exg.scan {operands}{' reverse' * self.reverse} -> {types(op.results)} {body}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        (x, carry), stack = operands, hold(np.zeros(op.results[1].shape), op.results[1].element)
        for i in range(len(x))[:: -1 if self.reverse else 1]:
            carry, stack[i] = e.run(op.regions[0], [x[i], carry])
        return [carry, stack]


class UserOp(Kind):
    """An exg.sequence, whose region uses no outer value."""

    def text(self, p: Printer, op: Op) -> str:
        body = labelled(p, op.regions[0], p.isolated_block(op.regions[0], "exg.yield"))
        return f'exg.sequence "part" ({p.names(op.operands)}) : {functional(op)} {body}'

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        if not op.regions[0].ops:
            raise InvalidProgram("an expansion is empty")
        return e.run(op.regions[0], operands)

    def bundles(self, op: Op) -> list[Bundle]:
        return [Bundle(len(op.operands), [op.operands, op.regions[0].arguments])]


@dataclass(frozen=True)
class Branch(Kind):
    """Runs the region that the operand numbers. More than two make an scf.index_switch."""

    native: bool

    def text(self, p: Printer, op: Op) -> str:
        dialect = "exg" if self.native else "scf"
        *cases, last = (braces(p.plain_block(arm, f"{dialect}.yield")) for arm in op.regions)
        if len(cases) == 1:
            results = f" -> {types(op.results)}" if self.native else f" -> ({types(op.results)})"
            return f"{dialect}.if {p.nonzero(op.operands[0])}{results * bool(op.results)} {last} else {cases[0]}"
        header = f"scf.index_switch {p.name(op.operands[0])}{f' -> {types(op.results)}' * bool(op.results)}"
        return "\n".join([header, *(f"case {k} {case}" for k, case in enumerate(cases)), f"default {last}"])

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return e.run(op.regions[int(operands[0])])

    def bundles(self, op: Op) -> list[Bundle]:
        return [Bundle(len(op.results), [op.results, *(arm.yields for arm in op.regions)])]


class Require(Kind):
    """That an index is below its bound, which the compiler cannot always tell."""

    def text(self, p: Printer, op: Op) -> str:
        (i,) = op.operands
        holds = p.helper(f"arith.cmpi ult, {p.name(i)}, {p.constant(i.bound)} : index")
        return f'{"exg.require" if p.native else "cf.assert"} {holds}, "an index exceeds its bound"'

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return []


class Select(Kind):
    def text(self, p: Printer, op: Op) -> str:
        return f"arith.select {p.nonzero(op.operands[0])}, {p.names(op.operands[1:])} : {op.results[0].type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [operands[1 if operands[0] else 2]]


@dataclass(frozen=True)
class Call(Kind):
    callee: Function

    def text(self, p: Printer, op: Op) -> str:
        dialect = "exg" if p.native else "func"
        return f"{dialect}.call {p.symbols[self.callee]}({p.names(op.operands)}) : {functional(op)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return e.run(self.callee.body, operands)


@dataclass(frozen=True)
class Read(Kind):
    variable: Variable

    def text(self, p: Printer, op: Op) -> str:
        return (
            f"{'exg.read' if p.native else 'ml_program.global_load'} {p.symbols[self.variable]} : {types(op.results)}"
        )

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return [e.variables[self.variable]]


@dataclass(frozen=True)
class Write(Kind):
    """The result, if any, is a token."""

    variable: Variable

    def text(self, p: Printer, op: Op) -> str:
        if p.native:
            return f"exg.write {p.symbols[self.variable]}, {p.typed(op.operands)}{' -> !exg.token' * len(op.results)}"
        return f"ml_program.global_store {p.symbols[self.variable]} = {p.typed(op.operands)}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        e.variables[self.variable] = operands[0]
        return [np.array(0)] * len(op.results)


@dataclass(frozen=True)
class After(Kind):
    tied: bool

    def text(self, p: Printer, op: Op) -> str:
        x, *dependences = op.operands
        return f"exg.after {p.name(x)}, [{p.typed(dependences)}]{' tied' * self.tied} : {x.type}"

    def run(self, e: Evaluator, op: Op, operands: list[Array]) -> list[Array]:
        return operands[:1]

    def bundles(self, op: Op) -> list[Bundle]:
        return [Bundle(len(op.operands) - 1, [op.operands])]
