"""exg and its peers behind one interface: start on a workload, then time one round of calls after another."""

from __future__ import annotations

import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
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


def start_exg(workload: Workload, cpus: Sequence[int], settings: Mapping[str, Any]) -> Peer:
    import exg

    model = workload.model().path if workload.is_onnx else to_tosa(workload.program())
    inputs = workload.inputs()
    start = time.perf_counter()
    program = exg.compile(model, threads=len(cpus), shapes=[x.shape for x in inputs], **settings)
    seconds, report = time.perf_counter() - start, program.report
    if report["heap_allocations"]:
        raise Failure("failed", f"{report['heap_allocations']} heap allocations are left")
    facts = {"compile_seconds": report["compile_seconds"], "scratch_bytes": report["arena_bytes"]}
    return Peer(partial(program, *inputs), facts | ({"seconds_with_import": seconds} if workload.is_onnx else {}))


def _as_onnx(workload: Workload) -> Path | bytes:
    from programs.to_onnx import to_onnx

    return workload.model().path if workload.is_onnx else bytes(to_onnx(workload.program()).SerializeToString())


def start_onnxruntime(workload: Workload, cpus: Sequence[int]) -> Peer:
    import onnxruntime

    model = _as_onnx(workload)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(cpus)
    start = time.perf_counter()
    session = onnxruntime.InferenceSession(model, options)
    facts = {"compile_seconds": time.perf_counter() - start}
    feed = {i.name: x for i, x in zip(session.get_inputs(), workload.inputs(), strict=True)}
    return Peer(lambda: session.run(None, feed), facts)


def start_openvino(workload: Workload, cpus: Sequence[int]) -> Peer:
    """Held to f32, since it would otherwise compute in bf16 where the CPU has that."""
    # Without this package, OpenVINO sends no usage reports.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    core, model, inputs = openvino.Core(), _as_onnx(workload), workload.inputs()
    settings = {"INFERENCE_NUM_THREADS": len(cpus), "INFERENCE_PRECISION_HINT": "f32"}
    start = time.perf_counter()
    request = core.compile_model(core.read_model(model), "CPU", settings).create_infer_request()
    facts = {"compile_seconds": time.perf_counter() - start}
    return Peer(lambda: request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple(), facts)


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

    function = _onnx_to_jax(workload) if workload.is_onnx else to_jax(workload.program())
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


PEERS: dict[str, Callable[..., Peer]] = {
    "onnxruntime": start_onnxruntime,
    "openvino": start_openvino,
    "xla": start_xla,
    "iree": start_iree,
}
