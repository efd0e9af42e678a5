"""What keeps a model from being imported."""

from collections.abc import Iterable

from .._native import CompileError

UNBOUNDED_SCAN_OUTPUTS = "scan outputs need a bound: a trip count that is known at import"


class Unsupported(Exception):
    """The present node cannot be imported. The message says why, but does not name the node."""


class Blocked(Exception):
    """The present node depends on one whose problem has been recorded."""


class NeedsInputs(CompileError):
    """The import needs shapes or values that only a call provides."""


class NeedsValues(NeedsInputs):
    """Shapes would not suffice."""


def refusal(model: str, problems: Iterable[tuple[str, str]]) -> CompileError:
    """Returns one error for all pairs of a place and a cause."""
    places: dict[str, list[str]] = {}
    for place, cause in dict.fromkeys(problems):
        places.setdefault(cause, []).append(place)
    lines = [f"  {', '.join(names)}: {cause}" for cause, names in places.items()]
    return CompileError("\n".join([f"cannot import {model}:", *lines]))
