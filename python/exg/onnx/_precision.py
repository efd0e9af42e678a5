"""Computes float16 and bfloat16 in float32, so that nothing overflows on the way to a result that fits.

A translation gets float32 operands, and its results are held in float32 but stand for the model's narrow type. They are
rounded only where `Tensor.value` asks for that type: at outputs, at the state of a loop, and for the operators that
depend on exact types. Weights are stored narrow and widened by their readers, and what is only moved stays as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .._types import DType, kind_of
from ._node import Node
from ._schemas import qualified_name
from ._tensors import Item, Tensor, are_small, map_tensors, tensors_in

_WIDE = np.dtype(np.float32)

# These see the model's own types: they convert, take a type from an input, or pass their inputs on.
_EXACT = frozenset({
    "Bernoulli", "BitCast", "Cast", "CastLike", "DequantizeLinear", "EyeLike", "Identity", "If", "LinearAttention",
    "Loop", "NonZero", "Optional", "OptionalGetElement", "OptionalHasElement", "QLinearMatMul", "QuantizeLinear",
    "RandomNormalLike", "RandomUniformLike", "Scan", "SequenceAt", "SequenceConstruct", "SequenceErase",
    "SequenceInsert", "SequenceLength", "SequenceMap", "Shape", "Size", "Unique",
})  # fmt: skip
# So do these, which would otherwise widen a whole key/value cache to add a row.
_EXACT |= {f"com.microsoft.{name}" for name in ("Attention", "GroupQueryAttention", "MultiHeadAttention")}
_EXACT |= {"com.microsoft.DequantizeLinear", "com.microsoft.QuantizeLinear"}
_MOVES = frozenset({
    "Compress", "Concat", "ConcatFromSequence", "DepthToSpace", "Expand", "Flatten", "Gather", "GatherElements",
    "GatherND", "Pad", "Reshape", "ReverseSequence", "Scatter", "ScatterElements", "ScatterND", "Slice", "SpaceToDepth",
    "Split", "SplitToSequence", "Squeeze", "TensorScatter", "Tile", "Transpose", "Trilu", "Unsqueeze", "Where",
})  # fmt: skip


def run(node: Node, translate: Callable[[Node], list[Item | None]]) -> list[Item | None]:
    """Translates a node in the precision of the target."""
    floats = [tensor for tensor in tensors_in(node.items) if _is_narrow(tensor.dtype) or _is_narrow(tensor.data.dtype)]
    if not (node.scope.widens and floats) or qualified_name(node.proto.domain, node.op_type) in _EXACT:
        return translate(node)
    if node.op_type in _MOVES and node.attribute("reduction", "none") == "none":
        results = translate(replace(node, items=_operands_of_move(node)))
        return map_tensors(lambda result: result.typed(floats[0].dtype), results)
    results = translate(replace(node, items=_widen_all(node.items)))
    return [_with_declared_type(node, position, result) for position, result in enumerate(results)]


def widest(tensor: Tensor) -> Tensor:
    """Returns a tensor in the type in which it is computed."""
    return tensor.typed(_WIDE) if _is_narrow(tensor.dtype) else tensor


def _is_narrow(dtype: DType) -> bool:
    return dtype.itemsize == 2 and kind_of(dtype) == "f"


def _operands_of_move(node: Node) -> list[Item | None]:
    if len({tensor.data.dtype for tensor in tensors_in(node.items) if kind_of(tensor.dtype) == "f"}) == 1:
        return map_tensors(Tensor.stored, node.items)
    if node.proto.output[0] in node.scope.state:
        # To add a row to a key/value cache, round the row rather than widen the cache.
        return map_tensors(lambda tensor: tensor if tensor.stands_for is None else Tensor(tensor.value()), node.items)
    return _widen_all(node.items)


def _widen_all(items: Sequence[Item | None]) -> list[Item | None]:
    def widen(tensor: Tensor) -> Tensor:
        if not _is_narrow(tensor.data.dtype):
            return widest(tensor)
        if tensor.constant is not None and are_small([tensor]):
            return Tensor(tensor.constant.astype(_WIDE))
        # A translation may rearrange the `data` of a weight. Its first operand then promotes that.
        if tensor.constant is not None and tensor is not items[0]:
            return widest(tensor)
        return Tensor(widest(tensor).value(), tensor.recipe)

    return map_tensors(widen, items)


def _with_declared_type(node: Node, position: int, result: Item | None) -> Item | None:
    """Gives a result the type of the inputs with which it shares a type parameter in ONNX's schema."""
    assert node.schema is not None
    inputs, outputs = node.schema.inputs, node.schema.outputs
    parameter = outputs[min(position, len(outputs) - 1)].type_str
    for number, item in enumerate(node.items):
        is_alike = inputs[min(number, len(inputs) - 1)].type_str == parameter
        if is_alike and isinstance(item, Tensor) and isinstance(result, Tensor):
            return result.typed(item.dtype)
    return result
