"""Runs a program through the tools, and compares what they give with its evaluation."""

import math
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fuzzer import harness
from fuzzer.elements import COMPLEX, FLOATS, external, numbers, parts
from fuzzer.evaluator import evaluate, inputs_of
from fuzzer.ir import Program
from fuzzer.libraries import PROCESSORS, caller_source, join_arrays, split_arrays
from fuzzer.printer import to_mlir
from fuzzer.product_ops import Conv, Matmul
from fuzzer.settings import BLOCKS, TO_MEMREF

INCLUDE = Path(__file__).resolve().parents[3] / "include"
TIMEOUT_SECONDS = 30
MAX_INTERPRETED_ELEMENTS = 4000
REFUSAL = re.compile(r"(\d+) bytes, but the memory limit is")
LOWERING = [
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
# The harness counts the calls of these functions.
COUNTED_LOWERING = [*LOWERING[:-2], "--finalize-memref-to-llvm=use-generic-functions", *LOWERING[-2:]]


@dataclass(frozen=True)
class Failure:
    stage: str
    symptom: str  # Free of names and numbers, so that it stays the same while a program shrinks.
    details: str
    commands: list[str]  # They run in the program's folder.


class Failed(Exception):
    """Ends a stage. The arguments are the symptom and the details."""

    def at(self, stage: str, commands: list[str]) -> Failure | None:
        symptom, details = self.args
        # Without a CUDA toolkit, the simulator has no math functions.
        return None if "needs libdevice" in details else Failure(stage, symptom, details, commands)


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


def mismatches(got: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """A float may be off by the bound that the evaluator gives, which is zero unless something inexact led to it."""
    if wanted.dtype.kind != "c":
        return np.asarray(got != wanted)
    x, value, error = numbers(got).astype(float), wanted.real, wanted.imag
    with np.errstate(invalid="ignore"):
        return np.asarray(
            ~((x == value) | (abs(x - value) <= error) | (np.isnan(x) & np.isnan(value)) | np.isinf(error))
        )


def compare(labels: list[str], got: list[np.ndarray], wanted: list[np.ndarray]) -> None:
    for label, result, y in zip(labels, got, wanted, strict=True):
        x = parts(result) if result.dtype.kind == "c" else result
        if x.shape != y.shape or (x.dtype.kind not in "fV" if y.dtype.kind == "c" else x.dtype != y.dtype):
            raise Failed("wrong type", f"{label} is {x.dtype} {x.shape}")
        if (wrong := mismatches(x, y)).any():
            where = f"{label} differs in {wrong.sum()} of {wrong.size} elements, at {np.argwhere(wrong)[:8].tolist()}"
            values = f"they are {numbers(x)[wrong][:8].tolist()}\nand should be {y.real[wrong][:8].tolist()}"
            raise Failed("wrong values", f"{where}\n{values}\nwithin {y.imag[wrong][:8].tolist()}")


def is_interpreted(program: Program) -> bool:
    """The interpreter refuses extents that depend on data, and takes longer over a large product than all else."""
    products = (op for op in program.walk() if isinstance(op.kind, Conv | Matmul))
    sizes = (math.prod(value.shape) for op in products for value in op.operands + op.results)
    return not program.settings.dynamic and max(sizes, default=0) <= MAX_INTERPRETED_ELEMENTS


class Trial:
    """A program in a folder, with the tools of `tools`. Each stage is a method."""

    def __init__(self, program: Program, tools: Path, folder: Path) -> None:
        self.program, self.tools, self.folder = program, tools.resolve(), folder
        self.inputs, self.expected = inputs_of(program), evaluate(program)
        self.labels = [f"result {k}" for k in range(len(self.expected))]
        self.commands: list[str] = []
        self.model = "model.mlir"
        self.preparation: list[str] = []  # The commands that made `model`.
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.mlir").write_text(to_mlir(program))
        for k, x in enumerate(self.inputs):
            np.save(folder / f"in{k}.npy", x)

    def describe_inputs(self) -> list[str]:
        return [f"in{k}.npy: {x.dtype} {numbers(x).tolist()}" for k, x in enumerate(self.inputs)]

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
            symptom = f"{Path(command[0]).name} exits with {done.returncode}: {summarize(done.stderr)}"
            raise Failed(symptom, done.stderr[:3000])
        if output:
            (self.folder / output).write_text(done.stdout)
        return done.stdout

    def transform(self) -> None:
        """Runs the program's passes, once for all stages."""
        if self.program.settings.passes and self.model == "model.mlir":
            self.execute(self.tools / "exg-opt", self.model, *self.program.settings.passes, "-o", "passed.mlir")
            self.model, self.preparation = "passed.mlir", list(self.commands)

    def exg_run(self, *flags: str) -> str:
        self.transform()
        inputs = [f"--input=in{k}.npy" for k in range(len(self.inputs))]
        repeat = f"--repeat={self.program.settings.calls}"
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        summary = self.execute(self.tools / "exg-run", self.model, *flags, repeat, *inputs, "--output-dir=out")
        results = [np.load(self.folder / "out" / f"{k}.npy") for k in range(len(self.expected))]
        compare(self.labels, results, self.expected)
        return summary

    def interp(self) -> None:
        self.exg_run("--target=interp")

    def compiled(self) -> None:
        """A limit on memory starts out of reach. A refusal tells the least arena found, which is tried next."""
        settings = self.program.settings
        flags = [f"--target={settings.route}", "--poison", *settings.flags]
        limit = 0
        for _ in range(2 * settings.limits_memory):
            try:
                summary = self.exg_run(*flags, f"--memory-limit={limit}")
            except Failed as failed:
                if not (refusal := REFUSAL.search(failed.args[1])):
                    raise
                limit = int(refusal[1])
                self.commands.pop()
                continue
            if int(summary.split("arena: ")[1].split()[0]) > limit:
                raise Failed("the arena exceeds the limit", summary[-300:])
            return
        self.exg_run(*flags)

    def library(self) -> None:
        settings, elements = (
            self.program.settings,
            (COMPLEX.get(y.element, y.element) for y in self.program.main.yields),
        )
        outputs = [external(x, e) if e in FLOATS else x for x, e in zip(self.expected, elements, strict=True)]
        processor = PROCESSORS[settings.cpu]
        (self.folder / "main.c").write_text(caller_source(self.inputs, outputs, calls=settings.calls))
        (self.folder / "inputs").write_bytes(join_arrays(self.inputs))
        self.transform()
        self.execute(self.tools / "exg-compile", self.model, *processor.flags, *settings.flags, "-o", "model.o")
        self.execute(*processor.compiler, f"-I{INCLUDE}", "main.c", "model.o", "-lm", "-o", "main")
        self.execute(*(processor.emulator if processor.is_foreign else []), "./main")
        compare(self.labels, split_arrays((self.folder / "outputs").read_bytes(), outputs), self.expected)

    def bufferize(self, runner: Path) -> str:
        """Writes buffers.mlir. Where ops may be unknown, casts stand for some that later turn out to work in place."""
        passes = self.program.settings.flags
        if not any(name.startswith(("--exg-bufferize", TO_MEMREF)) for name in passes):
            passes = (*passes, "--exg-bufferize")
        if passes[0] == BLOCKS and "scf.forall" in to_mlir(self.program):
            passes = passes[1:]  # On tensors, upstream cannot turn that loop into blocks.
        if not any("allow-unknown-ops" in name for name in passes):
            return self.execute(self.tools / "exg-opt", "model.mlir", *passes, output="buffers.mlir")
        known, unknown = "tensor.cast", "builtin.unrealized_conversion_cast"
        self.execute("sed", f"s/{known}/{unknown}/", "model.mlir", output="hidden.mlir")
        self.execute(self.tools / "exg-opt", "hidden.mlir", *passes, output="partial.mlir")
        self.execute(
            "sed", f"s/{unknown}/{known}/; s/to_tensor %[^ ]*/& restrict/", "partial.mlir", output="shown.mlir"
        )
        return self.execute(runner.with_name("mlir-opt"), "shown.mlir", "--one-shot-bufferize", output="buffers.mlir")

    def func(self) -> None:
        runner = find_runner()
        if not runner:
            raise FileNotFoundError("the func route needs mlir-runner-22 or mlir-runner on PATH")
        (self.folder / "harness.mlir").write_text(harness.text(self.program, self.bufferize(runner)))
        # Upstream lowers no deallocation outside the default memory space.
        self.execute(
            "sed", "-e", "s/, 1>/>/g", "-e", "/^module .*{$/r harness.mlir", "buffers.mlir", output="whole.mlir"
        )
        self.execute(runner.with_name("mlir-opt"), "whole.mlir", *COUNTED_LOWERING, output="llvm.mlir")
        library = f"--shared-libs={runner.parents[1] / 'lib' / 'libmlir_c_runner_utils.so'}"
        # glibc then fills what malloc returns with garbage.
        poisoned = ["env", "MALLOC_PERTURB_=165"]
        printed = self.execute(*poisoned, runner, "llvm.mlir", "-e=harness", "--entry-point-result=void", library)
        kept = harness.kept_arguments(self.program)
        wanted = self.expected + [self.inputs[k] for k in kept]
        compare(self.labels + [f"argument {k}" for k in kept], harness.parse(printed, wanted), wanted)
        if harness.Convention.of(self.program).frees and (left := int(printed.split()[-1])):
            raise Failed("a leak", f"{left} allocations are left")

    def run(self, only: str | None = None) -> Failure | None:
        """Runs all stages that apply, or only one, and returns the first failure."""
        settings = self.program.settings
        on_cpu = self.library if settings.cpu else self.compiled
        stages = {"interp": self.interp, "cpu": on_cpu, "gpu-sim": self.compiled, "func": self.func}
        for stage in [only] if only else dict.fromkeys(["interp"] * is_interpreted(self.program) + [settings.route]):
            self.commands = list(self.preparation)
            try:
                stages[stage]()
            except Failed as failed:
                return failed.at(stage, self.commands)
        return None
