"""What surrounds a node. Translations see only this, and not the walk that calls them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import onnx

from .._builder.calls import Callee
from .._builder.randomness import Generator
from ._model import Model
from ._schemas import to_domain
from ._tensors import Item


@dataclass(frozen=True)
class Subgraph:
    callee: Callee
    # The subgraph returns those that are not known.
    outputs: list[Item | None]


@dataclass(frozen=True)
class Scope(ABC):
    """The values that a node can name. A value is None if the node that gives it was refused."""

    model: Model
    opsets: Mapping[str, int]
    # Whether narrow floats are computed in float32.
    widens: bool
    # Whether sizes are tied to the inputs and open sizes that they follow from, rather than read by the call.
    specializes: bool
    # Whether a slice of a fixed width keeps that size wherever it lies. A call in which it would clamp then fails.
    fixes_windows: bool = False
    values: ChainMap[str, Item | None] = field(default_factory=ChainMap)
    # The values of this graph that outlast a call or a trip.
    state: Collection[str | None] = ()
    # Whether a call may pass these nodes by.
    is_conditional: bool = False
    # Whether the nodes lie in a branch. Then one that its shapes do not suit raises `Invalid`.
    is_in_branch: bool = False
    # Whether the nodes may be ones that no call reaches. Then the first that fails raises `Blocked`, and is no problem.
    is_trial: bool = False
    # What the names of the nodes start with.
    prefix: str = ""
    # What the names of the model's variables start with.
    variable_prefix: str = ""
    # Inside ONNX's definition of an operator: the user's node, which stands for all nodes here.
    owner: str | None = None
    # The model's functions that are being imported.
    callers: tuple[onnx.FunctionProto, ...] = ()
    # All scopes of an import share these. A function that is expanded in place has no subgraph.
    subgraphs: dict[Hashable, Subgraph | None] = field(default_factory=dict)
    generators: dict[tuple[str, float | None], Generator] = field(default_factory=dict)

    def opset(self, domain: str) -> int:
        return self.opsets.get(to_domain(domain), 0)

    @abstractmethod
    def run_graph(
        self,
        graph: onnx.GraphProto,
        arguments: Mapping[str, Item],
        outputs: Sequence[str | None],
        state: Collection[str | None] = (),
    ) -> list[Item | None]:
        """Imports what these outputs need of a graph that sees the values of this scope, and returns them."""
