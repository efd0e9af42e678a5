"""A copy of the bare-metal example, built around one model."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
EXAMPLE = ROOT / "docs" / "examples" / "bare-metal"
INCLUDE = ROOT / "include"
PROBE = Path(__file__).with_name("probe.c")
TOOLS = ("make", "arm-none-eabi-gcc", "qemu-system-arm")
TIMEOUT_SECONDS = 600


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Call:
    scores: list[int]
    stack_bytes: int
    instructions: int  # negative if they were not counted


def parse_calls(printed: str) -> list[Call]:
    """Reads what the example prints with the probe linked in."""
    found = re.findall(r"stack (\d+), instructions (-?\d+)\nclass \d+, scores (.*)", printed)
    return [Call(list(map(int, scores.split())), int(stack), int(count)) for stack, count, scores in found]


def count_by_function(log: Path) -> Counter[str]:
    """Reads QEMU's log, which lists the instructions of each block once, and then names the block each time it runs."""
    lengths, runs, length = dict[bytes, int](), Counter[bytes](), 0
    with log.open("rb") as lines:
        for line in lines:
            if line.startswith(b"Trace"):
                runs[line] += 1
                if length:
                    lengths[line], length = length, 0
            elif line.startswith(b"0x"):
                length += 1
    counts = Counter[str]()
    for line, count in runs.items():
        counts[line.partition(b"]")[2].strip().decode()] += count * lengths[line]
    return counts


class Firmware:
    def __init__(self, folder: Path, model: str, compiler: Path, cpu: str, flags: Sequence[str] = ()) -> None:
        """`model` is MLIR text."""
        self.folder = folder
        shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
        (folder / "model.mlir").write_text(model)
        # make takes no path with a space.
        for name, path in {"exg-compile": compiler, "include": INCLUDE, "probe.c": PROBE}.items():
            (folder / name).unlink(missing_ok=True)
            (folder / name).symlink_to(path.resolve(strict=True))
        self.settings = ["EXG_COMPILE=./exg-compile", "MODEL=model.mlir", f"CPU={cpu}", f"EXG_FLAGS={' '.join(flags)}"]
        self._make()

    def _run(self, *command: str, inputs: bytes = b"") -> str:
        # Under the sanitizers, exg's tools link their runtime themselves, and QEMU must not get it.
        environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, input=inputs, capture_output=True, timeout=TIMEOUT_SECONDS
        )
        if done.returncode:
            raise Failed((done.stdout + done.stderr).decode(errors="replace").strip())
        return done.stdout.decode()

    def _make(self, *words: str, inputs: bytes = b"") -> str:
        return self._run("make", "--silent", *self.settings, *words, inputs=inputs)

    @property
    def report(self) -> Any:
        return json.loads((self.folder / "model.json").read_text())

    def code_bytes(self, file: str = "firmware.elf") -> int:
        """All that `file` puts into flash, but for the model's constants and the first values of its variables."""
        flash = sum(map(int, self._run("arm-none-eabi-size", file).splitlines()[1].split()[:2]))
        symbols = self._run("arm-none-eabi-nm", "--portability", "--radix=d", file)
        values = re.findall(r"^exg_(?:constants|initial_variables) \w \d+ (\d+)", symbols, re.MULTILINE)
        return flash - sum(map(int, values))

    def measure(self, inputs: bytes) -> list[Call]:
        """Calls the model for each input."""
        probed = ["FIRMWARE=probed.elf", "GCC_FLAGS=-I. -Iinclude -Wl,--wrap=exg_entry_main probe.c"]
        return parse_calls(self._make("run", *probed, "QEMU_FLAGS=-icount shift=0", inputs=inputs))

    def profile(self, inputs: bytes) -> Counter[str]:
        """The instructions that each function runs from reset to exit, exactly."""
        self._make("run", "QEMU_FLAGS=-d in_asm,exec,nochain -D trace.log", inputs=inputs)
        counts = count_by_function(self.folder / "trace.log")
        (self.folder / "trace.log").unlink()
        return counts
