"""The benchmark programs, at small and awkward sizes."""

import re

import numpy as np
import pytest
from programs.definitions import PROGRAMS
from programs.to_tosa import to_tosa
from support.numpy_graph import evaluate
from support.runner import transform

TOLERANCE = 1e-4  # of the largest expected value
MATMUL = re.compile(r"= \w+\.\w*matmul\b")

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


def check_workload(runner, text, program, *flags):
    expected = evaluate(program)
    atol = TOLERANCE * max(np.abs(result).max() for result in expected)
    runner.check(text, program.inputs, expected, *flags, atol=atol)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("name", "sizes"), CASES)
def test_workload(exg, name, sizes, threads):
    program = PROGRAMS[name](**sizes)
    check_workload(exg, to_tosa(program), program, f"--threads={threads}", "--repeat=2")


@pytest.mark.parametrize("name", PROGRAMS)
def test_workload_interpreted(interp, name):
    program = PROGRAMS[name](**SIZES[name][0])
    check_workload(interp, to_tosa(program), program)


def test_outlining_finds_the_encoder_layer_again(backend):
    program = PROGRAMS["encoder"](tokens=7, width=15, heads=3, layers=6)
    inlined = transform(to_tosa(program), "--exg-import", "--exg-inline=max-growth=100000")
    assert "exg.call" not in inlined
    assert len(MATMUL.findall(inlined)) == 6 * 8

    outlined = transform(inlined, "--exg-outline")
    callees = re.findall(r"exg\.call (@\w+)", outlined)
    assert callees == callees[:1] * 6
    (layer,) = (graph for graph in outlined.split("exg.graph ") if graph.startswith(f"private {callees[0]}("))
    assert len(MATMUL.findall(layer)) == len(MATMUL.findall(outlined)) == 8
    check_workload(backend, inlined, program)
    check_workload(backend, outlined, program)
