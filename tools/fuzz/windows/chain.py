"""A chain of layers, the program around it, and the inputs of its calls."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import exg
import numpy as np
from exg import Value, ops

from windows.layers import CHANNELS, ENDINGS, LAYERS, WINDOWS, Dice, Image, Layer

# The least and the most of each spatial size, by their number.
SIZES = {1: [(24, 160)], 2: [(12, 36), (3, 12)], 3: [(8, 16), (3, 6), (2, 6)]}
MOST_SHIFTS = 8


class Frame(enum.Enum):
    """Where the first image comes from."""

    INPUT = "an input"
    SCAN = "each of several inputs, in a loop"
    CARRY = "a shift register that a loop carries"
    VARIABLE = "a shift register that is a variable"
    VARIABLE_IN_LOOP = "a shift register that is a variable, in a loop"


@dataclass(frozen=True)
class Step:
    """It has dice of its own, so it stays much the same when another is dropped."""

    layer: Layer
    seed: int
    is_result: bool = False


@dataclass(frozen=True)
class Chain:
    seed: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    channels_first: bool
    steps: tuple[Step, ...]
    frame: Frame
    donates: bool
    target: str
    threads: int

    def __str__(self) -> str:
        layout = f"{exg.tensor(self.shape, self.dtype)}, channels {'first' if self.channels_first else 'last'}"
        steps = ", ".join(step.layer.__name__ + " (a result)" * step.is_result for step in self.steps)
        return f"{layout}, from {self.frame.value}{', donated' * self.donates}: {steps}"

    def apply(self, value: Value) -> list[Value]:
        image, results = Image(value, self.channels_first), []
        for step in self.steps:
            image = step.layer(Dice(step.seed), image)
            if step.is_result:
                results.append(image.value)
        return [*results, image.value]

    def simplifications(self) -> Iterator[Chain]:
        if self.frame != Frame.INPUT:
            yield replace(self, frame=Frame.INPUT)
        for position in reversed(range(len(self.steps))):
            yield replace(self, steps=self.steps[:position] + self.steps[position + 1 :])
        if self.donates:
            yield replace(self, donates=False)
        if (self.target, self.threads) != ("cpu", 1):
            yield replace(self, target="cpu", threads=1)


def draw_chain(seed: int) -> Chain:
    dice = Dice(seed)
    sizes = [dice.between(*limits) for limits in SIZES[dice.pick(1, 2, 2, 2, 3)]]
    batch, channels, channels_first = dice.pick(1, 1, 1, 1, 2), dice.pick(*CHANNELS), dice.chance(0.3)
    layers = [dice.pick(*WINDOWS), *(dice.pick(*LAYERS) for _ in range(dice.between(2, 6)))]
    if dice.chance(0.5):
        layers.append(dice.pick(*ENDINGS))
    return Chain(
        seed,
        shape=(batch, channels, *sizes) if channels_first else (batch, *sizes, channels),
        dtype=np.dtype(dice.pick("int8", "int8", "int8", "int32", "float32", "float32", "float32", "float64")),
        channels_first=channels_first,
        steps=tuple(Step(layer, dice.between(0, 2**32), dice.chance(0.04)) for layer in layers),
        frame=dice.pick(*Frame, *[Frame.INPUT] * 7),
        donates=dice.chance(0.3),
        target="gpu-sim" if dice.chance(0.1) else "cpu",
        threads=dice.pick(1, 1, 2, 3),
    )


class Register:
    """Shifts some new rows into an image, at either end, and gives the chain the image from before or after that."""

    def __init__(self, dice: Dice, chain: Chain) -> None:
        self._chain = chain
        self._axis = 1 + chain.channels_first
        rows = chain.shape[self._axis]
        self._step = dice.pick(1, 2, dice.between(rows // MOST_SHIFTS + 1, rows // 2), rows // MOST_SHIFTS + 1)
        self._appends = dice.chance(0.75)
        self._reads_old = dice.chance(0.2)
        self.new_shape = (*chain.shape[: self._axis], self._step, *chain.shape[self._axis + 1 :])
        # Where that is cheap, enough for a ring to wrap.
        self.shifts = min(rows // self._step, MOST_SHIFTS) + 2

    def shift(self, old: Value, rows: Value) -> tuple[Value, list[Value]]:
        kept = old[(slice(None),) * self._axis + (np.s_[self._step :] if self._appends else np.s_[: -self._step],)]
        new = ops.concatenate([kept, rows] if self._appends else [rows, kept], self._axis)
        return new, self._chain.apply(old if self._reads_old else new)


def build(chain: Chain) -> tuple[exg.Module, list[list[np.ndarray]]]:
    """Returns the program, and the inputs of each call."""
    builder, dice = exg.Builder(), Dice(chain.seed)
    register = Register(dice, chain)
    returns_register = dice.chance(0.5)
    if chain.frame in (Frame.VARIABLE, Frame.VARIABLE_IN_LOOP):
        variable = builder.variable("register", dice.array(chain.shape, chain.dtype))

    def shift_variable(rows: Value) -> list[Value]:
        new, results = register.shift(variable.read(), rows)
        variable.write(new)
        return results

    def main(*inputs: Value) -> list[Value]:
        match chain.frame:
            case Frame.INPUT:
                return chain.apply(*inputs)
            case Frame.SCAN:
                return list(ops.scan(lambda _, image: ((), chain.apply(image)), (), *inputs)[1])
            case Frame.CARRY:
                last, results = ops.scan(register.shift, *inputs)
                return [*results, *[last] * returns_register]
            case Frame.VARIABLE:
                return shift_variable(*inputs)
            case Frame.VARIABLE_IN_LOOP:
                return list(ops.scan(lambda _, rows: ((), shift_variable(rows)), (), *inputs)[1])

    shapes, calls = {
        Frame.INPUT: ([chain.shape], 2),
        Frame.SCAN: ([(3, *chain.shape)], 1),
        Frame.CARRY: ([chain.shape, (register.shifts, *register.new_shape)], 1),
        Frame.VARIABLE: ([register.new_shape], register.shifts),
        Frame.VARIABLE_IN_LOOP: ([(register.shifts // 2, *register.new_shape)], 3),
    }[chain.frame]
    builder.graph(*(exg.tensor(shape, chain.dtype) for shape in shapes), donate=[0] * chain.donates)(main)
    return builder.module(), [[dice.array(shape, chain.dtype) for shape in shapes] for _ in range(calls)]
