"""The planner as a drop-in: hazard programs go through stock MLIR, with exg-plan-memory as the only pass of exg."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
from fuzzer.routes import LOWERING, find_runner
from support.draw import Draw
from support.runner import TIMEOUT_SECONDS, TOOLS
from test_hazards import INPUTS, PROGRAMS, REFERENCES

RUNNER = find_runner()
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
ELEMENTS = {"float32": "f32", "int32": "i32", "bool": "i1"}
USUAL_OBSTACLES = "it is returned|it outlives an iteration of its loop"
# Where only the run tells who owns a buffer, stock's deallocation frees one of several, or stores their addresses.
FREED_AT_RUN_TIME = {
    "branch_input_or_fresh": "'memref.dealloc' .* frees either it or a buffer that stays there",
    "call_returns_arg_or_slice": "'memref.extract_aligned_pointer_as_index' .*",
    "call_mixed_liveness": "'memref.extract_aligned_pointer_as_index' .*",
    "loop_swap": "'memref.extract_aligned_pointer_as_index' .*",
}


def execute(*command, text):
    # glibc then fills what malloc returns with garbage.
    environment = os.environ | {"MALLOC_PERTURB_": "165"}
    done = subprocess.run(
        command, input=text.encode(), capture_output=True, env=environment, timeout=TIMEOUT_SECONDS, check=False
    )
    assert done.returncode == 0, f"{command}\n{done.stderr.decode()[:4000]}"
    return done


def stock(text, *flags):
    return execute(RUNNER.with_name("mlir-opt"), *flags, text=text).stdout.decode()


def bufferize(name):
    options = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    options += " allow-return-allocs-from-loops" * (name in NEED_ALLOCS_FROM_LOOPS)
    program = stock(PROGRAMS[name], FROM_TOSA) if name.startswith("tosa") else PROGRAMS[name]
    return stock(program, f"--one-shot-bufferize={options}")


def buffer_type(x):
    return f"memref<{''.join(f'{n}x' for n in x.shape)}{ELEMENTS[x.dtype.name]}>"


def with_caller(module, inputs, like):
    """Adds @caller, which calls @main and writes the bytes of its results to the standard output."""
    top, body = ["func.func private @write(i32, i64, i64) -> i64"], ["%stdout = arith.constant 1 : i32"]
    for k, x in enumerate(inputs):
        data = json.dumps(x.tolist()) if x.dtype == bool else f'"0x{x.tobytes().hex()}"' * (x.size > 0)
        top.append(f'memref.global "private" @input{k} : {buffer_type(x)} = dense<{data}>')
        body.append(f"%in{k} = memref.get_global @input{k} : {buffer_type(x)}")
    operands = ", ".join(f"%in{k}" for k in range(len(inputs)))
    signature = f"({', '.join(map(buffer_type, inputs))}) -> ({', '.join(map(buffer_type, like))})"
    body.append(f"%out:{len(like)} = func.call @main({operands}) : {signature}")
    for k, x in enumerate(like):
        body += [
            f"%start{k} = memref.extract_aligned_pointer_as_index %out#{k} : {buffer_type(x)} -> index",
            f"%address{k} = arith.index_cast %start{k} : index to i64",
            f"%size{k} = arith.constant {x.nbytes} : i64",
            f"func.call @write(%stdout, %address{k}, %size{k}) : (i32, i64, i64) -> i64",
        ]
    return "\n".join([module.rstrip().removesuffix("}"), *top, "func.func @caller() {", *body, "return", "}", "}"])


def check_results(module, name, seed):
    reference, draw = REFERENCES[name], Draw(seed)
    inputs = [make(seed, draw) for make in INPUTS[reference]]
    wanted = [np.asarray(x, np.float32 if x.dtype.kind == "f" else x.dtype) for x in reference(*inputs)]
    lowered = stock(with_caller(module, inputs, wanted), *LOWERING)
    library = f"--shared-libs={RUNNER.parents[1] / 'lib' / 'libmlir_c_runner_utils.so'}"
    written = execute(RUNNER, "-e=caller", "--entry-point-result=void", library, text=lowered).stdout
    for x in wanted:
        np.testing.assert_array_equal(np.frombuffer(written[: x.nbytes], x.dtype).reshape(x.shape), x)
        written = written[x.nbytes :]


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
