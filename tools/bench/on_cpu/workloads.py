"""What compare.py can run: a program with its sizes, or a pretrained model."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from programs.definitions import CONTROL_FLOW, PROGRAMS, Program
from programs.specs import TOLERANCE, load, parse, reference

sys.path.append(str(Path(__file__).resolve().parents[2] / "conformance"))

import pretrained_models

PRETRAINED = ("minilm", "resnet50", "vit")
DEFAULT_MODELS = pretrained_models.DEFAULT_FOLDER
# For the other benchmarks, which then need not extend the path themselves.
Model: TypeAlias = pretrained_models.Model
cached = pretrained_models.cached

# Sizes that fill no vector or tile, tiny batches and long loops.
AWKWARD = (
    "mlp:batch=1,width=333",
    "mlp:batch=7,width=1000",
    "resnet:side=97,base=25",
    "resnet:side=161,base=37",
    "encoder:tokens=7,width=333,heads=9",
    "encoder:tokens=77,width=100,heads=5",
    "lstm:width=333",
    "lstm:steps=2560,width=100",
    "decode:steps=77,width=333,heads=9,layers=2",
    "decode:steps=2560,width=100,heads=5,layers=1",
    "experts:width=333",
    "experts:tokens=5120,width=100",
    "solver:size=100",
    "solver:size=333",
    "wave:side=333",
    "wave:side=100,steps=1000",
    "oscillator:size=333",
    "oscillator:size=7,steps=100000",
)


def agree(results: list[np.ndarray], wanted: list[np.ndarray]) -> bool:
    # Not np.linalg.norm, after which BLAS's threads spin beside the engine that is timed next.
    return len(results) == len(wanted) and all(
        got.shape == want.shape and np.square(got - want).sum() <= TOLERANCE**2 * np.square(want).sum()
        for got, want in zip(results, wanted, strict=True)
    )


@dataclass(frozen=True)
class Workload:
    spec: str
    models: Path = DEFAULT_MODELS

    @property
    def is_pretrained(self) -> bool:
        return self.spec in PRETRAINED

    @property
    def group(self) -> str:
        return "control flow" if PROGRAMS.get(parse(self.spec)[0]) in CONTROL_FLOW else "dense"

    def program(self) -> Program:
        return load(self.spec)

    def model(self) -> Model:
        return pretrained_models.get(self.spec, self.models)

    def inputs(self) -> list[np.ndarray]:
        return list(self.model().inputs.values()) if self.is_pretrained else self.program().inputs

    def expected(self) -> list[np.ndarray]:
        """A program's results in float64. A model's from PyTorch, or else from ONNX Runtime without optimizations."""
        if not self.is_pretrained:
            return reference(self.spec)
        model = self.model()
        if model.torch_output is not None:
            return [model.torch_output]
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return list(onnxruntime.InferenceSession(model.path, options).run(None, model.inputs))
