"""Checks and times one packed case on one engine. gpu.py runs this in a fresh process for each."""

from __future__ import annotations

import argparse
import json
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from programs import specs

from .calls import Call, Case, WrongResult, compare_results
from .library import Buffer, DeviceError, Library, Unpredictable, gpu_name

TORCH_MODES = {"torch-eager": None, "torch-compile": "default", "torch-graphs": "reduce-overhead"}
PEERS = ("jax", *TORCH_MODES)
SIMULATED = "the simulator, which gives no GPU figures"

ROUNDS = 4  # exg and PyTorch record a CUDA graph when launches come again, and replay it after that
WARM_UP_SECONDS, TIMING_SECONDS, LEAST_REPEATS = 0.3, 1.0, 5


class Verdict(StrEnum):
    OK = "ok"
    WRONG = "wrong"
    FINDING = "finding"
    FAILED = "failed"
    MISSING = "missing"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str = ""
    about: str = ""  # the GPU for exg, and the version for a peer
    error: float | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Packed:
    """A folder with a compiled case."""

    folder: Path
    spec: str
    simulated: bool

    @property
    def library(self) -> Path:
        return self.folder / f"{self.folder.name}.so"

    def save(self) -> None:
        (self.folder / "packed.json").write_text(json.dumps({"spec": self.spec, "simulated": self.simulated}))

    @staticmethod
    def find(part: Path) -> list[Packed]:
        return [Packed.load(path.parent) for path in sorted(part.glob("*/packed.json"))]

    @staticmethod
    def load(folder: Path) -> Packed:
        return Packed(folder.resolve(), **json.loads((folder / "packed.json").read_text()))


class Engine(ABC):
    about: str

    def prepare(self, call: Call, is_first: bool) -> None:  # noqa: B027
        """Peers run only benchmarks, whose one call has its inputs in place from the start."""

    @abstractmethod
    def run(self) -> None:
        """Returns when the device has finished, and leaves the results there."""

    @abstractmethod
    def results(self) -> list[np.ndarray]: ...


def output_arrays(call: Call) -> list[np.ndarray]:
    """Arrays like the entry point's outputs. A result whose shape depends on data has two: its room and its shape."""
    arrays: list[np.ndarray] = []
    for like, room in zip_longest(call.outputs, call.rooms):
        arrays += [like] if room is None else [np.empty(room, like.dtype), np.empty(like.ndim, np.int64)]
    return arrays


class Exg(Engine):
    def __init__(self, library: Library, packed: Packed, poison: bool) -> None:
        self.library, self.poison = library, poison
        self.about = SIMULATED if packed.simulated else gpu_name()
        self.buffers: dict[tuple[int, int], Buffer] = {}

    def prepare(self, call: Call, is_first: bool) -> None:
        if is_first:
            self.library.reset_variables()
        outputs = output_arrays(call)
        sizes = [self.arena_bytes(call.extents, outputs), *(x.nbytes for x in [*call.inputs, *outputs])]
        arena, *buffers = map(self.buffer, range(len(sizes)), sizes)
        self.call, self.outputs = call, buffers[len(call.inputs) :]
        self.function = self.library.bind(arena, buffers, call.extents)
        for buffer, array in zip(buffers, call.inputs, strict=False):
            self.library.upload(buffer, array)
        if self.poison:
            # NaN in every float type, so that what the last call left cannot pass for a result.
            for buffer in (arena, *self.outputs):
                self.library.upload(buffer, np.full(buffer.size, 0xFF, np.uint8))

    def run(self) -> None:
        self.function()

    def results(self) -> list[np.ndarray]:
        results: list[np.ndarray] = []
        buffers = iter(self.outputs)
        for like, room in zip_longest(self.call.outputs, self.call.rooms):
            elements = next(buffers)
            if room is not None:
                shape = self.library.download(next(buffers), np.empty(like.ndim, np.int64)).tolist()
                if shape != list(like.shape):
                    raise WrongResult(f"result {len(results)} has the shape {shape}, not {list(like.shape)}")
            results.append(self.library.download(elements, like))
        return results

    def arena_bytes(self, extents: Sequence[int], outputs: Sequence[np.ndarray]) -> int:
        """Also checks the sizes that the library gives its outputs."""
        if not extents:
            return self.library.fixed_arena_bytes()
        needed = [n for x in outputs for n in x.shape]
        size, *given = self.library.sizes(extents, len(needed))
        if given != needed:
            raise WrongResult(f"at the extents {extents}, the outputs have the sizes {given}, not {needed}")
        return size

    def buffer(self, position: int, size: int) -> Buffer:
        """Has no byte to spare, so that a sanitizer sees an access past its end. Equal sizes give the same address,
        which a replay of launches needs."""
        if (position, size) not in self.buffers:
            self.buffers[position, size] = self.library.allocate(size)
        return self.buffers[position, size]


class Torch(Engine):
    def __init__(self, packed: Packed, inputs: Sequence[np.ndarray], mode: str | None) -> None:
        import torch
        from programs.to_torch import to_torch

        torch.set_grad_enabled(False)
        torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        device = "cpu" if packed.simulated else "cuda"
        if mode == "reduce-overhead":
            # Otherwise PyTorch may do without CUDA graphs, and the time would have the wrong heading.
            torch._inductor.config.triton.cudagraph_or_error = not packed.simulated
        self.about = f"PyTorch {torch.__version__}"
        self.function = to_torch(*specs.parse(packed.spec), inputs, device, mode)
        self.synchronize = getattr(torch, device).synchronize
        self.outputs: list[Any] = []

    def run(self) -> None:
        self.outputs = self.function()
        self.synchronize()

    def results(self) -> list[np.ndarray]:
        return [tensor.cpu().numpy() for tensor in self.outputs]


class Jax(Engine):
    def __init__(self, packed: Packed, inputs: Sequence[np.ndarray]) -> None:
        import jax
        from programs.to_jax import to_jax

        jax.config.update("jax_default_matmul_precision", "highest")
        # By default JAX would fall back on the CPU.
        device = jax.devices("cpu" if packed.simulated else "gpu")[0]
        self.about = f"JAX {jax.__version__}"
        self.function, self.inputs = to_jax(specs.load(packed.spec)), jax.device_put(inputs, device)
        self.outputs: list[Any] = []

    def run(self) -> None:
        self.outputs = [array.block_until_ready() for array in self.function(*self.inputs)]

    def results(self) -> list[np.ndarray]:
        return [np.asarray(array) for array in self.outputs]


def check_call(engine: Engine, call: Call, tolerance: float, when: str) -> float:
    try:
        engine.run()
    except Unpredictable as failure:
        if call.failure and call.failure in str(failure):
            return 0.0
        raise WrongResult(f"{when}: a run-time check failed that should not: {failure}") from None
    if call.failure:
        raise WrongResult(f"{when}: no run-time check failed with '{call.failure}'")
    return compare_results(engine.results(), call, tolerance, when)


def time_calls(run: Callable[[], None], seconds: float, least: int) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < least or time.perf_counter() < deadline:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return times


def measure(engine: Engine, case: Case, rounds: int, timed: bool) -> Outcome:
    errors, seconds = [], None
    try:
        for turn in range(rounds):
            for n, call in enumerate(case.calls):
                engine.prepare(call, is_first=n == 0)
                errors.append(check_call(engine, call, case.tolerance, f"round {turn}, call {n}"))
        if timed:
            time_calls(engine.run, WARM_UP_SECONDS, 1)
            seconds = statistics.median(time_calls(engine.run, TIMING_SECONDS, LEAST_REPEATS))
            errors.append(compare_results(engine.results(), case.calls[-1], case.tolerance, "after timing"))
    except WrongResult as wrong:
        return Outcome(Verdict.WRONG, str(wrong), engine.about)
    return Outcome(Verdict.OK, about=engine.about, error=max(errors), seconds=seconds)


def run_engine(name: str, packed: Packed, timed: bool, sanitized: bool) -> Outcome:
    case = Case.load(packed.folder)
    first = case.calls[0]
    try:
        with ExitStack() as stack:
            engine: Engine
            if name == "exg":
                # To initcheck, poisoned memory would be initialized.
                engine = Exg(stack.enter_context(Library(packed.library)), packed, poison=not sanitized)
            elif name == "jax":
                engine = Jax(packed, first.inputs)
            else:
                engine = Torch(packed, first.inputs, TORCH_MODES[name])
            return measure(engine, case, 1 if sanitized else ROUNDS, timed)
    except ModuleNotFoundError as error:
        return Outcome(Verdict.MISSING, str(error))
    except DeviceError as error:
        return Outcome(Verdict.FAILED, str(error))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["exg", *PEERS])
    parser.add_argument("case", type=Path, help="a case's folder in a part")
    parser.add_argument("outcome", type=Path, help="the JSON file to write")
    parser.add_argument("--timed", action="store_true")
    parser.add_argument("--sanitized", action="store_true", help="make each call once, and poison nothing")
    args = parser.parse_args()
    outcome = run_engine(args.engine, Packed.load(args.case), args.timed, args.sanitized)
    args.outcome.write_text(json.dumps(asdict(outcome)))


if __name__ == "__main__":
    main()
