#!/usr/bin/env python3
"""Runs pretrained ONNX models through exg, and compares the outputs with ONNX Runtime's and PyTorch's.

    pip install '.[onnx]' onnxruntime onnxscript pillow scikit-learn torch torchvision transformers

The first run downloads 650 MB from huggingface.co. The exit status is 1 if a model does not run, or if its largest
absolute error is over the tolerance for both references.
"""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path

import exg
import numpy as np
import onnxruntime
import pretrained_models
from pretrained_models import MODELS, Model

TOLERANCE = 1e-3
# This model rounds its activations to 8 bits, which turns an error in a float's last place into a whole step. ONNX
# Runtime differs from itself by 0.04 when its optimizations are off.
TOLERANCES = {"minilm-quantized": 0.2}
ROW = "{:17}{:>14}{:>9}{:>11}{:>11}{:>11}{:>8}{:>13}  {}"
HEADINGS = ("model", "ONNX Runtime", "PyTorch", "tolerance", "magnitude", "compile s", "run s", "arena bytes", "")


def run_onnxruntime(model: Model, threads: int | None) -> np.ndarray:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    session = onnxruntime.InferenceSession(model.path, options, providers=["CPUExecutionProvider"])
    (output,) = session.run(None, model.inputs)
    return np.asarray(output)


def largest_error(got: np.ndarray, want: np.ndarray) -> float:
    return float(np.abs(got - want).max()) if (got.shape, got.dtype) == (want.shape, want.dtype) else np.inf


def check(name: str, model: Model, threads: int | None) -> bool:
    """Prints the model's row, and returns whether it passes."""
    try:
        program = exg.compile(model.path, threads=threads, shapes=model.shapes)
        start = time.perf_counter()
        (got,) = program(*model.inputs.values())
        seconds = time.perf_counter() - start
    except exg.Error as error:
        print(f"{name}: FAILED: {error}", flush=True)
        return False
    want, tolerance = run_onnxruntime(model, threads), TOLERANCES.get(name, TOLERANCE)
    errors = [None if output is None else largest_error(got, output) for output in (want, model.torch_output)]
    # The references round too: on Whisper, they are half of the tolerance apart.
    passed = any(error is not None and error <= tolerance for error in errors)
    cells = [
        *("-" if error is None else f"{error:.1e}" for error in errors),
        tolerance,
        f"{np.abs(want).max():.1f}",
        f"{program.report['compile_seconds']:.1f}",
        f"{seconds:.3f}",
        program.report["arena_bytes"],
    ]
    print(ROW.format(name, *cells, "ok" if passed else "FAILED"), flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"default: all of {', '.join(MODELS)}")
    parser.add_argument(
        "--dir", type=Path, default=pretrained_models.DEFAULT_FOLDER, help="keeps the models (default: %(default)s)"
    )
    parser.add_argument("--threads", type=int, help="default: one for each CPU")
    args = parser.parse_args()
    if unknown := [name for name in args.models if name not in MODELS]:
        parser.error(f"there is no model {unknown[0]!r}, only {', '.join(MODELS)}")
    if args.threads is not None and args.threads < 1:
        parser.error("--threads must be at least 1")

    models = {name: pretrained_models.get(name, args.dir) for name in args.models or MODELS}
    print(ROW.format(*HEADINGS).rstrip())
    passed = [check(name, model, args.threads) for name, model in models.items()]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
