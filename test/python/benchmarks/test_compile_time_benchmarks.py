"""The benchmarks of compile time still run."""

import subprocess
import sys

from compile_time.growth import COLUMNS
from compile_time.long_programs import FAMILIES
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS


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
