"""--memory-limit recomputes tensors until the arena fits."""

import re
import subprocess
import sys

import pytest
from memory_limit import Training, are_close, find_gradients
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

TRAINING = Training(layers=8, batch=256, width=16)
INPUTS = TRAINING.draw_inputs()
TYPES = TRAINING.result_types()


def in_loop():
    """Sums the gradients of two steps. The input changes between them, so that no op can leave the loop."""
    layers = range(TRAINING.layers)
    carries = ", ".join(f"%sum{k} = %zero" for k in layers)
    sums = "\n".join(f"%new{k} = arith.addf %sum{k}, %g{k} : !W" for k in layers)
    return f"""{TRAINING.types()}
exg.graph @main{TRAINING.signature().replace("%x0", "%input")} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant dense<0.0> : !W
  %last, {TRAINING.names("r")} = exg.for %i = %c0 to %c2 step %c1 carry (%x0 = %input, {carries}) : !X, {TYPES} {{
    {TRAINING.step()}
    {sums}
    %next = arith.addf %x0, %x0 : !X
    exg.yield %next, {TRAINING.names("new")} : !X, {TYPES}
  }}
  exg.return {TRAINING.names("r")} : {TYPES}
}}"""


def in_callee():
    return f"""{TRAINING.types()}
{TRAINING.graph("private @step", "attributes {no_inline}")}
exg.graph @main{TRAINING.signature()} {{
  {TRAINING.names("g")} = exg.call @step(%x0, {TRAINING.names("w")}) : (!X, {TYPES}) -> ({TYPES})
  exg.return {TRAINING.names("g")} : {TYPES}
}}"""


GRADIENTS = find_gradients(INPUTS)
SUMS = [a + b for a, b in zip(GRADIENTS, find_gradients([2 * INPUTS[0], *INPUTS[1:]]), strict=True)]
PLACES = {"entry": (TRAINING.program(), GRADIENTS), "loop": (in_loop(), SUMS), "callee": (in_callee(), GRADIENTS)}


@pytest.mark.parametrize("place", PLACES)
def test_fits_a_quarter_less(exg, place, request):
    program, expected = PLACES[place]
    free = exg.run(program, INPUTS).expect_valid()
    assert are_close(free.results, expected), str(free)
    limit = free.report["arena_bytes"] * 3 // 4
    # A limit first gives up packing weights, which reorders sums. Recomputation itself changes no bit.
    unpacked = exg.run(program, INPUTS, "--scratch-budget=0").expect_valid()
    assert are_close(unpacked.results, expected), str(unpacked)
    # On a GPU, the order of a sum also depends on the size of its kernel, which a stream changes.
    slack = 0 if request.config.getoption("--target") == "cpu" else 1e-4
    limited = exg.check(program, INPUTS, unpacked.results, f"--memory-limit={limit}", "--poison", atol=slack)

    assert limited.report["arena_bytes"] <= limit < unpacked.report["arena_bytes"]


@pytest.mark.parametrize("place", PLACES)
def test_impossible_limit_names_the_peak_and_its_tensors(exg, place):
    outcome = exg.run(PLACES[place][0], INPUTS, "--memory-limit=1000")
    outcome.expect_error("but the memory limit is 1000")
    assert re.search(r"model.mlir:\d+:\d+: error: the arena needs \d+ .* \d+ bytes are live here", outcome.stderr)
    assert re.search(r"note: 16384 bytes of '?memref<256x16xf32>", outcome.stderr), str(outcome)


@pytest.mark.parametrize("place", PLACES)
def test_limit_that_holds_changes_nothing(place):
    program = PLACES[place][0]
    free = transform(program, "--exg-to-plan")
    arena = max(map(int, re.findall(r"!exg.arena<(\d+)>", free)))
    assert transform(program, f"--exg-to-plan=memory-limit={arena}") == free


def test_benchmark_runs():
    script = REPOSITORY / "tools" / "bench" / "memory_limit.py"
    sizes = ["--layers=8", "--batch=256", "--width=16", "--limits=75", "--repeat=1"]
    command = [sys.executable, script, f"--exg-run={TOOLS / 'exg-run'}", *sizes]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| 75% |" in done.stdout
