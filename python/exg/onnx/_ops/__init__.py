"""The translations of ONNX's operators, a file for each family. Importing a file registers its operators."""

from . import (
    activations,
    casts,
    constants,
    control,
    convolutions,
    elementwise,
    gathers,
    layout,
    normalizations,
    pools,
    products,
    reductions,
    scatters,
    sequences,
    slices,
    softmax,
)

__all__ = [
    "activations",
    "casts",
    "constants",
    "control",
    "convolutions",
    "elementwise",
    "gathers",
    "layout",
    "normalizations",
    "pools",
    "products",
    "reductions",
    "scatters",
    "sequences",
    "slices",
    "softmax",
]
