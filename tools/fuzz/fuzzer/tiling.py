"""Tells what the Tile phase does to a program, from the IR before and after it."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

GENERIC = re.compile(r"linalg\.generic \{indexing_maps = (.*), iterator_types = \[(.*?)\]\} (.*)")


@dataclass(frozen=True)
class Tiling:
    builds_loop: bool
    skips_keys: bool


def reduced_extents(ir: str) -> set[int]:
    extents = set()
    for maps, iterators, operands in GENERIC.findall(ir):
        reduced = {f"d{k}" for k, kind in enumerate(iterators.split(", ")) if "reduction" in kind}
        accesses = [indices.split(", ") for indices in re.findall(r"-> \((.*?)\)>", maps) if indices]
        shapes = [shape.split("x") for shape in re.findall(r"tensor<([\d?x]+)x[a-z]", operands)]
        for indices, shape in zip(accesses, shapes, strict=True) if reduced else ():
            extents |= {int(n) for index, n in zip(indices, shape, strict=True) if index in reduced and n != "?"}
    return extents


def observe_tiling(tools: Path, text: str, *flags: str) -> Tiling:
    """Of `flags`, which are those of exg-run, only the size of a tile counts."""
    options = "".join(flag.removeprefix("--") for flag in flags if flag.startswith("--tile-bytes="))
    printing = ["--mlir-print-ir-before=exg-tile", "--mlir-print-ir-after=exg-tile", "--mlir-print-local-scope"]
    command = [str(tools / "exg-opt"), f"--exg-to-plan={options}", *printing]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    _, before, after = done.stderr.split("// -----// IR Dump")
    # Nothing but a stretch changes the length of a reduction.
    is_shorter = bool(reduced_extents(after) - reduced_extents(before))
    return Tiling(after.count("exg.for ") > before.count("exg.for "), is_shorter)
