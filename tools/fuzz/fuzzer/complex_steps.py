"""A part of a chain that is complex: the steps that only it takes, and the one that enters and leaves it."""

from dataclasses import replace

from fuzzer import box_steps, compute_steps, control_steps, matrix_steps
from fuzzer.chain import Chain, Step
from fuzzer.complex_ops import ComplexMap
from fuzzer.control_ops import Select
from fuzzer.elements import COMPLEX
from fuzzer.ir import Value


def arithmetic(c: Chain, z: Value) -> Value:
    name = c.b.random.choice(["add", "sub", "mul", "mul", "neg", "conj"])
    if name in ("neg", "conj"):
        return c.apply(name, z)
    return c.apply(name, *c.b.random.sample([z, c.operand(z.shape, z.element)], 2))


def select(c: Chain, z: Value) -> Value:
    other = c.operand(z.shape, z.element)
    if c.b.chance(0.3):
        return c.op(Select(), [c.b.index(2), z, other], z.shape, z.element)
    mask = c.apply(c.b.random.choice(["eq", "neq"]), z, c.apply("conj", z), element="i1")
    return c.op(ComplexMap("select"), [mask, z, other], z.shape, z.element)


def multiply(c: Chain, z: Value) -> Value | None:
    if len(z.shape) < 2:
        return None
    columns = c.extent()
    if not c.fits(shape := (*z.shape[:-2], z.shape[-1], columns), (*z.shape[:-1], columns)):
        return None
    return matrix_steps.product(c, z, c.operand(shape, z.element))


INNER_STEPS = [
    Step(arithmetic, 6),
    Step(select, 1),
    Step(multiply, 1),
    Step(compute_steps.rearrange, 4),
    Step(compute_steps.update_part, 1.5),
    Step(compute_steps.index, 1.5),
    *box_steps.STEPS,
    *matrix_steps.STEPS,
    *control_steps.STEPS,
]


def through_complex(c: Chain, x: Value) -> Value | None:
    """The entry point may take the first complex tensor, and give the last."""
    if c.inexact:
        return None
    b, element = c.b, c.b.random.choice(list(COMPLEX))
    inner, part = replace(c, steps=INNER_STEPS, values=list(c.values)), COMPLEX[element]
    z = c.apply("add", c.convert(c.narrow(c.convert(x, "i32"), part), element), c.fresh(x.shape, element, constant=0.3))
    z = inner.extend(z, b.random.randint(1, 3))
    if b.depth == 0 and b.chance(0.6):
        b.context.results.append(z)
    return c.convert(z, part)


STEPS = [Step(through_complex, 3)]
