"""Draws the calls of a program with open sizes: at which sizes they are made, and within which bounds."""

import math
import random

from fuzzer.axis_ops import Fourier, Order, SortBy
from fuzzer.box_ops import GatherSlices, ReduceWindows, ScatterSlices, ScatterWindows
from fuzzer.control_ops import Call, For, Scan, While
from fuzzer.extents import Size, Sizes, substitute
from fuzzer.ir import Block, Invocation, Program
from fuzzer.layer_ops import Attention, Recurrent
from fuzzer.open_evaluator import MAX_WORK, WORK_PER_OP, elements, is_valid
from fuzzer.product_ops import Conv, Matmul
from fuzzer.specialize import specialize

SMALL = [1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9]
MEDIUM = [12, 13, 15, 16, 17, 24, 25, 31, 32, 33]  # Around vectors and register tiles.
LARGE = [48, 63, 64, 65, 67, 97, 128, 129, 200, 257]
ATTEMPTS = 4
MAX_BOUNDED_ELEMENTS = 2**20


def verifies(static: Program) -> bool:
    return all(map(is_valid, static.walk()))


def can_be_made(static: Program) -> bool:
    return all(n >= 0 for argument in static.main.arguments for n in argument.shape)


def work(block: Block) -> int:
    total = 0
    for op in block.ops:
        cost, trips = WORK_PER_OP + max(map(elements, op.operands + op.results), default=0), 1
        if isinstance(op.kind, Matmul | Conv | Attention):
            cost += math.isqrt(math.prod(map(elements, op.operands[:2] + op.results)))
        elif isinstance(op.kind, Fourier | Order | SortBy | ReduceWindows | ScatterWindows):
            cost *= 30
        elif isinstance(op.kind, GatherSlices | ScatterSlices):
            cost += 30 * elements(op.operands[isinstance(op.kind, GatherSlices)])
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
    if not sizes:
        return {}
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
            static = specialize(program, drawn, estimates=True)
            if can_be_made(static) and work(static.main) <= MAX_WORK:
                (admitted if (is_admitted := not sizes or verifies(static)) else refused).append(drawn)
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
    values = (value for op in specialize(program, largest, estimates=True).walk() for value in op.operands + op.results)
    if max(map(elements, values), default=0) > MAX_BOUNDED_ELEMENTS:
        return {}
    share = source.choice([1, 1, 0.5])
    labels = [(n, label) for n, label in program.labels.items() if source.random() < share]
    return {label: max(1, *(substitute(n, call.sizes) for call in covered)) for n, label in labels}


def labelled_axes(program: Program) -> list[tuple[str, int, int]]:
    """Each named dimension of an input, with the position of the input and the axis."""
    return [
        (program.labels[n], k, axis)
        for k, argument in enumerate(program.given)
        for axis, n in enumerate(argument.shape)
        if n in program.labels
    ]


def bounds_of(program: Program) -> dict[str, int]:
    labels = (program.labels.get(n) for argument in program.main.arguments for n in argument.shape)
    return {label: program.bounds[label] for label in labels if label in program.bounds}
