"""Embeds sentences of different lengths, each once, as a service would after its start."""

from __future__ import annotations

import os
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .open_models import sentences

Embed = Callable[[list[np.ndarray]], Sequence[np.ndarray]]

COUNT, SHORTEST, LONGEST = 40, 5, 128


@dataclass(frozen=True)
class Pass:
    seconds: float
    resident_after_longest: int  # bytes
    resident_at_end: int
    results: list[np.ndarray]


def draw_lengths() -> list[int]:
    """The longest comes after a quarter, so memory has to grow at first, and then has time to show a leak."""
    lengths = random.Random(0).sample(range(SHORTEST, LONGEST), COUNT - 1)
    lengths.insert(COUNT // 4, LONGEST)
    return lengths


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def load_exg(path: Path, threads: int) -> Embed:
    import exg

    program = exg.compile(path, threads=threads)
    return lambda inputs: program(*inputs)


def load_onnxruntime(path: Path, threads: int) -> Embed:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options)
    names = [value.name for value in session.get_inputs()]
    return lambda inputs: session.run(None, dict(zip(names, inputs, strict=True)))


ENGINES: dict[str, Callable[[Path, int], Embed]] = {"exg": load_exg, "ONNX Runtime": load_onnxruntime}


def embed_all(engine: str, path: Path, threads: int) -> Pass:
    """Needs a fresh process. Loading is not timed, but no call is made to warm up."""
    embed, lengths = ENGINES[engine](path, threads), draw_lengths()
    seconds, resident, means = 0.0, {}, []
    for length, inputs in [(length, sentences(1, length)) for length in lengths]:
        start = time.perf_counter()
        (states,) = embed(inputs)
        seconds += time.perf_counter() - start
        # Keeping the states would itself make memory grow.
        means.append(states.mean(axis=1))
        resident[length] = resident_bytes()
    return Pass(seconds, resident[LONGEST], resident[lengths[-1]], means)
