"""Pretrained models as ONNX files, each with inputs of the kind that it was trained on.

A folder keeps the files. Only filling it needs huggingface.co and the packages that are imported in functions.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]

DEFAULT_FOLDER = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "exg" / "models"
SENTENCES = [
    "A compiler translates a program ahead of time, so that running it needs no further decisions.",
    "The cat sleeps.",
]
SEQUENCE_LENGTH = 128
SAMPLING_RATE = 16000
_TORCH_OUTPUT = "torch_output"


@dataclass(frozen=True)
class Model:
    path: Path
    inputs: Arrays  # in the order of the model's
    torch_output: np.ndarray | None  # only if the file was exported here

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: array.shape for name, array in self.inputs.items()}


def cached(path: Path, write: Callable[[Path], None]) -> Path:
    """Returns the path, after writing the file if it is missing."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted export must leave no file that looks finished.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            write(new_path := Path(scratch, path.name))
            new_path.replace(path)
    return path


def download(repository: str, file: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(repository, file), path)


def _export(module: Any, inputs: Arrays, path: Path) -> Arrays:
    import torch

    arguments = tuple(map(torch.from_numpy, inputs.values()))
    torch.onnx.export(module.eval(), arguments, path, input_names=list(inputs), external_data=False, verbose=False)
    with torch.no_grad():
        outputs = module(*arguments)
    return {**inputs, _TORCH_OUTPUT: (outputs if torch.is_tensor(outputs) else outputs[0]).numpy()}


def synthetic_speech() -> np.ndarray:
    """Returns 10 seconds of a synthetic voice: syllables of harmonics, whose pitch and resonance glide."""
    time = np.arange(10 * SAMPLING_RATE) / SAMPLING_RATE
    pitch, resonance = 130 + 25 * np.sin(3 * time), 900 + 500 * np.sin(7 * time)
    phase = 2 * np.pi * np.cumsum(pitch) / SAMPLING_RATE
    voice = sum(np.sin(k * phase) / (1 + ((k * pitch - resonance) / 200) ** 2) for k in range(1, 30))
    noise = np.random.default_rng(0).normal(size=time.size)
    return np.asarray(0.1 * voice * np.sin(12 * time) ** 2 + 0.002 * noise, np.float32)


def _sentence_encoder(repository: str, file: str, path: Path) -> Arrays:
    from transformers import AutoTokenizer

    download(repository, file, path)
    tokenizer = AutoTokenizer.from_pretrained(repository)
    tokens = tokenizer(SENTENCES, padding="max_length", max_length=SEQUENCE_LENGTH)
    return {name: np.array(tokens[name], np.int64) for name in ("input_ids", "attention_mask", "token_type_ids")}


def _image_classifier(repository: str, path: Path) -> Arrays:
    from sklearn.datasets import load_sample_image
    from transformers import AutoImageProcessor, AutoModelForImageClassification

    processor = AutoImageProcessor.from_pretrained(repository)
    photograph = load_sample_image("china.jpg").copy()  # PyTorch wants a writable array
    inputs = {"pixel_values": processor(photograph, return_tensors="pt").pixel_values.numpy()}
    return _export(AutoModelForImageClassification.from_pretrained(repository), inputs, path)


def _timm_classifier(repository: str, path: Path) -> Arrays:
    import timm
    from PIL import Image
    from sklearn.datasets import load_sample_image

    module = timm.create_model(f"hf-hub:{repository}", pretrained=True)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(module))
    photograph = Image.fromarray(load_sample_image("china.jpg"))
    return _export(module, {"pixel_values": transform(photograph)[None].numpy()}, path)


def _speech_encoder(repository: str, path: Path) -> Arrays:
    from transformers import AutoFeatureExtractor, AutoModel

    extractor = AutoFeatureExtractor.from_pretrained(repository)
    inputs = {
        "input_features": extractor(synthetic_speech(), sampling_rate=SAMPLING_RATE, return_tensors="np").input_features
    }
    return _export(AutoModel.from_pretrained(repository).get_encoder(), inputs, path)


# Each writes an ONNX file, and returns its inputs, and PyTorch's output if there is one.
MODELS: dict[str, Callable[[Path], Arrays]] = {
    "minilm": partial(_sentence_encoder, "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "minilm-quantized": partial(_sentence_encoder, "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    "resnet50": partial(_image_classifier, "microsoft/resnet-50"),
    "mobilenetv2": partial(_timm_classifier, "timm/mobilenetv2_100.ra_in1k"),
    "vit": partial(_image_classifier, "google/vit-base-patch16-224"),
    "whisper-encoder": partial(_speech_encoder, "openai/whisper-tiny"),
}


def get(name: str, folder: Path = DEFAULT_FOLDER) -> Model:
    """Returns one of `MODELS`, which is downloaded or exported unless the folder has it."""
    path, arrays_path = folder / f"{name}.onnx", folder / f"{name}.npz"
    if not (path.exists() and arrays_path.exists()):
        folder.mkdir(parents=True, exist_ok=True)
        # An interrupted export must leave no file that looks finished.
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            new_path, new_arrays_path = Path(scratch, path.name), Path(scratch, arrays_path.name)
            np.savez(new_arrays_path, allow_pickle=False, **MODELS[name](new_path))
            new_path.replace(path)
            new_arrays_path.replace(arrays_path)
    with np.load(arrays_path) as arrays:
        inputs = dict(arrays)
    torch_output = inputs.pop(_TORCH_OUTPUT, None)
    return Model(path, inputs, torch_output)
