"""Finds the user's line in a location, which JAX writes as a stack of calls."""

from __future__ import annotations

import re
from collections.abc import Iterator

from jaxlib.mlir import ir

from ._program import Place

_LIBRARY = re.compile(r"[/\\](?:site|dist)-packages[/\\]|[/\\]lib[/\\]python[\d.]+[/\\]")
# What the parser calls a source without a name.
_NAMELESS = "-"


def find_place(location: ir.Location, source_name: str) -> Place | None:
    """Returns the innermost frame outside the installed libraries, or else the innermost of all."""
    innermost = None
    for frame in _list_frames(location):
        place = Place(source_name if frame.filename == _NAMELESS else frame.filename, frame.start_line, frame.start_col)
        if not _LIBRARY.search(place.file):
            return place
        innermost = innermost or place
    return innermost


def _list_frames(location: ir.Location) -> Iterator[ir.FileLineColLoc]:
    pending = [location]
    while pending:
        location = pending.pop()
        if isinstance(location, ir.FileLineColLoc):
            yield location
        elif isinstance(location, ir.NameLoc):
            pending.append(location.child_loc)
        elif isinstance(location, ir.CallSiteLoc):
            pending += [location.caller, location.callee]
        elif isinstance(location, ir.FusedLoc):
            pending += reversed(location.locations)  # type: ignore[arg-type]
