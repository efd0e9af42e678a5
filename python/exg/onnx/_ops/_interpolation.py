"""The weights of interpolation, as functions of the distance from the sample."""

from typing import TypeVar

from ..._builder.value import Value
from ..._types import Array

Numbers = TypeVar("Numbers", Value, Array)


def linear(distance: Numbers) -> Numbers:
    weights: Numbers = (1 - distance) * (distance < 1)
    return weights


def cubic(distance: Numbers, a: float = -0.75) -> Numbers:
    """Keys' kernel, whose slope at the distance 1 is `a`."""
    near = ((a + 2) * distance - (a + 3)) * distance * distance + 1
    far = a * (distance - 1) * (distance - 2) * (distance - 2)
    weights: Numbers = near * (distance < 1) + far * ((distance >= 1) & (distance < 2))
    return weights
