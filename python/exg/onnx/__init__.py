"""The ONNX front end. `exg.compile` uses it for an `onnx.ModelProto` or an .onnx file."""

from importlib.util import find_spec

if find_spec("onnx") is None:
    # With this name, `python -m exg.onnx` prints no traceback.
    raise ModuleNotFoundError("ONNX models need the package onnx: pip install onnx", name=__name__)

from . import backend
from ._modules import import_model

__all__ = ["backend", "import_model"]
