"""Loads a library that exg-compile made for a GPU, and calls it. See include/exg-c/Device.h."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Sequence
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

DRIVER_VARIABLE = "EXG_CUDA_DRIVER"
ORDINAL = 0
VALID, UNPREDICTABLE, OUTGROWN = 0, 2, 4


class DeviceError(Exception):
    """ExgStatusError: there is no usable GPU, or it failed."""


class Unpredictable(Exception):
    """ExgStatusUnpredictable or ExgStatusOutgrown: a run-time check failed, which may be that of a capacity."""


class Context(ctypes.Structure):
    _fields_ = (
        ("parallelFor", c_void_p),
        ("pool", c_void_p),
        ("failure", c_char_p),
        ("device", c_void_p),
        ("isCancelled", c_void_p),
        ("cancelData", c_void_p),
        ("outgrown", c_char_p),
        ("needed", c_int64),
        ("message", ctypes.c_char * 384),
    )


# The parameters after the context.
PARAMETERS: dict[str, list[Any]] = {
    "exgDeviceOpen": [c_void_p, c_int32],
    "exgDeviceClose": [],
    "exgDeviceAllocate": [POINTER(c_void_p), c_int64],
    "exgDeviceFree": [c_void_p],
    "exgDeviceUpload": [c_void_p, c_void_p, c_int64],
    "exgDeviceDownload": [c_void_p, c_void_p, c_int64],
}


@dataclass(frozen=True)
class Buffer:
    address: c_void_p
    size: int


class Library:
    """Within a `with`, the device is open and holds the constants and the variables. The entry point is @main."""

    def __init__(self, path: Path) -> None:
        self._library = ctypes.CDLL(str(path.resolve()))
        self._context = ctypes.pointer(Context())
        self._buffers: list[Buffer] = []
        for name, parameters in PARAMETERS.items():
            getattr(self._library, name).argtypes = [POINTER(Context), *parameters]
        self._library.exgDeviceClose.restype = None

    def __enter__(self) -> Library:
        try:
            self._check(self._library.exgDeviceOpen(self._context, self._address("exg_device_code"), ORDINAL))
            self._variables = self.allocate(self._integer("exg_variables_bytes"))
            self._constants = self.allocate(self._integer("exg_constants_bytes"))
            self._upload(self._constants, self._address("exg_constants"))
            self.reset_variables()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # A GPU that has failed also refuses to free, which must not hide the first error.
        while self._buffers:
            self._library.exgDeviceFree(self._context, self._buffers.pop().address)
        self._library.exgDeviceClose(self._context)

    def allocate(self, size: int) -> Buffer:
        buffer = Buffer(c_void_p(), size)
        self._check(self._library.exgDeviceAllocate(self._context, ctypes.byref(buffer.address), size))
        self._buffers.append(buffer)
        return buffer

    def upload(self, buffer: Buffer, array: np.ndarray) -> None:
        assert array.nbytes == buffer.size
        dense = np.ascontiguousarray(array)
        self._upload(buffer, dense.ctypes.data)

    def download(self, buffer: Buffer, like: np.ndarray) -> np.ndarray:
        """Reads the start of the buffer."""
        assert like.nbytes <= buffer.size
        array = np.empty(like.shape, like.dtype)
        self._check(self._library.exgDeviceDownload(self._context, array.ctypes.data, buffer.address, array.nbytes))
        return array

    def reset_variables(self) -> None:
        self._upload(self._variables, self._address("exg_initial_variables"))

    def fixed_arena_bytes(self) -> int:
        """Only a library without extents has them."""
        return self._integer("exg_arena_bytes_main")

    def sizes(self, extents: Sequence[int], num_dimensions: int) -> list[int]:
        """The bytes of the arena, and then every dimension of each output. Only a library with extents has them."""
        sizes = (c_int64 * (1 + num_dimensions))()
        self._check(self._library.exg_sizes_main(self._context, *map(c_int64, extents), sizes))
        return list(sizes)

    def bind(self, arena: Buffer, arguments: Sequence[Buffer], extents: Sequence[int] = ()) -> Callable[[], None]:
        """Gives a function that runs @main on its inputs and then outputs, and returns when the GPU has finished."""
        memory = (buffer.address for buffer in (arena, self._variables, self._constants))
        values = (*memory, *map(c_int64, extents), *(buffer.address for buffer in arguments))
        return lambda: self._check(self._library.exg_entry_main(self._context, *values))

    def call(self, arguments: Sequence[Buffer]) -> None:
        """Runs a @main without extents, in a new arena."""
        self.bind(self.allocate(self.fixed_arena_bytes()), arguments)()

    def _upload(self, buffer: Buffer, host: int) -> None:
        self._check(self._library.exgDeviceUpload(self._context, buffer.address, host, buffer.size))

    def _address(self, symbol: str) -> int:
        return ctypes.addressof(ctypes.c_char.in_dll(self._library, symbol))

    def _integer(self, symbol: str) -> int:
        return c_int64.in_dll(self._library, symbol).value

    def _check(self, status: int) -> None:
        if status != VALID:
            message = (self._context.contents.failure or b"no cause is given").decode(errors="replace")
            raise Unpredictable(message) if status in (UNPREDICTABLE, OUTGROWN) else DeviceError(message)


def gpu_name() -> str:
    """Asks the driver, which an open `Library` has initialized."""
    driver = ctypes.CDLL(os.environ.get(DRIVER_VARIABLE) or "libcuda.so.1")
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    if driver.cuDeviceGet(ctypes.byref(device), ORDINAL) or driver.cuDeviceGetName(name, len(name), device):
        raise DeviceError("the driver does not name its GPU")
    return name.value.decode()
