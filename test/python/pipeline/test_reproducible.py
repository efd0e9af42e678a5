"""The same input gives the same bytes on every run, wherever the process happens to put its objects."""

import random
import subprocess

import pytest
from memory_limit import Training
from programs.definitions import PROGRAMS
from programs.to_tosa import to_tosa
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

RUNS = 3
HAZARDS = ["cache_row_nested", "call_mixed_liveness", "concat_of_regions", "swap_nested"]
WORKLOADS = {
    "encoder": {"tokens": 7, "width": 15, "heads": 3, "layers": 2},
    "decode": {"steps": 5, "width": 7, "heads": 1, "layers": 1},
    "experts": {"tokens": 7, "width": 5},
}


def check_compilation(program, folder, options=""):
    codes = set()
    for report in folder / "report.json", folder / "report.html":
        reports = set()
        for _ in range(RUNS):
            codes.add(transform(program, f"--exg-to-llvm=report={report} {options}"))
            reports.add(report.read_bytes())
        assert len(reports) == 1, report.name
    assert len(codes) == 1


@pytest.mark.parametrize("name", HAZARDS)
def test_hazard(tmp_path, name):
    check_compilation((REPOSITORY / "test" / "python" / "memory" / "hazards" / f"{name}.mlir").read_text(), tmp_path)


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(tmp_path, name):
    check_compilation(to_tosa(PROGRAMS[name](**WORKLOADS[name])), tmp_path)


def test_recomputation(tmp_path):
    check_compilation(Training(layers=8, batch=256, width=16).program(), tmp_path, "memory-limit=110000")


@pytest.mark.parametrize("count", [200, 3000])
def test_packing(count):
    rng = random.Random(0)
    problem = "id,lower,upper,size\n"
    for k in range(count):
        lower = rng.randrange(count)
        problem += f"{k},{lower},{lower + rng.randint(1, 60)},{rng.randint(1, 1000)}\n"
    command = [TOOLS / "exg-pack", "--input=-", "--budget=20"]
    outputs = {subprocess.check_output(command, input=problem, text=True, timeout=TIMEOUT_SECONDS) for _ in range(RUNS)}
    assert len(outputs) == 1
