"""The options of `exg.compile`, checked against the compiler's table."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _native
from ._types import to_integers

Shapes: TypeAlias = Sequence[Sequence[int] | None] | Mapping[Any, Sequence[int] | int | None]
State: TypeAlias = Mapping[Any, str | int]

TARGETS = ("cpu", "interp", "cuda", "gpu-sim")
_MAX_THREADS = 1024
_MAX_INTEGER = 2**63 - 1


class _Option(NamedTuple):
    flag: str
    # What the value looks like; nothing for a switch.
    form: str
    help: str


TABLE = {option[0].replace("-", "_"): _Option(*option) for option in _native.list_options()}


class Options:
    """All but the shapes, which a front end may fix itself. `settings` are those of the compiler's table."""

    def __init__(
        self,
        target: str = "cpu",
        threads: int | None = None,
        *,
        bounds: Shapes | None = None,
        state: State | None = None,
        entry: str | Sequence[str] | None = None,
        **settings: Any,
    ) -> None:
        check_target(target)
        self.target = target
        threads = min(_native.count_usable_cpus(), _MAX_THREADS) if threads is None else threads
        self.threads = _check_integer("threads", threads, 1, _MAX_THREADS)
        self.bounds = list_shapes(bounds, "bounds")
        self.state = _list_state(state)
        self.entry = entry
        if unknown := sorted(settings.keys() - TABLE.keys()):
            raise TypeError(f"there is no option {unknown[0]!r}; the options are {', '.join(TABLE)}")
        self.settings = {
            TABLE[name].flag: _to_text(name, value) for name, value in settings.items() if value is not None
        }


def describe_table() -> str:
    """Lists the keywords, for the docstring of a function that takes them."""
    return "".join(f"        {name}: {option.help}.\n" for name, option in TABLE.items())


def check_target(target: str) -> None:
    if target not in TARGETS:
        raise ValueError(f"target must be one of {', '.join(TARGETS)}, not {target!r}")


def _to_text(name: str, value: Any) -> bytes:
    form = TABLE[name].form
    if not form:
        return b"true" if value else b"false"
    return b"%d" % _check_integer(name, value) if form in ("N", "BYTES") else os.fsencode(value)


def _check_integer(name: str, value: int, least: int = 0, most: int = _MAX_INTEGER) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return operator.index(value)


def _list_state(state: State | None) -> list[str]:
    pairs = state.items() if isinstance(state, Mapping) else None
    if state is not None and (pairs is None or not all(isinstance(key, str | int) for pair in pairs for key in pair)):
        raise TypeError(f"state must give an output for each input, like {{'past': 'present'}}, not {state!r}")
    return [f"{input}:{output}" for input, output in pairs or ()]


def list_shapes(shapes: Shapes | None, keyword: str = "shapes") -> list[str]:
    """Returns shapes or bounds as the pipeline takes them, such as "0:2x3" and "batch:8"."""
    items = []
    for key, shape in shapes.items() if isinstance(shapes, Mapping) else enumerate(shapes or ()):
        if shape is None:
            continue
        if not isinstance(key, str) and not (isinstance(key, int) and isinstance(shape, Iterable)):
            raise TypeError(f"{keyword} must be like [(2, 3), None], {{0: (2, 3)}} or {{'batch': 2}}, not {shapes!r}")
        sizes = to_integers(shape)
        if min((key if isinstance(key, int) else 0, *sizes)) < 0:
            raise ValueError(f"{keyword} must hold no negative number, but is {shapes!r}")
        if sizes:  # a scalar has nothing to fix
            items.append(f"{key}:{'x'.join(map(str, sizes))}")
    return items
