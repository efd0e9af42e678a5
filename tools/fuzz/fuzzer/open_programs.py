"""Draws a program with open sizes: one short chain, which is cheap to compile, and the calls to make."""

import random
from dataclasses import replace

import numpy as np

from fuzzer import (
    block_steps,
    compute_moves,
    compute_steps,
    control_steps,
    data_steps,
    narrow_steps,
    open_steps,
    state_steps,
)
from fuzzer.builder import Builder, Context
from fuzzer.control_moves import read
from fuzzer.elements import random_elements
from fuzzer.expectations import expectations
from fuzzer.extents import Size, is_open, new_size, sizes_in
from fuzzer.invocations import draw_bounds, draw_invocations
from fuzzer.ir import Block, Index, InvalidProgram, Program, Settings, Tensor, Value
from fuzzer.open_chain import SAMPLES, OpenChain
from fuzzer.printer import to_mlir


def start(c: OpenChain, element: str) -> Value:
    b = c.b
    if b.settings.narrow and b.chance(0.85):
        return narrow_steps.start(c, element)
    if b.chance((0.6 if b.settings.has_small_tiles else 0.15) / (1 if c.inexact else 3)):
        return block_steps.block(c, element)
    if b.chance(0.2):
        batch, spatial = b.random.choice([1, c.length()]), [c.length() for _ in range(b.random.choice([1, 2, 2]))]
        channels = b.random.choice([1, 3, 4, 8, 17])
        shape = (batch, channels, *spatial) if c.channels_first else (batch, *spatial, channels)
    else:
        while not is_open(*(shape := c.shape(b.random.choice([1, 2, 2, 2, 3, 3, 3, 4])))):
            pass
    return c.fresh(shape, element, constant=0)


def start_with_data_size(c: OpenChain, element: str) -> Value:
    x = c.fresh(c.shape(c.b.random.choice([1, 1, 2, 2, 2, 3])), element, constant=0)
    x = c.extend(x, 1) if c.b.chance(0.3) else x
    if not x.shape:
        raise InvalidProgram("there is no axis")
    while True:
        (step,) = c.b.random.choices(data_steps.STEPS, [step.weight for step in data_steps.STEPS])
        if (y := step.make(c, x)) and c.data_sizes:
            c.values.append(x)
            return y
        c.b.context.fuel += 1


def draw_results(c: OpenChain, element: str) -> list[Value]:
    if c.b.settings.data_sizes:
        last = c.extend(start_with_data_size(c, element), c.b.random.randint(0, 3))
    else:
        last = c.extend(start(c, element), c.b.random.randint(1, 4))
    return [last, *(value for value in c.values if c.b.chance(0.12))]


def bound_states(source: random.Random, program: Program) -> None:
    """Cuts the states that grow back now and then, and gives them bounds that the calls just meet, or nearly."""
    if not (lengths := list(dict.fromkeys(n for past in program.states for n in past.shape if is_open(n)))):
        return
    program.invocations = [
        replace(call, truncates=source.choice([None, None, None, None, None, 0, 1, 2, 5]))
        for call in program.invocations
    ]
    made = [call.results for call in expectations(program) if call.results is not None]
    for k, length in enumerate(lengths):
        position, past = next(pair for pair in enumerate(program.states) if length in pair[1].shape)
        longest = max((results[position].shape[past.shape.index(length)] for results in made), default=0)
        program.labels[length] = f"length{k}"
        program.bounds[f"length{k}"] = max(longest + source.choice([0, 0, 0, 1, 9, -1]), 1)


def add_rulers(b: Builder, sizes: list[Size]) -> None:
    """Gives each size that is used an input whose extent it is."""
    values = (value for op in b.program.walk() for value in op.operands + op.results)
    used = {size for value in values for n in value.shape for size in sizes_in(n)}
    given = {n for argument in b.block.arguments for n in argument.shape}
    for size in sizes:
        if size not in given and (size in used or size.like is None):
            b.new_input(random_elements(b.random, (SAMPLES,), "i8"), "i8", (size,))


def draw_labels(source: random.Random, arguments: list[Value], share: float) -> dict[int, str]:
    """Extents that follow from others get names of their own, which hide that."""
    extents = dict.fromkeys(n for argument in arguments for n in argument.shape if is_open(n))
    return {n: str(n) if isinstance(n, Size) else f"d{k}" for k, n in enumerate(extents) if source.random() < share}


def draw_open_program(source: random.Random, settings: Settings) -> Program:
    program = Program(settings, Block([]))
    fuel = source.randint(6, 14) * (2 if settings.narrow else 1)  # A narrow product takes several ops.
    # These steer branches, trip counts and offsets.
    b = Builder(Context(program, source, [], [], fuel, 0.1), [Tensor((4,)), Index(5), Index(2)])
    words, *indices = b.block.arguments
    program.inputs = {words: random_elements(source, (4,))} | {i: np.array(source.randrange(i.bound)) for i in indices}

    sizes = [new_size(name, source.randint(3, 8)) for name in "nmk"[: source.choice([1, 2, 2, 3])]]
    sizes = [] if settings.data_sizes and b.chance(0.5) else sizes
    element = compute_moves.draw_element(source, settings)
    inexact = compute_moves.draw_inexact(b, element, 0.6)
    # Control flow and layers count twice, since the program has only this chain.
    further = open_steps.STEPS + control_steps.STEPS + compute_steps.INEXACT_STEPS * inexact
    further += data_steps.STEPS * settings.data_sizes
    c = OpenChain(b, compute_moves.draw_steps(b, inexact, further), inexact, b.chance(0.5), sizes=sizes)
    results = state_steps.draw_states(c, element) if settings.state else draw_results(c, element)
    program.variables = b.context.outlets
    program.main = b.close(results + [read(b, variable) for variable in program.variables])

    add_rulers(b, sizes)
    is_bounded = b.chance(0.2)
    program.labels = draw_labels(source, program.given, 1 if is_bounded else source.choice([1, 1, 0.7, 0]))
    to_mlir(program)  # This finds an extent that is needed where no tensor tells it.
    program.invocations = draw_invocations(source, program, sizes)
    if not program.invocations:
        raise InvalidProgram("all calls are too large")
    program.bounds = draw_bounds(source, program) if is_bounded else {}
    bound_states(source, program)
    if settings.data_sizes and all(call.results is None for call in expectations(program)):
        raise InvalidProgram("no call has results")
    return program
