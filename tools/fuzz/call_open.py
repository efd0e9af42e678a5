#!/usr/bin/env python3
"""Compiles a model once, and calls it with the arrays of each .npz file in turn.

The results for CALL.npz go to CALL.results.npz or, if it is refused or fails, the reason to CALL.refusal; the variables
are then as before. Further flags are those of exg-run. With --serve, each line of the standard input holds a folder to
work in, a file for the messages and such arguments, and is answered by an exit status.

With --state, the results start with the values of those variables. An array named `truncate` is no input, but the
length to which they are cut back before the call.
"""

import argparse
import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).resolve().parents[2] / "python"))

import exg
import numpy as np


def to_settings(flags: list[str]) -> dict[str, Any]:
    pairs = (flag.removeprefix("--").partition("=") for flag in flags)
    return {name.replace("-", "_"): int(value) if value else True for name, _, value in pairs}


def call(program: exg.Program, path: Path, states: Iterable[str]) -> None:
    refusal = path.with_suffix(".refusal")
    refusal.unlink(missing_ok=True)
    with np.load(path) as saved:
        inputs = dict(saved)
    if "truncate" in inputs:
        program.truncate_variables(int(inputs.pop("truncate")))
    # This tells in which call a crash happens.
    print(f"calling with {path}", file=sys.stderr, flush=True)
    variables = dict(program.variables)
    try:
        results = program(*inputs.values())
        np.savez(path.with_suffix(".results.npz"), *(program.variables[name] for name in states), *results)
    except ValueError as error:
        refusal.write_text(f"ValueError: {error}")
    except exg.Error as error:
        if not (isinstance(error, exg.UnpredictableError) or "outgrows the capacity" in str(error)):
            raise
        refusal.write_text(f"{type(error).__name__}: {error}")
        for name, value in variables.items():
            program.variables[name] = value


def run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model", type=Path)
    parser.add_argument("calls", type=Path, nargs="*", metavar="CALL.npz")
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--bound", action="append", default=[], metavar="NAME:N")
    parser.add_argument("--state", action="append", default=[], metavar="INPUT:OUTPUT")
    arguments, flags = parser.parse_known_args(words)
    bounds = {name: int(n) for name, n in (bound.split(":") for bound in arguments.bound)}
    state = dict(pair.split(":") for pair in arguments.state)
    try:
        program = exg.compile(arguments.model, arguments.target, bounds=bounds, state=state, **to_settings(flags))
        for path in arguments.calls:
            call(program, path, state)
    except exg.Error as error:
        print(error if "error: " in str(error) else f"error: {error}", file=sys.stderr, flush=True)
        return 1
    return 0


def serve() -> int:
    for line in sys.stdin:
        folder, log, *words = shlex.split(line)
        os.chdir(folder)
        # The compiler writes to the descriptor itself.
        with Path(log).open("w") as messages:
            os.dup2(messages.fileno(), sys.stderr.fileno())
        print(run(words), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(serve() if sys.argv[1:] == ["--serve"] else run(sys.argv[1:]))
