"""exg and its peers behind one interface: start on a workload, then time one round of calls after another."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from harness.processes import Failure, Worker
from programs.specs import TOLERANCE
from programs.to_tosa import to_tosa

from .iree_modules import STACK_BYTES, Module, compile_module
from .workloads import Workload, agree

LEAST_CALLS = 5


@dataclass(frozen=True)
class Budget:
    """The length of a round."""

    seconds: float
    most_calls: int

    def calls(self, seconds_each: float) -> int:
        return min(self.most_calls, max(LEAST_CALLS, int(self.seconds / seconds_each)))


@dataclass(frozen=True)
class Round:
    seconds: float  # the median
    calls: int
    results: list[np.ndarray]
    facts: dict[str, Any]  # compile_seconds, and what else the engine tells


def check_results(results: list[np.ndarray], wanted: list[np.ndarray]) -> None:
    if not agree(results, wanted):
        raise Failure("wrong result", f"the error's relative norm is over {TOLERANCE}")


@dataclass
class Peer:
    run: Callable[[], Sequence[Any]]
    facts: dict[str, Any] = field(default_factory=dict)

    def results(self) -> list[np.ndarray]:
        return [np.asarray(r).copy() for r in self.run()]

    def round(self, budget: Budget) -> Round:
        results = self.results()  # untimed, as the caches are cold
        times: list[float] = []
        spent = 0.0
        while not times or len(times) < budget.calls(spent / len(times)):
            start = time.perf_counter()
            self.run()
            times.append(time.perf_counter() - start)
            spent += times[-1]
        return Round(statistics.median(times), len(times), results, self.facts)


def start_onnxruntime(workload: Workload, cpus: Sequence[int]) -> Peer:
    import onnxruntime
    from programs.to_onnx import to_onnx

    model = workload.model().path if workload.is_pretrained else to_onnx(workload.program()).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(cpus)
    start = time.perf_counter()
    session = onnxruntime.InferenceSession(model, options)
    facts = {"compile_seconds": time.perf_counter() - start}
    feed = {i.name: x for i, x in zip(session.get_inputs(), workload.inputs(), strict=True)}
    return Peer(lambda: session.run(None, feed), facts)


def _onnx_to_jax(workload: Workload) -> Any:
    import jax

    from .static_onnx import load_static

    model = workload.model()
    warnings.filterwarnings("ignore", "Explicitly requested dtype int64")  # tokens fit JAX's int32
    try:
        import jaxonnxruntime.onnx_ops  # noqa: F401 (registers the operators)
        from jaxonnxruntime.call_onnx import call_onnx_model

        function, weights = call_onnx_model(load_static(model.path, model.shapes), model.inputs)
    except (ImportError, NotImplementedError) as error:
        raise Failure("not run", f"XLA reads ONNX only through jaxonnxruntime: {error}") from None
    return jax.jit(lambda *inputs: function(weights, dict(zip(model.inputs, inputs, strict=True))))


def start_xla(workload: Workload, cpus: Sequence[int]) -> Peer:
    """XLA takes its number of threads from the affinity of the process."""
    import jax
    from programs.to_jax import to_jax

    function = _onnx_to_jax(workload) if workload.is_pretrained else to_jax(workload.program())
    inputs = jax.device_put(workload.inputs())
    lowered = function.lower(*inputs)
    start = time.perf_counter()
    compiled = lowered.compile()
    facts = {"compile_seconds": time.perf_counter() - start}
    facts["scratch_bytes"] = compiled.memory_analysis().temp_size_in_bytes
    return Peer(lambda: jax.block_until_ready(compiled(*inputs)), facts)


def start_iree(workload: Workload, cpus: Sequence[int], module: Module) -> Peer:
    import iree.runtime as runtime

    runtime.flags.parse_flags(f"--task_topology_cpu_ids={','.join(map(str, cpus))}")
    runtime.flags.parse_flags(f"--task_worker_stack_size={2 * STACK_BYTES}")
    driver = "local-sync" if len(cpus) == 1 else "local-task"
    # With the default allocator, each call faults in its buffers again, which can take most of its time.
    config = runtime.Config(device=runtime.get_driver(driver).create_device_by_uri(driver, allocators=["caching"]))
    main = runtime.load_vm_module(runtime.VmModule.mmap(config.vm_instance, str(module.path)), config).main
    inputs = [runtime.asdevicearray(config.device, x) for x in workload.inputs()]

    def run() -> Sequence[Any]:
        results = main(*inputs)
        return results if isinstance(results, tuple) else [results]

    return Peer(run, {"compile_seconds": module.compile_seconds, "form": module.form})


def choose_iree_module(workload: Workload, wanted: list[np.ndarray], cache: Path, time_limit: float) -> Module:
    def check(module: Module) -> None:
        with closing(Worker(time_limit)) as worker:
            worker.hold(start_iree, workload, [min(os.sched_getaffinity(0))], module)
            check_results(worker.call(Peer.results), wanted)

    return compile_module(workload, cache, time_limit, check)


PEERS: dict[str, Callable[..., Peer]] = {"onnxruntime": start_onnxruntime, "xla": start_xla, "iree": start_iree}


class Exg:
    """Each round is a run of exg-run, which compiles again. An ONNX model is imported once."""

    def __init__(self, tool: Sequence[str], workload: Workload, folder: Path) -> None:
        self.folder = folder
        self.import_seconds: float | None = None
        self.seconds_each: float | None = None
        inputs = []
        for k, value in enumerate(workload.inputs()):
            np.save(folder / f"in{k}.npy", value)
            inputs.append(f"--input={folder}/in{k}.npy")
        if workload.is_pretrained:
            model = folder / "model.mlirbc"
            importer = [os.environ.get("EXG_PYTHON", sys.executable), "-m", "exg.onnx", str(workload.model().path)]
            paths = [os.environ.get("PYTHONPATH"), str(Path(__file__).resolve().parents[3] / "python")]
            python_path = os.pathsep.join(filter(None, paths))
            self.import_seconds = self._execute([*importer, *inputs, "-o", str(model)], PYTHONPATH=python_path)
        else:
            model = folder / "model.mlir"
            model.write_text(to_tosa(workload.program()))
        self.command = [*tool, str(model), *inputs, f"--output-dir={folder}", f"--report={folder}/report.json"]

    def round(self, budget: Budget, threads: int) -> Round:
        if self.seconds_each is None:
            self.seconds_each = self._run(1, threads).seconds
        measured = self._run(budget.calls(self.seconds_each), threads)
        self.seconds_each = measured.seconds
        return measured

    def _execute(self, command: Sequence[str], **environment: str) -> float:
        start = time.perf_counter()
        if status := subprocess.run(command, stdout=subprocess.DEVNULL, env=os.environ | environment).returncode:
            raise Failure("failed", f"{command[0]} ended with status {status}")
        return time.perf_counter() - start

    def _run(self, calls: int, threads: int) -> Round:
        # The first call is left out, as for the peers.
        wall = self._execute([*self.command, f"--threads={threads}", f"--repeat={calls + 1}"])
        report = json.loads((self.folder / "report.json").read_text())
        if report["heap_allocations"]:
            raise Failure("failed", f"{report['heap_allocations']} heap allocations are left")
        results = [np.load(path) for path in sorted(self.folder.glob("[0-9]*.npy"), key=lambda p: int(p.stem))]
        facts = {"compile_seconds": report["compile_seconds"], "scratch_bytes": report["arena_bytes"]}
        if self.import_seconds is not None:
            facts["seconds_with_import"] = self.import_seconds + wall - sum(report["run_seconds"])
        return Round(statistics.median(report["run_seconds"][1:]), calls, results, facts)
