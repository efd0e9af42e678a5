"""The translations of the ops, a module for each family. To import them is to register them."""

from . import (
    branches,
    calls,
    convolutions,
    elementwise,
    gathers,
    layout,
    loops,
    matrices,
    reductions,
    sorting,
    spectra,
    windows,
)

__all__ = [
    "branches",
    "calls",
    "convolutions",
    "elementwise",
    "gathers",
    "layout",
    "loops",
    "matrices",
    "reductions",
    "sorting",
    "spectra",
    "windows",
]
