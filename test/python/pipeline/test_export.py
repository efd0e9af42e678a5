"""Leaving exg after a phase: what exg-export leaves has no op of exg, and runs right."""

import numpy as np
import pytest
from memory.test_hazards import CALLS, INPUTS, PROGRAMS, REFERENCES
from support.draw import Draw
from support.runner import transform
from support.stock import RUNNER, check_main

pytestmark = pytest.mark.skipif(not RUNNER, reason="mlir-runner is not on PATH")

NAMES = [
    "call_returns_value_twice",
    "loop_swap",
    "stencil_branch",
    "swap_call",
    "swap_while",
    "tosa_variable_delay",
    "tosa_while_if_captured",
    "variable_in_callee",
    "while_forward_twice",
]
FUSE = ["--exg-import", "--exg-expand-sequences", "--exg-simplify", "--exg-fuse"]
PHASES = {"import": ["--exg-import"], "fuse": FUSE, "bufferize": [*FUSE, "--exg-bufferize"], "plan": ["--exg-to-plan"]}

EARLY_EXIT = """
exg.graph @main(%x: tensor<4xf32>, %limit: tensor<f32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  %most = tensor.extract %limit[] : tensor<f32>
  %r = exg.for %i = %c1 to %c12 step %c3 carry (%a = %x) : tensor<4xf32> {
    %twice = exg.elementwise add %a, %a : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
    %second = tensor.extract %twice[%c1] : tensor<4xf32>
    %more = arith.cmpf olt, %second, %most : f32
    exg.condition(%more) %twice : tensor<4xf32>
  }
  exg.return %r : tensor<4xf32>
}"""


def check_export(program, phase, inputs, wanted):
    exported = transform(program, *PHASES[phase], "--exg-export", "--canonicalize")
    assert not [line for line in exported.splitlines() if "exg." in line]
    has_buffers = phase in ("bufferize", "plan")
    if not has_buffers:
        # Stock bufferization is wrong on some of these programs.
        exported = transform(exported, "--exg-bufferize")
    check_main(exported, inputs, wanted, CALLS, takes_outputs=has_buffers)


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize("name", NAMES)
def test_hazard(name, phase):
    reference, seed = REFERENCES[name], 3
    draw = Draw(seed)
    inputs = [make(seed, draw) for make in INPUTS[reference]]
    wanted = [np.asarray(x, np.float32 if x.dtype.kind == "f" else x.dtype) for x in reference(*inputs)]
    check_export(PROGRAMS[name], phase, inputs, wanted)


@pytest.mark.parametrize("phase", PHASES)
@pytest.mark.parametrize(("limit", "factor"), [(3, 4), (100, 16)])
def test_early_exit(phase, limit, factor):
    x = np.arange(4, dtype=np.float32)
    check_export(EARLY_EXIT, phase, [x, np.array(limit, np.float32)], [x * factor])
