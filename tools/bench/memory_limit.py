#!/usr/bin/env python3
"""Measures the time that --memory-limit costs on one training step of a multilayer perceptron.

The backward pass reads every activation of the forward pass, so without a limit all of them are live at once. Each
limit is a share of the arena without one. Runs use one thread, and their gradients are checked against NumPy.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from compile_time.growth import print_row
from harness.arguments import add_tool, positive

TOLERANCE = 1e-4  # of the largest expected value


@dataclass(frozen=True)
class Training:
    """Layers of tanh(x @ w). The loss is half the sum of the squares of the last activation."""

    layers: int
    batch: int
    width: int

    def types(self) -> str:
        shapes = {"X": (self.batch, self.width), "T": (self.width, self.batch), "W": (self.width, self.width)}
        return "".join(f"!{name} = tensor<{rows}x{columns}xf32>\n" for name, (rows, columns) in shapes.items())

    def names(self, prefix: str) -> str:
        return ", ".join(f"%{prefix}{k}" for k in range(self.layers))

    def result_types(self) -> str:
        return ", ".join(["!W"] * self.layers)

    def signature(self) -> str:
        return f"(%x0: !X, {', '.join(f'%w{k}: !W' for k in range(self.layers))}) -> ({self.result_types()})"

    def step(self) -> str:
        """The ops that compute the gradients %g0, %g1, ... from the input %x0 and the weights %w0, %w1, ..."""
        lines = ["%one = arith.constant dense<1.0> : !X"]
        for k in range(self.layers):
            lines += [f"%z{k} = exg.matmul %x{k}, %w{k} : !X, !W -> !X", f"%x{k + 1} = math.tanh %z{k} : !X"]
        dx = f"%x{self.layers}"
        for k in reversed(range(self.layers)):
            lines += [
                f"%square{k} = arith.mulf %x{k + 1}, %x{k + 1} : !X",
                f"%slope{k} = arith.subf %one, %square{k} : !X",
                f"%dz{k} = arith.mulf {dx}, %slope{k} : !X",
                f"%xt{k} = exg.transpose %x{k} [1, 0] : !X -> !T",
                f"%g{k} = exg.matmul %xt{k}, %dz{k} : !T, !X -> !W",
                f"%wt{k} = exg.transpose %w{k} [1, 0] : !W -> !W",
                f"%dx{k} = exg.matmul %dz{k}, %wt{k} : !X, !W -> !X",
            ]
            dx = f"%dx{k}"
        return "".join(f"  {line}\n" for line in lines)

    def graph(self, name: str = "@main", attributes: str = "") -> str:
        give = f"exg.return {self.names('g')} : {self.result_types()}"
        return f"exg.graph {name}{self.signature()} {attributes} {{\n{self.step()}  {give}\n}}\n"

    def program(self) -> str:
        return self.types() + self.graph()

    def draw_inputs(self) -> list[np.ndarray]:
        rng = np.random.default_rng(0)
        x = rng.standard_normal((self.batch, self.width), np.float32)
        return [x, *rng.standard_normal((self.layers, self.width, self.width), np.float32) / self.width**0.5]


def find_gradients(inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
    x, *weights = (array.astype(np.float64) for array in inputs)
    activations = [x]
    for w in weights:
        activations.append(np.tanh(activations[-1] @ w))
    dx, gradients = activations[-1], []
    for k in reversed(range(len(weights))):
        dz = dx * (1 - activations[k + 1] ** 2)
        gradients.append((activations[k].T @ dz).astype(np.float32))
        dx = dz @ weights[k].T
    return gradients[::-1]


def are_close(results: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> bool:
    pairs = zip(results, expected, strict=True)
    return all(np.abs(got - want).max() <= TOLERANCE * np.abs(want).max() for got, want in pairs)


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    arena_bytes: int
    run_seconds: float
    compile_seconds: float


def measure(command: Sequence[str], expected: Sequence[np.ndarray], scratch: Path) -> Cost:
    path = scratch / "report.json"
    done = subprocess.run([*command, f"--report={path}", f"--output-dir={scratch}"], capture_output=True, text=True)
    if done.returncode:
        raise Refused(done.stderr.partition("\n")[0].rpartition("error: ")[2])
    if not are_close([np.load(scratch / f"{k}.npy") for k in range(len(expected))], expected):
        sys.exit(f"the gradients differ from NumPy's with {command[-1]}")
    report = json.loads(path.read_text())
    return Cost(report["arena_bytes"], min(report["run_seconds"]), report["compile_seconds"])


def print_cost(limit: str, cost: Cost, free: Cost) -> None:
    arena = f"{cost.arena_bytes:,}", f"{cost.arena_bytes / free.arena_bytes:.0%}"
    run = f"{cost.run_seconds * 1e3:.1f}", f"{cost.run_seconds / free.run_seconds:.2f}x"
    print_row(limit, *arena, *run, f"{cost.compile_seconds:.1f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_tool(parser, "exg-run")
    parser.add_argument("--layers", type=positive, default=16)
    parser.add_argument("--batch", type=positive, default=2048)
    parser.add_argument("--width", type=positive, default=128)
    parser.add_argument("--limits", nargs="+", type=positive, default=[75, 60, 50], metavar="PERCENT")
    parser.add_argument("--repeat", type=positive, default=10, help="report the fastest of so many calls (10)")
    arguments = parser.parse_args()

    training = Training(arguments.layers, arguments.batch, arguments.width)
    inputs = training.draw_inputs()
    expected, missed = find_gradients(inputs), False
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "model.mlir").write_text(training.program())
        command = [str(arguments.exg_run), str(scratch / "model.mlir"), f"--repeat={arguments.repeat}"]
        for k, array in enumerate(inputs):
            np.save(scratch / f"in{k}.npy", array)
            command.append(f"--input={scratch / f'in{k}.npy'}")
        command.append("--threads=1")
        try:
            free = measure(command, expected, scratch)
        except (OSError, Refused) as problem:
            sys.exit(f"cannot run the model: {problem}")
        print_row("Limit", "Arena (bytes)", "Arena", "Run (ms)", "Time", "Compile (s)")
        print("|---" * 6 + "|")
        print_cost("none", free, free)
        for percent in arguments.limits:
            limit = f"--memory-limit={free.arena_bytes * percent // 100}"
            try:
                print_cost(f"{percent}%", measure([*command, limit], expected, scratch), free)
            except Refused as reason:
                print_row(f"{percent}%", str(reason), *[""] * 4)
                missed = True
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
