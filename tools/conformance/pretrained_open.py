"""Pretrained models whose outputs have sizes that depend on data. Each is compiled once, for several calls."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pretrained_detectors as detectors
import pretrained_speech as speech
from pretrained_models import Arrays, cached


@dataclass(frozen=True)
class OpenModel:
    name: str
    write: Callable[[Path], None]
    calls: Callable[[Path], list[Arrays]]  # the inputs of each, in the model's order; takes the folder of the models
    measure: Callable[[Arrays, Arrays], float]  # of outputs that have the right shapes and types
    tolerance: float

    def find(self, folder: Path) -> Path:
        """Returns the ONNX file, which is downloaded or exported unless the folder has it."""
        return cached(folder / f"{self.name}.onnx", self.write)

    def error(self, got: Arrays, want: Arrays) -> float:
        if any((got[name].shape, got[name].dtype) != (array.shape, array.dtype) for name, array in want.items()):
            return math.inf
        return self.measure(got, want)


def _images(_: Path) -> list[Arrays]:
    return detectors.draw_calls()


OPEN_MODELS = {
    model.name: model
    for model in [
        OpenModel("piper", speech.download_piper, speech.piper_calls, speech.waveform_error, 1e-3),
        # ONNX Runtime differs from itself by 0.8 dB when its optimizations are off, and by 3.3 dB when a convolution
        # computes the Fourier transform. Half the amplitude gives 4.4 to 5.3 dB, and a delay of 50 ms over 5.5 dB.
        OpenModel("kokoro", speech.download_kokoro, speech.kokoro_calls, speech.spectrogram_error, 4.5),
        # The tone's angle is a long sum in float32, so ONNX Runtime differs from itself by 0.02. A cosine in place of
        # one of the 51 sines gives 0.29 or more.
        OpenModel("kokoro-smooth", speech.write_smooth_kokoro, speech.kokoro_calls, speech.waveform_error, 0.1),
        OpenModel("ssdlite", detectors.export_ssdlite, _images, detectors.detection_error, 1e-3),
        OpenModel("faster-rcnn", detectors.export_faster_rcnn, _images, detectors.detection_error, 1e-3),
    ]
}
