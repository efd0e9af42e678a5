"""The moves that start a chain of compute ops, and make the program's results depend on its end."""

import math
import random
from collections.abc import Sequence

from fuzzer import (
    axis_steps,
    block_steps,
    box_steps,
    complex_steps,
    compute_steps,
    control_steps,
    loop_steps,
    matrix_steps,
    narrow_steps,
)
from fuzzer.builder import Builder, Move
from fuzzer.chain import Chain, Step
from fuzzer.control_moves import read, write
from fuzzer.elements import FLOATS, UNSIGNED, random_elements
from fuzzer.ir import Settings, Value, Variable
from fuzzer.shape_ops import Join, Permute
from fuzzer.tensor_ops import ExtractSlice, InsertSlice

ELEMENTS = {"i1": 1, "i8": 1.5, "i16": 1, "i32": 1.5, "i64": 1, "f16": 1.5, "bf16": 1.5, "f32": 7, "f64": 1.5}


def draw_element(source: random.Random, settings: Settings) -> str:
    elements = narrow_steps.ELEMENTS if settings.narrow else ELEMENTS
    return source.choices(list(elements), list(elements.values()))[0]


def draw_inexact(b: Builder, element: str, chance: float) -> bool:
    """Only an exact chain can quantize."""
    return element in FLOATS and b.chance(chance / 3 if b.settings.narrow else chance)


def draw_steps(b: Builder, inexact: bool, further: Sequence[Step] = ()) -> list[Step]:
    """Each chain favours a few."""
    steps = [*compute_steps.STEPS, *axis_steps.STEPS, *block_steps.STEPS, *control_steps.STEPS, *further]
    steps += [*box_steps.STEPS, *matrix_steps.STEPS, *complex_steps.STEPS]
    steps += (compute_steps.INEXACT_STEPS + axis_steps.INEXACT_STEPS + block_steps.INEXACT_STEPS) * inexact
    steps += (narrow_steps.STEPS + 2 * control_steps.STEPS) * b.settings.narrow
    return [Step(step.make, step.weight * b.random.choice([0.3, 1, 3])) for step in steps]


def start(c: Chain, x: Value, element: str) -> Value:
    b = c.b
    if b.settings.narrow:
        return narrow_steps.start(c, element)
    is_cheap = b.settings.route == "cpu" and b.sees_inputs() and b.depth < 2
    if c.inexact and element == "f32" and is_cheap and b.chance(0.06):
        return compute_steps.wide_conv(c)
    if b.chance((0.7 if b.settings.has_small_tiles else 0.15) / (1 if c.inexact else 4)):
        return block_steps.block(c, element)
    if b.chance(0.2):
        return c.narrow(x, element)
    if b.chance(0.25):
        batch, height, width, channels = b.random.choice([1, 1, 2]), *b.random.choices(range(3, 9), k=2), c.extent()
        shape = (batch, channels, height, width) if c.channels_first else (batch, height, width, channels)
        return c.fresh(shape, element, constant=0)
    return c.fresh(c.shape(b.random.choice([0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5])), element, constant=0.05)


def keep(c: Chain, y: Value) -> None:
    """Leaves a value in a variable of its own, which the entry point returns."""
    variable = Variable(random_elements(c.b.random, y.shape, y.element), y.element)
    c.b.context.outlets.append(variable)
    write(c.b, variable, control_steps.combine(c, c.b.hide(read(c.b, variable)), y) if c.b.chance(0.5) else y)


def compute(b: Builder, x: Value) -> Value | None:
    """Only an exact result may flow on into `x`, where it steers indices and branches."""
    if not b.settings.computes or b.context.fuel <= 0:
        return None
    element = draw_element(b.random, b.settings)
    inexact = draw_inexact(b, element, 0.5)
    c = Chain(b, draw_steps(b, inexact), inexact, b.chance(0.5))
    y = c.extend(start(c, x, element), b.random.randint(1, 5))
    if b.depth == 0 and (inexact or b.chance(0.8)):
        b.context.results += [y, *(value for value in c.values if b.chance(0.1))]
    elif inexact or not math.prod(y.shape) or b.chance(0.4):
        keep(c, y)
    else:
        # The factors tell the elements apart, should they be summed.
        return b.absorb(x, c.apply("mul", c.convert(y, "i32"), c.fresh(y.shape, "i32", constant=1)))
    return x


def compute_in_loops(b: Builder) -> None:
    """The entry point gives what loops on a small state, or on a batch of them, compute."""
    element = draw_element(b.random, b.settings)
    make = b.random.choice([loop_steps.small_loops, loop_steps.batch_loops])
    b.context.results += make(b, element, draw_inexact(b, element, 0.25))


def move_unsigned(b: Builder, x: Value) -> Value | None:
    if not b.settings.computes or b.depth:
        return None
    c, element = Chain(b, [], inexact=False, channels_first=False), b.random.choice(UNSIGNED)
    y = b.new_input(random_elements(b.random, x.shape, element), element)
    source = b.place(y.shape)
    part, target = c.op(ExtractSlice(source.window), [y, *source.at], source.shape), b.place(y.shape, source.shape)
    y = c.op(InsertSlice(target.window), [part, y, *target.at], y.shape)
    if b.chance(0.5):
        y = c.op(Permute(tuple(range(len(y.shape)))[::-1]), [y], y.shape[::-1])
    b.context.results.append(c.op(Join(0), [y, y], (2 * y.shape[0], *y.shape[1:])) if b.chance(0.3) else y)
    return x


UPDATES = [Move(compute, 40), Move(move_unsigned, 1.5)]
