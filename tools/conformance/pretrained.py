#!/usr/bin/env python3
"""Runs pretrained ONNX models through exg, and compares the outputs with ONNX Runtime's and PyTorch's.

    pip install '.[onnx]' onnxruntime onnxscript pillow scikit-learn timm torch torchvision transformers
    pip install --no-deps silero-vad

The first run downloads 1 GB from huggingface.co. The exit status is 1 if a model does not run, or if its error is over
the tolerance for every reference.

The models of the first table have fixed sizes, and the error is the largest absolute one. Those of the second make
sizes from data. Each must serve all of its calls with one compilation, and its error is
  - for piper and kokoro-smooth, the relative norm of the difference of the waveforms;
  - for kokoro, whose phase is ill-conditioned, the mean difference of the spectrograms in decibels;
  - for ssdlite and faster-rcnn, whose weights are seeded, the largest relative one of a score or a corner.
All but kokoro-smooth, in which one node is replaced so that the waveform is well-conditioned, run unedited.

Those of the third table keep their state in variables, while ONNX Runtime gets it back as inputs. The error is the
largest absolute one of an output or of the state after any step. They also fail if they need a second compilation, or
if the report lists a copy that is larger than what a step adds.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from unittest import mock

import exg
import numpy as np
import pretrained_models
from exg._lowering import compile_module
from pretrained_models import MODELS, Arrays, Model
from pretrained_open import OPEN_MODELS, OpenModel
from pretrained_state import STATEFUL_MODELS, StatefulModel

NAMES = [*MODELS, *OPEN_MODELS, *STATEFUL_MODELS]
TOLERANCE = 1e-3
# This model rounds its activations to 8 bits, which turns an error in a float's last place into a whole step. ONNX
# Runtime differs from itself by 0.04 when its optimizations are off.
TOLERANCES = {"minilm-quantized": 0.2}
ROW = "{:17}{:>14}{:>9}{:>11}{:>11}{:>11}{:>8}{:>13}  {}"
HEADINGS = ("model", "ONNX Runtime", "PyTorch", "tolerance", "magnitude", "compile s", "run s", "arena bytes", "")
OPEN_ROW = "{:15}{:>11}{:>14}{:>11}{:>11}{:>11}{:>8}{:>13}  {}"
OPEN_HEADINGS = ("model", "input", "output", "error", "tolerance", "compile s", "run s", "arena bytes", "")
STATE_ROW = "{:15}{:>7}{:>11}{:>11}{:>11}{:>11}{:>14}{:>8}  {}"
STATE_HEADINGS = ("model", "steps", "error", "tolerance", "compile s", "step ms", "largest copy", "limit", "")


def load_onnxruntime(path: Path, threads: int | None) -> Callable[[Arrays], Arrays]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return lambda inputs: dict(zip(names, session.run(None, inputs), strict=True))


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
    (want,) = load_onnxruntime(model.path, threads)(model.inputs).values()
    tolerance = TOLERANCES.get(name, TOLERANCE)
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


def check_call(model: OpenModel, program: exg.Program, inputs: Arrays, want: Arrays) -> bool:
    """Prints the call's row, and returns whether it passes."""
    start = time.perf_counter()
    got = dict(zip(want, program(*inputs.values()), strict=True))
    seconds = time.perf_counter() - start
    error = model.error(got, want)
    passed = error <= model.tolerance
    given, shape, wanted_shape = (
        "x".join(map(str, next(iter(arrays.values())).shape)) for arrays in (inputs, got, want)
    )
    cells = [
        given,
        shape,
        f"{error:.1e}",
        model.tolerance,
        f"{program.report['compile_seconds']:.1f}",
        f"{seconds:.3f}",
        program.report["arena_bytes"],
    ]
    failure = "FAILED" if shape == wanted_shape else f"FAILED: ONNX Runtime gives {wanted_shape}"
    print(OPEN_ROW.format(model.name, *cells, "ok" if passed else failure), flush=True)
    return passed


def check_open(model: OpenModel, folder: Path, threads: int | None) -> bool:
    """Prints a row for each of the model's calls, and returns whether it passes."""
    path = model.find(folder)
    reference = load_onnxruntime(path, threads)
    calls = [(inputs, reference(inputs)) for inputs in model.calls(folder)]
    # If the importer cannot leave a size open, the program silently compiles a variant for each call.
    with mock.patch("exg._compile.compile_module", wraps=compile_module) as compiler:
        try:
            program = exg.compile(path, threads=threads)
            passed = [check_call(model, program, inputs, want) for inputs, want in calls]
        except (exg.Error, ValueError) as error:
            print(f"{model.name}: FAILED: {error}", flush=True)
            return False
    if compiler.call_count != 1:
        print(f"{model.name}: FAILED: compiled {compiler.call_count} times: {program}", flush=True)
        return False
    return all(passed)


def run_steps(model: StatefulModel, program: exg.Program, reference: Callable[[Arrays], Arrays]) -> np.ndarray:
    """Returns a row for each step, with its error and its seconds."""
    state, rows = dict.fromkeys(model.state, model.start), []
    for inputs in model.steps():
        want = reference(inputs | state)
        state = {name: want.pop(output) for name, output in model.state.items()}
        start = time.perf_counter()
        got = program(*inputs.values())
        seconds = time.perf_counter() - start
        pairs = [*zip(got, want.values(), strict=True), *((program.variables[name], state[name]) for name in state)]
        rows.append((np.max([largest_error(*pair) for pair in pairs]), seconds))
    return np.array(rows)


def check_stateful(model: StatefulModel, folder: Path, threads: int | None) -> bool:
    """Prints the model's row, and returns whether it passes."""
    path = model.find(folder)
    with mock.patch("exg._compile.compile_module", wraps=compile_module) as compiler:
        try:
            program = exg.compile(path, threads=threads, shapes=model.shapes, state=model.state, bounds=model.bounds)
            errors, seconds = run_steps(model, program, load_onnxruntime(path, threads)).T
        except (exg.Error, ValueError) as error:
            print(f"{model.name}: FAILED: {error}", flush=True)
            return False
    copy = max(program.report["copies"], key=lambda copy: copy["bytes"], default={"bytes": 0})
    verdict = "ok" if errors.max() <= TOLERANCE else "FAILED"
    if compiler.call_count != 1:
        verdict = f"FAILED: compiled {compiler.call_count} times"
    elif copy["bytes"] > model.copy_limit:
        verdict = f"FAILED: at {copy['location']}, {copy['reason']}"
    times = f"{program.report['compile_seconds']:.1f}", f"{1000 * np.median(seconds):.2f}"
    cells = [len(errors), f"{errors.max():.1e}", TOLERANCE, *times, copy["bytes"], model.copy_limit]
    print(STATE_ROW.format(model.name, *cells, verdict), flush=True)
    return verdict == "ok"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"default: all of {', '.join(NAMES)}")
    parser.add_argument(
        "--dir", type=Path, default=pretrained_models.DEFAULT_FOLDER, help="keeps the models (default: %(default)s)"
    )
    parser.add_argument("--threads", type=int, help="default: one for each CPU")
    args = parser.parse_args(argv)
    if unknown := [name for name in args.models if name not in NAMES]:
        parser.error(f"there is no model {unknown[0]!r}, only {', '.join(NAMES)}")
    if args.threads is not None and args.threads < 1:
        parser.error("--threads must be at least 1")

    names, passed = args.models or NAMES, []
    if models := {name: pretrained_models.get(name, args.dir) for name in names if name in MODELS}:
        print(ROW.format(*HEADINGS).rstrip())
        passed += [check(name, model, args.threads) for name, model in models.items()]
    if open_models := [OPEN_MODELS[name] for name in names if name in OPEN_MODELS]:
        print(OPEN_ROW.format(*OPEN_HEADINGS).rstrip())
        passed += [check_open(model, args.dir, args.threads) for model in open_models]
    if stateful_models := [STATEFUL_MODELS[name] for name in names if name in STATEFUL_MODELS]:
        print(STATE_ROW.format(*STATE_HEADINGS).rstrip())
        passed += [check_stateful(model, args.dir, args.threads) for model in stateful_models]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
