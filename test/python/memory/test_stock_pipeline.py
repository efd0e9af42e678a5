"""The planner as a drop-in: hazard programs go through stock MLIR, with exg-plan-memory as the only pass of exg."""

import json
import re

import numpy as np
import pytest
from memory.test_hazards import INPUTS, PROGRAMS, REFERENCES
from support.draw import Draw
from support.runner import TOOLS
from support.stock import RUNNER, check_main, execute, stock

pytestmark = pytest.mark.skipif(not RUNNER, reason="mlir-runner is not on PATH")

# Of the first twenty hazards, stock miscompiles while_forward_twice, call_returns_value_twice and tosa_variable_delay,
# and refuses tosa_while_if_captured.
ACCEPTED = [
    "loop_same_init_twice",
    "loop_init_live_after",
    "loop_zero_trip",
    "loop_stencil_pingpong",
    "branch_input_or_fresh",
    "call_returns_arg_or_slice",
    "call_mixed_liveness",
    "slice_disjoint_halves",
    "cache_row_nested",
    "main_returns_arg_and_const",
    "zero_sized",
    "tosa_concat_wide",
]
NEED_ALLOCS_FROM_LOOPS = ["loop_swap", "loop_shared_empty", "transpose_in_place", "read_old_after_update"]

FROM_TOSA = "--pass-pipeline=builtin.module(func.func(tosa-to-linalg,tosa-to-tensor))"
DEALLOCATION = ["--buffer-deallocation-pipeline", "--convert-bufferization-to-memref"]
BEFORE_PLANNING = {
    "scf": [],
    "scf-freed": DEALLOCATION,
    "cf": ["--convert-scf-to-cf"],
    "cf-freed": [*DEALLOCATION, "--convert-scf-to-cf"],
}
USUAL_OBSTACLES = "it is returned"
# Where only the run tells who owns a buffer, stock's deallocation frees one of several, or stores their addresses.
FREED_AT_RUN_TIME = {
    "branch_input_or_fresh": "'memref.dealloc' .* frees either it or a buffer that stays there",
    "call_returns_arg_or_slice": "'memref.extract_aligned_pointer_as_index' .*",
    "call_mixed_liveness": "'memref.extract_aligned_pointer_as_index' .*",
    "loop_swap": "'memref.extract_aligned_pointer_as_index' .*",
}


def bufferize(name):
    options = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    options += " allow-return-allocs-from-loops" * (name in NEED_ALLOCS_FROM_LOOPS)
    program = stock(PROGRAMS[name], FROM_TOSA) if name.startswith("tosa") else PROGRAMS[name]
    return stock(program, f"--one-shot-bufferize={options}")


def check_results(module, name, seed):
    reference, draw = REFERENCES[name], Draw(seed)
    inputs = [make(seed, draw) for make in INPUTS[reference]]
    wanted = [np.asarray(x, np.float32 if x.dtype.kind == "f" else x.dtype) for x in reference(*inputs)]
    check_main(module, inputs, wanted)


@pytest.mark.parametrize("form", BEFORE_PLANNING)
@pytest.mark.parametrize("name", ACCEPTED + NEED_ALLOCS_FROM_LOOPS)
def test_planned_after_stock_bufferization(tmp_path, name, form):
    buffers, report = stock(bufferize(name), *BEFORE_PLANNING[form]), tmp_path / "report.json"
    (tmp_path / "buffers.mlir").write_text(buffers)
    done = execute(TOOLS / "exg-opt", f"--exg-plan-memory=report={report}", text=buffers)
    planned = done.stdout.decode()
    assert "exg." not in planned
    for seed in (0, 3):  # No trips and one arm, then three trips and the other.
        check_results(planned, name, seed)

    # Only arenas hold bytes.
    on_heap = [line for line in planned.splitlines() if "memref.alloc(" in line and "xi8>" not in line]
    obstacles = re.findall(r"remark: this allocation stays on the heap: (.*)", done.stderr.decode())
    assert len(on_heap) == len(obstacles) == json.loads(report.read_text())["heap_allocations"]
    allowed = USUAL_OBSTACLES
    if form.endswith("freed") and name in FREED_AT_RUN_TIME:
        allowed += f"|{FREED_AT_RUN_TIME[name]}"
    assert [obstacle for obstacle in obstacles if not re.fullmatch(allowed, obstacle)] == []
