"""The inputs and outputs of a .tflite file.

A tensor has a *stored shape*, with which TFLite runs unless it is told another, and may have a *shape signature*, in
which the sizes that can change are -1. The converter reads the latter, so writing a size there fixes it.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._files import PathLike
from .._importing.problems import Problem, refusal
from .._importing.signature import Input
from .._native import CompileError
from .._types import UNNAMED, to_dtype
from .flatbuffer import Table

# The numbers of fields in TFLite's schema, by their table.
_MODEL_SUBGRAPHS, _MODEL_SIGNATURES = 2, 7
_SUBGRAPH_TENSORS, _SUBGRAPH_INPUTS, _SUBGRAPH_OUTPUTS = 0, 1, 2
_TENSOR_SHAPE, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_SHAPE_SIGNATURE = 0, 1, 3, 7
_SIGNATURE_INPUTS, _SIGNATURE_OUTPUTS, _SIGNATURE_SUBGRAPH = 0, 1, 4
_ALIAS_NAME, _ALIAS_TENSOR = 0, 1

_IDENTIFIER = b"TFL3"
_DTYPES = {
    0: "float32",
    1: "float16",
    2: "int32",
    3: "uint8",
    4: "int64",
    6: "bool",
    7: "int16",
    9: "int8",
    10: "float64",
    12: "uint64",
    15: "uint32",
    16: "uint16",
}
_MAX_SIZE = 2**31 - 1


@dataclass(frozen=True)
class Graph:
    """A subgraph that becomes an entry point."""

    inputs: list[Input]
    output_names: list[str]
    stored_shapes: list[tuple[int, ...]]
    # Where the shape signature of each input lies in the file.
    signature_places: list[range]


class Model:
    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        self._data = Path(path).read_bytes()
        if self._data[4:8] != _IDENTIFIER:
            cause = f"it lacks the identifier {_IDENTIFIER.decode()}" if self._data else "it is empty"
            raise CompileError(f"{self.name} is not a TFLite model: {cause}")
        try:
            self.graphs = self._read_graphs()
        except (struct.error, LookupError):
            raise CompileError(f"cannot parse {self.name}: the file is truncated or damaged") from None

    def with_sizes(self, inputs: Iterable[Sequence[Input]]) -> bytes:
        """Returns the file as it would be if each graph declared these inputs."""
        data = bytearray(self._data)
        for graph, sized in zip(self.graphs, inputs, strict=True):
            for input, places in zip(sized, graph.signature_places, strict=True):
                for size, place in zip(input.sizes or (), places, strict=False):
                    if isinstance(size, str):
                        continue
                    if not 1 <= size <= _MAX_SIZE:
                        raise ValueError(f"the sizes of {input.name!r} must be from 1 to {_MAX_SIZE}, not {size}")
                    struct.pack_into("<i", data, place, size)
        return bytes(data)

    def _read_graphs(self) -> list[Graph]:
        """The first subgraph is an entry point, and so is each that has a signature."""
        model = Table.root(self._data)
        subgraphs = model.tables(_MODEL_SUBGRAPHS)
        signatures = {table.number(_SIGNATURE_SUBGRAPH, "I"): table for table in model.tables(_MODEL_SIGNATURES)}
        return [self._read_graph(subgraphs[index], signatures.get(index)) for index in sorted({0, *signatures})]

    def _read_graph(self, subgraph: Table, signature: Table | None) -> Graph:
        tensors = dict(enumerate(subgraph.tables(_SUBGRAPH_TENSORS)))

        def read_names(field: int, signature_field: int) -> list[str]:
            """A signature has the names that the model's author chose."""
            tables = signature.tables(signature_field) if signature else []
            aliases = {table.number(_ALIAS_TENSOR, "I"): table.string(_ALIAS_NAME) for table in tables}
            return [aliases.get(index) or tensors[index].string(_TENSOR_NAME) for index in subgraph.integers(field)]

        inputs = [tensors[index] for index in subgraph.integers(_SUBGRAPH_INPUTS)]
        # Nothing says that the batches of several inputs are equal.
        is_only = sum(_has_open_batch(tensor) for tensor in inputs) == 1
        names = read_names(_SUBGRAPH_INPUTS, _SIGNATURE_INPUTS)
        return Graph(
            [self._read_input(*pair, "batch" if is_only else UNNAMED) for pair in zip(inputs, names, strict=True)],
            read_names(_SUBGRAPH_OUTPUTS, _SIGNATURE_OUTPUTS),
            [tensor.integers(_TENSOR_SHAPE) for tensor in inputs],
            [tensor.places(_TENSOR_SHAPE_SIGNATURE) for tensor in inputs],
        )

    def _read_input(self, tensor: Table, name: str, batch: str) -> Input:
        if not (dtype := _DTYPES.get(tensor.number(_TENSOR_TYPE, "b"))):
            raise refusal(self.name, [Problem("input", name, f"its type must be one of {', '.join(_DTYPES.values())}")])
        stored, signature = tensor.integers(_TENSOR_SHAPE), tensor.integers(_TENSOR_SHAPE_SIGNATURE)
        if min(stored, default=0) < 0 or len(signature) not in (0, len(stored)):
            raise refusal(self.name, [Problem("input", name, f"the shapes {stored} and {signature} are invalid")])
        sizes = tuple(
            size if size >= 0 else UNNAMED if axis else batch for axis, size in enumerate(signature or stored)
        )
        return Input(name, to_dtype(dtype), sizes, sizes)


def _has_open_batch(tensor: Table) -> bool:
    return tensor.integers(_TENSOR_SHAPE_SIGNATURE)[:1] == (-1,)
