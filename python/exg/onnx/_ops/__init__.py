"""The translations of ONNX's operators, a file for each family. Importing a file registers its operators."""

from . import constants, convolutions, elementwise, normalizations, pools, products, reductions, softmax

__all__ = ["constants", "convolutions", "elementwise", "normalizations", "pools", "products", "reductions", "softmax"]
