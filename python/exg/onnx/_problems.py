"""What keeps a model from being imported."""

from .._builder.extents import OpenSizeError
from .._importing.problems import Problem, some_of
from .._native import CompileError


class Unsupported(Exception):
    """The present node cannot be imported. The message says why, but does not name the node."""


class Blocked(Exception):
    """The present node depends on one whose problem has been recorded."""


class Invalid(Exception):
    """A node in a branch cannot run with the shapes that it gets, so a call that takes the branch must fail."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"{problem.kind} {problem.name!r}: {problem.cause}")
        self.problem = problem


class NeedsInputs(CompileError):
    """The import needs shapes or values that only a call provides."""


class NeedsValues(NeedsInputs):
    """Shapes would not suffice."""


class NeedsSizes(NeedsInputs):
    """A node cannot do with some open dimensions."""

    def __init__(self, node: str, error: OpenSizeError) -> None:
        labels = some_of(repr(dimension.label) for dimension in error.dimensions)
        super().__init__(f"the size of {labels} must be fixed for {node}")
        self.dimensions = error.dimensions
        self.is_question = error.is_question
