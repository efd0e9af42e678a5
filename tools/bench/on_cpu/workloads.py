"""What compare.py can run: a program with its sizes, or an ONNX model."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from programs.definitions import CONTROL_FLOW, PROGRAMS, Program
from programs.specs import TOLERANCE, load, parse, reference

from .model_files import DEFAULT_MODELS, Model, find_pretrained
from .networks import NETWORKS, find_network
from .operators import OPERATORS

PRETRAINED = ("minilm", "resnet50", "vit")
SUITES = {"networks": tuple(NETWORKS), "operators": tuple(OPERATORS)}
ONNX_MODELS = (*PRETRAINED, *NETWORKS, *OPERATORS)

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


def relative_error(got: np.ndarray, want: np.ndarray) -> float:
    if got.shape != want.shape:
        return np.inf
    # Not np.linalg.norm, after which BLAS's threads spin beside the engine that is timed next.
    error, norm = (math.sqrt(np.square(x).sum()) for x in (got.astype(float) - want, want.astype(float)))
    return error / max(norm, sys.float_info.min)


def agree(results: list[np.ndarray], wanted: list[np.ndarray]) -> bool:
    pairs = zip(results, wanted, strict=False)
    return len(results) == len(wanted) and all(relative_error(got, want) <= TOLERANCE for got, want in pairs)


def expand_suites(names: Sequence[str]) -> list[str]:
    return [spec for name in names for spec in SUITES.get(name, [name])]


@dataclass(frozen=True)
class Workload:
    spec: str
    models: Path = DEFAULT_MODELS

    @property
    def is_onnx(self) -> bool:
        return self.spec in ONNX_MODELS

    @property
    def group(self) -> str:
        for suite, names in SUITES.items():
            if self.spec in names:
                return suite
        return "control flow" if PROGRAMS.get(parse(self.spec)[0]) in CONTROL_FLOW else "dense"

    def program(self) -> Program:
        return load(self.spec)

    def model(self) -> Model:
        if self.spec in OPERATORS:
            return OPERATORS[self.spec]().model(self.spec, self.models)
        return (find_network if self.spec in NETWORKS else find_pretrained)(self.spec, self.models)

    def inputs(self) -> list[np.ndarray]:
        return list(self.model().inputs.values()) if self.is_onnx else self.program().inputs

    def expected(self) -> list[np.ndarray]:
        """A program's results in float64. A model's from PyTorch, or else from ONNX Runtime without optimizations."""
        if not self.is_onnx:
            return reference(self.spec)
        model = self.model()
        if model.torch_output is not None:
            return [model.torch_output]
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return list(onnxruntime.InferenceSession(model.path, options).run(None, model.inputs))
