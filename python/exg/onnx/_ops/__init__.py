"""The translations of ONNX's operators, a file for each family. Importing a file registers its operators."""

from . import constants, elementwise

__all__ = ["constants", "elementwise"]
