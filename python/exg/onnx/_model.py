"""Reads a model and its weights."""

from __future__ import annotations

import copy
import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnx
from google.protobuf.message import Message

from .._files import PathLike
from .._native import CompileError
from .._types import Array
from ._external import ExternalData
from ._model_file import ModelFile
from ._outline import find_place
from ._problems import Unsupported
from ._schemas import to_domain
from ._tensors import from_onnx_dtype

Source: TypeAlias = onnx.ModelProto | PathLike

# The widths of the types that a file packs, by the start of their names.
_PACKED_BITS = {"int2": 2, "uint2": 2, "int4": 4, "uint4": 4, "float4": 4, "float6": 6}


class Model:
    def __init__(self, source: Source) -> None:
        self._file: ModelFile | None = None
        self._external: ExternalData | None = None
        if isinstance(source, onnx.ModelProto):
            self.proto, self.name = source, "the model"
        elif isinstance(source, str | os.PathLike):
            self._file, self._external = ModelFile(Path(source)), ExternalData(Path(source))
            self.proto, self.name = self._file.proto, os.fspath(source)
        else:
            raise TypeError(f"model must be an onnx.ModelProto or a path, not {type(source).__name__}")
        self.opsets = read_opsets(self.proto)
        self._functions = _index_functions(self.proto)
        self._check()

    @property
    def graph_name(self) -> str:
        return self.proto.graph.name or "main"

    def freeze(self) -> None:
        """Keeps later changes to the caller's `ModelProto`, or to the model's files, out of later imports."""
        if self._file and self._external:
            tensors = list(_find_tensors([self.proto]))
            self._file.load(tensors)
            self._external.pin(tensors)
        else:
            self.proto = copy.deepcopy(self.proto)
            self._functions = _index_functions(self.proto)

    def function(self, node: onnx.NodeProto) -> onnx.FunctionProto | None:
        """Returns the model's function that a node calls, if it calls one."""
        return self._functions.get((node.domain, node.op_type, node.overload))

    def read(self, tensor: onnx.TensorProto | onnx.SparseTensorProto) -> Array:
        """Returns the contents of an initializer or attribute."""
        name = (tensor if isinstance(tensor, onnx.TensorProto) else tensor.values).name
        try:
            return self._read_dense(tensor) if isinstance(tensor, onnx.TensorProto) else self._read_sparse(tensor)
        except (Unsupported, OSError, IndexError, TypeError, ValueError) as error:
            raise CompileError(f"cannot read the tensor {name!r} of {self.name}: {error}") from None

    def _check(self) -> None:
        if not self.proto.HasField("graph"):
            raise CompileError(f"{self.name} has no graph; it is empty, truncated or not an ONNX model")
        if not self.opsets:
            raise CompileError(f"{self.name} imports no opset; it is truncated or not an ONNX model")
        newest = onnx.defs.onnx_opset_version()
        if (opset := self.opsets.get("", newest)) > newest:
            raise CompileError(f"{self.name} has opset {opset}, but the package onnx knows only {newest}; upgrade it")

    def _read_dense(self, tensor: onnx.TensorProto) -> Array:
        dtype = from_onnx_dtype(tensor.data_type)
        if min(tensor.dims, default=0) < 0:
            raise ValueError(f"its shape {list(tensor.dims)} has a negative size")
        bits = _PACKED_BITS.get(dtype.name.partition("_")[0], 8 * dtype.itemsize)
        data = self._read_from_file(tensor, -(-math.prod(tensor.dims) * bits // 8))
        try:
            if data is None:
                return onnx.numpy_helper.to_array(tensor)
            if bits < 8:
                packed = onnx.TensorProto(dims=tensor.dims, data_type=tensor.data_type, raw_data=data.tobytes())
                return onnx.numpy_helper.to_array(packed)
            return data.view(dtype).reshape(tensor.dims)
        except ValueError:
            raise ValueError(f"its data does not match its type, {dtype}{list(tensor.dims)}") from None

    def _read_from_file(self, tensor: onnx.TensorProto, size: int) -> Array | None:
        """Returns the bytes of a tensor, unless it holds them itself."""
        if tensor.data_location != onnx.TensorProto.EXTERNAL:
            return self._file.read(place) if self._file and (place := find_place(tensor)) else None
        if self._external is None:
            raise ValueError("its external data is not loaded; pass the path of the model instead")
        return self._external.read(tensor, size)

    def _read_sparse(self, tensor: onnx.SparseTensorProto) -> Array:
        values, indices = self._read_dense(tensor.values), self._read_dense(tensor.indices)
        dense = np.zeros(tuple(tensor.dims), values.dtype)
        dense.flat[indices if indices.ndim == 1 else np.ravel_multi_index(tuple(indices.T), dense.shape)] = values
        return dense


def read_opsets(proto: onnx.ModelProto | onnx.FunctionProto) -> dict[str, int]:
    return {to_domain(opset.domain): opset.version for opset in proto.opset_import}


def _index_functions(proto: onnx.ModelProto) -> dict[tuple[str, str, str], onnx.FunctionProto]:
    return {(function.domain, function.name, function.overload): function for function in proto.functions}


def _find_tensors(messages: Iterable[Message]) -> Iterator[onnx.TensorProto]:
    for message in messages:
        if isinstance(message, onnx.TensorProto):
            yield message
            continue
        for field, value in message.ListFields():
            if field.message_type:
                yield from _find_tensors([value] if isinstance(value, Message) else value)
