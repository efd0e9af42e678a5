"""Compiles workloads with IREE, and keeps the modules, as that is slow."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from harness.processes import Failure

from .workloads import Workload

STACK_BYTES = 1 << 18  # with the default of 32 KiB, IREE refuses MiniLM
FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    f"--iree-llvmcpu-stack-allocation-limit={STACK_BYTES}",
)
# IREE's guide for CPUs recommends data tiling. It gives wrong results at some sizes, which get another chance.
VARIANTS = {"data tiling": ("--iree-opt-data-tiling",), "no data tiling": ()}


@dataclass(frozen=True)
class Module:
    path: Path
    compile_seconds: float  # with the import, if the source is ONNX
    form: str


def _sources(workload: Workload) -> Iterator[tuple[str, bytes]]:
    if workload.is_onnx:
        from .static_onnx import load_static

        model = workload.model()
        proto = load_static(model.path, model.shapes)
    else:
        from programs.to_jax import to_jax
        from programs.to_onnx import to_onnx

        program = workload.program()
        yield "StableHLO", to_jax(program).lower(*program.inputs).as_text().encode()
        proto = to_onnx(program)
        proto.graph.name = "main"
    yield "ONNX", proto.SerializeToString()


def _run(module: str, arguments: Sequence[str | Path], time_limit: float) -> None:
    command = [sys.executable, "-m", f"iree.compiler.tools.{module}", *arguments]
    # The script starts the compiler as its child, which must not outlive the limit.
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace", start_new_session=True) as tool:
        try:
            errors = tool.communicate(timeout=time_limit)[1]
        except subprocess.TimeoutExpired:
            raise Failure("timed out", f"not compiled in {time_limit} s") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(tool.pid, signal.SIGKILL)
    if tool.returncode:
        first = re.search(r"error: .{0,300}", errors)
        raise Failure("refused", first[0] if first else errors[-300:])


def _compile(form: str, source: bytes, flags: Sequence[str], output: Path, time_limit: float) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        mlir, onnx = Path(scratch, "model.mlir"), Path(scratch, "model.onnx")
        (onnx if form == "ONNX" else mlir).write_bytes(source)
        start = time.perf_counter()
        if form == "ONNX":
            _run("import_onnx", [onnx, "-o", mlir], time_limit)
        _run("scripts.iree_compile", [mlir, *flags, "-o", output], time_limit)
        return time.perf_counter() - start


def compile_module(workload: Workload, cache: Path, time_limit: float, check: Callable[[Module], None]) -> Module:
    """Returns the first form that compiles, and for which `check` raises no Failure. Refusals are cached too."""
    cache.mkdir(parents=True, exist_ok=True)
    host = re.findall(r"^(?:model name|flags|Features)\s*:.*", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[:2]
    failures = []
    for form, source in _sources(workload):
        content = hashlib.sha256(source).hexdigest()
        for variant, extra in VARIANTS.items():
            flags = [*FLAGS, *extra]
            key = hashlib.sha256(repr((content, flags, version("iree-base-compiler"), host)).encode()).hexdigest()
            path, record_path = cache / f"{key}.vmfb", cache / f"{key}.json"
            record = json.loads(record_path.read_text()) if record_path.exists() else {}
            if not ("seconds" in record and path.exists()) and record.get("time_limit") != time_limit:
                try:
                    record = {"seconds": _compile(form, source, flags, path, time_limit)}
                except Failure as failure:
                    record = {"failure": failure.args, "time_limit": time_limit}
                record_path.write_text(json.dumps(record))
            try:
                if "failure" in record:
                    raise Failure(*record["failure"])
                module = Module(path, record["seconds"], f"{form}, {variant}")
                check(module)
                return module
            except Failure as failure:
                failures.append(failure)
    raise failures[0]
