#!/usr/bin/env python3
"""Draws the memory plan of an HTML report as SVG: each buffer is a box, by step and offset.

    exg-compile model.onnx -o model.o --report=model.html
    docs/examples/draw_plan.py model.html --title="My model" > plan.svg

Of several arenas, it takes the largest.
"""

from __future__ import annotations

import argparse
import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

WIDTH, HEIGHT = 840, 250
LEFT, RIGHT, TOP, BOTTOM = 70, 824, 40, 220
LIGHT, DARK = "#a9cbea", "#4f94c4"
MOST_LIGHT_STEPS = 4


def format_bytes(count: float) -> str:
    return f"{count / 1e6:.3g} MB" if count >= 1e6 else f"{count / 1e3:.3g} kB"


def write(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{html.escape(text)}</text>'


def draw_buffers(arena: dict[str, Any]) -> Iterator[str]:
    per_step, per_byte = (RIGHT - LEFT) / len(arena["steps"]), (BOTTOM - TOP) / arena["bytes"]
    for buffer in arena["buffers"]:
        top, height = BOTTOM - (buffer["offset"] + buffer["bytes"]) * per_byte, buffer["bytes"] * per_byte
        for begin, end in buffer["ranges"]:
            colour = LIGHT if end - begin <= MOST_LIGHT_STEPS else DARK
            box = f'x="{LEFT + begin * per_step:.1f}" y="{top:.1f}" width="{(end - begin) * per_step:.1f}"'
            yield f'<rect {box} height="{height:.1f}" fill="{colour}"/>'


def draw(arena: dict[str, Any], title: str) -> Iterator[str]:
    sizes = [buffer["bytes"] for buffer in arena["buffers"]]
    summary = (
        f"{len(sizes)} buffers, {format_bytes(sum(sizes))} in all, share an arena of {format_bytes(arena['bytes'])}"
    )
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}">'
    yield f'<rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="#fff"/>'
    yield '<g stroke="#fff" stroke-width="0.5">'
    yield from draw_buffers(arena)
    yield "</g>"
    yield f'<path d="M{LEFT} {TOP}H{RIGHT}V{BOTTOM}H{LEFT}Z" fill="none" stroke="#97a3b2"/>'
    yield '<g font-family="sans-serif" font-size="13" fill="#1c2530">'
    yield write(LEFT, TOP - 14, f"{title}: {summary}")
    yield write(LEFT - 6, TOP + 9, format_bytes(arena["bytes"]), "end")
    yield write(LEFT - 6, (TOP + BOTTOM) / 2 + 4, "offset", "end")
    yield write(LEFT - 6, BOTTOM, "0", "end")
    yield write(LEFT, BOTTOM + 19, f"the {len(arena['steps'])} steps of a call, in order")
    yield write(RIGHT, BOTTOM + 19, "a box is a buffer; dark ones live longer", "end")
    yield "</g></svg>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("report", type=Path, help="a page that --report=FILE.html wrote")
    parser.add_argument("--title", help="default: the report's")
    args = parser.parse_args()
    try:
        page = args.report.read_text(encoding="utf-8", errors="replace")
    except OSError as error:
        parser.error(str(error))
    if not (data := re.search(r'<script type="application/json" id="data">(.*?)</script>', page, re.DOTALL)):
        parser.error(f"{args.report} is not an HTML report")
    report = json.loads(data[1])
    if not (arenas := [arena for arena in report["arenas"] if arena["bytes"]]):
        parser.error("the program needs no arena")
    print(*draw(max(arenas, key=lambda arena: arena["bytes"]), args.title or report["title"]), sep="\n")


if __name__ == "__main__":
    main()
