"""The benchmark programs, at small and awkward sizes."""

import numpy as np
import pytest
from programs import PROGRAMS
from support.numpy_graph import evaluate
from to_tosa import to_tosa

TOLERANCE = 1e-4  # of the largest expected value

SIZES = {
    "mlp": [{"batch": 1, "width": 7}, {"batch": 17, "width": 100}],
    "resnet": [{"side": 33, "base": 3}, {"side": 71, "base": 8}],
    "encoder": [
        {"tokens": 7, "width": 15, "heads": 3, "layers": 2},
        {"tokens": 50, "width": 96, "heads": 4, "layers": 3},
    ],
    "lstm": [{"steps": 1, "width": 7}, {"steps": 33, "width": 40}],
    "decode": [
        {"steps": 5, "width": 7, "heads": 1, "layers": 1},
        {"steps": 17, "width": 36, "heads": 3, "layers": 2},
    ],
    "experts": [{"tokens": 7, "width": 5}, {"tokens": 100, "width": 33}],
    "solver": [{"size": 7}, {"size": 100}],
    "wave": [{"side": 7, "steps": 4}, {"side": 333, "steps": 7}],
    "oscillator": [{"size": 1, "steps": 17}, {"size": 17, "steps": 1000}],
}
CASES = [
    pytest.param(name, sizes, id="-".join([name, *map(str, sizes.values())]))
    for name in PROGRAMS
    for sizes in SIZES[name]
]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("name", "sizes"), CASES)
def test_workload(exg, name, sizes, threads):
    program = PROGRAMS[name](**sizes)
    expected = evaluate(program)
    atol = TOLERANCE * max(np.abs(result).max() for result in expected)
    exg.check(to_tosa(program), program.inputs, expected, f"--threads={threads}", "--repeat=2", atol=atol)
