"""Runs many cases in one call of exg-run, whose start would otherwise take most of the time."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from suite.arm import run, save_for_arm
from suite.cases import Case


def tensor_types(text: str) -> list[str]:
    return re.findall(r"tensor<[^>]*>", text)


def merge(cases: Sequence[Case]) -> str:
    """Makes a module whose entry point calls that of each case, which is in MLIR's generic syntax."""
    functions, calls = [], []
    arguments: dict[str, str] = {}
    results: dict[str, str] = {}
    for n, case in enumerate(cases):
        text = case.model.read_text()
        text = text[text.index("\n") : text.rindex("\n})")]
        functions.append(text.replace('sym_name = "main"', f'sym_name = "case{n}", sym_visibility = "private"'))
        signature = re.findall(r"function_type = (.*?) -> (.*?), \w+ =", text)[0]
        inputs, outputs = map(tensor_types, signature)
        operands = {f"%a{n}_{k}": tensor for k, tensor in enumerate(inputs)}
        calls.append(f"%r{n}:{len(outputs)} = call @case{n}({', '.join(operands)}) : {' -> '.join(signature)}")
        arguments |= operands
        results |= {f"%r{n}#{k}": tensor for k, tensor in enumerate(outputs)}
    header = ", ".join(f"{name}: {tensor}" for name, tensor in arguments.items())
    types = ", ".join(results.values())
    main = [f"func.func @main({header}) -> ({types}) {{", *calls, f"return {', '.join(results)} : {types}", "}"]
    return "\n".join([*functions, *main])


@dataclass(frozen=True)
class Exg:
    command: Sequence[str]

    def run(self, cases: Sequence[Case]) -> dict[Case, str]:
        """Leaves the results in each case's folder, and returns the errors of the cases that have none."""
        with tempfile.TemporaryDirectory() as scratch:
            error = self._run_together(cases, Path(scratch))
        if error is None:
            return {}
        if len(cases) == 1:
            return {cases[0]: error}
        return self.run(cases[: len(cases) // 2]) | self.run(cases[len(cases) // 2 :])

    def _run_together(self, cases: Sequence[Case], scratch: Path) -> str | None:
        model = cases[0].model
        if len(cases) > 1:
            model = scratch / "batch.mlir"
            model.write_text(merge(cases))
        inputs = [f"--input={path}" for case in cases for path in case.inputs]
        done = run(*self.command, model, *inputs, f"--output-dir={scratch}")
        if done.returncode:
            return done.stderr.partition("\n")[0] or f"exit status {done.returncode}"
        for k, path in enumerate(path for case in cases for path in case.results):
            save_for_arm(path, np.load(scratch / f"{k}.npy"))
        return None
