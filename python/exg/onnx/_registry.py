"""The table of the operators that have a translation of their own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from .._builder.value import Value
from .._types import Array
from ._node import Node
from ._tensors import Item

Output: TypeAlias = Value | Array | Item
# A tuple is one output, a sequence. In a list, None stands for an output that the node does not use.
Outputs: TypeAlias = Output | Sequence[Output | None]
Translation = TypeVar("Translation", bound=Callable[[Node], Outputs])


@dataclass(frozen=True)
class Operator:
    translate: Callable[[Node], Outputs]
    limits: str
    fixes: str


OPERATORS: dict[str, Operator] = {}


def operator(*names: str, limits: str = "", fixes: str = "") -> Callable[[Translation], Translation]:
    """Registers a translation for all versions of these operators.

    `limits` tells the manual what it refuses, and `fixes` which dimensions it cannot leave open.
    A name outside the default domain starts with its domain, as in "ai.onnx.ml.Binarizer".
    """

    def register(translate: Translation) -> Translation:
        for name in names:
            assert name not in OPERATORS, f"{name} has two translations"
            OPERATORS[name] = Operator(translate, limits, fixes)
        return translate

    return register
