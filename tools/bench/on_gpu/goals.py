"""Holds the simulator's counts and the assembler's figures for a program against the goals for a GPU."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .registers import Usage

MOST_SECTOR_RATIO = 1.25
LEAST_TRAFFIC_SHARE = 0.05  # a kernel with less may waste sectors
MOST_LONE_BYTES = 4_000_000  # a million elements of f32 are too many for one block
LEAST_RESIDENT_BLOCKS = 2

Kernel = dict[str, Any]  # a row of report["kernels"]

HEADINGS = ("Sectors / needed", "Bytes in one block", "Launches", "Graph launches", "Waits", "Spilled bytes",
            "Resident blocks", "The same, one-block kernels")  # fmt: skip


@dataclass(frozen=True)
class Figures:
    """A program that was only assembled has no kernels and no counts."""

    kernels: list[Kernel]
    counts: dict[str, int]
    usages: list[Usage]

    def cells(self) -> list[str]:
        """One for each of HEADINGS."""
        lone = self._lone_bytes()
        numbers = [
            max(lone.values(), default=None),
            *map(self.counts.get, ("launches", "graph_launches", "waits")),
            max((usage.spilled_bytes for usage in self.usages), default=None),
            min((usage.resident_blocks for usage in self.usages if usage.kernel not in lone), default=None),
            min((usage.resident_blocks for usage in self.usages if usage.kernel in lone), default=None),
        ]
        ratios = self._sector_ratios().values()
        return [f"{max(ratios):.2f}" if ratios else "", *("" if n is None else f"{n:,}" for n in numbers)]

    def misses(self) -> list[str]:
        """A line for each goal that a kernel misses."""
        about = {row["name"]: f" ({row['description']}, {row['location']})" for row in self.kernels}
        return [f"{name}{about.get(name, '')}: {miss}" for name, miss in self._misses()]

    def _misses(self) -> Iterator[tuple[str, str]]:
        for name, ratio in self._sector_ratios().items():
            if ratio > MOST_SECTOR_RATIO:
                yield name, f"moves {ratio:.2f} times the sectors that it needs"
        lone = self._lone_bytes()
        for name, size in lone.items():
            if size >= MOST_LONE_BYTES:
                yield name, f"moves {size:,} bytes in one block"
        for usage in self.usages:
            if usage.spilled_bytes:
                yield usage.kernel, f"spills {usage.spilled_bytes:,} bytes on {usage.architecture}"
            # A lone block has no other to share with.
            if usage.resident_blocks < LEAST_RESIDENT_BLOCKS and usage.kernel not in lone:
                taken = f"{usage.threads} threads of {usage.registers} registers"
                yield usage.kernel, f"{taken} leave no room for a second block on {usage.architecture}"

    def _sector_ratios(self) -> dict[str, float]:
        least = LEAST_TRAFFIC_SHARE * sum(row["sectors"] for row in self.kernels)
        heavy = (row for row in self.kernels if row["needed_sectors"] and row["sectors"] >= least)
        return {row["name"]: row["sectors"] / row["needed_sectors"] for row in heavy}

    def _lone_bytes(self) -> dict[str, int]:
        """What one run moves, for each kernel that is launched as one block."""
        return {row["name"]: round(row["bytes"] / row["runs"]) for row in self.kernels if row["blocks"] == 1}
