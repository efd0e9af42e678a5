"""A quick run of the fuzzer in tools/fuzz, and tests of the fuzzer itself."""

import subprocess
import sys

import pytest
from fuzzer.campaign import Campaign
from fuzzer.control_ops import Call, For
from fuzzer.evaluator import evaluate
from fuzzer.generate import SEEDS_PER_SETTING, generate, settings_for
from fuzzer.printer import to_mlir
from fuzzer.routes import find_runner
from fuzzer.shrink import shrink, size
from fuzzer.tensor_ops import InsertSlice
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

# route, large, how many batches
RUNS = [("cpu", False, 21), ("cpu", True, 6), ("gpu-sim", False, 4), ("gpu-sim", True, 2), ("func", False, 4)]


@pytest.mark.parametrize(("route", "large", "batch"), [(r, large, k) for r, large, n in RUNS for k in range(n)])
def test_random_programs(tmp_path, route, large, batch):
    if route == "func" and not find_runner():
        pytest.skip("mlir-runner is not on PATH")
    campaign = Campaign(TOOLS, route, large)
    findings = campaign.check(range(batch * SEEDS_PER_SETTING, (batch + 1) * SEEDS_PER_SETTING))
    if findings:
        pytest.fail(f"{findings[0].name}\n{campaign.reproduce(findings[0], tmp_path, shrinks=False)}", pytrace=False)


def updates_in_loop(program):
    loops = [op for op in program.walk() if isinstance(op.kind, For)]
    return any(isinstance(op.kind, InsertSlice) for loop in loops for op in loop.regions[0].walk())


def calls(program):
    return any(isinstance(op.kind, Call) for op in program.walk())


@pytest.mark.parametrize("route", ["cpu", "func"])
@pytest.mark.parametrize(("fails", "most_ops"), [(updates_in_loop, 9), (calls, 3)], ids=["loop", "call"])
def test_shrinker(route, fails, most_ops):
    """It keeps the failure and little else, and asks only about valid programs."""
    programs = (generate(seed, settings_for(seed, route)) for seed in range(10, 100))
    program = next(p for p in programs if fails(p) and len(list(p.walk())) > 40)
    text, asked = to_mlir(program), []

    def record(candidate):
        evaluate(candidate)
        asked.append(to_mlir(candidate))
        return fails(candidate)

    small = shrink(program, record)
    assert fails(small)
    assert len(list(small.walk())) <= most_ops, to_mlir(small)
    assert size(shrink(small, fails)) == size(small)
    assert to_mlir(program) == text
    transform("// -----\n".join(asked), "--split-input-file")


def fuzz(tmp_path, tools, *flags):
    command = [sys.executable, REPOSITORY / "tools/fuzz/fuzz.py", f"--bin={tools}", f"--keep={tmp_path}", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)


def test_driver_counts(tmp_path):
    done = fuzz(tmp_path, TOOLS, "--seeds=8:12", "--jobs=2")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.startswith("4 programs, 0 failed")


def test_driver_reports_a_wrong_result(tmp_path):
    """The faulty exg-run compiles a shift to the right as one to the left."""
    (tmp_path / "exg-opt").symlink_to(TOOLS.resolve() / "exg-opt")
    (tmp_path / "exg-run").write_text(f"""#!/bin/sh
shift
case "$*" in *--target=cpu*) edit=s/arith.shrui/arith.shli/ ;; esac
sed -e "$edit" model.mlir | "{TOOLS.resolve() / "exg-run"}" - "$@"
""")
    (tmp_path / "exg-run").chmod(0o755)
    done = fuzz(tmp_path, tmp_path, "--seeds=0:1000", "--batch=1", "--stop")
    assert done.returncode == 1, done.stdout + done.stderr
    assert "cpu: wrong values" in done.stdout
    assert " 1 failed" in done.stdout.splitlines()[-1]

    # The reproducer is the program of that seed, in this process as in that one, under its commands.
    (reproducer,) = tmp_path.glob("cpu-seed-*/reproducer.mlir")
    seed, text = int(reproducer.parent.name.split("-")[-1]), reproducer.read_text()
    assert text in done.stdout
    assert text.endswith(to_mlir(generate(seed, settings_for(seed))))
    commands = "\n".join(line.removeprefix("// ") for line in text.splitlines()[:2])
    subprocess.run(["sh", "-ec", commands], capture_output=True, timeout=TIMEOUT_SECONDS, check=True)
