"""Counts the multiply-adds that a TOSA model asks for."""

import math
import re

# The operands are the input and the weights, and then others.
PRODUCT = re.compile(
    r"tosa\.(conv2d|conv3d|depthwise_conv2d|matmul) .* : \(tensor<(.*?)>, tensor<(.*?)>.* -> tensor<(.*?)>"
)


def count_multiply_adds(text: str) -> int:
    """`text` is as MLIR prints it, with static shapes. Taps on padding count, and a loop's body counts once."""
    total = 0
    for op, *types in PRODUCT.findall(text):
        x, weights, y = ([int(size) for size in spelled.split("x")[:-1]] for spelled in types)
        depth = {"matmul": x[-1:], "depthwise_conv2d": weights[:2]}.get(op, weights[1:])
        total += math.prod(y) * math.prod(depth)
    return total
