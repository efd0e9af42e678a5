"""Writes small .tflite files. The numbers are those of TFLite's schema."""

from dataclasses import dataclass, field

import flatbuffers
import numpy as np

TYPES = {"float32": 0, "int32": 2, "complex64": 8, "int8": 9}
ADD, CONV_2D, RELU, CUSTOM, MEAN, TOPK_V2 = 0, 3, 19, 32, 40, 48
OPTIONS = {ADD: 11, CONV_2D: 1, MEAN: 27}


@dataclass(eq=False)
class Tensor:
    """The axes in `open` have a size only for lack of another."""

    name: str
    shape: tuple
    dtype: str = "float32"
    open: tuple = ()
    data: object = None
    scale: float = 0
    zero_point: int = 0


@dataclass
class Operator:
    code: int
    inputs: list
    outputs: list
    options: dict = field(default_factory=dict)
    custom: str = ""


def _add(builder, item):
    """A dict is a table by the numbers of its fields, a list a vector of tables, and a NumPy scalar lies in place."""
    if isinstance(item, str):
        return builder.CreateString(item)
    if isinstance(item, np.ndarray):
        return builder.CreateNumpyVector(item)
    if isinstance(item, list):
        offsets = [_add(builder, each) for each in item]
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()
    offsets = {slot: _add(builder, each) for slot, each in item.items() if not isinstance(each, np.generic)}
    builder.StartObject(max(item, default=0) + 1)
    for slot, each in item.items():
        if slot in offsets:
            builder.PrependUOffsetTRelativeSlot(slot, offsets[slot], 0)
        else:
            getattr(builder, f"Prepend{each.dtype.name.capitalize()}Slot")(slot, each.item(), None)
    return builder.EndObject()


def _tensor(tensor, buffer):
    table = {0: np.array(tensor.shape, np.int32), 1: np.int8(TYPES[tensor.dtype]), 2: np.uint32(buffer)}
    table |= {3: tensor.name, 8: np.bool(True)}
    if tensor.scale:
        table[4] = {2: np.float32([tensor.scale]), 3: np.int64([tensor.zero_point])}
    if tensor.open:
        table[7] = np.int32([-1 if axis in tensor.open else size for axis, size in enumerate(tensor.shape)])
    return table


def write_tflite(path, *graphs):
    """A graph is its inputs, its operators, its outputs, and maybe the key of a signature.

    With a key, the inputs and outputs are dicts by their names in the signature.
    """
    codes, buffers, subgraphs, signatures = [], [{}], [], []
    for number, (inputs, operators, outputs, *key) in enumerate(graphs):
        ends = [list(end.values()) if key else end for end in (inputs, outputs)]
        tensors = list(dict.fromkeys([*ends[0], *(x for op in operators for x in op.inputs + op.outputs), *ends[1]]))

        def places(some, tensors=tensors):
            return np.array([tensors.index(x) for x in some], np.int32)

        tables = [_tensor(x, len(buffers) + k) for k, x in enumerate(tensors)]
        buffers += [{} if x.data is None else {0: np.array(x.data, x.dtype).ravel().view(np.uint8)} for x in tensors]
        calls = []
        for op in operators:
            calls.append({0: np.uint32(len(codes)), 1: places(op.inputs), 2: places(op.outputs)})
            calls[-1] |= {3: np.uint8(OPTIONS[op.code]), 4: op.options} if op.code in OPTIONS else {}
            codes.append({0: np.int8(min(op.code, 127)), 1: op.custom, 2: np.int32(1), 3: np.int32(op.code)})
        subgraphs.append({0: tables, 1: places(ends[0]), 2: places(ends[1]), 3: calls, 4: key[0] if key else "main"})
        if key:
            maps = [
                [{0: name, 1: np.uint32(tensors.index(end[name]))} for name in sorted(end)] for end in (inputs, outputs)
            ]
            signatures.append({0: maps[0], 1: maps[1], 2: key[0], 4: np.uint32(number)})
    builder = flatbuffers.Builder()
    builder.Finish(_add(builder, {0: np.uint32(3), 1: codes, 2: subgraphs, 4: buffers, 7: signatures}), b"TFL3")
    path.write_bytes(builder.Output())
    return path


def convolution(image, name, weights, **result):
    """Returns a CONV_2D of int8 with the padding SAME, and its result. The weights have the scale 1 / 64."""
    filters = Tensor(f"{name}/filters", weights.shape, "int8", data=weights, scale=1 / 64)
    biases = Tensor(f"{name}/bias", (len(weights),), "int32", data=[0] * len(weights), scale=image.scale / 64)
    output = Tensor(name, (*image.shape[:3], len(weights)), "int8", image.open, **result)
    return Operator(CONV_2D, [image, filters, biases], [output], {1: np.int32(1), 2: np.int32(1)}), output
