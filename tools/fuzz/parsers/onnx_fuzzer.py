"""Fuzzes the outline of an ONNX file against protobuf's parser, with Atheris. It takes libFuzzer's flags."""

import copy
import mmap
import sys

import atheris
import onnx
from google.protobuf.message import DecodeError

with atheris.instrument_imports(include=["exg"]):
    from exg.onnx import _model, _outline

# So that small inputs have large fields.
_outline.LARGE_BYTES = 16


def pack(tensor: onnx.TensorProto, name: str, width: int) -> bytes:
    """Returns the bytes of a field of numbers. Python's floats would make a signalling NaN quiet."""
    alone = copy.deepcopy(tensor)
    for field, _ in tensor.ListFields():
        if field.name != name:
            alone.ClearField(field.name)
    return bytes(alone.SerializeToString()[-width * len(getattr(tensor, name)) :])


def describe(model: onnx.ModelProto, file: bytes) -> tuple[list[bytes], bytes]:
    """Returns the contents of the tensors wherever they lie, and the rest of the model."""
    contents = []
    for tensor in _model._find_tensors([model]):
        if place := _outline.find_place(tensor):
            contents.append(file[place.start : place.stop])
            del tensor.external_data[-1]
        else:
            contents.append(tensor.raw_data + pack(tensor, "float_data", 4) + pack(tensor, "double_data", 8))
        for field in ("raw_data", "float_data", "double_data"):
            tensor.ClearField(field)
    return contents, model.SerializeToString()


def parse_outline(data: bytes) -> onnx.ModelProto:
    with mmap.mmap(-1, len(data)) as file:
        file.write(data)
        return onnx.load_model_from_string(_outline.outline(file))


def check(data: bytes) -> None:
    if not data:
        return
    try:
        parse_outline(data)
        model = onnx.ModelProto.FromString(data)
    except DecodeError:
        return
    # No writer gives a tensor in two pieces, which protobuf would merge.
    model.DiscardUnknownFields()
    if written := model.SerializeToString():
        assert describe(parse_outline(written), written) == describe(model, written)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
