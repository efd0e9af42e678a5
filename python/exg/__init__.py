"""exg compiles tensor programs, with their loops, branches and state, into code that runs in one planned arena."""

import importlib
from types import ModuleType

from . import ops
from ._builder.builder import Builder
from ._builder.randomness import Generator
from ._builder.value import Value
from ._builder.variables import Variable
from ._compile import compile
from ._device import DeviceArray
from ._entry import Entry, Results
from ._module import Module
from ._native import CompileError, Error, UnpredictableError, __version__
from ._program import Program, load
from ._types import TensorType, tensor

__all__ = [
    "Builder",
    "CompileError",
    "DeviceArray",
    "Entry",
    "Error",
    "Generator",
    "Module",
    "Program",
    "Results",
    "TensorType",
    "UnpredictableError",
    "Value",
    "Variable",
    "__version__",
    "compile",
    "load",
    "ops",
    "tensor",
]


def __getattr__(name: str) -> ModuleType:
    """Imports a front end on first use, since it needs an optional package."""
    if name not in ("jax", "onnx", "stablehlo"):
        raise AttributeError(f"module 'exg' has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
