"""Pretrained models that give their state back to the caller, and the steps to run them for."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from pretrained_models import SAMPLING_RATE, SENTENCES, Arrays, cached, synthetic_speech

_GPT2, _LAYERS, _HEADS, _HEAD_SIZE = "distilbert/distilgpt2", 6, 12, 64
_PROMPT, _CAPACITY = 12, 1024
_CACHES = {f"past.{i}.{kind}": f"present.{i}.{kind}" for i in range(_LAYERS) for kind in ("key", "value")}
# The detector looks at each chunk of samples together with the end of the one before.
_CHUNK, _CONTEXT = 512, 64


@dataclass(frozen=True)
class StatefulModel:
    name: str
    write: Callable[[Path], None]
    steps: Callable[[], Iterator[Arrays]]  # the other inputs of each, in the model's order
    state: dict[str, str]
    start: np.ndarray  # the first value of each part of the state
    copy_limit: int  # the bytes of a step's new rows, or of its input
    shapes: dict[str, Any]
    bounds: dict[str, int] = field(default_factory=dict)

    def find(self, folder: Path) -> Path:
        """Returns the ONNX file, which is copied or exported unless the folder has it."""
        return cached(folder / f"{self.name}.onnx", self.write)


def _export_gpt2(path: Path) -> None:
    import torch
    from transformers import AutoModelForCausalLM, DynamicCache

    class Step(torch.nn.Module):  # type: ignore[misc]
        """Takes and gives the cache as tensors."""

        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForCausalLM.from_pretrained(_GPT2)

        def forward(self, tokens: Any, mask: Any, past: list[Any]) -> tuple[Any, ...]:
            cache = DynamicCache(zip(past[::2], past[1::2], strict=True))
            logits = self.model(input_ids=tokens, attention_mask=mask, past_key_values=cache, use_cache=True).logits
            return logits, *(part for layer in cache.layers for part in (layer.keys, layer.values))

    past = [torch.zeros(2, _HEADS, 4, _HEAD_SIZE) for _ in _CACHES]
    torch.onnx.export(
        Step().eval(),
        (torch.ones(2, 3, dtype=torch.int64), torch.ones(2, 7, dtype=torch.int64), past),
        path,
        input_names=["input_ids", "attention_mask", *_CACHES],
        output_names=["logits", *_CACHES.values()],
        dynamic_shapes=({0: "batch", 1: "length"}, {0: "batch", 1: "total"}, [{0: "batch", 2: "past"}] * len(past)),
        external_data=False,
        verbose=False,
    )


def _gpt2_steps() -> Iterator[Arrays]:
    """A prompt, single tokens, and several at once."""
    from transformers import AutoTokenizer

    tokens, end = np.array([AutoTokenizer.from_pretrained(_GPT2).encode(" ".join(SENTENCES * 2))], np.int64), 0
    for count in (_PROMPT, *[1] * 16, 5, 1, 1):
        end += count
        yield {"input_ids": tokens[:, end - count : end], "attention_mask": np.ones((1, end), np.int64)}


def _copy_silero(path: Path) -> None:
    shutil.copyfile(str(metadata.distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")), path)


def _silero_steps() -> Iterator[Arrays]:
    samples = np.pad(synthetic_speech(), (_CONTEXT, 0))
    for start in range(0, 100 * _CHUNK, _CHUNK):
        yield {"input": samples[None, start : start + _CONTEXT + _CHUNK], "sr": np.array(SAMPLING_RATE, np.int64)}


STATEFUL_MODELS = {
    model.name: model
    for model in [
        StatefulModel(
            "distilgpt2",
            _export_gpt2,
            _gpt2_steps,
            _CACHES,
            np.zeros((1, _HEADS, 0, _HEAD_SIZE), np.float32),
            copy_limit=4 * _PROMPT * _HEADS * _HEAD_SIZE,
            shapes={"batch": 1},
            # The report is for these sizes.
            bounds={"past": _CAPACITY, "total": _CAPACITY, "length": _PROMPT},
        ),
        StatefulModel(
            "silero-vad",
            _copy_silero,
            _silero_steps,
            {"state": "stateN"},
            np.zeros((2, 1, 128), np.float32),
            copy_limit=4 * (_CONTEXT + _CHUNK),
            shapes={"input": (1, _CONTEXT + _CHUNK), "state": (2, 1, 128)},
        ),
    ]
}
