"""The two ways from tensors to freed memrefs, under one convention for function boundaries."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 60
# Upstream's deallocation ends with these, so both sides get them before anything is counted.
CLEANUP = ["--canonicalize", "--cse", "--canonicalize"]


class Refused(Exception):
    """A tool failed. The argument is what it said."""


def run(*command: str | Path, text: str = "") -> str:
    try:
        done = subprocess.run(
            command, input=text, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise Refused(f"{command[0]} did not end") from None
    if done.returncode:
        raise Refused(done.stderr)
    return done.stdout


@dataclass(frozen=True)
class Counts:
    allocations: int
    copies: int

    @staticmethod
    def of(module: str) -> "Counts":
        return Counts(module.count("memref.alloc("), module.count("memref.copy "))


@dataclass(frozen=True)
class Pipelines:
    """Arguments are writable unless marked otherwise, a result may stay in one, and callers free all other results."""

    exg: Path
    llvm: Path
    layout: str
    encodes_spaces: bool = False

    def stock(self, text: str, *passes: str) -> str:
        return run(self.llvm / "mlir-opt", "--allow-unregistered-dialect", *passes, text=text)

    def shared_options(self) -> str:
        spaces = " use-encoding-for-memory-space" * self.encodes_spaces
        return (
            f"bufferize-function-boundaries function-boundary-type-conversion={self.layout} "
            f"allow-return-allocs-from-loops allow-unknown-ops{spaces}"
        )

    def one_shot(self, text: str, options: str = "") -> str:
        """Frees nothing."""
        return self.stock(text, f"--one-shot-bufferize={self.shared_options()} {options}")

    def deallocate(self, buffers: str) -> str:
        # Only a private function may lose a result, and deallocation would copy one that stays.
        in_place = ["--canonicalize", "--symbol-privatize", "--drop-equivalent-buffer-results"]
        return self.stock(buffers, *in_place, "--buffer-deallocation-pipeline", "--convert-bufferization-to-memref")

    def to_memref(self, text: str) -> str:
        """As a plugin, exg knows the same dialects as One-Shot."""
        plugin = self.exg.parent / "lib" / "ExgPlugin.so"
        pipeline = f"--pass-pipeline=builtin.module(exg-to-memref{{{self.shared_options()} writable-arguments}})"
        return self.stock(text, f"--load-dialect-plugin={plugin}", f"--load-pass-plugin={plugin}", pipeline)

    def count(self, module: str) -> Counts:
        return Counts.of(self.stock(module, *CLEANUP))
