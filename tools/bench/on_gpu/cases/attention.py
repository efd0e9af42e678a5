"""Attention."""

from __future__ import annotations

import numpy as np

from .sources import Ops, Shape, Source, encode

# Tensor cores take the probabilities rounded to f16.
ATTENTION_TOLERANCES = {"f16": 4e-3, "f32": 1e-5}


def attend(q: np.ndarray, k: np.ndarray, v: np.ndarray, causal: bool = False) -> np.ndarray:
    scores = q.astype(np.float64) @ k.swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    weights = np.tril(np.exp(scores)) if causal else np.exp(scores)
    return np.asarray(weights / weights.sum(-1, keepdims=True) @ v, q.dtype)


def add_attention(ops: Ops, shape: Shape, element: str, causal: bool = False) -> None:
    q, k, v = (encode(ops.rng.standard_normal(shape), element) for _ in range(3))
    op = f"exg.attention {{q}}, {{k}}, {{v}} {'causal' * causal} : ({{Q}}, {{K}}, {{V}}) -> {{R}}"
    ops.add(op, attend(q, k, v, causal), q=q, k=k, v=v)


def tiled_attention(element: str) -> Source:
    """The scores of one head fill several tiles. Those of the default size would take the simulator minutes."""
    ops = Ops()
    add_attention(ops, (2, 333, 32), element, causal=True)
    add_attention(ops, (1, 301, 24), element)
    return ops.finish(ATTENTION_TOLERANCES[element], [f"--tile-bytes={64 << 10}"])
