"""Operators that draw random numbers. Each call of a program draws new ones, since the generators are variables."""

import zlib

import numpy as np

from ... import ops
from ..._builder.extents import Shape
from ..._builder.randomness import Generator
from ..._builder.tracing import current
from ..._builder.value import Value
from ..._types import DType, kind_of
from .._node import Node
from .._registry import operator
from ._operands import widen

# Of the generator that all nodes without a seed share.
_DEFAULT_SEED = zlib.crc32(b"exg")


def _generator(node: Node) -> Generator:
    """A node with a seed has a generator of its own, so that no other node changes what it draws."""
    seed = node.attribute("seed", None)
    name = node.scope.variable_prefix + ("random" if seed is None else f"random.{node.name}")
    key = name, seed
    if key not in (generators := node.scope.generators):
        is_taken = any(name == other for other, _ in generators)
        variable = f"{name}.{len(generators)}" if is_taken else name
        generators[key] = Generator(current(), _DEFAULT_SEED if seed is None else _to_key(seed), variable)
    return generators[key]


def _to_key(seed: float) -> int:
    """A whole seed is the builder's seed of that value. Any other stands for its bits."""
    return int(seed) % 2**64 if seed % 1 == 0 else int(np.float64(seed).view(np.uint64))


def _result_type(node: Node) -> tuple[Shape, DType]:
    if node.op_type.endswith("Like"):
        shape, dtype = node.tensor(0).shape, node.dtype("dtype", node.tensor(0).dtype)
    else:
        shape, dtype = tuple(node.attribute("shape")), node.dtype("dtype")
    if kind_of(dtype) != "f":
        node.refuse(f"the result must be of a float type, not {dtype}; set the attribute 'dtype'")
    return shape, dtype


@operator("RandomUniform", "RandomUniformLike")
def random_uniform(node: Node) -> Value:
    return _generator(node).uniform(node.attribute("low"), node.attribute("high"), *_result_type(node))


@operator("RandomNormal", "RandomNormalLike")
def random_normal(node: Node) -> Value:
    return _generator(node).normal(node.attribute("mean"), node.attribute("scale"), *_result_type(node))


@operator("Bernoulli")
def bernoulli(node: Node) -> Value:
    p = node.input(0)
    return _generator(node).bernoulli(widen(p)).astype(node.dtype("dtype", p.dtype))


@operator("Multinomial")
def multinomial(node: Node) -> Value:
    if (logits := widen(node.input(0))).ndim != 2:
        raise ValueError(f"the input must be [batch, classes], but has the shape {logits.shape}")
    return _generator(node).categorical(logits, node.attribute("sample_size")).astype(node.dtype("dtype"))


@operator("Dropout")
def dropout(node: Node) -> list[Value]:
    x = node.input(0)

    def keep() -> list[Value]:
        return [x, ops.ones(x.shape, bool if node.opset >= 10 else x.dtype)]

    def drop() -> list[Value]:
        share = 1 - widen(node.input(1).reshape(())) if node.has_input(1) else ops.asarray(0.5, np.float32)
        mask = _generator(node).bernoulli(share, x.shape)
        return [x * (mask / share).astype(x.dtype), mask]

    training, ratio = node.constant(2), node.constant(1)
    if not node.has_input(2) or any(flag is not None and not flag.item() for flag in (training, ratio)):
        return keep()
    return drop() if training is not None else list(ops.cond(node.input(2), drop, keep))
