"""Einsum, as matrix products in the order that takes the least arithmetic."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import ops
from ..._builder.extents import Size, broadcast, product, same
from ..._builder.sizes import admit
from ..._builder.value import Value
from .._node import Node
from .._registry import operator

_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")
# Six terms have 2,700 orders, and seven have 56,700.
_MAX_EXHAUSTIVE_TERMS = 6
# The order is chosen as if each open size were this.
_TYPICAL_SIZE = 64


@dataclass(frozen=True)
class _Term:
    """A tensor with a label for each axis. Those of an ellipsis are negative numbers, as text."""

    value: Value
    labels: list[str]

    def sizes(self, labels: Sequence[str]) -> list[Size]:
        return [self.value.shape[self.labels.index(label)] for label in labels]

    def arranged(self, labels: Sequence[str]) -> Value:
        return self.value.transpose([self.labels.index(label) for label in labels])

    def spread(self, sizes: Mapping[str, Size]) -> _Term:
        shape = [sizes.get(label, size) for label, size in zip(self.labels, self.value.shape, strict=True)]
        return _Term(ops.broadcast_to(self.value, shape), self.labels)

    def summed_to(self, kept: Collection[str]) -> _Term:
        axes = [axis for axis, label in enumerate(self.labels) if label not in kept]
        value = self.value.sum(axes).astype(self.value.dtype) if axes else self.value
        return _Term(value, [label for label in self.labels if label in kept])


@operator("Einsum")
def einsum(node: Node) -> Value:
    inputs, arrow, output = node.attribute("equation").replace(" ", "").partition("->")
    terms = [_Term(x, _labels(text, x.ndim)) for text, x in zip(inputs.split(","), node.inputs(), strict=True)]
    labels = [label for term in terms for label in term.labels]
    if not arrow:
        output = "..." + "".join(sorted(label for label in labels if label.isalpha() and labels.count(label) == 1))
    unnamed = len({label for label in labels if not label.isalpha()})
    wanted = _labels(output, len(output.replace("...", "")) + (unnamed if "..." in output else 0))
    terms = [_diagonal(term) for term in terms]
    # An axis that only one term has is summed at once, so it has no say in the order.
    terms = [term.summed_to(_needed(wanted, [other for other in terms if other is not term])) for term in terms]
    for group in _choose_order(terms, wanted):
        result, *factors = [terms.pop(position) for position in sorted(group, reverse=True)][::-1]
        while factors:
            factor = factors.pop(0)
            result = _contract(result, factor, _needed(wanted, terms + factors))
        terms.append(result)
    return terms[0].summed_to(wanted).arranged(wanted)


def _needed(wanted: Sequence[str], terms: Sequence[_Term]) -> set[str]:
    """Returns the labels that the result or one of these terms has."""
    return {*wanted, *(label for term in terms for label in term.labels)}


def _choose_order(terms: Sequence[_Term], wanted: Sequence[str]) -> Sequence[Sequence[int]]:
    """Returns the positions of the terms to multiply in each step. Their product then becomes the last term."""
    if len(terms) <= 2:
        return [range(len(terms))]
    numbers = {label: number for number, label in enumerate(sorted(_needed(wanted, terms)))}
    arguments: list[Any] = []
    pairs = [pair for term in terms for pair in zip(term.labels, term.value.shape, strict=True)]
    known = {label: size for label, size in pairs if isinstance(size, int) and size != 1}
    for term in terms:
        sizes = zip(term.labels, term.value.shape, strict=True)
        shape = [size if isinstance(size, int) else known.get(label, _TYPICAL_SIZE) for label, size in sizes]
        arguments += [np.broadcast_to(False, shape), [numbers[label] for label in term.labels]]
    search = "optimal" if len(terms) <= _MAX_EXHAUSTIVE_TERMS else "greedy"
    # Under a limit on the size of a product, NumPy would leave the terms that exceed it unordered.
    path, _ = np.einsum_path(*arguments, [numbers[label] for label in wanted], optimize=(search, sys.maxsize))
    steps: list[Sequence[int]] = path[1:]
    return steps


def _labels(text: str, rank: int) -> list[str]:
    if match := _TERM.fullmatch(text):
        before, ellipsis, after = match.groups()
        unnamed = rank - len(before) - len(after)
        if unnamed == 0 or (ellipsis and unnamed > 0):
            return [*before, *map(str, range(-unnamed, 0)), *after]
    raise ValueError(f"{text!r} does not label {rank} axes")


def _diagonal(term: _Term) -> _Term:
    """Leaves one axis for each label."""
    value, labels = term.value, term.labels
    while repeated := next((label for label in labels if labels.count(label) > 1), None):
        pair = [axis for axis, label in enumerate(labels) if label == repeated][:2]
        value = ops.moveaxis(value, pair, (-2, -1))
        *rest, size, other = value.shape
        admit(size == other, f"the label {repeated} has the sizes {{}} and {{}}", size, other)
        flat = value.reshape([*rest, size * size])
        value = flat[..., :: size + 1] if isinstance(size, int) else ops.take(flat, ops.arange(size) * (size + 1), -1)
        labels = [*(label for axis, label in enumerate(labels) if axis not in pair), repeated]
    return _Term(value, labels)


def _contract(left: _Term, right: _Term, kept: set[str]) -> _Term:
    # An axis of size 1 broadcasts, which for a sum is the same as if it were absent.
    shared = {label for label in left.labels if label in right.labels}
    shared = {label for label in shared if not any(same(term.sizes([label]), [1]) for term in (left, right))}
    left, right = left.summed_to(kept | shared), right.summed_to(kept | shared)
    batch = [label for label in left.labels if label in right.labels and label in kept]
    inner = [label for label in left.labels if label not in kept]
    # An open size may turn out to be 1 too.
    sizes = dict(zip(inner, map(broadcast, left.sizes(inner), right.sizes(inner)), strict=True))
    left, right = left.spread(sizes), right.spread(sizes)
    rows = [label for label in left.labels if label not in right.labels]
    columns = [label for label in right.labels if label not in left.labels]
    result = _matrices(left, batch, rows, inner) @ _matrices(right, batch, inner, columns)
    shape = [*result.shape[:-2], *left.sizes(rows), *right.sizes(columns)]
    return _Term(result.reshape(shape), batch + rows + columns)


def _matrices(term: _Term, batch: list[str], rows: list[str], columns: list[str]) -> Value:
    shape = [*term.sizes(batch), product(term.sizes(rows)), product(term.sizes(columns))]
    return term.arranged(batch + rows + columns).reshape(shape)
