"""Shows on a terminal that a long compile goes on."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_PERIOD_SECONDS = 1.0
# A line ends with a return, so that a warning overwrites it.
_ERASE_LINE = "\033[K"


@contextmanager
def show_progress() -> Iterator[None]:
    """Keeps a line with the time so far on standard error, once the block has become long."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    ended = threading.Event()
    shower = threading.Thread(target=_show, args=(sys.stderr, ended), daemon=True)
    shower.start()
    try:
        yield
    finally:
        ended.set()
        shower.join()


def _show(terminal: TextIO, ended: threading.Event) -> None:
    start = time.monotonic()
    if ended.wait(_PERIOD_SECONDS):
        return
    while not ended.is_set():
        print(f"{_ERASE_LINE}exg: compiling, {time.monotonic() - start:.0f} s", end="\r", file=terminal, flush=True)
        ended.wait(_PERIOD_SECONDS)
    print(_ERASE_LINE, end="", file=terminal, flush=True)
