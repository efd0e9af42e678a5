"""Draws compare.py's results: a line for each program, and a band of panels for each number of threads."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from .results import TITLES, Measurement, Row

# Colours that colour-blind readers can tell apart.
STYLES = {
    "exg": ("#d55e00", "o"),
    "onnxruntime": ("#0072b2", "s"),
    "openvino": ("#56b4e9", "v"),
    "xla": ("#009e73", "^"),
    "iree": ("#cc79a7", "D"),
}


def _relative_time(row: Row, measurement: Measurement) -> float | None:
    base = row.exg.seconds or min((m.seconds for m in row.engines.values() if m.seconds), default=None)
    return measurement.seconds / base if base and measurement.seconds else None


PANELS: dict[str, Callable[[Row, Measurement], float | None]] = {
    "Time over exg's": _relative_time,
    "Share of the floor, %": lambda row, m: 100 * row.floor.seconds / m.seconds if m.seconds else None,
    "Scratch bytes": lambda row, m: m.scratch_bytes,
    "Compile seconds, with any import": lambda row, m: m.seconds_with_import or m.compile_seconds,
}


def plot(rows: Sequence[Row], path: Path) -> None:
    counts = sorted({row.threads for row in rows})
    figure = Figure(figsize=(13, 0.5 + 0.9 * len(counts) + 0.24 * len(rows)), layout="constrained")
    bands = figure.subplots(len(counts), len(PANELS), sharex="col", sharey="row", squeeze=False)
    for threads, band in zip(counts, bands, strict=True):
        shown = sorted((row for row in rows if row.threads == threads), key=lambda row: row.group)
        for axes, (title, value) in zip(band, PANELS.items(), strict=True):
            for engine in rows[0].engines:
                colour, marker = STYLES[engine]
                values = [value(row, row.engines[engine]) for row in shown]
                points = [float("nan") if v is None else v for v in values]
                order = 4 if engine == "exg" else 3
                axes.plot(points, range(len(shown)), marker, color=colour, label=TITLES[engine], zorder=order)
            axes.set_title(title, fontsize="medium")
            axes.tick_params(labelbottom=True)
            axes.grid(color="0.9")
        band[0].set_yticks(range(len(shown)), [row.spec for row in shown])
        band[0].set_ylim(len(shown) - 0.5, -0.5)
        band[0].set_ylabel(f"{threads} thread{'s' * (threads > 1)}")
    times, shares, scratch, compiles = bands[0]
    times.set_xscale("log", base=2)
    times.xaxis.set_major_formatter("{x:g}")
    shares.set_xlim(0, max(100, shares.get_xlim()[1]))
    most = max(1000, scratch.get_xlim()[1])
    scratch.set_xscale("symlog", linthresh=1000)  # an arena may be empty
    scratch.set_xticks([0, *(10**k for k in range(3, 12))])
    scratch.set_xlim(-300, 3 * most)
    compiles.set_xscale("log")
    figure.legend(*times.get_legend_handles_labels(), loc="outside upper center", ncols=len(STYLES), frameon=False)
    # Text as text, and no random identifiers or date, so that the file is small and changes only with the figures.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "exg"}):
        figure.savefig(path, metadata={"Date": None})
