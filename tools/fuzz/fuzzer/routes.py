"""Runs a program through the tools, and compares what they give with its evaluation."""

import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fuzzer import harness
from fuzzer.evaluator import evaluate, inputs_of
from fuzzer.ir import Program
from fuzzer.printer import to_mlir

TIMEOUT_SECONDS = 30
LOWERING = [
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


@dataclass(frozen=True)
class Failure:
    stage: str
    symptom: str  # Free of names and numbers, so that it stays the same while a program shrinks.
    details: str
    commands: list[str]  # They run in the program's folder.


class Failed(Exception):
    """Ends a stage. The arguments are the symptom and the details."""


def find_runner() -> Path | None:
    found = shutil.which("mlir-runner-22") or shutil.which("mlir-runner")
    return Path(found).resolve() if found else None


def summarize(stderr: str) -> str:
    """The first complaint, without what varies from program to program."""
    for line in stderr.splitlines():
        for marker in ("error: ", "Assertion ", "LLVM ERROR: "):
            if marker in line:
                words = line.split(marker, 1)[1].split()
                return " ".join(word for word in words if not any(c.isdigit() or c in "<>[]" for c in word))
    return ""


def compare(labels: list[str], got: list[np.ndarray], wanted: list[np.ndarray]) -> None:
    for label, x, y in zip(labels, got, wanted, strict=True):
        if x.dtype != y.dtype or not np.array_equal(x, y):
            raise Failed("wrong values", f"{label} is {x.tolist()}\nand should be {y.tolist()}")


class Trial:
    """A program in a folder, with the tools of `tools`. Each stage is a method."""

    def __init__(self, program: Program, tools: Path, folder: Path) -> None:
        self.program, self.tools, self.folder = program, tools.resolve(), folder
        self.inputs, self.expected = inputs_of(program), evaluate(program)
        self.labels = [f"result {k}" for k in range(len(self.expected))]
        self.commands: list[str] = []
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.mlir").write_text(to_mlir(program))
        for k, x in enumerate(self.inputs):
            np.save(folder / f"in{k}.npy", x)

    def execute(self, *words: str | Path, output: str | None = None) -> str:
        command = list(map(str, words))
        self.commands.append(shlex.join(command) + (f" > {output}" if output else ""))
        try:
            done = subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Failed("timeout", f"no end after {TIMEOUT_SECONDS} seconds") from None
        if done.returncode:
            symptom = f"step {len(self.commands)} exits with {done.returncode}: {summarize(done.stderr)}"
            raise Failed(symptom, done.stderr[:3000])
        if output:
            (self.folder / output).write_text(done.stdout)
        return done.stdout

    def exg_run(self, *flags: str) -> None:
        inputs = [f"--input=in{k}.npy" for k in range(len(self.inputs))]
        repeat = f"--repeat={self.program.settings.calls}"
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.execute(self.tools / "exg-run", "model.mlir", *flags, repeat, *inputs, "--output-dir=out")
        results = [np.load(self.folder / "out" / f"{k}.npy") for k in range(len(self.expected))]
        compare(self.labels, results, self.expected)

    def interp(self) -> None:
        self.exg_run("--target=interp")

    def cpu(self) -> None:
        self.exg_run("--target=cpu", "--poison", *self.program.settings.flags)

    def gpu_sim(self) -> None:
        self.exg_run("--target=gpu-sim", "--poison", *self.program.settings.flags)

    def func(self) -> None:
        runner = find_runner()
        if not runner:
            raise FileNotFoundError("the func route needs mlir-runner-22 or mlir-runner on PATH")
        (self.folder / "harness.mlir").write_text(harness.text(self.program))
        passes = ["--exg-bufferize", *self.program.settings.flags]
        self.execute(self.tools / "exg-opt", "model.mlir", *passes, output="buffers.mlir")
        self.execute("sed", "/^module .*{$/r harness.mlir", "buffers.mlir", output="whole.mlir")
        self.execute(runner.with_name("mlir-opt"), "whole.mlir", *LOWERING, output="llvm.mlir")
        library = f"--shared-libs={runner.parents[1] / 'lib' / 'libmlir_c_runner_utils.so'}"
        # glibc then fills what malloc returns with garbage.
        poisoned = ["env", "MALLOC_PERTURB_=165"]
        printed = self.execute(*poisoned, runner, "llvm.mlir", "-e=harness", "--entry-point-result=void", library)
        kept = harness.kept_arguments(self.program)
        wanted = self.expected + [self.inputs[k] for k in kept]
        compare(self.labels + [f"argument {k}" for k in kept], harness.parse(printed, wanted), wanted)

    def run(self, only: str | None = None) -> Failure | None:
        """Runs all stages that apply, or only one, and returns the first failure."""
        settings = self.program.settings
        stages: dict[str, Callable[[], None]] = {
            "interp": self.interp,
            "cpu": self.cpu,
            "gpu-sim": self.gpu_sim,
            "func": self.func,
        }
        for stage in [only] if only else ["interp"] * (not settings.dynamic) + [settings.route]:
            self.commands = []
            try:
                stages[stage]()
            except Failed as failed:
                return Failure(stage, failed.args[0], failed.args[1], self.commands)
        return None
