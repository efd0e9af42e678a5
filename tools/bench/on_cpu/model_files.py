"""What the benchmarks take from tools/conformance: pretrained models, and a folder that keeps ONNX files."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "conformance"))

from pretrained_models import DEFAULT_FOLDER as DEFAULT_MODELS
from pretrained_models import Arrays, Model, cached
from pretrained_models import get as find_pretrained

__all__ = ["DEFAULT_MODELS", "Arrays", "Model", "cached", "find_pretrained"]
