"""The networks of networks.py in PyTorch, and their export to ONNX."""

# PyTorch has no types where it is not installed.
# mypy: allow-subclassing-any

from __future__ import annotations

import itertools
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from torch import nn
from torchvision import models


class FirstOutput(nn.Module):
    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return next(iter(self.inner(x).values()))


class UNet(nn.Module):
    def __init__(self, widths: tuple[int, ...] = (16, 32, 64, 128)) -> None:
        super().__init__()

        def block(source: int, width: int) -> nn.Module:
            convolutions = (nn.Conv2d(channels, width, 3, padding=1) for channels in (source, width))
            return nn.Sequential(*(x for conv in convolutions for x in (conv, nn.GroupNorm(8, width), nn.SiLU())))

        rising = widths[::-1]
        self.down = nn.ModuleList(map(block, (3, *widths), widths))
        self.up = nn.ModuleList(nn.ConvTranspose2d(a, b, 2, 2) for a, b in itertools.pairwise(rising))
        self.mix = nn.ModuleList(block(2 * width, width) for width in rising[1:])
        self.head = nn.Conv2d(widths[0], 2, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        skips = []
        for level, down in enumerate(self.down):
            skips.append(x := down(nn.functional.max_pool2d(x, 2) if level else x))
        for up, mix, skip in zip(self.up, self.mix, skips[-2::-1], strict=True):
            x = mix(torch.cat([up(x), skip], 1))
        return self.head(x)


def _long_bert() -> nn.Module:
    sizes = {"hidden_size": 256, "num_attention_heads": 4, "intermediate_size": 1024, "num_hidden_layers": 4}
    config = transformers.BertConfig(vocab_size=1000, max_position_embeddings=2048, **sizes)
    return FirstOutput(transformers.BertModel(config))


ARCHITECTURES: dict[str, Callable[[], nn.Module]] = {
    "mobilenetv2": partial(timm.create_model, "mobilenetv2_100"),
    "efficientnet": partial(timm.create_model, "efficientnet_b0"),
    "convnext": partial(timm.create_model, "convnext_atto"),
    "densenet": partial(timm.create_model, "densenet121"),
    "swin": partial(timm.create_model, "swin_tiny_patch4_window7_224"),
    "lraspp": lambda: FirstOutput(models.segmentation.lraspp_mobilenet_v3_large(weights_backbone=None)),
    "unet": UNet,
    "video": models.video.r3d_18,
    "long_bert": _long_bert,
    "wav2vec2": lambda: FirstOutput(transformers.Wav2Vec2Model(transformers.Wav2Vec2Config(num_hidden_layers=2))),
}


def export(name: str, x: np.ndarray, path: Path) -> None:
    torch.manual_seed(0)
    module, example = ARCHITECTURES[name](), torch.from_numpy(x)
    # Measured statistics keep the activations of a random network in range.
    norms = [layer for layer in module.modules() if isinstance(layer, nn.BatchNorm2d | nn.BatchNorm3d)]
    for norm in norms:
        norm.momentum = 1.0
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if norms:
            module.train()(torch.cat([example, torch.randn_like(example)]))
        torch.onnx.export(module.eval(), (example,), path, input_names=["x"], dynamo=False, opset_version=17)
