"""Imports for a call, which tie a module to no more of it than they must.

An import starts with all open, and names the dimensions that stand in its way. The next one knows more about those.
Where a node only asks a question, such as whether an axis can be squeezed, it often suffices to know that a size is at
least 2. So that is tried before the size is fixed.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from .._builder.emitter import Emitter
from .._builder.formulas import Dimension
from .._importing.signature import Input, find_sizes, with_ranks, with_sizes
from .._types import Array
from ._importer import MANY, Import
from ._model import Model
from ._problems import NeedsSizes


@dataclass(frozen=True)
class Variant:
    """The calls that a module suits."""

    ranks: tuple[int, ...]
    fixed: Mapping[Dimension, int]
    # The dimensions whose size is at least `MANY`.
    many: Collection[Dimension]
    # By the position of the input.
    contents: Mapping[int, Array]
    # Why the module is tied to these.
    reasons: Sequence[str]

    def suits(self, arrays: Sequence[Array], sizes: Mapping[Dimension, int]) -> bool:
        return (
            self.ranks == tuple(array.ndim for array in arrays)
            and all(sizes[dimension] == size for dimension, size in self.fixed.items())
            and all(sizes[dimension] >= MANY for dimension in self.many)
            and all(arrays[position].tobytes() == array.tobytes() for position, array in self.contents.items())
        )


def import_variant(
    model: Model,
    declared: Sequence[Input],
    arrays: Sequence[Array],
    target: str,
    fixed: Collection[Dimension] = (),
    *,
    specializes: bool = False,
) -> tuple[Emitter, Variant]:
    """Imports a model for a call with these arrays. `fixed` are the dimensions to fix in any case."""
    inputs, sizes = with_ranks(declared, arrays), find_sizes(declared, arrays)
    chosen = {dimension: sizes[dimension] for dimension in fixed}
    many: set[Dimension] = set()
    reasons: list[str] = []
    while True:
        job = Import(model, with_sizes(inputs, chosen), target, arrays, many, specializes=specializes)
        try:
            emitter = job.emit()
        except NeedsSizes as need:
            reasons.append(str(need))
            untried = {dimension for dimension in need.dimensions if sizes[dimension] >= MANY} - many
            if need.is_question and untried:
                many |= untried
            else:
                chosen |= {dimension: sizes[dimension] for dimension in need.dimensions}
                many -= chosen.keys()
        else:
            reasons += [str(job.needs_value(position)) for position in job.specialized]
            return emitter, Variant(tuple(array.ndim for array in arrays), chosen, many, job.specialized, reasons)
