"""Counts the bytes of the weights in an ONNX file, without loading those that lie beside it."""

from __future__ import annotations

import math
from pathlib import Path
from typing import NamedTuple

import onnx

NIBBLE_TYPES = {onnx.TensorProto.INT4, onnx.TensorProto.UINT4}
# These read only some rows of their constant operands, or pass them on.
PARTIAL_READERS = {"Gather", "GatherBlockQuantized", "GroupQueryAttention", "Reshape", "RotaryEmbedding"}


class Weights(NamedTuple):
    stored: int
    streamed: int  # those that every call reads, which leaves out tables that are only looked up


def _bytes_of(tensor: onnx.TensorProto) -> int:
    count = math.prod(tensor.dims)
    if tensor.data_type in NIBBLE_TYPES:
        return (count + 1) // 2
    return count * onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize


def count_weights(path: Path) -> Weights:
    graph = onnx.load(path, load_external_data=False).graph
    sizes = {tensor.name: _bytes_of(tensor) for tensor in graph.initializer}
    read_whole = {name for node in graph.node if node.op_type not in PARTIAL_READERS for name in node.input}
    return Weights(sum(sizes.values()), sum(size for name, size in sizes.items() if name in read_whole))
