"""Makes the program of a seed."""

import contextlib
import random

import numpy as np

from fuzzer import compute_moves, control_moves, tensor_moves
from fuzzer.builder import Builder, Context, Move
from fuzzer.control_ops import Read
from fuzzer.elements import Array, Shape, random_elements
from fuzzer.evaluator import evaluate
from fuzzer.ir import Block, Index, InvalidProgram, Program, Settings, Tensor, Variable
from fuzzer.open_programs import draw_open_program

LOOP_FUEL = 40


def draw_shapes(source: random.Random, large: bool) -> list[Shape]:
    """Few extents, so that shapes often coincide."""
    n, m = source.choice([7, 16, 17, 33, 100] if large else [3, 4, 4, 4, 5, 6]), source.choice([2, 3, 4])
    return source.choices([(n, n), (m, n), (n,), (2 * n,), (m, 2, n)], [4, 2, 1, 2, 0.5], k=2)


def draw_program(source: random.Random, settings: Settings) -> Program:
    def vary(moves: list[Move]) -> list[Move]:
        """Each program favours a few moves, which then meet each other more often than in an even mix."""
        return [Move(move.make, move.weight * source.choice([0.2, 0.2, 1, 1, 3])) for move in moves]

    program, shapes = Program(settings, Block([])), draw_shapes(source, settings.large)
    if settings.route != "func":
        count = source.choice([0, 0, 0, 1, 1, 2])
        program.variables = [Variable(random_elements(source, shape)) for shape in shapes[:count]]
    updates, statements = vary(tensor_moves.UPDATES + control_moves.UPDATES), tensor_moves.STATEMENTS
    updates += compute_moves.UPDATES
    context = Context(program, source, updates, statements, source.randint(10, 36), source.choice([0.03, 0.1, 0.4]))

    tensors = [Tensor(shape, settings.dynamic and source.random() < 0.3) for shape in [shapes[0], *shapes]]
    b = Builder(context, [*tensors[: source.randint(1, 3)], Index(5), Index(source.choice([2, 3, shapes[0][0]]))])
    for argument in list(b.block.arguments):
        if isinstance(argument.type, Index):
            program.inputs[argument] = np.array(max(source.randrange(argument.bound) for _ in range(2)))
            continue
        program.inputs[argument] = random_elements(source, argument.shape)
        if b.chance(0.5):
            program.donated.add(argument)
        elif b.chance(0.6):
            # What is read-only is copied, conflict or not, so most work starts from a buffer of the program's own.
            b.mix([b.hide(argument)], b.empty(argument.shape))
    if settings.narrow and b.chance(0.7):
        compute_moves.compute(b, b.pick())
    if settings.loops:
        context.fuel = LOOP_FUEL
        compute_moves.compute_in_loops(b)
        context.fuel = 0
    while context.fuel > 0:
        b.apply(statements, b.pick())

    seen = {op.kind.variable for op in b.block.ops if isinstance(op.kind, Read)}
    for variable in program.variables:
        if variable not in seen or b.chance(0.5):
            control_moves.read(b, variable)
    for value in b.unused():
        if not isinstance(value.type, Tensor) and value.shape:
            b.splice(value, b.tensor(value.shape))
    results = [value for value in b.unused() if value not in b.block.arguments]
    program.variables += context.outlets
    results += context.results + [b.hide(control_moves.read(b, variable)) for variable in context.outlets]
    while not results or b.chance(0.25):
        results.append(source.choice([*results, *b.block.arguments, *b.tensors()]))
    program.main = b.close(results)
    return program


def is_sharp(result: Array) -> bool:
    """Whether most elements have a tolerance well below the size of the largest."""
    if result.dtype.kind != "c":
        return True
    scale = abs(result.real).max(initial=2.0**-6, where=np.isfinite(result.real))
    return 2 * int(np.count_nonzero(result.imag > scale / 8)) <= result.size


def generate(seed: int, settings: Settings) -> Program:
    """Draws again if floats grow so much that an inexact one steers, or that almost any result would do."""
    source = random.Random(seed)
    while True:
        with contextlib.suppress(InvalidProgram):
            if settings.opens:
                return draw_open_program(source, settings)
            program = draw_program(source, settings)
            if not settings.computes or all(map(is_sharp, evaluate(program))):
                return program
