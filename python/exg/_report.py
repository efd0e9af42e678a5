"""The report of a program: a dict, which a notebook shows as the page."""

import html
import json
from typing import Any

from . import _native

# The interpreter makes no plan, and reports these as None.
_PLAN_KEYS = (
    "arena_bytes",
    "peak_live_bytes",
    "input_bytes",
    "output_bytes",
    "stack_bytes",
    "ram_bytes",
    "unshared_bytes",
    "persistent_bytes",
    "constant_bytes",
    "heap_allocations",
    "copies",
)


class Report(dict[str, Any]):
    def __init__(self, program: _native.Program, compile_seconds: float) -> None:
        super().__init__(dict.fromkeys(_PLAN_KEYS), compile_seconds=compile_seconds)
        self._program = program

    def refresh(self) -> None:
        """Takes the open sizes of the latest call, and the profile so far."""
        self.update(json.loads(self._program.report or "{}"))
        self.update(json.loads(self._program.profile or "{}"))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def _repr_html_(self) -> str | None:
        if self["arena_bytes"] is None:
            return None
        page = self._program.format_report(b".html", self["compile_seconds"])
        # A frame keeps the page's styles and script apart from the notebook's.
        style = "width: 100%; height: 40em; border: 0"
        return (
            f'<iframe title="exg report" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
        )
