"""Asks NVIDIA's assembler how many registers each kernel takes, and derives how many blocks they leave room for."""

from __future__ import annotations

import math
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ARCHITECTURES = ("sm_80", "sm_90")

# As in the toolkit's cuda_occupancy.h: a warp takes its registers in units, from one partition of a multiprocessor.
WARP_THREADS, ALLOCATION_UNIT, PARTITIONS, PARTITION_REGISTERS = 32, 256, 4, 16_384

# The parameters come between a kernel's name and its directives, and its body after them.
THREADS = re.compile(r"\.entry (\w+)\([^{]*?\.(?:max|req)ntid ([\d, ]+)")
USAGE = re.compile(
    r"Compiling entry function '(\w+)'.*?(\d+) bytes spill stores, (\d+) bytes spill loads.*?Used (\d+) registers",
    re.DOTALL,
)


class AssemblyError(Exception):
    pass


@dataclass(frozen=True)
class Usage:
    kernel: str
    architecture: str
    threads: int
    registers: int  # of a thread
    spilled_bytes: int  # in the instructions that store and load them

    @property
    def resident_blocks(self) -> int:
        """How many blocks the registers let share a multiprocessor. Other limits may allow fewer."""
        warp_registers = math.ceil(self.registers * WARP_THREADS / ALLOCATION_UNIT) * ALLOCATION_UNIT
        return PARTITION_REGISTERS // warp_registers * PARTITIONS // math.ceil(self.threads / WARP_THREADS)


def find_ptxas() -> str | None:
    roots = [os.environ.get(name) for name in ("CUDA_ROOT", "CUDA_HOME", "CUDA_PATH")]
    if root := next(filter(None, roots), None):
        return shutil.which(f"{root}/bin/ptxas")
    return shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")


def assemble(ptxas: str, ptx: str) -> list[Usage]:
    """Gives the usage of each kernel on each architecture."""
    threads = {kernel: math.prod(map(int, sides.split(","))) for kernel, sides in THREADS.findall(ptx)}
    usages = []
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "kernels.ptx")
        source.write_text(ptx)
        for architecture in ARCHITECTURES:
            command = [ptxas, "-v", f"-arch={architecture}", str(source), "-o", f"{scratch}/kernels.cubin"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            found = USAGE.findall(done.stderr)
            if done.returncode or {kernel for kernel, *_ in found} != set(threads):
                raise AssemblyError(f"ptxas does not describe the {len(threads)} kernels:\n{done.stderr}")
            for kernel, stores, loads, registers in found:
                usages.append(Usage(kernel, architecture, threads[kernel], int(registers), int(stores) + int(loads)))
    return usages
