"""From a module to a program. This lies below the front ends, which compile too: to fold constants, or on a call."""

import copy
import os
import time
from collections.abc import Sequence
from functools import partial

from . import _native
from ._caller import warn
from ._files import write_atomically
from ._module import Module
from ._options import Options, Shapes, list_shapes
from ._program import Program


def compile_module(module: Module, options: Options, shapes: Shapes | None = None, *, consume: bool = False) -> Program:
    """`consume` frees the weights of the module as they are packed. It must then have no clone, and no later use."""
    start = time.perf_counter()
    fixed = list_shapes(shapes)
    entries, has_default = _select_entries(module._native.entries(), options.entry)
    if not has_default and (shapes or options.bounds or options.state):
        raise ValueError(
            f"none of the entry points {entries} is 'main'; say with entry= which one has these shapes or this state"
        )
    is_interpreted = options.target == "interp"
    native = _native.Program(
        module._native,
        options.target,
        entries,
        fixed,
        options.bounds,
        options.state,
        options.threads,
        options.settings,
        consume and not is_interpreted,
    )
    seconds = time.perf_counter() - start
    warn(native.diagnostics)
    if path := options.settings.get("report"):
        text = native.format_report(path, seconds)
        with write_atomically(os.fsdecode(path)) as file:
            file.write(text.encode())
    remake = partial(compile_module, module.clone(), options, copy.deepcopy(shapes)) if is_interpreted else None
    return Program(native, has_default, seconds, remake)


def _select_entries(available: list[str], entry: str | Sequence[str] | None) -> tuple[list[str], bool]:
    """Returns the entry points to compile, and whether the first is the default one."""
    if not available:
        raise _native.CompileError("the module has no entry point: a public function or graph with a body")
    if entry is None:
        names = sorted(available, key=lambda name: name != "main")
        return names, names[0] == "main" or len(names) == 1
    names = [entry] if isinstance(entry, str) else list(dict.fromkeys(entry))
    if not names or any(name not in available for name in names):
        raise ValueError(f"entry must name some of the entry points {available}, not {entry!r}")
    return names, True
