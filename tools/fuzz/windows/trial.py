"""Runs a chain in the interpreter, without a memory limit, and under tight ones, and compares what they give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import exg
import numpy as np
from fuzzer.routes import REFUSAL, Failed, summarize

from windows.chain import Chain, build
from windows.layers import Dice

# Of the largest element or of 1, in units of the type's precision.
TOLERANCE = 2000


@dataclass(frozen=True)
class Arenas:
    unlimited: int
    smallest: int


def run(program: exg.Program, calls: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """Returns the results and the variables after each call."""
    # A donated input may be overwritten.
    return [x for inputs in calls for x in (*program(*map(np.copy, inputs)), *program.variables.values())]


def compare(symptom: str, results: Sequence[np.ndarray], wanted: Sequence[np.ndarray], *, exactly: bool) -> None:
    for position, (x, y) in enumerate(zip(results, wanted, strict=True)):
        if exactly or y.dtype.kind != "f":
            wrong = x.view(f"u{x.itemsize}") != y.view(f"u{y.itemsize}")
        else:
            wrong = ~(abs(x - y) <= TOLERANCE * np.finfo(y.dtype).eps * abs(y).max(initial=1))
        if wrong.any():
            first = tuple(np.argwhere(wrong)[0].tolist())
            place = f"{wrong.sum()} elements of array {position}, {x.shape}"
            raise Failed(symptom, f"{place}; at {first}, {x[first]!s} should be {y[first]!s}")


class Trial:
    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._module, self._calls = build(chain)
        # Those of the latest compile, which a failure is about.
        self.settings: dict[str, Any] = {}

    def check(self) -> Arenas:
        """Raises `Failed`."""
        try:
            return self._check()
        except exg.Error as error:
            raise Failed(summarize(str(error)) or type(error).__name__, str(error)) from None

    def _check(self) -> Arenas:
        self.settings = {"target": "interp"}
        interpreted = run(exg.compile(self._module, **self.settings), self._calls)
        program = self._compile(None)
        unlimited, wanted = program.report["arena_bytes"], run(program, self._calls)
        compare("differs from the interpreter", wanted, interpreted, exactly=False)
        smallest = self._find_smallest(unlimited)
        between = [Dice(self._chain.seed).between(smallest + 1, unlimited - 1)] if smallest + 1 < unlimited else []
        for limit in [smallest, *between]:
            program = self._compile(limit)
            if (arena := program.report["arena_bytes"]) > limit:
                raise Failed("the arena exceeds the limit", f"it has {arena} bytes")
            results = run(program, self._calls)
            compare("a limit gives wrong values", results, interpreted, exactly=False)
            self._compare_bits(results, wanted)
        return Arenas(unlimited, smallest)

    def _compare_bits(self, results: Sequence[np.ndarray], wanted: Sequence[np.ndarray]) -> None:
        # On a GPU, the order of a sum depends on the size of its kernel.
        exactly = self._chain.target == "cpu"
        try:
            compare("a limit changes bits", results, wanted, exactly=exactly)
        except Failed:
            # The last resort is to make no padded or packed copies.
            lean = exg.compile(self._module, target=self._chain.target, threads=self._chain.threads, scratch_budget=0)
            compare("a limit changes bits", results, run(lean, self._calls), exactly=exactly)

    def _find_smallest(self, unlimited: int) -> int:
        try:
            self._compile(0)
        except exg.CompileError as error:
            if not (refusal := REFUSAL.search(str(error))):
                raise
            if int(refusal[1]) > unlimited:
                raise Failed("the smallest arena exceeds the unlimited one", f"{unlimited}: {error}") from None
            return int(refusal[1])
        return 0

    def _compile(self, limit: int | None) -> exg.Program:
        self.settings = {"target": self._chain.target, "threads": self._chain.threads, "poison": True}
        if limit is not None:
            self.settings["memory_limit"] = limit
        return exg.compile(self._module, **self.settings)
