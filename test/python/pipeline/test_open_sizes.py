"""What programs with open sizes promise: their memory, their reports and their refusals."""

import os
import re
import subprocess
import sys

import exg as api
import numpy as np
import pytest
from exg import ops
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

LENGTHS = REPOSITORY / "docs" / "examples" / "lengths.mlir"


def attention():
    builder = api.Builder()

    @builder.graph(api.tensor(("batch", 4, "length", 16), np.float32))
    def main(x):
        return ops.attention(x, x, x, causal=True)

    return builder.module()


def test_memory_for_attention_grows_with_the_length():
    program, arenas = api.compile(attention(), threads=1, poison=True), []
    for length in (1024, 4096):
        x = np.random.default_rng(0).standard_normal((1, 4, length, 16), np.float32)
        (y,) = program(x)
        weights = np.exp(x[0, 3] @ x[0, 3, -1] / 4)
        np.testing.assert_allclose(y[0, 3, -1], weights @ x[0, 3] / weights.sum(), atol=1e-4)
        arenas.append(program.report["arena_bytes"])
    assert arenas[1] <= 4 * arenas[0] < 4096**2


def test_a_planted_overlap_is_caught():
    """Each shelf of a real plan in turn is put on the floor."""
    planned, caught = transform(str(attention()), "--exg-to-plan"), 0
    supports = list(re.finditer(r" above\([^)]*\)", planned))
    for support in supports:
        faulty = planned[: support.start()] + planned[support.end() :]
        command = [TOOLS / "exg-opt", "--exg-verify-plan"]
        done = subprocess.run(
            command, input=faulty, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
        )
        caught += done.returncode == 1 and "at some sizes, the slot may overlap" in done.stderr
    assert caught == len(supports) > 0


def test_a_refused_call_leaves_the_program_usable():
    program = api.compile(LENGTHS, threads=1, bounds={"width": 3})
    with pytest.raises(ValueError, match="length = 2 must be rows = 3"):
        program(np.zeros(2), np.zeros((3, 1)))
    with pytest.raises(ValueError, match="width = 4 must be from 0 to 3"):
        program(np.zeros(2), np.zeros((2, 4)))
    assert program([0, 0], [[1], [3]])[0].tolist() == [2]


@pytest.mark.parametrize(("length", "width"), [(0, 3), (1, 1), (5, 0), (37, 70)])
def test_every_target_takes_each_size(backend, draw, length, width):
    scores, table = np.zeros(length, np.float32), draw.whole((length, width))
    backend.check(LENGTHS, [scores, table], [table.sum(0) / np.float32(max(length, 1))], atol=1e-5)


def test_the_report_states_its_sizes(cpu, tmp_path):
    report = cpu.run(LENGTHS, [np.zeros(1000, np.float32), np.zeros((1000, 2), np.float32)]).expect_valid().report
    assert report["arena_bytes"] >= 4000
    assert report["stated_sizes"] == {"length": 128, "rows": 2, "width": 128}
    assert any("?" in kernel["description"] and kernel["flops"] == 0 for kernel in report["kernels"])
    transform(LENGTHS.read_text(), f"--exg-to-plan=report={tmp_path}/page.html")
    assert "at length = 128, rows = 2, width = 128" in (tmp_path / "page.html").read_text()


def test_programs_share_one_pool_of_threads():
    script = f"""
import os, exg, numpy as np
programs, counts = [], []
for _ in range(4):
    programs.append(exg.compile({str(LENGTHS)!r}, threads=3))
    assert np.allclose(programs[-1](np.zeros(2000), np.ones((2000, 2000)))[0], 1, atol=1e-3)
    counts.append(len(os.listdir("/proc/self/task")))
assert counts[-1] - counts[0] < 2, counts
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=TIMEOUT_SECONDS)


@pytest.mark.parametrize("flags", [[], ["--shape=n:2,m:5"]], ids=["open", "fixed"])
@pytest.mark.parametrize("first", ["1", "%c1"])
def test_slices_that_keep_one_unit_dimension_and_drop_another(backend, draw, first, flags):
    part = f"tensor<{'1' if first == '1' else '?'}x?x?xf32>"
    program = f"""!Whole = tensor<1x?x?x3xf32>
    func.func @main(%x: !Whole {{exg.dims = ["", "n", "m", ""]}}) -> ({part}, !Whole) {{
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %n = tensor.dim %x, %c1 : !Whole
      %m = tensor.dim %x, %c2 : !Whole
      %part = tensor.extract_slice %x[0, 0, 0, %c1] [{first}, %n, %m, 1] [1, 1, 1, 1] : !Whole to {part}
      %twice = arith.addf %part, %part : {part}
      %y = tensor.insert_slice %twice into %x[0, 0, 0, %c2] [{first}, %n, %m, 1] [1, 1, 1, 1] : {part} into !Whole
      return %part, %y : {part}, !Whole
    }}"""
    x = draw.whole((1, 2, 5, 3))
    backend.check(program, [x], [x[..., 1], np.concatenate([x[..., :2], 2 * x[..., 1:2]], -1)], *flags)
