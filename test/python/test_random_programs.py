"""Random programs that are hard on bufferization, fusion and memory planning.

EXG_RANDOM_SEEDS=5000 runs more of them. A seed always gives the same program.
"""

import os

import pytest
from support.random_program import RandomProgram

SEEDS = int(os.environ.get("EXG_RANDOM_SEEDS", "150"))
INTERPRETED_SEEDS = SEEDS * 4 // 15
CALLS = 2  # The second call meets the variables, and the arena, as the first left them.
FLAGS = ["--threads=1", "--threads=2", "--threads=3", "--scratch-budget=0"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_program(exg, seed):
    program = RandomProgram(seed)
    exg.check(program.text, program.inputs, program.evaluate(CALLS), f"--repeat={CALLS}", FLAGS[seed % len(FLAGS)])


@pytest.mark.parametrize("seed", range(INTERPRETED_SEEDS))
def test_random_program_interpreted(interp, seed):
    program = RandomProgram(seed)
    interp.check(program.text, program.inputs, program.evaluate(CALLS), f"--repeat={CALLS}")
