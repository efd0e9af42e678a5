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
from ._module import Module
from ._native import CompileError, Error, UnpredictableError
from ._program import Entry, Program
from ._types import TensorType, tensor
from ._version import __version__

__all__ = [
    "Builder",
    "CompileError",
    "DeviceArray",
    "Entry",
    "Error",
    "Generator",
    "Module",
    "Program",
    "TensorType",
    "UnpredictableError",
    "Value",
    "Variable",
    "__version__",
    "compile",
    "ops",
    "tensor",
]


def __getattr__(name: str) -> ModuleType:
    """Imports a front end on first use, since it needs an optional package."""
    if name not in ("jax", "onnx", "stablehlo"):
        raise AttributeError(f"module 'exg' has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
