"""Reads the tables of a FlatBuffer. An offset that leads out of the buffer raises `struct.error`."""

from __future__ import annotations

import struct
from dataclasses import dataclass

_WORD = 4


@dataclass(frozen=True)
class Table:
    """A field is known by its number in the schema. One that is absent is zero or empty."""

    data: bytes
    start: int

    @classmethod
    def root(cls, data: bytes) -> Table:
        return cls(data, _follow(data, 0))

    def number(self, field: int, format: str) -> int:
        """`format` is as in `struct`."""
        place = self._find(field)
        return _read(self.data, place, format) if place else 0

    def places(self, field: int) -> range:
        """Where the elements of a vector of integers or tables lie."""
        return self._vector(field, _WORD)

    def integers(self, field: int) -> tuple[int, ...]:
        return tuple(_read(self.data, place, "i") for place in self.places(field))

    def tables(self, field: int) -> list[Table]:
        return [Table(self.data, _follow(self.data, place)) for place in self.places(field)]

    def string(self, field: int) -> str:
        places = self._vector(field, 1)
        return self.data[places.start : places.stop].decode(errors="replace")

    def _find(self, field: int) -> int | None:
        # The vtable holds its own size, that of the table, and then the offset of each field.
        vtable, entry = self.start - _read(self.data, self.start, "i"), 4 + 2 * field
        offset = _read(self.data, vtable + entry, "H") if entry < _read(self.data, vtable, "H") else 0
        return self.start + offset if offset else None

    def _vector(self, field: int, element_bytes: int) -> range:
        if not (place := self._find(field)):
            return range(0)
        first = _follow(self.data, place) + _WORD
        end = first + _read(self.data, first - _WORD, "I") * element_bytes
        if end > len(self.data):
            raise struct.error("a vector ends after the buffer")
        return range(first, end, element_bytes)


def _read(data: bytes, place: int, format: str) -> int:
    if place < 0:
        raise struct.error("an offset leads before the buffer")
    return int(struct.unpack_from(f"<{format}", data, place)[0])


def _follow(data: bytes, place: int) -> int:
    return place + _read(data, place, "I")
