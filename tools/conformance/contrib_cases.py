"""Seeded models of one node of ONNX Runtime's own domain, each with open sizes and with calls that vary them."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import onnx
from onnx import helper


@dataclass
class Call:
    """One call of a node. All calls of a seed make the same choices, but draw their own sizes and values."""

    op_type: str
    seed: int
    number: int
    dtype: type
    attributes: dict[str, Any] = field(default_factory=dict)
    # By position. An open dimension of a shape is its name.
    inputs: dict[int, np.ndarray] = field(default_factory=dict)
    shapes: dict[int, Sequence[int | str]] = field(default_factory=dict)
    # By position: which elements the operator specifies, as a mask that broadcasts.
    outputs: dict[int, Any] = field(default_factory=lambda: {0: True})
    sizes: dict[str, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._choices = random.Random(f"{self.op_type} {self.seed}")
        self.values = np.random.default_rng([self.seed, self.number])

    def choose(self, *options: Any) -> Any:
        return self._choices.choice(options)

    def maybe(self, chance: float = 0.5) -> bool:
        return self._choices.random() < chance

    def maybe_set(self, name: str, *options: Any, chance: float = 0.5) -> Any:
        if self.maybe(chance):
            self.attributes[name] = self.choose(*options)
        return self.attributes.get(name)

    def size(self, name: str, low: int, high: int) -> int:
        self.sizes[name] = int(self.values.integers(low, high + 1))
        return self.sizes[name]

    def give(self, position: int, array: Any, *shape: int | str) -> None:
        self.inputs[position], self.shapes[position] = np.asarray(array), shape

    def floats(self, position: int, *shape: int | str) -> None:
        self.give(position, self.values.normal(size=self._resolve(shape)).astype(self.dtype), *shape)

    def integers(self, position: int, dtype: type, end: int, *shape: int | str) -> None:
        self.give(position, self.values.integers(0, end, self._resolve(shape)).astype(dtype), *shape)

    def model(self) -> onnx.ModelProto:
        def names(prefix: str, positions: dict[int, Any]) -> list[str]:
            return [f"{prefix}{i}" if i in positions else "" for i in range(max(positions) + 1)]

        domain = "" if self.op_type == "SimplifiedLayerNormalization" else "com.microsoft"
        node = helper.make_node(
            self.op_type, names("x", self.inputs), names("y", self.outputs), domain=domain, **self.attributes
        )
        inputs = [
            helper.make_tensor_value_info(f"x{i}", helper.np_dtype_to_tensor_dtype(array.dtype), self.shapes[i])
            for i, array in sorted(self.inputs.items())
        ]
        outputs = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        if self.op_type == "MultiHeadAttention" and 3 in self.outputs:
            # ONNX Runtime cannot infer this type.
            outputs[-1].type.tensor_type.elem_type = inputs[0].type.tensor_type.elem_type
        graph = helper.make_graph([node], self.op_type, inputs, outputs)
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def feeds(self) -> dict[str, np.ndarray]:
        return {f"x{position}": array for position, array in sorted(self.inputs.items())}

    def error(self, got: Sequence[np.ndarray], want: Sequence[np.ndarray]) -> float:
        """Returns the largest error among the specified elements, relative to their magnitude if that exceeds 1."""
        errors = [0.0]
        for (_, is_specified), x, y in zip(sorted(self.outputs.items()), got, want, strict=True):
            if (x.shape, x.dtype) != (y.shape, y.dtype):
                return np.inf
            x, y = (np.where(is_specified & (x != y), array, 0).astype(np.float64) for array in (x, y))
            errors.append((np.abs(x - y) / np.maximum(np.abs(y), 1)).max(initial=0))
        return float(np.max(errors))

    @property
    def tolerance(self) -> float:
        return 2e-2 if self.dtype == np.float16 else 1e-4

    def _resolve(self, shape: Sequence[int | str]) -> list[int]:
        return [self.sizes[size] if isinstance(size, str) else size for size in shape]


def _tables(call: Call, position: int, rows: int, pairs: int) -> None:
    angles = call.values.uniform(0, 2 * np.pi, (rows, pairs))
    for offset, function in enumerate((np.cos, np.sin)):
        call.give(position + offset, function(angles).astype(call.dtype), rows, pairs)


def _cache_lengths(call: Call, has_past: bool, is_chunked: bool, is_batched: bool) -> tuple[np.ndarray, np.ndarray]:
    """Draws the sizes of a GroupQueryAttention. Returns each entry's number of past tokens and of new ones."""
    kind = "chunk" if is_chunked else ["prompt", "token", "tokens"][call.number % 3] if has_past else "prompt"
    batch = call.size("batch", 1, 3 if is_batched and kind != "tokens" else 1)
    length = call.size("length", *{"token": (1, 1), "tokens": (2, 5)}.get(kind, (1, 6)))
    longest = 0 if kind == "prompt" else int(call.values.integers(1, 8))
    earlier, new = np.full(batch, longest), np.full(batch, length)
    earlier[1:] = call.values.integers(0, longest + 1, batch - 1)
    if kind in ("prompt", "chunk"):
        new[1:] = call.values.integers(1, length + 1, batch - 1)
    total = call.sizes["total"] = longest + length
    # The past holds only the tokens, or has room for the new ones too.
    call.sizes["past"] = int(call.values.choice([longest, longest, total, total + 3]))
    return earlier, new


def _group_query_attention(call: Call) -> None:
    groups, size = call.choose(1, 2), call.choose(16, 32)
    heads = groups * call.choose(1, 3)
    call.attributes.update(num_heads=heads, kv_num_heads=groups)
    has_past, is_batched = call.maybe(0.85), call.maybe(0.7)
    is_causal = call.maybe_set("causal", 0, chance=0.1) is None
    is_chunked = has_past and is_causal and call.maybe(0.15)
    earlier, new = _cache_lengths(call, has_past, is_chunked, is_batched)
    batch: int | str = "batch" if is_batched else 1
    widths = [heads * size, groups * size, groups * size]
    is_packed = call.maybe()
    is_borrowed = has_past and not is_packed and not is_chunked and call.maybe(0.15)
    if is_borrowed:
        call.sizes["past"] = max(call.sizes["past"], call.sizes["total"])
    for position, width in enumerate([sum(widths)] if is_packed else widths):
        call.floats(position, batch, 0 if position and is_borrowed else "length", width)
    for position in (3, 4) * has_past:
        call.floats(position, batch, groups, "past", size)
    call.give(5, (earlier + new - 1).astype(np.int32), batch)
    call.give(6, np.int32(call.sizes["total"]))
    if call.maybe_set("do_rotary", 1, chance=0.6):
        call.maybe_set("rotary_interleaved", 1)
        _tables(call, 7, 32, call.choose(8, size // 2))
        if call.maybe(0.4):
            call.integers(9, np.int64, 20, batch, "length")
    if call.maybe(0.3):
        call.floats(10, call.choose(batch, 1), call.choose(heads, 1), "length", "total")
    if call.maybe(0.2):
        call.floats(11, heads)
    if is_chunked:
        call.give(16, new.astype(np.int32), batch)
    call.maybe_set("scale", 0.0, 0.3)
    call.maybe_set("softcap", 1.5, chance=0.25)
    call.maybe_set("smooth_softmax", 0, 1, chance=0.25)
    window = call.maybe_set("local_window_size", -1, 1, 3, chance=0.4 * is_causal)
    # What padding gives is unspecified, but agrees in the common case.
    is_token = (np.arange(call.sizes["length"]) < new[:, None]) | (not is_chunked and window in (None, -1))
    rows = max(call.sizes["total"], call.sizes["past"] * has_past)
    is_filled = (np.arange(rows) < (earlier + new)[:, None])[:, None, :, None]
    call.outputs = {0: is_token[..., None], 1: is_filled, 2: is_filled}
    if call.maybe_set("qk_output", 1, 2, chance=0.2):
        call.outputs[3] = is_token[:, None, :, None]


def _masks(call: Call, position: int, heads: int) -> None:
    """Draws what MultiHeadAttention and Attention share. The first key of each query's choice is no padding."""
    batch, total = call.sizes["batch"], call.sizes["total"]
    kind = call.choose(None, None, "ends", "offsets", "keys", "pairs", "starts" if position == 3 else "keys")
    ends = call.values.integers(1, total + 1, batch)
    if kind in ("keys", "pairs"):
        call.integers(position, np.int32, 2, "batch", *["length"] * (kind == "pairs"), "total")
        call.inputs[position][..., 0] = 1
    elif kind:
        rest: Any = {"ends": [], "starts": call.values.integers(0, ends), "offsets": [0] * (2 * batch + 2)}[kind]
        call.give(position, np.array([*ends, *rest], np.int32), "lengths")
    # ONNX Runtime's Attention takes no bias beside a past.
    if call.maybe(0.4) and not (call.op_type == "Attention" and 4 in call.inputs):
        call.floats(5, call.choose("batch", 1), call.choose(heads, 1), "length", "total")
    call.attributes["num_heads"] = heads
    call.maybe_set("scale", 0.3)
    call.maybe_set("mask_filter_value", -2.0, chance=0.3)
    call.maybe_set("unidirectional", 1, chance=0.0 if kind == "starts" else 0.5)


def _multi_head_attention(call: Call) -> None:
    heads, size, kind = call.choose(1, 3), 8, call.choose("self", "past", "past", "roomy", "cross", "cached")
    has_past = kind in ("past", "roomy")
    value_size = size if has_past or kind == "cached" else call.choose(8, 4)
    call.size("batch", 1, 3)
    call.size("length", 1, 1 if call.number % 3 == 1 else 5)
    keys = "total" if kind in ("cross", "cached") else "length"
    if keys == "total":
        call.size("total", 1, 6)
    else:
        call.sizes["total"] = call.sizes["length"] + (call.size("past", 0, 5) if has_past else 0)
    call.floats(0, "batch", "length", heads * size)
    for position, width in ((1, size), (2, value_size)):
        call.floats(position, "batch", *((heads, keys, width) if kind == "cached" else (keys, heads * width)))
    if call.maybe():
        call.floats(3, heads * (2 * size + value_size))
    if kind == "roomy":
        call.give(8, np.array([call.sizes["past"]], np.int32), 1)
        call.size("past", call.sizes["total"], 12)
    for position in (6, 7) * has_past:
        call.floats(position, "batch", heads, "past", size)
    _masks(call, 4, heads)
    if has_past or (kind != "cached" and call.maybe()):
        call.outputs |= {1: True, 2: True}
        if call.maybe(0.3):
            call.outputs[3] = True


def _attention(call: Call) -> None:
    heads, size, has_past = call.choose(1, 3), 8, call.maybe()
    widths = [heads * size, heads * size, heads * (size if has_past else call.choose(8, 4))]
    call.maybe_set("qkv_hidden_sizes", widths, chance=0.3 if widths[1] == widths[2] else 1)
    call.size("batch", 1, 3)
    call.sizes["total"] = call.size("length", 1, 5) + (call.size("past", 0, 5) if has_past else 0)
    call.floats(0, "batch", "length", 6)
    call.floats(1, 6, sum(widths))
    call.inputs[1] /= 2
    call.floats(2, sum(widths))
    if has_past:
        call.floats(4, 2, "batch", heads, "past", size)
    _masks(call, 3, heads)
    if has_past or (widths[1] == widths[2] and call.maybe()):
        call.outputs[1] = True


def _rotary_embedding(call: Call) -> None:
    heads, size = call.choose(1, 3), call.choose(8, 16)
    call.size("batch", 1, 3)
    call.size("length", 1, 5)
    call.floats(0, "batch", *call.choose((heads, "length", size), ("length", heads * size)))
    call.integers(1, np.int64, 10, *call.choose((1,), ("batch", "length")))
    width = call.maybe_set("rotary_embedding_dim", 4, size)
    call.maybe_set("num_heads", heads, chance=1 if width else 0.5)
    call.maybe_set("interleaved", 1)
    _tables(call, 2, 16, (width or size) // 2)


def _tokens(call: Call) -> list[int | str]:
    call.size("batch", 1, 3)
    call.size("length", 1, 5)
    shape: list[int | str] = call.choose(["batch", "length", 12], ["length", 12])
    call.floats(0, *shape)
    return shape


def _skip_normalization(call: Call, vectors: int) -> None:
    shape = _tokens(call)
    call.floats(1, *call.choose(shape, shape[-2:], [1] * (len(shape) - 2) + shape[-2:]))
    for position in range(2, 2 + vectors):
        if position == 2 or call.maybe():
            call.floats(position, 12)
    call.maybe_set("epsilon", 0.1)
    call.outputs |= {position: True for position in (1, 2, 3) if call.maybe(0.4)}


def _simplified_normalization(call: Call) -> None:
    shape = _tokens(call)
    call.floats(1, *shape[call.maybe_set("axis", -1, -2, 1) or -1 :])
    call.maybe_set("epsilon", 0.1)
    if call.maybe():
        call.outputs[1] = True


def _activation(call: Call, bias_chance: float = 0) -> None:
    _tokens(call)
    if call.maybe(bias_chance):
        call.floats(1, 12)
    if call.op_type == "QuickGelu":
        call.maybe_set("alpha", 1.0, 0.5)


def _fused_matmul(call: Call) -> None:
    for name in ("batch", "rows", "columns"):
        call.size(name, 1, 4)
    stack: list[int | str] = call.choose([], ["batch"], ["batch", 2])
    is_moved = bool(stack) and call.maybe()
    matrices: dict[str, list[int | str]] = {"A": ["rows", 5], "B": [5, "columns"]}
    for position, (letter, matrix) in enumerate(matrices.items()):
        first, last = matrix[::-1] if call.maybe_set(f"trans{letter}", 1) else matrix
        if is_moved and call.maybe_set(f"transBatch{letter}", 1, chance=0.7):
            call.floats(position, first, *stack, last)
        else:
            call.floats(position, *(stack if is_moved or call.maybe(0.7) else []), first, last)
    call.maybe_set("alpha", 0.25)


OPERATORS: dict[str, Callable[[Call], None]] = {
    "Attention": _attention,
    "BiasGelu": partial(_activation, bias_chance=1),
    "FastGelu": partial(_activation, bias_chance=0.5),
    "FusedMatMul": _fused_matmul,
    "Gelu": _activation,
    "GroupQueryAttention": _group_query_attention,
    "MultiHeadAttention": _multi_head_attention,
    "QuickGelu": _activation,
    "RotaryEmbedding": _rotary_embedding,
    "SimplifiedLayerNormalization": _simplified_normalization,
    "SkipLayerNormalization": partial(_skip_normalization, vectors=3),
    "SkipSimplifiedLayerNormalization": partial(_skip_normalization, vectors=2),
}


def draw(op_type: str, seed: int, count: int = 3) -> list[Call]:
    """Returns calls of one model. Every fifth seed is in float16."""
    calls = [Call(op_type, seed, number, np.float16 if seed % 5 == 4 else np.float32) for number in range(count)]
    for call in calls:
        OPERATORS[op_type](call)
    return calls
