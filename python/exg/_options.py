"""The options of `exg.compile`, checked and written as those of the compiler's pipeline."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ._types import to_integers

Shapes: TypeAlias = Sequence[Sequence[int] | None] | Mapping[Any, Sequence[int] | int | None]

TARGETS = ("cpu", "interp", "cuda", "gpu-sim")
_MAX_THREADS = 1024
_MAX_INTEGER = 2**63 - 1


class Options:
    """All but the shapes, which a front end may fix itself."""

    def __init__(
        self,
        target: str = "cpu",
        threads: int | None = None,
        *,
        entry: str | Sequence[str] | None = None,
        scratch_budget: int | None = None,
        winograd: bool = False,
        memory_limit: int | None = None,
        max_iterations: int | None = None,
    ) -> None:
        check_target(target)
        self.target = target
        self.entry = entry
        self._pipeline = [
            _integer_option("threads", _available_cpus() if threads is None else threads, 1, _MAX_THREADS),
            _integer_option("scratch_budget", scratch_budget),
            "winograd" if winograd else "",
            _integer_option("memory_limit", memory_limit),
            _integer_option("max_iterations", max_iterations),
        ]

    def pipeline_text(self, shapes: Shapes | None) -> str:
        return " ".join(filter(None, [*self._pipeline, _shapes_option(shapes)]))


def check_target(target: str) -> None:
    if target not in TARGETS:
        raise ValueError(f"target must be one of {', '.join(TARGETS)}, not {target!r}")


def _available_cpus() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(count, _MAX_THREADS)


def _integer_option(name: str, value: int | None, least: int = 0, most: int = _MAX_INTEGER) -> str:
    if value is None:
        return ""
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return f"{name.replace('_', '-')}={operator.index(value)}"


def _shapes_option(shapes: Shapes | None) -> str:
    items = []
    for position, shape in shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes or ()):
        if shape is None:
            continue
        if not isinstance(position, int) or not isinstance(shape, Iterable):
            raise TypeError(f"shapes must be like [(2, 3), None] or {{0: (2, 3)}}, not {shapes!r}")
        sizes = to_integers(shape)
        if min((position, *sizes)) < 0:
            raise ValueError(f"shapes must hold no negative number, but is {shapes!r}")
        if sizes:  # a scalar has nothing to fix
            items.append(f"{position}:{'x'.join(map(str, sizes))}")
    return f"shapes={','.join(items)}" if items else ""
