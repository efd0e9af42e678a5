"""Runs what exg-to-memref makes of a function under AddressSanitizer, and compares what it prints."""

import os
import random
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import numpy as np

from drop_in.callers import CALLER, RUNTIME, Function, with_caller, with_checked_expansions
from drop_in.pipelines import Pipelines, Refused, run

ONLY_THE_CALLER = [f"--symbol-privatize=exclude={CALLER}", "--symbol-dce"]
LOWERING = [
    "--convert-linalg-to-loops",
    "--lower-vector-mask",
    "--convert-vector-to-scf",
    "--scf-forall-to-for",
    "--memref-expand",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
# Upstream lowers no deallocation outside the default space.
MEMORY_SPACE = re.compile(r"(memref<[^<>]*(?:<[^<>]*>)?), \d+(?: : i\d+)?>")
SIZES, SCALARS = (4, 8, 10, 16, 5, 32, 100), (0, 1, 1, 1, 2, 2, 3, 4, 5, 7, 8)
MAX_TRIALS, WANTED_TRIALS, TRIAL_SECONDS = 300, 3, 2


class Oracle(Enum):
    INTERPRETER = "the interpreter"
    ONE_SHOT = "One-Shot"


class Fault(Exception):
    """exg's code is wrong. The argument says how."""


@dataclass(frozen=True)
class Executable:
    path: Path

    def print(self, numbers: Sequence[int], garbage: int, finds_leaks: bool = False) -> np.ndarray:
        """New memory is filled with the byte `garbage`."""
        options = f"detect_leaks={finds_leaks:d}:symbolize=0:malloc_fill_byte={garbage}:max_malloc_fill_size={1 << 30}"
        done = subprocess.run(
            [self.path, *map(str, numbers)],
            capture_output=True,
            text=True,
            # It links its own sanitizer, which no other may precede.
            env=os.environ | {"ASAN_OPTIONS": options, "LD_PRELOAD": ""},
            timeout=TRIAL_SECONDS * (10 if finds_leaks else 1),
            check=False,
        )
        if done.returncode:
            raise Refused(done.stderr or done.stdout[-500:])
        return np.array(re.findall(r"^value (.*)", done.stdout, re.MULTILINE), float)


def draw_numbers(function: Function) -> Iterator[tuple[int, ...]]:
    """Most ops need their sizes to agree, so the first trials have one size for all."""
    source, seen = random.Random(function.name), set()
    for trial in range(MAX_TRIALS):
        sizes = [SIZES[trial % len(SIZES)]] if trial < MAX_TRIALS * 2 // 3 else SIZES[:3]
        numbers = tuple(source.choice(sizes if is_size else SCALARS) for is_size in function.wanted_numbers())
        if numbers not in seen:
            seen.add(numbers)
            yield numbers


class Runner:
    """Builds and runs in `folder`."""

    def __init__(self, pipelines: Pipelines, folder: Path) -> None:
        self.pipelines, self.folder = pipelines, folder
        (folder / "runtime.c").write_text(RUNTIME)

    def build(self, buffers: str, name: str, *checks: str) -> Executable:
        llvm = self.pipelines.llvm
        lowered = self.pipelines.stock(MEMORY_SPACE.sub(r"\1>", buffers), *ONLY_THE_CALLER, *checks, *LOWERING)
        code = run(llvm / "mlir-translate", "--mlir-to-llvmir", text=lowered)
        source, libraries = self.folder / f"{name}.ll", llvm.parent / "lib"
        source.write_text(re.sub(r"^(define .*) \{$", r"\1 sanitize_address {", code, flags=re.MULTILINE))
        linked = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lmlir_c_runner_utils", "-lm"]
        run(llvm / "clang", "-fsanitize=address", "-c", source, "-o", source.with_suffix(".o"))
        # The system's compiler brings the sanitizer's runtime, which clang's package may lack.
        run(
            "cc",
            "-fsanitize=address",
            source.with_suffix(".o"),
            self.folder / "runtime.c",
            *linked,
            "-o",
            self.folder / name,
        )
        return Executable(self.folder / name)

    def interpret(self, module: str, function: Function, numbers: Sequence[int]) -> np.ndarray | None:
        (self.folder / "model.mlir").write_text(module)
        flags = ["--target=interp", f"--entry={function.name}", f"--output-dir={self.folder}"]
        for position, array in enumerate(function.inputs(numbers)):
            np.save(self.folder / f"in{position}.npy", array)
            flags.append(f"--input={self.folder}/in{position}.npy")
        try:
            run(self.pipelines.exg / "exg-run", self.folder / "model.mlir", *flags)
        except Refused:
            return None
        results = [np.load(self.folder / f"{position}.npy").ravel() for position in range(len(function.results))]
        return np.concatenate([[], *results])

    def find_trials(
        self, stock: Executable, function: Function
    ) -> Iterator[tuple[Sequence[int], np.ndarray, np.ndarray]]:
        """Yields inputs that pass upstream's run-time checks, One-Shot's values, and which of those are defined."""
        found = timeouts = 0
        for numbers in draw_numbers(function):
            try:
                first, second = stock.print(numbers, garbage=0x41), stock.print(numbers, garbage=0x42)
            except Refused:
                continue
            except subprocess.TimeoutExpired:
                timeouts += 1
            else:
                if first.shape == second.shape:
                    found += 1
                    yield numbers, first, (first == second) | (np.isnan(first) & np.isnan(second))
            if WANTED_TRIALS in (found, timeouts):
                return

    def check(self, module: str, function: Function) -> Oracle | None:
        """Returns whose values exg gave, or None if One-Shot's code cannot be run."""
        try:
            # Padding for alignment would hide an access out of bounds.
            buffers = self.pipelines.one_shot(
                with_caller(with_checked_expansions(module), function), "buffer-alignment=0"
            )
            stock = self.build(buffers, "stock", "--generate-runtime-verification")
        except Refused:
            return None
        trials = list(self.find_trials(stock, function))
        if not trials:
            return None
        oracle = Oracle.ONE_SHOT
        try:
            ours = self.build(self.pipelines.to_memref(with_caller(module, function)), "ours")
            for numbers, wanted, is_defined in trials:
                if (interpreted := self.interpret(module, function, numbers)) is not None:
                    oracle, wanted = Oracle.INTERPRETER, interpreted
                got = ours.print(numbers, garbage=0x43, finds_leaks=True)
                if got.shape != wanted.shape or not np.allclose(got[is_defined], wanted[is_defined], equal_nan=True):
                    raise Fault(f"with the numbers {numbers}, the values differ from those of {oracle.value}")
        except (Refused, subprocess.TimeoutExpired) as error:
            raise Fault(str(error).strip()[:600]) from None
        return oracle
