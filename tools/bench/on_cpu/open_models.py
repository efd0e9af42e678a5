"""ONNX models with open dimensions, and ordinary sizes for them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .model_files import cached, find_pretrained

Sizes = Mapping[str, int]

WORDS = range(1000, 30000)  # in MiniLM's vocabulary
LSTM_WIDTH, LSTM_LAYERS = 256, 2


@dataclass(frozen=True)
class OpenModel:
    find: Callable[[Path], Path]  # the file in a folder, which is made if it is missing
    inputs: Callable[..., list[np.ndarray]]  # takes the sizes by name
    sizes: tuple[Sizes, ...]


def _export_resnet(path: Path) -> None:
    import torch
    from transformers import AutoModelForImageClassification

    module = AutoModelForImageClassification.from_pretrained("microsoft/resnet-50").eval()
    example, names = torch.zeros(2, 3, 224, 256), {0: "batch", 2: "height", 3: "width"}
    torch.onnx.export(module, (example,), path, dynamic_shapes=(names,), external_data=False, verbose=False)


def _write_lstm(path: Path) -> None:
    from onnx import TensorProto, helper, numpy_helper, save

    rng, gates = np.random.default_rng(0), 4 * LSTM_WIDTH
    nodes, weights = [], [numpy_helper.from_array(np.array([1]), "direction_axis")]
    for k in range(LSTM_LAYERS):
        shapes = {f"w{k}": (1, gates, LSTM_WIDTH), f"r{k}": (1, gates, LSTM_WIDTH), f"b{k}": (1, 2 * gates)}
        for name, shape in shapes.items():
            weights.append(numpy_helper.from_array(rng.standard_normal(shape, np.float32) / LSTM_WIDTH**0.5, name))
        nodes.append(helper.make_node("LSTM", [f"x{k}", *shapes], [f"y{k}"], hidden_size=LSTM_WIDTH))
        nodes.append(helper.make_node("Squeeze", [f"y{k}", "direction_axis"], [f"x{k + 1}"]))
    first, last = (
        helper.make_tensor_value_info(f"x{k}", TensorProto.FLOAT, ["length", "batch", LSTM_WIDTH])
        for k in (0, LSTM_LAYERS)
    )
    graph = helper.make_graph(nodes, "lstm", [first], [last], weights)
    save(helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def _normal(*shape: int) -> list[np.ndarray]:
    return [np.random.default_rng(0).standard_normal(shape, np.float32)]


def sentences(batch: int, length: int) -> list[np.ndarray]:
    """Random words, with their mask and their segments."""
    words = np.random.default_rng(length).integers(WORDS.start, WORDS.stop, (batch, length))
    return [words, np.ones_like(words), np.zeros_like(words)]


MODELS = {
    "minilm": OpenModel(
        lambda folder: find_pretrained("minilm", folder).path,
        sentences,
        ({"batch": 1, "length": 16}, {"batch": 1, "length": 128}, {"batch": 8, "length": 50}),
    ),
    "resnet50": OpenModel(
        lambda folder: cached(folder / "resnet50-open.onnx", _export_resnet),
        lambda batch, height, width: _normal(batch, 3, height, width),
        (
            {"batch": 1, "height": 224, "width": 224},
            {"batch": 4, "height": 160, "width": 160},
            {"batch": 1, "height": 300, "width": 400},
        ),
    ),
    "lstm": OpenModel(
        lambda folder: cached(folder / "lstm-open.onnx", _write_lstm),
        lambda length, batch: _normal(length, batch, LSTM_WIDTH),
        ({"length": 200, "batch": 1}, {"length": 100, "batch": 8}, {"length": 35, "batch": 32}),
    ),
}
