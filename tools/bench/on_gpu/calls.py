"""The calls of a case with the results that they must give, as files and as a comparison."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Call:
    inputs: Sequence[np.ndarray]
    outputs: Sequence[np.ndarray] = ()
    failure: str = ""  # words in the message of the run-time check that must fail; the outputs then give only sizes
    extents: Sequence[int] = ()  # the open dimensions, and then the capacities that the caller chooses
    # For each result, its elements at the capacities if its shape depends on data, or else None. Empty if none does.
    rooms: Sequence[int | None] = ()


@dataclass(frozen=True)
class Case:
    """Calls to make in order, from the initial variables. The first one is valid."""

    calls: Sequence[Call]
    tolerance: float = 0.0  # for each element, as a share of the largest expected one of its result

    def save(self, folder: Path) -> None:
        calls = []
        for n, call in enumerate(self.calls):
            entry: dict[str, Any] = {"failure": call.failure, "extents": call.extents, "rooms": call.rooms}
            for role, arrays in (("inputs", call.inputs), ("outputs", call.outputs)):
                entry[role] = [f"call{n}.{role}{k}.npy" for k in range(len(arrays))]
                for name, array in zip(entry[role], arrays, strict=True):
                    np.save(folder / name, array)
            calls.append(entry)
        (folder / "calls.json").write_text(json.dumps({"tolerance": self.tolerance, "calls": calls}, indent=2))

    @staticmethod
    def load(folder: Path) -> Case:
        def load_call(entry: dict[str, Any]) -> Call:
            inputs, outputs = ([np.load(folder / name) for name in entry[role]] for role in ("inputs", "outputs"))
            return Call(inputs, outputs, entry["failure"], entry["extents"], entry["rooms"])

        saved = json.loads((folder / "calls.json").read_text())
        return Case([*map(load_call, saved["calls"])], saved["tolerance"])


class WrongResult(Exception):
    pass


def compare_results(results: Sequence[np.ndarray], call: Call, tolerance: float, when: str) -> float:
    """Gives the largest error, as a share of the largest expected element of its result."""
    worst = 0.0
    for k, (got, want) in enumerate(zip(results, call.outputs, strict=True)):
        where = f"{when}, result {k}"
        if (got.dtype, got.shape) != (want.dtype, want.shape):
            raise WrongResult(f"{where}: {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}")
        if tolerance:
            errors = np.abs(got - want) / (np.abs(want).max(initial=0) or 1)
            wrong, worst = ~(errors <= tolerance), float(errors.max(initial=worst))
        else:
            wrong = got != want
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            raise WrongResult(
                f"{where}: {wrong.sum()} of {want.size} elements are wrong; at {at} is {got[at]}, not {want[at]}"
            )
    return worst
