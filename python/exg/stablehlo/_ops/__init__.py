"""The translations of the ops, a module for each family. To import them is to register them."""

from . import (
    bitcasts,
    branches,
    calls,
    convolutions,
    elementwise,
    gathers,
    layout,
    loops,
    matrices,
    normalizations,
    reductions,
    sorting,
    spectra,
    windows,
)

__all__ = [
    "bitcasts",
    "branches",
    "calls",
    "convolutions",
    "elementwise",
    "gathers",
    "layout",
    "loops",
    "matrices",
    "normalizations",
    "reductions",
    "sorting",
    "spectra",
    "windows",
]
