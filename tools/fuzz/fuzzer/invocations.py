"""The calls of a program with open sizes: at which sizes they are made, and what each must give.

A call means what the static program for its sizes means. It must be refused if that program would not verify, whether
or not the op at fault runs.
"""

import math
import random
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuzzer.axis_ops import Fourier, Order
from fuzzer.control_ops import Call, For, Scan, While
from fuzzer.elements import Array, Shape, external
from fuzzer.evaluator import Evaluator
from fuzzer.extents import Size, Sizes, substitute
from fuzzer.ir import Block, Index, InvalidProgram, Invocation, Op, Program, Value
from fuzzer.layer_ops import Attention, Recurrent
from fuzzer.product_ops import Conv, Matmul
from fuzzer.shape_ops import Indexed
from fuzzer.specialize import specialize
from fuzzer.tensor_ops import ExtractSlice, InsertSlice

SMALL = [1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9]
MEDIUM = [12, 13, 15, 16, 17, 24, 25, 31, 32, 33]  # Around vectors and register tiles.
LARGE = [48, 63, 64, 65, 67, 97, 128, 129, 200, 257]
ATTEMPTS = 4
# Work is counted in elements, which keeps NumPy and the interpreter quick.
MAX_WORK, WORK_PER_OP = 200_000, 300
MAX_BOUNDED_ELEMENTS = 2**20


@dataclass(frozen=True)
class Expectation:
    invocation: Invocation
    inputs: list[Array]
    results: list[Array] | None  # None if the call must be refused.


def is_valid(op: Op) -> bool:
    return op.kind.admits(op) and all(n >= 0 for y in op.results for n in y.shape)


def verifies(static: Program) -> bool:
    return all(map(is_valid, static.walk()))


def may_go_unchecked(program: Program) -> set[Op]:
    """The ops that may be removed with their checks, as they do nothing at any size, and slices that may not run."""
    unchecked: set[Op] = set()
    makers = {result: op for op in program.walk() for result in op.results}
    for op in program.walk():
        inner = [nested for region in op.regions for nested in region.walk()]
        has_no_trips = isinstance(op.kind, For) and op.operands[1].bound == 1
        if has_no_trips or any(0 in value.shape for value in op.operands + op.results):
            unchecked |= {op, *inner}
        unchecked |= {nested for nested in inner if isinstance(nested.kind, ExtractSlice | InsertSlice)}
        maker = makers.get(op.operands[0]) if isinstance(op.kind, InsertSlice) else None
        if maker and isinstance(maker.kind, ExtractSlice):
            unchecked |= {op, maker}
    yielded = {value for body in program.bodies for block in body.blocks() for value in block.yields}
    while True:
        used = yielded | {value for op in program.walk() if op not in unchecked for value in op.operands}
        unused = {op for op in program.walk() if op.results and used.isdisjoint(op.results)}
        if unused <= unchecked:
            return unchecked
        unchecked |= unused


def has_one_outcome(program: Program, static: Program) -> bool:
    """Whether the call must be admitted or must be refused. One that indexes an empty axis may be either."""
    if any(isinstance(op.kind, Indexed) and op.operands[0].shape[op.kind.axis] == 0 for op in static.walk()):
        return False
    at_fault = {op for op, fixed in zip(program.walk(), static.walk(), strict=True) if not is_valid(fixed)}
    return not at_fault or not at_fault <= may_go_unchecked(program)


def can_be_made(static: Program) -> bool:
    return all(n >= 0 for argument in static.main.arguments for n in argument.shape)


def elements(value: Value) -> int:
    """An empty tensor may still have long loops around nothing."""
    return math.prod(max(n, 1) for n in value.shape)


def work(block: Block) -> int:
    total = 0
    for op in block.ops:
        cost, trips = WORK_PER_OP + max(map(elements, op.operands + op.results), default=0), 1
        if isinstance(op.kind, Matmul | Conv | Attention):
            cost += math.isqrt(math.prod(map(elements, op.operands[:2] + op.results)))
        elif isinstance(op.kind, Fourier | Order):
            cost *= 30
        elif isinstance(op.kind, Recurrent):
            cost = 20 * (cost + WORK_PER_OP * op.operands[0].shape[0])
        elif isinstance(op.kind, For | While):
            trips = op.regions[0].arguments[0].bound
        elif isinstance(op.kind, Scan):
            trips = op.operands[0].shape[0]
        total += cost + trips * sum(map(work, [op.kind.callee.body] if isinstance(op.kind, Call) else op.regions))
    return total


def draw_sizes(source: random.Random, sizes: list[Size], one: list[int], others: list[int]) -> Sizes:
    """One of the free sizes is drawn from `one`. The sizes that are like something follow."""
    free = [str(size) for size in sizes if size.like is None]
    drawn = {name: source.choice(others) for name in free} | {source.choice(free): source.choice(one)}
    for size in sizes:
        if size.like is not None:
            like = max(substitute(size.like, drawn), 0)
            drawn[str(size)] = source.choice([like, 1] if size.stretches else [like] * 7 + [1, 1, like + 1])
    return drawn


def draw_invocations(source: random.Random, program: Program, sizes: list[Size]) -> list[Invocation]:
    """Calls at 0, at 1 and at larger sizes, mostly ones that are admitted, in an order that grows and shrinks."""
    admitted: list[Sizes] = []
    refused: list[Sizes] = []
    plan = [
        ([0], [0, *SMALL]),
        ([1], [1, 1, *SMALL]),
        (SMALL, SMALL),
        (MEDIUM, SMALL),
        (MEDIUM, MEDIUM),
        (LARGE, SMALL),
    ]
    for one, others in plan:
        for _ in range(ATTEMPTS):
            drawn = draw_sizes(source, sizes, one, others)
            static = specialize(program, drawn)
            if can_be_made(static) and work(static.main) <= MAX_WORK:
                (admitted if (is_admitted := verifies(static)) else refused).append(drawn)
                if is_admitted:
                    break
    chosen = admitted + source.sample(refused, min(len(refused), 2))
    invocations = [Invocation(drawn, salt) for salt, drawn in enumerate(chosen)]
    invocations += [Invocation(drawn, 0, misfits=True) for drawn in admitted[-1:] if source.random() < 0.3]
    return source.sample(invocations, len(invocations))


def draw_bounds(source: random.Random, program: Program) -> dict[str, int]:
    """Bounds that some call just meets, for all names or some. The last call may exceed them."""
    covered = program.invocations[: source.choice([None, -1])] or program.invocations
    largest = {name: max(invocation.sizes[name] for invocation in covered) for name in covered[0].sizes}
    values = (value for op in specialize(program, largest).walk() for value in op.operands + op.results)
    if max(map(elements, values), default=0) > MAX_BOUNDED_ELEMENTS:
        return {}
    share = source.choice([1, 1, 0.5])
    labels = [(n, label) for n, label in program.labels.items() if source.random() < share]
    return {label: max(1, *(substitute(n, call.sizes) for call in covered)) for n, label in labels}


def labelled_axes(program: Program) -> list[tuple[str, int, int]]:
    """Each named dimension of an input, with the position of the input and the axis."""
    return [
        (program.labels[n], k, axis)
        for k, argument in enumerate(program.main.arguments)
        for axis, n in enumerate(argument.shape)
        if n in program.labels
    ]


def bounds_of(program: Program) -> dict[str, int]:
    return {label: program.bounds[label] for label, _, _ in labelled_axes(program) if label in program.bounds}


def input_shapes(program: Program, static: Program, misfits: bool) -> tuple[list[Shape], bool]:
    """Also whether they keep to the names and the bounds of their dimensions."""
    shapes, axes = [list(argument.shape) for argument in static.main.arguments], labelled_axes(program)
    labels = [label for label, _, _ in axes]
    repeated = [(k, axis) for label, k, axis in axes if labels.count(label) > 1][-1:] if misfits else []
    for k, axis in repeated:
        shapes[k][axis] += 1
    is_bounded = all(shapes[k][axis] <= program.bounds.get(label, math.inf) for label, k, axis in axes)
    return list(map(tuple, shapes)), is_bounded and not repeated


def input_data(argument: Value, data: Array, shape: Shape, salt: int) -> Array:
    """An input with open sizes is sampled from its data."""
    if isinstance(argument.type, Index):
        return np.asarray((data + salt) % argument.bound)
    if data.shape == shape:
        return data
    return np.asarray(np.random.default_rng([zlib.crc32(data.tobytes()), salt]).choice(data.ravel(), shape))


def expect(program: Program, invocation: Invocation, run: Callable[[Block, list[Array]], list[Array]]) -> Expectation:
    static = specialize(program, invocation.sizes)
    if not can_be_made(static):
        raise InvalidProgram("an input has a negative extent")
    if not has_one_outcome(program, static):
        raise InvalidProgram("the call may be admitted or refused")
    shapes, shapes_fit = input_shapes(program, static, invocation.misfits)
    arguments = static.main.arguments
    held = [input_data(a, static.inputs[a], shape, invocation.salt) for a, shape in zip(arguments, shapes, strict=True)]
    inputs = [external(x, argument.element) for argument, x in zip(arguments, held, strict=True)]
    return Expectation(invocation, inputs, run(static.main, held) if shapes_fit and verifies(static) else None)


def expectations(program: Program) -> list[Expectation]:
    """Leaves out a call that has no one right result, such as one that gathers from an empty axis."""
    evaluator, found = Evaluator(program), []
    for invocation in program.invocations:
        before = dict(evaluator.variables)
        try:
            found.append(expect(program, invocation, evaluator.call))
        except InvalidProgram:
            evaluator.variables = before
    return found
