"""Tells what the passes for loops in registers do to a program, from the IR before and after them."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

BATCH, KEEP = "exg-batch-in-lanes", "exg-keep-in-registers"


@dataclass(frozen=True)
class Registers:
    batches: bool
    unrolls: bool
    has_vectors: bool


def observe_registers(tools: Path, text: str, *flags: str) -> Registers:
    """Of `flags`, which are those of exg-run, only the limit on unrolling counts."""
    options = "".join(flag.removeprefix("--") for flag in flags if flag.startswith("--unroll-limit="))
    printing = [f"--mlir-print-ir-before={BATCH}", f"--mlir-print-ir-after={BATCH},{KEEP}"]
    command = [str(tools / "exg-opt"), f"--exg-to-plan=cpu=host threads=1 {options}", *printing]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    before, batched, kept = (dump.partition("\n")[2].strip() for dump in done.stderr.split("// -----// IR Dump")[1:])
    return Registers(batched != before, kept != batched, "vector<" in kept)
