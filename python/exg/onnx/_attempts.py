"""Traces a model until it works, or until it is clear what stands in the way."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from .._importing.problems import Problem, refusal
from ._problems import Blocked, NeedsInputs, Unsupported
from ._support import find_all_problems
from ._walk import Walk

Result = TypeVar("Result")


def attempt(
    make_scope: Callable[..., Walk],
    trace: Callable[[Walk], Result],
    *,
    specializes: bool = False,
    fixes_windows: bool = False,
) -> Result:
    """Returns the result of the last call of `trace`, or raises `CompileError`. Each call must start a new graph."""
    scope = make_scope(specializes=specializes, fixes_windows=fixes_windows)
    try:
        result = trace(scope)
    except Blocked:
        pass
    except Unsupported as error:
        scope.problems.append(Problem("graph", scope.model.graph_name, str(error)))
    except NeedsInputs as need:
        scope.needs.append(need)
        scope.problems.extend(find_all_problems(scope.model))
    if scope.open_problems and not fixes_windows:
        # A node needs a size that was left to the call. Try again with fewer of those.
        return attempt(make_scope, trace, specializes=True, fixes_windows=specializes)
    # What no call can mend comes first.
    if scope.problems:
        raise refusal(scope.model.name, scope.problems)
    if scope.needs:
        raise scope.needs[0]
    return result
