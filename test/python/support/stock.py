"""Runs a bufferized @main through stock mlir-opt and mlir-runner."""

import json
import os
import subprocess

import numpy as np
from fuzzer.routes import LOWERING, find_runner

from support.runner import TIMEOUT_SECONDS

RUNNER = find_runner()
ELEMENTS = {"float32": "f32", "int32": "i32", "bool": "i1"}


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


def buffer_type(x):
    return f"memref<{''.join(f'{n}x' for n in x.shape)}{ELEMENTS[x.dtype.name]}>"


def with_caller(module, inputs, like, calls, takes_outputs):
    """Adds @caller, which calls @main and writes the bytes of its results to the standard output."""
    top, body = ["func.func private @write(i32, i64, i64) -> i64"], ["%stdout = arith.constant 1 : i32"]
    for k, x in enumerate(inputs):
        data = json.dumps(x.tolist()) if x.dtype == bool else f'"0x{x.tobytes().hex()}"' * (x.size > 0)
        top.append(f'memref.global "private" @input{k} : {buffer_type(x)} = dense<{data}>')
        body.append(f"%in{k} = memref.get_global @input{k} : {buffer_type(x)}")
    operands, outputs = [f"%in{k}" for k in range(len(inputs))], [f"%out{k}" for k in range(len(like))]
    input_types, output_types = list(map(buffer_type, inputs)), list(map(buffer_type, like))
    if takes_outputs:
        body += [f"{name} = memref.alloc() : {type}" for name, type in zip(outputs, output_types, strict=True)]
        call = f"func.call @main({', '.join(operands + outputs)}) : ({', '.join(input_types + output_types)}) -> ()"
        body += [call] * calls
    else:
        call = f"func.call @main({', '.join(operands)}) : ({', '.join(input_types)}) -> ({', '.join(output_types)})"
        body += [call] * (calls - 1) + [f"{', '.join(outputs)} = {call}"]
    for k, x in enumerate(like):
        body += [
            f"%start{k} = memref.extract_aligned_pointer_as_index %out{k} : {buffer_type(x)} -> index",
            f"%address{k} = arith.index_cast %start{k} : index to i64",
            f"%size{k} = arith.constant {x.nbytes} : i64",
            f"func.call @write(%stdout, %address{k}, %size{k}) : (i32, i64, i64) -> i64",
        ]
    caller = "\n".join([*top, "func.func @caller() {", *body, "return", "}"])
    head, _, tail = module.rpartition("\n}\n")
    return f"{head}\n{caller}\n}}\n{tail}"


def check_main(module, inputs, wanted, calls=1, takes_outputs=False):
    """The last of the calls gives `wanted`, as results or in its last arguments."""
    lowered = stock(with_caller(module, inputs, wanted, calls, takes_outputs), *LOWERING)
    library = f"--shared-libs={RUNNER.parents[1] / 'lib' / 'libmlir_c_runner_utils.so'}"
    written = execute(RUNNER, "-e=caller", "--entry-point-result=void", library, text=lowered).stdout
    for x in wanted:
        np.testing.assert_array_equal(np.frombuffer(written[: x.nbytes], x.dtype).reshape(x.shape), x)
        written = written[x.nbytes :]
