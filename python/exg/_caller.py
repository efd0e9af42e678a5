"""Finds the user's line, for warnings and for the locations of ops."""

import os
import sys
import warnings
from pathlib import Path
from types import FrameType

_PACKAGE = f"{Path(__file__).parent}{os.sep}"


def find_caller() -> tuple[FrameType, int]:
    """Returns the innermost frame outside this package, and its `stacklevel` for the function that asks."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(diagnostics: str) -> None:
    """Passes on the compiler's warnings and remarks, if there are any."""
    if text := diagnostics.strip():
        warnings.warn(text, stacklevel=find_caller()[1])
