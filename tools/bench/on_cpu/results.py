"""What compare.py measured, and its summary as Markdown and JSON."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from .floor import Floor

TITLES = {"exg": "exg", "onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "xla": "XLA", "iree": "IREE"}


@dataclass
class Measurement:
    medians: list[float] = field(default_factory=list)  # one for each round
    calls: list[int] = field(default_factory=list)
    compile_seconds: float | None = None
    seconds_with_import: float | None = None  # exg's wall time from an ONNX file to a program that can be called
    scratch_bytes: int | None = None
    form: str | None = None  # what IREE compiled
    failure: str | None = None
    details: str | None = None

    @property
    def seconds(self) -> float | None:
        return None if self.failure else min(self.medians, default=None)


@dataclass(frozen=True)
class Row:
    spec: str
    group: str
    threads: int
    floor: Floor
    engines: dict[str, Measurement]

    @property
    def exg(self) -> Measurement:
        return self.engines.get("exg", Measurement())

    @property
    def ratio(self) -> float | None:
        """The fastest peer's time over exg's."""
        peers = [m.seconds for engine, m in self.engines.items() if engine != "exg" and m.seconds]
        return min(peers) / self.exg.seconds if peers and self.exg.seconds else None

    @property
    def share(self) -> float | None:
        return self.floor.seconds / self.exg.seconds if self.exg.seconds else None

    @property
    def share_of_peak(self) -> float | None:
        """Unlike the floor, this leaves out the time for reading bytes."""
        return self.floor.flops / self.floor.flops_per_second / self.exg.seconds if self.exg.seconds else None


@dataclass(frozen=True)
class Summary:
    group: str
    threads: int
    programs: int
    geometric_mean: float
    minimum: float
    worst: str


def summarize(rows: Sequence[Row]) -> list[Summary]:
    groups: dict[tuple[int, str], dict[str, float]] = {}
    for row in rows:
        if row.ratio is not None:
            groups.setdefault((row.threads, row.group), {})[row.spec] = row.ratio
    summaries = []
    for (threads, group), ratios in sorted(groups.items()):
        worst, mean = min(ratios, key=ratios.__getitem__), statistics.geometric_mean(ratios.values())
        summaries.append(Summary(group, threads, len(ratios), mean, ratios[worst], worst))
    return summaries


def _show(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.0999 else f"{seconds * 1e3:#.3g}"


def time_cell(measurement: Measurement) -> str:
    return measurement.failure or _milliseconds(measurement.seconds)


def _compile_cell(measurement: Measurement) -> str:
    whole = measurement.seconds_with_import
    return _show(measurement.compile_seconds, ".2f") + ("" if whole is None else f" ({whole:.1f})")


def _table(headings: Sequence[str], lines: Iterable[Sequence[object]]) -> str:
    head, *body = ("| " + " | ".join(map(str, line)) + " |" for line in (headings, *lines))
    return "\n".join([head, "|---" + "|--:" * (len(headings) - 1) + "|", *body])


def markdown(rows: Sequence[Row]) -> str:
    rows, engines = sorted(rows, key=lambda row: row.threads), list(rows[0].engines)
    titles = [TITLES[engine] for engine in engines]
    times = (
        [
            f"`{row.spec}`",
            row.threads,
            *map(time_cell, row.engines.values()),
            _show(row.ratio, ".2f"),
            _milliseconds(row.floor.seconds),
            _show(row.share, ".0%"),
            _show(row.share_of_peak, ".0%"),
        ]
        for row in rows
    )
    with_scratch = [engine for engine in engines if engine in ("exg", "xla")]
    costs = (
        [
            f"`{row.spec}`",
            row.threads,
            *(_show(row.engines[engine].scratch_bytes, ",") for engine in with_scratch),
            *map(_compile_cell, row.engines.values()),
        ]
        for row in rows
    )
    means = (
        [s.group.capitalize(), s.threads, s.programs, f"{s.geometric_mean:.2f}", f"{s.minimum:.2f}", f"`{s.worst}`"]
        for s in summarize(rows)
    )
    scratch_titles = [f"{TITLES[engine]}, bytes" for engine in with_scratch]
    peak = rows[0].floor.flops_per_second / rows[0].threads
    parts = [
        "Milliseconds a call. The ratio is the fastest peer's time over exg's, and the share is the floor over exg's "
        f"time. A core's peak is {peak / 1e9:.0f} Gflop/s.",
        _table(["Program", "Threads", *titles, "Ratio", "Floor", "Share", "Of the peak"], times),
        _table(["Group", "Threads", "Programs", "Geometric mean of the ratio", "Minimum", "At"], means),
        "Scratch memory (exg's arena) and compile time. exg's time is `compile_seconds`; in brackets is the wall time "
        "from the ONNX file, with the import.",
        _table(["Program", "Threads", *scratch_titles, *(f"{title}, s" for title in titles)], costs),
    ]
    forms = {row.spec: m.form for row in rows for m in row.engines.values() if m.form}
    if forms:
        by_form = {form: [f"`{spec}`" for spec in forms if forms[spec] == form] for form in forms.values()}
        parts += ["What IREE compiled:", "\n".join(f"- {form}: {', '.join(s)}" for form, s in by_form.items())]
    return "\n\n".join(parts)


def as_json(rows: Sequence[Row]) -> dict[str, Any]:
    def expand(row: Row) -> dict[str, Any]:
        engines = {engine: {"seconds": m.seconds, **asdict(m)} for engine, m in row.engines.items()}
        floor = {"seconds": row.floor.seconds, **asdict(row.floor)}
        figures = {"ratio": row.ratio, "share": row.share, "share_of_peak": row.share_of_peak}
        return {**asdict(row), "engines": engines, "floor": floor, **figures}

    return {"rows": [*map(expand, rows)], "summary": [*map(asdict, summarize(rows))]}
