"""torchvision's detectors on MobileNetV3 with their post-processing, and how to compare what they detect.

The weights are seeded, not trained. As torchvision draws them, all scores would be nearly equal, and rounding would
decide which boxes are kept. So they are calibrated on a few images, to spread the scores as training does.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from pretrained_models import Arrays

# Both models scale an image to a size of their own. For Faster R-CNN that follows the aspect ratio.
IMAGE_SIZES = [(320, 320), (240, 427), (500, 333), (97, 131)]
CLASSES = 91  # the first is the background


def draw_image(height: int, width: int, seed: int = 0) -> np.ndarray:
    """Returns striped ellipses on a gradient. Noise keeps any two places from having the same features."""
    rng = np.random.default_rng([height, width, seed])
    y, x = np.mgrid[: 1 : height * 1j, : 1 : width * 1j]
    image = rng.random((3, 1, 1)) * x + rng.random((3, 1, 1)) * (1 - x) * y
    for _ in range(12):
        (center_y, center_x), (radius_y, radius_x) = rng.random(2), rng.uniform(0.05, 0.3, 2)
        inside = np.hypot((y - center_y) / radius_y, (x - center_x) / radius_x) < 1
        stripes = 0.8 + 0.2 * np.sin(rng.normal(0, 60) * y + rng.normal(0, 60) * x)
        image = np.where(inside, rng.random((3, 1, 1)) * stripes, image)
    return np.asarray(0.9 * image + 0.1 * rng.random(image.shape), np.float32)


def draw_calls() -> list[Arrays]:
    return [{"image": draw_image(*size)} for size in IMAGE_SIZES]


def _calibrate(model: Any, deviations: Mapping[Any, float]) -> None:
    """Centers and scales the outputs of the batch normalizations, and those of the given layers to their deviations."""
    import torch

    def adopt_statistics(norm: Any, inputs: tuple[Any]) -> None:
        norm.running_mean.copy_(inputs[0].mean((0, 2, 3)))
        norm.running_var.fill_((inputs[0] - norm.running_mean[:, None, None]).var())
        # Away from the kinks of the activations, a deep random network does not amplify rounding errors.
        norm.weight.uniform_(0.4, 0.6)
        norm.bias.uniform_(0.5, 1.0)

    def rescale(layer: Any, inputs: tuple[Any]) -> None:
        layer.bias.zero_()
        channels = layer.forward(*inputs).transpose(0, 1).flatten(1)
        mean = channels.mean(1)
        scale = deviations[layer] / (channels - mean[:, None]).std()
        layer.weight *= scale
        layer.bias.copy_(-mean * scale)

    norms = [module for module in model.modules() if isinstance(module, torch.nn.BatchNorm2d)]
    with ExitStack() as hooks, torch.no_grad():
        for norm in norms:
            hooks.enter_context(norm.register_forward_pre_hook(adopt_statistics))
        for layer in deviations:
            hooks.enter_context(layer.register_forward_pre_hook(rescale))
        model([torch.from_numpy(draw_image(320, 320, seed)) for seed in range(1, 9)])


def _favor_background(classifiers: Sequence[Any], logit: float) -> None:
    """Makes detections rare enough for their number to vary, and some classes common enough for boxes to overlap."""
    import torch

    priors = torch.randn(CLASSES)
    priors[0] = logit
    for layer in classifiers:
        layer.bias.data.view(-1, CLASSES).add_(priors)


def _export(model: Any, output_names: Sequence[str], path: Path) -> None:
    import torch

    with warnings.catch_warnings():
        # torchvision's post-processing is written for the tracing exporter, which warns of each size that it reads.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model,
            ([torch.from_numpy(draw_image(300, 400))],),
            path,
            dynamo=False,
            opset_version=17,
            input_names=["image"],
            output_names=output_names,
            dynamic_axes={"image": {1: "height", 2: "width"}},
        )


def export_ssdlite(path: Path) -> None:
    import torch
    from torchvision.models.detection import ssdlite320_mobilenet_v3_large

    torch.manual_seed(0)
    model = ssdlite320_mobilenet_v3_large(weights=None, weights_backbone=None).eval()
    classifiers = [block[-1] for block in model.head.classification_head.module_list]
    regressors = [block[-1] for block in model.head.regression_head.module_list]
    _calibrate(model, dict.fromkeys(classifiers, 1.5) | dict.fromkeys(regressors, 1.0))
    _favor_background(classifiers, 14.5)
    _export(model, ["boxes", "scores", "labels"], path)


def export_faster_rcnn(path: Path) -> None:
    import torch
    from torchvision.models.detection import fasterrcnn_mobilenet_v3_large_320_fpn

    torch.manual_seed(0)
    model = fasterrcnn_mobilenet_v3_large_320_fpn(weights=None, weights_backbone=None).eval()
    proposer, predictor = model.rpn.head, model.roi_heads.box_predictor
    _calibrate(
        model, {proposer.cls_logits: 1.0, proposer.bbox_pred: 0.2, predictor.cls_score: 2.0, predictor.bbox_pred: 1.0}
    )
    _favor_background([predictor.cls_score], 9.0)
    _export(model, ["boxes", "labels", "scores"], path)


def detection_error(got: Arrays, want: Arrays) -> float:
    """Returns the largest relative error of a score or a corner, or infinity unless the detections pair up by label.

    Detections may change places only as far as their scores are equal. A corner's error is relative to the largest
    coordinate.
    """
    if not want["scores"].size:
        return 0.0
    score_errors = np.abs(got["scores"][:, None] / want["scores"] - 1)
    box_errors = np.abs(got["boxes"][:, None] - want["boxes"]).max(axis=2) / np.abs(want["boxes"]).max()
    errors = np.where(got["labels"][:, None] == want["labels"], np.maximum(score_errors, box_errors), np.inf)
    if len(set(errors.argmin(axis=1))) < len(errors):
        return np.inf
    return float(np.maximum(errors.min(axis=1), score_errors.diagonal()).max())
