"""Arrays that stay on a GPU, and calls that take them through DLPack."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._arrays import convert, fits
from ._types import Array, DType, TensorType

# DLPack's numbers.
_CPU, _PINNED = 1, 3
_DEVICE_NAMES = {2: "GPU", 12: "simulated GPU"}
_ELEMENT_CODES = {"i": 0, "u": 1, "f": 2, "bfloat16": 4, "c": 5, "b": 6}
_ELEMENT_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_DEFAULT_STREAM = 1
_NO_STREAM = -1


class DeviceArray:
    """A result on the GPU. `torch.from_dlpack` and its like take it without a copy, and `numpy.asarray` copies it."""

    def __init__(self, native: _native.OwnedArray, dtype: DType) -> None:
        self._native = native
        self._dtype = dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each dimension."""
        return tuple(self._native.shape)

    @property
    def dtype(self) -> DType:
        """The type of the elements."""
        return self._dtype

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._native.device_type, 0

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The array is complete, so `stream` need not wait. Its memory is reused only after that stream's work."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a DeviceArray is exported only as it is; numpy.asarray makes a copy on the host")
        # A consumer that names no stream may use any, which the handle of none stands for.
        return self._native.lend(_encode(self._dtype), 2**64 - 1 if stream == _NO_STREAM else stream or _DEFAULT_STREAM)

    def __array__(self, dtype: DType | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a DeviceArray reaches the host only as a copy")
        array = np.empty(self.shape, self._dtype)
        self._native.read(array)
        return np.asarray(array, dtype)

    def __repr__(self) -> str:
        return f"<exg.DeviceArray {TensorType(self.shape, self._dtype)}>"


class Gpu:
    """What the entry points of a program for a GPU share."""

    def __init__(self, program: _native.Program) -> None:
        self._program = program
        self._stream = _DEFAULT_STREAM

    @property
    def stream(self) -> int:
        return self._stream

    @stream.setter
    def stream(self, handle: int) -> None:
        if not 0 <= operator.index(handle) < 2**64:
            raise ValueError(f"a stream is the handle of a CUDA stream, not {handle}")
        self._stream = operator.index(handle) or _DEFAULT_STREAM

    def copy(self, value: object) -> DeviceArray:
        given = np.asarray(value)
        if _get_kind(given.dtype) not in _ELEMENT_CODES:
            raise TypeError(f"a GPU holds no elements of {given.dtype}")
        array = convert(given, TensorType(given.shape, given.dtype.newbyteorder("=")), "the array")
        return DeviceArray(self._program.copy_to_device(array, array.shape), array.dtype)

    def call(
        self,
        entry: int,
        name: str,
        types: tuple[Sequence[TensorType], Sequence[TensorType]],
        on_host: _native.Call,
        *inputs: object,
    ) -> list[Any]:
        """The results stay on the device if any input is there."""
        input_types, output_types = types
        if len(inputs) != len(input_types) or not any(map(is_on_device, inputs)):
            return on_host(*inputs)
        arrays = [
            (self._borrow if is_on_device(value) else convert)(value, type, f"input {position} of {name!r}")
            for position, (value, type) in enumerate(zip(inputs, input_types, strict=True))
        ]
        results = self._program.call_on_device(entry, arrays, [array.shape for array in arrays], self._stream)
        return [DeviceArray(result, type.dtype) for result, type in zip(results, output_types, strict=True)]

    def _borrow(self, value: Any, type: TensorType, role: str) -> _native.BorrowedArray:
        own = self._program.device_type, 0
        if (device := tuple(value.__dlpack_device__())) != own:
            raise ValueError(f"{role} must be on {_describe_device(*own)}, but is on {_describe_device(*device)}")
        try:
            # The producer makes our stream wait for the array.
            array = _native.BorrowedArray(value.__dlpack__(stream=self._stream))
        except (TypeError, ValueError, BufferError, RuntimeError) as error:
            raise TypeError(f"{role} cannot be taken through DLPack: {error}") from error
        if array.element != _encode(type.dtype):
            code, bits = array.element
            given = f"{_ELEMENT_NAMES.get(code, 'a type with the width ')}{bits}"
            raise TypeError(f"{role} must be {type}, but has elements of {given}; convert it on the device")
        if not fits(tuple(array.shape), type):
            raise ValueError(f"{role} must be {type}, but has the shape {tuple(array.shape)}")
        if not array.is_dense:
            raise ValueError(f"{role} has gaps or lies in another order; make it contiguous on the device")
        return array


def is_on_device(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] not in (_CPU, _PINNED)


def _describe_device(kind: int | None, ordinal: int) -> str:
    return f"{_DEVICE_NAMES.get(kind or 0, f'the DLPack device {kind}, number')} {ordinal}"


def _get_kind(dtype: DType) -> str:
    return dtype.name if dtype.name in _ELEMENT_CODES else dtype.kind


def _encode(dtype: DType) -> tuple[int, int]:
    return _ELEMENT_CODES[_get_kind(dtype)], 8 * dtype.itemsize
