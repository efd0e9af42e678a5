"""The contents of large constants, each held once."""

from __future__ import annotations

import hashlib
import mmap
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from .._types import Array

# Anything smaller would waste much of its last page.
_MIN_MAPPED_BYTES = 1 << 16
# To get all pages at once is quicker than a fault for each. Only Linux offers it.
_MAP_FLAGS = mmap.MAP_PRIVATE | getattr(mmap, "MAP_POPULATE", 0)
_SAMPLES = 64


class _Pages(mmap.mmap):
    """Memory that goes back to the system when it is freed. `malloc` may keep blocks of up to 32 MB."""


def make_frozen(size: int, fill: Callable[[Array], object]) -> Array:
    """Returns `size` bytes that `fill` has written and nobody can change, so that a constant need not copy them."""
    if size < _MIN_MAPPED_BYTES:
        fill(contents := np.empty(size, np.uint8))
        return np.frombuffer(contents.tobytes(), np.uint8)
    try:
        pages = _Pages(-1, size, _MAP_FLAGS)
    except OSError:
        raise MemoryError(f"cannot allocate {size} bytes for a constant") from None
    fill(np.frombuffer(pages, np.uint8))
    return np.frombuffer(memoryview(pages).toreadonly(), np.uint8)


def is_uniform(array: Array) -> bool:
    """Whether there are elements, and all have the same bits."""
    bits = _to_bits(array)
    return bits.size > 0 and all(part.min() == part.max() for part in (_sample(bits), bits))


class Resources:
    """Names arrays, and keeps their contents. Equal ones get one name."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._contents: dict[str, Array] = {}

    @property
    def nbytes(self) -> int:
        return sum(bits.nbytes for bits in self._contents.values())

    def add(self, array: Array) -> str:
        bits, fresh = _to_bits(array), f"constant{len(self._contents)}"
        # A sample tells nearly all weights apart, without a pass over them.
        name = self._names.setdefault((array.shape, array.dtype, _sample(bits).tobytes()), fresh)
        if name != fresh and not _are_equal(self._contents[name], bits):
            digest = hashlib.sha256(np.ascontiguousarray(bits).data).digest()
            name = self._names.setdefault((name, digest), fresh)
        if name == fresh:
            self._contents[name] = _freeze(bits)
        return name

    def items(self, *, consume: bool) -> Iterator[tuple[str, Array]]:
        """Yields each name with its contiguous contents. `consume` lets go of each in turn."""
        contents = self._contents if consume else dict(self._contents)
        while contents:
            yield contents.popitem()


def _to_bits(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def _sample(bits: Array) -> Array:
    # An odd step does not stay in one column of most matrices.
    return bits.flat[:: bits.size // _SAMPLES | 1]


def _are_equal(first: Array, second: Array) -> bool:
    is_same_memory = (first.ctypes.data, first.strides) == (second.ctypes.data, second.strides)
    return is_same_memory or np.array_equal(first, second)


def _freeze(bits: Array) -> Array:
    """Copies the contents, unless they are all of some memory that cannot change, as imported weights are."""
    owner: object = bits
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    if isinstance(owner, bytes | _Pages) and len(owner) == bits.nbytes and bits.flags.c_contiguous:
        return bits

    def typed(contents: Array) -> Array:
        return contents.view(bits.dtype).reshape(bits.shape)

    return typed(make_frozen(bits.nbytes, lambda contents: np.copyto(typed(contents), bits)))
