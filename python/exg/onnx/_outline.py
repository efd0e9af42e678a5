"""Copies a serialized model without its large weights, which protobuf would hold a second time.

A message is a run of fields. Each starts with a varint of its number and wire type, and a nested message or a string
goes on with its length. So most fields can be skipped unread, and only the large messages need be looked into. In place
of its contents, a large tensor gets an entry in `external_data` that says where in the file they are.
"""

from __future__ import annotations

from collections.abc import Iterator
from mmap import mmap
from typing import Any, NamedTuple

import onnx
from google.protobuf.message import DecodeError

LARGE_BYTES = 1 << 12

_PLACE_KEY = "exg.place"
# Protobuf refuses anything deeper.
_MAX_DEPTH = 100
_MAX_VARINT_BYTES = 10
_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
# The fields that hold elements as they lie in memory, with the type for which they do. None stands for any.
_PLAIN_FIELDS = {
    onnx.TensorProto.RAW_DATA_FIELD_NUMBER: None,
    onnx.TensorProto.FLOAT_DATA_FIELD_NUMBER: onnx.TensorProto.FLOAT,
    onnx.TensorProto.DOUBLE_DATA_FIELD_NUMBER: onnx.TensorProto.DOUBLE,
}


class _Field(NamedTuple):
    number: int
    start: int
    # What follows the key and the length.
    payload: range

    @property
    def is_large(self) -> bool:
        return len(self.payload) >= LARGE_BYTES


def outline(file: mmap) -> bytes:
    """Returns the serialized model, or raises `DecodeError`."""
    return _outline(file, range(len(file)), onnx.ModelProto.DESCRIPTOR, 0)


def find_place(tensor: onnx.TensorProto) -> range | None:
    """Returns the bytes of the file that were left out of a tensor, if any were."""
    places = [entry.value for entry in tensor.external_data if entry.key == _PLACE_KEY]
    return range(*map(int, places[-1].split())) if places else None


def _outline(file: mmap, message: range, descriptor: Any, depth: int) -> bytes:
    if descriptor is onnx.TensorProto.DESCRIPTOR:
        return _outline_tensor(file, message)
    parts, copied = [], message.start
    for field in _read_fields(file, message):
        declared = descriptor.fields_by_number.get(field.number) if field.is_large else None
        if declared and declared.message_type and depth < _MAX_DEPTH:
            inner = _outline(file, field.payload, declared.message_type, depth + 1)
            parts += [file[copied : field.start], _varint(field.number << 3 | _DELIMITED), _varint(len(inner)), inner]
            copied = field.payload.stop
    return b"".join([*parts, file[copied : message.stop]])


def _outline_tensor(file: mmap, message: range) -> bytes:
    match [field for field in _read_fields(file, message) if field.number in _PLAIN_FIELDS]:
        case [field] if field.is_large:
            rest = file[message.start : field.start] + file[field.payload.stop : message.stop]
            tensor = onnx.TensorProto.FromString(rest)
            if _PLAIN_FIELDS[field.number] in (None, tensor.data_type):
                tensor.external_data.add(key=_PLACE_KEY, value=f"{field.payload.start} {field.payload.stop}")
                return bytes(tensor.SerializeToString())
    return file[message.start : message.stop]


def _read_fields(file: mmap, message: range) -> Iterator[_Field]:
    """Stops at a wire type that ONNX does not use. Protobuf then judges the rest."""
    position = message.start
    while (start := position) < message.stop:
        key, position = _read_varint(file, position)
        if (wire_type := key & 7) == _DELIMITED:
            size, position = _read_varint(file, position)
        elif wire_type == _VARINT:
            size = _read_varint(file, position)[1] - position
        elif wire_type in _FIXED_BYTES:
            size = _FIXED_BYTES[wire_type]
        else:
            return
        if position + size > message.stop:
            raise DecodeError("a field ends after its message")
        yield _Field(key >> 3, start, range(position, position + size))
        position += size


def _read_varint(file: mmap, position: int) -> tuple[int, int]:
    """Returns the number, and the position after it."""
    number = 0
    for count, byte in enumerate(file[position : position + _MAX_VARINT_BYTES]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, position + count + 1
    raise DecodeError("a number does not end")


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
