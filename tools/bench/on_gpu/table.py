"""Prints the outcomes of gpu.py: a row for each case, and the means against their targets."""

from __future__ import annotations

import statistics
from collections.abc import Sequence

from programs.definitions import CONTROL_FLOW, DENSE
from programs.specs import parse

from .engines import PEERS, Outcome, Verdict

Row = dict[str, Outcome]  # by engine or sanitizer
TARGETS = {"control flow": (CONTROL_FLOW, 2.0), "dense": (DENSE, 0.7)}


def cell(outcome: Outcome | None) -> str:
    if outcome is None:
        return ""
    return outcome.verdict if outcome.seconds is None else f"{outcome.seconds * 1e3:.3f} ms"


def ratio(row: Row) -> float | None:
    """The time of the fastest peer over that of exg. An engine has a time only if its values were right."""
    times = {engine: outcome.seconds for engine, outcome in row.items() if outcome.seconds is not None}
    own = times.pop("exg", None)
    return min(times.values()) / own if own and times else None


def print_rows(rows: dict[str, Row]) -> None:
    engines = list(dict.fromkeys(engine for row in rows.values() for engine in row))
    columns = [["case", *rows], *([engine, *(cell(row.get(engine)) for row in rows.values())] for engine in engines)]
    errors = [row["exg"].error if "exg" in row else None for row in rows.values()]
    for title, form, values in (("exg's error", "{:.0e}", errors), ("ratio", "{:.2f}x", [*map(ratio, rows.values())])):
        if any(value is not None for value in values):
            columns.append([title, *("" if value is None else form.format(value) for value in values)])
    widths = [max(map(len, column)) for column in columns]
    for name, *cells in zip(*columns, strict=True):
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip())


def print_mean(rows: dict[str, Row], group: str, names: Sequence[str], target: float) -> None:
    ratios = {spec: value for spec, row in rows.items() if parse(spec)[0] in names and (value := ratio(row))}
    if not ratios:
        return
    mean = statistics.geometric_mean(ratios.values())
    if set(ratios) != set(names):
        verdict = f"not judged, as this is the mean of {', '.join(ratios)} and not of the {len(names)} default programs"
    else:
        verdict = "met" if mean >= target else "missed"
    timed = {(spec, engine) for spec in ratios for engine, outcome in rows[spec].items() if outcome.seconds}
    if absent := [f"{peer} on {spec}" for spec in ratios for peer in PEERS if (spec, peer) not in timed]:
        verdict += f"; without {', '.join(absent)}"
    print(f"{group}: geometric mean {mean:.2f}x the fastest peer; the target of {target:g}x is {verdict}")


def print_table(rows: dict[str, Row]) -> None:
    outcomes = [(spec, engine, outcome) for spec, row in rows.items() for engine, outcome in row.items()]
    print()
    for spec, engine, outcome in outcomes:
        if outcome.verdict != Verdict.OK:
            # All of it was printed when it happened.
            print(f"{spec}, {engine}: {outcome.verdict}: {outcome.detail.splitlines()[-1]}")
    if about := dict.fromkeys(outcome.about for _, _, outcome in outcomes if outcome.about):
        print("Run on", "; ".join(about))
    print_rows(rows)
    for group, (programs, target) in TARGETS.items():
        print_mean(rows, group, [program.__name__ for program in programs], target)
