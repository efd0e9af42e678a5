"""A quick run of tools/fuzz/chains.py, and tests that it finds what it looks for."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from fuzzer.routes import Failed
from support.runner import REPOSITORY, TIMEOUT_SECONDS
from windows import trial
from windows.chain import Frame, Step, build, draw_chain
from windows.layers import ENDINGS, LAYERS, conv

SEEDS_PER_TEST = 6
# Its middle tensor can become a ring.
TWO_WINDOWS = replace(
    draw_chain(0),
    shape=(1, 24, 8, 4),
    dtype=np.dtype(np.float32),
    channels_first=False,
    steps=(Step(conv, 1), Step(conv, 2)),
    frame=Frame.INPUT,
    target="cpu",
)


@pytest.mark.parametrize("first", range(0, 4 * SEEDS_PER_TEST, SEEDS_PER_TEST))
def test_random_chains(first):
    arenas = [trial.Trial(draw_chain(seed)).check() for seed in range(first, first + SEEDS_PER_TEST)]
    assert sum(each.smallest < each.unlimited for each in arenas) >= SEEDS_PER_TEST / 2


def test_everything_occurs_and_builds():
    chains = [draw_chain(seed) for seed in range(100)]
    assert {step.layer for chain in chains for step in chain.steps} == {*LAYERS, *ENDINGS}
    assert {chain.frame for chain in chains} == set(Frame)
    assert {len(chain.shape) for chain in chains} == {3, 4, 5}
    for chain in chains:
        build(chain)[0].verify()


@pytest.mark.parametrize(("factor", "symptom"), [(1 + 2**-22, "a limit changes bits"), (1.1, "gives wrong values")])
def test_a_fault_is_found(monkeypatch, factor, symptom):
    # The third run is the first under a limit.
    run, factors = trial.run, iter([1, 1, factor])

    def spoil(*arguments):
        scale = next(factors, 1)
        return [x * scale for x in run(*arguments)]

    monkeypatch.setattr(trial, "run", spoil)
    with pytest.raises(Failed, match=symptom):
        trial.Trial(TWO_WINDOWS).check()


def test_the_command_resumes(tmp_path):
    record = tmp_path / "passed"
    record.write_text("1\n")
    command = [sys.executable, REPOSITORY / "tools/fuzz/chains.py", "--seeds=1:3", f"--resume={record}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert "1 chains, 0 failed" in done.stdout, done.stdout + done.stderr
    assert record.read_text() == "1\n2\n"
