#!/usr/bin/env python3
"""Times the dependence analysis on a long chain and on stacked diamonds, and checks its answers.

exg-opt runs with one thread and a small stack, which any recursion along the graph would overflow. The time is that of
exg-print-dependences alone: naming the values, building the analysis, every query, and printing the answers.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.arguments import add_tool, positive

TYPE = "tensor<4xf32>"
CHAINS = 3  # how many the pass is asked to print
TARGET_SECONDS = 1.0


@dataclass(frozen=True)
class Graph:
    """Leads from the argument %arg0 to the last value, by chains that are all equally long."""

    name: str
    operands: dict[str, Sequence[str]]  # of each op, by its result
    chain_length: int
    chain_count: int

    @property
    def last(self) -> str:
        return next(reversed(self.operands))

    def to_mlir(self) -> str:
        lines = [f"exg.graph @main(%arg0: {TYPE}, %unrelated: {TYPE}) -> ({TYPE}, {TYPE}) {{"]
        for result, operands in self.operands.items():
            op = "arith.negf" if len(operands) == 1 else "arith.addf"
            lines.append(f"  {result} = {op} {', '.join(operands)} : {TYPE}")
        return "\n".join([*lines, f"  exg.return {self.last}, %unrelated : {TYPE}, {TYPE}", "}", ""])

    def is_chain(self, values: Sequence[str]) -> bool:
        return (
            len(values) == self.chain_length
            and (values[0], values[-1]) == ("%arg0", self.last)
            and all(values[k - 1] in self.operands.get(values[k], ()) for k in range(1, len(values)))
        )


def chain(length: int) -> Graph:
    return Graph("chain", {f"%{k}": [f"%{k - 1}" if k else "%arg0"] for k in range(length)}, length + 1, 1)


def diamonds(count: int) -> Graph:
    operands: dict[str, Sequence[str]] = {}
    top = "%arg0"
    for k in range(count):
        left, right, bottom = (f"%{3 * k + offset}" for offset in range(3))
        operands |= {left: [top], right: [top], bottom: [left, right]}
        top = bottom
    return Graph("diamonds", operands, 2 * count + 1, 2**count)


def find_wrong_answers(graph: Graph, output: str) -> list[str]:
    lines = [line.removeprefix("// ").partition(": ") for line in output.splitlines()]
    answers = {label: text for label, _, text in lines}
    chains = [text for label, _, text in lines if label == "chain"]
    is_right = {
        "depends": answers.get("depends") == "yes",
        "shortest chain": graph.is_chain(answers.get("shortest chain", "").split(" -> ")),
        "chain": len(chains) == len(set(chains)) == min(CHAINS, graph.chain_count)
        and all(graph.is_chain(text.split(" -> ")) for text in chains),
        "between": answers.get("between") == ", ".join(["%arg0", *graph.operands]),
        "inputs": answers.get("inputs") == "%arg0",
        "outputs": answers.get("outputs") == graph.last,
    }
    return [label for label, right in is_right.items() if not right]


def measure(exg_opt: Path, graph: Graph, model: Path, stack_bytes: int) -> float:
    query = f"--exg-print-dependences=from=%arg0 to={graph.last} chains={CHAINS}"
    flags = ["--mlir-disable-threading", "--mlir-timing", "--mlir-output-format=json", "-o", os.devnull]
    run = subprocess.run(
        [str(exg_opt), str(model), query, *flags],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (stack_bytes, stack_bytes)),
    )
    if run.returncode:
        sys.exit(f"{graph.name}: exg-opt failed with status {run.returncode}\n{run.stderr}")
    if wrong := find_wrong_answers(graph, run.stdout):
        sys.exit(f"{graph.name}: wrong answers: {', '.join(wrong)}")
    seconds = {timer["name"]: float(timer["wall"]["duration"]) for timer in json.loads(run.stderr)}
    return seconds["PrintDependencesPass"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_tool(parser, "exg-opt")
    parser.add_argument("--chain", type=positive, default=100_000, help="the ops of the chain (%(default)s)")
    parser.add_argument("--diamonds", type=positive, default=1000, help="the number of diamonds (%(default)s)")
    parser.add_argument("--stack", type=positive, default=256, help="the stack limit in KiB (%(default)s)")
    parser.add_argument("--repeat", type=positive, default=5, help="report the median of so many runs (%(default)s)")
    arguments = parser.parse_args()

    slowest = 0.0
    print("| Graph | Ops | Seconds |\n|---|---|---|")
    for graph in (chain(arguments.chain), diamonds(arguments.diamonds)):
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch, f"{graph.name}.mlir")
            model.write_text(graph.to_mlir())
            seconds = statistics.median(
                measure(arguments.exg_opt, graph, model, arguments.stack * 1024) for _ in range(arguments.repeat)
            )
        print(f"| {graph.name} | {len(graph.operands):,} | {seconds:.4f} |")
        slowest = max(slowest, seconds)
    if slowest >= TARGET_SECONDS:
        sys.exit(f"the slowest graph misses the target of {TARGET_SECONDS:g} s")
    return 0


if __name__ == "__main__":
    sys.exit(main())
