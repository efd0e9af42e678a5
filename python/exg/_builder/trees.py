"""Nests of tuples, lists and dicts, as carries, arguments and results may be. None is an empty nest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Structure:
    """A nest without its leaves. A leaf has no `container`."""

    container: type[Any] | None
    children: tuple[Structure, ...] = ()
    keys: tuple[Any, ...] = ()

    def build(self, leaves: Iterable[Any]) -> Any:
        return self._build(iter(leaves))

    def _build(self, leaves: Iterator[Any]) -> Any:
        if self.container is None:
            return next(leaves)
        children = [child._build(leaves) for child in self.children]
        if self.container is type(None):
            return None
        if self.container is dict:
            return dict(zip(self.keys, children, strict=True))
        return self.container(*children) if hasattr(self.container, "_fields") else self.container(children)

    def match(self, tree: Any) -> list[Any] | None:
        """Returns the leaves of a nest of this structure, or None. A list may stand for a tuple."""
        if self.container is None:
            leaves, structure = flatten(tree)
            return leaves if structure == self else None
        if self.container is type(None):
            return [] if tree is None else None
        if self.container is dict:
            if not isinstance(tree, dict) or set(tree) != set(self.keys):
                return None
            tree = [tree[key] for key in self.keys]
        if not isinstance(tree, tuple | list) or len(tree) != len(self.children):
            return None
        leaves = []
        for child, item in zip(self.children, tree, strict=True):
            if (part := child.match(item)) is None:
                return None
            leaves += part
        return leaves


def flatten(tree: Any) -> tuple[list[Any], Structure]:
    leaves: list[Any] = []

    def visit(node: Any) -> Structure:
        if node is None:
            return Structure(type(None))
        if isinstance(node, dict):
            return Structure(dict, tuple(map(visit, node.values())), tuple(node))
        if isinstance(node, tuple | list):
            return Structure(type(node), tuple(map(visit, node)))
        leaves.append(node)
        return Structure(None)

    return leaves, visit(tree)
