"""The benchmarks of compile time still run."""

import re
import subprocess
import sys

import tiers
from compile_time.growth import COLUMNS, create_parser
from compile_time.long_programs import FAMILIES
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS


def test_the_default_tool_is_the_one_that_the_checkout_builds():
    assert create_parser("").parse_args([]).exg_opt == REPOSITORY / "build/bin/exg-opt"


def test_benchmark_runs():
    script = REPOSITORY / "tools" / "bench" / "bufferize.py"
    command = [sys.executable, script, f"--exg-opt={TOOLS / 'exg-opt'}", "--no-stock", "--sizes=200", "--repeat=1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[2:]]
    copies = {family: figures[COLUMNS.index("Copies")] for family, _, _, *figures in rows}
    assert copies == dict.fromkeys(FAMILIES, "0") | {"loops": "1"}


def test_scaling_benchmark_runs():
    script = REPOSITORY / "tools" / "bench" / "scaling.py"
    command = [sys.executable, script, f"--exg-opt={TOOLS / 'exg-opt'}", "--sizes=200", "--repeat=1", "--weights=1"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
    assert all(word in done.stdout for word in [*FAMILIES, "| text | a shared library |"])


def test_tiers_benchmark_runs(capsys):
    assert tiers.main([f"--exg-opt={TOOLS / 'exg-opt'}", "--side=32"]) == 0
    rows = [re.findall(r"([\d.]+)%", line) for line in capsys.readouterr().out.splitlines() if "%" in line]
    assert len(rows) == 5
    assert all(float(ours) >= float(first_come) > 0 for ours, first_come in rows)
