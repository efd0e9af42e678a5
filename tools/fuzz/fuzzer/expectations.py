"""What each call of a program with open sizes must give.

A call means what the static program for its sizes means. It must be refused on entry if that program would not verify,
whether or not the op at fault runs. An op in an arm, or one with a size that depends on data, counts only if it runs,
and may then fail the call at that point.
"""

import math
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fuzzer.axis_ops import Fourier
from fuzzer.control_ops import Branch, Call, For, While
from fuzzer.elements import FLOATS, Array, Shape, external, hold
from fuzzer.extent_ops import Admit
from fuzzer.extents import DataSize, is_open, sizes_in
from fuzzer.invocations import can_be_made, labelled_axes
from fuzzer.ir import Block, Index, InvalidProgram, Invocation, Op, Program, Refusal, Value, Variable
from fuzzer.open_evaluator import OpenEvaluator, indexes_nothing, is_valid
from fuzzer.shape_ops import Crop, Join, Surround
from fuzzer.specialize import specialize
from fuzzer.tensor_ops import Cast, Concat, ExtractSlice, InsertSlice, Pad

RESIZING = Cast, Concat, Crop, ExtractSlice, Join, Pad, Surround


@dataclass(frozen=True)
class Expectation:
    invocation: Invocation
    inputs: list[Array]
    results: list[Array] | None  # None if the call must be refused.
    may_start: bool = False  # Whether it may be refused later than on entry.


def find_round_trip(insert: Op, makers: dict[Value, Op]) -> set[Op]:
    """The ops that may only put a slice back: the insert, a slice, and those between them that may fold away."""
    chain, trip = [insert], set()
    while (maker := makers.get(chain[-1].operands[0])) and isinstance(maker.kind, RESIZING):
        chain.append(maker)
        if isinstance(maker.kind, ExtractSlice) and (len(chain) == 2 or maker.operands[0] is insert.operands[1]):
            trip = set(chain)
    return trip


def may_go_unchecked(program: Program) -> set[Op]:
    """The ops that may be removed with their checks, as they do nothing at any size, and slices that may not run."""
    unchecked: set[Op] = set()
    makers = {result: op for op in program.walk() for result in op.results}
    for op in program.walk():
        inner = [nested for region in op.regions for nested in region.walk()]
        has_no_trips = isinstance(op.kind, For) and op.operands[1].bound == 1
        has_one_point = isinstance(op.kind, Fourier) and op.operands[0].shape[op.kind.axis] == 1
        if has_no_trips or has_one_point or any(0 in value.shape for value in op.operands + op.results):
            unchecked |= {op, *inner}
        unchecked |= {nested for nested in inner if isinstance(nested.kind, ExtractSlice | InsertSlice)}
        if isinstance(op.kind, InsertSlice):
            unchecked |= find_round_trip(op, makers)
    yielded = {value for body in program.bodies for block in body.blocks() for value in block.yields}
    while True:
        used = yielded | {value for op in program.walk() if op not in unchecked for value in op.operands}
        unused = {op for op in program.walk() if op.results and used.isdisjoint(op.results)}
        if unused <= unchecked:
            return unchecked
        unchecked |= unused | {inner for op in unused for region in op.regions for inner in region.walk()}


def may_hide_sizes(program: Program) -> bool:
    """Where the compiler cannot tell that a carry or two arms keep an open size, that depends on data."""
    joins = (op for op in program.walk() if isinstance(op.kind, For | While | Branch))
    return any(is_open(n) and not isinstance(n, DataSize) for op in joins for y in op.results for n in y.shape)


def reach(block: Block, arms_of: Callable[[Op], list[Block]]) -> Iterator[Op]:
    """The ops of a block, of its callees and of its regions, but only of some arms."""
    for op in block.ops:
        yield op
        regions = arms_of(op) if isinstance(op.kind, Branch) else op.regions
        for inner in [op.kind.callee.body] if isinstance(op.kind, Call) else regions:
            yield from reach(inner, arms_of)


def input_shapes(program: Program, static: Program, misfits: bool) -> tuple[list[Shape], bool]:
    """Also whether they keep to the names and the bounds of their dimensions."""
    shapes, axes = [list(argument.shape) for argument in static.given], labelled_axes(program)
    labels = [label for label, _, _ in axes]
    repeated = [(k, axis) for label, k, axis in axes if labels.count(label) > 1][-1:] if misfits else []
    for k, axis in repeated:
        shapes[k][axis] += 1
    is_bounded = all(shapes[k][axis] <= program.bounds.get(label, math.inf) for label, k, axis in axes)
    return list(map(tuple, shapes)), is_bounded and not repeated


def input_data(argument: Value, data: Array, shape: Shape, salt: int) -> Array:
    """An input is sampled from its data, so that each call selects other elements."""
    if isinstance(argument.type, Index):
        return np.asarray((data + salt) % argument.bound)
    if not data.size:
        return data
    return np.asarray(np.random.default_rng([zlib.crc32(data.tobytes()), salt]).choice(data.ravel(), shape))


def truncate(past: Value, x: Array, length: int | None) -> Array:
    return x[tuple(slice(length if is_open(n) else None) for n in past.shape)]


class Oracle:
    """Decides one call. Raises `InvalidProgram` if it may be either admitted or refused."""

    def __init__(self, program: Program, invocation: Invocation) -> None:
        self.program, self.invocation = program, invocation
        self.static = specialize(program, invocation.sizes)
        ops, estimated = list(self.static.walk()), specialize(program, invocation.sizes, estimates=True)
        unchecked = may_go_unchecked(program)
        self.unchecked = {op for op, original in zip(ops, program.walk(), strict=True) if original in unchecked}
        pairs = list(zip(ops, estimated.walk(), strict=True))
        self.invalid = {op for op, fixed in pairs if not is_valid(fixed)}
        self.doubtful = {op for op, fixed in pairs if indexes_nothing(fixed)}

    def is_refused_on_entry(self) -> bool:
        if may_hide_sizes(self.program):
            return False
        outside_arms = reach(self.static.main, lambda op: [])
        ops = {op for op in outside_arms if not any(is_open(*x.shape) for x in op.operands + op.results)}
        # A size that depends on data may also lie in a field.
        ops = {op for op in ops if not (isinstance(op.kind, Admit) and is_open(op.kind.low, op.kind.high))}
        at_fault = ops & self.invalid
        if ops & self.doubtful or (at_fault and at_fault <= self.unchecked):
            raise InvalidProgram("the call may be admitted or refused")
        return bool(at_fault)

    def invalid_if_empty(self) -> set[Op]:
        """The compiler may prove that a carry keeps the size of its init, and then check the body at that size."""
        values = (value for op in self.static.walk() for value in op.operands + op.results)
        empty = specialize(self.static, {str(size): 0 for x in values for n in x.shape for size in sizes_in(n)})
        return {op for op, fixed in zip(self.static.walk(), empty.walk(), strict=True) if not is_valid(fixed)}

    def run(self, held: list[Array], variables: dict[Variable, Array]) -> list[Array] | None:
        """Updates the variables, unless the call fails."""
        evaluator = OpenEvaluator(self.static)
        evaluator.variables = dict(variables)
        try:
            results = evaluator.call(self.static.main, held)
        except Refusal as refusal:
            if refusal.op in self.unchecked:
                raise InvalidProgram("the check that fails may be removed") from None
            return None
        # What lies in a loop without trips may be checked all the same.
        entered = evaluator.entered
        reached = reach(self.static.main, lambda op: [arm for arm in op.regions if arm in entered] or op.regions)
        skipped = set(reached) - {op for block in entered for op in block.ops}
        if skipped and skipped & (self.invalid | self.doubtful | self.invalid_if_empty()):
            raise InvalidProgram("an op that does not run may be checked")
        if not self.fit_states(results):
            return None
        variables.update(evaluator.variables)
        return results

    def fit_states(self, results: list[Array]) -> bool:
        """Whether the next values keep to the bounds, and agree on each length."""
        lengths: dict[int, int] = {}
        for past, present in zip(self.program.states, results, strict=False):
            for n, size in zip(past.shape, present.shape, strict=True):
                bound = self.program.bounds.get(self.program.labels.get(n, ""), math.inf)
                if lengths.setdefault(n, size) != size or size > bound:
                    return False
        return True

    def expect(self, variables: dict[Variable, Array], states: list[Array]) -> Expectation:
        """Updates the variables and the states."""
        static, salt = self.static, self.invocation.salt
        if not can_be_made(static):
            raise InvalidProgram("an input has a negative extent")
        shapes, shapes_fit = input_shapes(self.program, static, self.invocation.misfits)
        held = {a: input_data(a, static.inputs[a], shape, salt) for a, shape in zip(static.given, shapes, strict=True)}
        inputs = [external(x, argument.element) for argument, x in held.items()]
        pasts = [truncate(past, x, self.invocation.truncates) for past, x in zip(static.states, states, strict=True)]
        held.update(zip(static.states, pasts, strict=True))
        starts = not self.is_refused_on_entry() and shapes_fit
        results = self.run([held[argument] for argument in static.main.arguments], variables) if starts else None
        if results is not None:
            pasts = [
                y if x.element in FLOATS else hold(y, x.element) for x, y in zip(static.states, results, strict=False)
            ]
        states[:] = pasts
        return Expectation(self.invocation, inputs, results, may_start=starts)


def expectations(program: Program) -> list[Expectation]:
    """Leaves out a call that has no one right result, such as one that gathers from an empty axis."""
    variables, found = {variable: variable.start for variable in program.variables}, []
    states = [hold(np.zeros([0 if is_open(n) else n for n in x.shape]), x.element) for x in program.states]
    for invocation in program.invocations:
        with suppress(InvalidProgram):
            found.append(Oracle(program, invocation).expect(variables, states))
    return found
