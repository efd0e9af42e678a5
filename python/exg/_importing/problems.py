"""The message that lists what keeps a model from being imported."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from .._native import CompileError

_MAX_EXAMPLES = 3
# The names, shapes and numbers in a cause, by which one layer of a model differs from the next.
_PARTICULARS = re.compile(r"'[^']*'|[(\[][-\d, ]*[)\]]|-?\b\d+")


class Problem(NamedTuple):
    # What has the problem: an operator, or a word such as "input".
    kind: str
    name: str
    cause: str


def refusal(model: str, problems: Iterable[Problem]) -> CompileError:
    """Returns one error, with a line for each operator and cause."""
    groups: dict[tuple[str, str], list[Problem]] = {}
    for problem in dict.fromkeys(problems):
        groups.setdefault((problem.kind, _PARTICULARS.sub("", problem.cause)), []).append(problem)
    return CompileError("\n  ".join([f"cannot import {model}:", *map(_summarize, groups.values())]))


def some_of(items: Iterable[str], separator: str = ", ") -> str:
    """Lists the first few, and counts the items if there are more."""
    listed = list(items)
    rest = f"{separator}... ({len(listed)} in all)" if len(listed) > _MAX_EXAMPLES else ""
    return separator.join(listed[:_MAX_EXAMPLES]) + rest


def _summarize(group: list[Problem]) -> str:
    kind, _, cause = group[0]
    names = some_of(dict.fromkeys(repr(problem.name) for problem in group))
    differ = any(problem.cause != cause for problem in group)
    return f"{kind} {names}: {'for the first, ' if differ else ''}{cause}"
