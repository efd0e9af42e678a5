"""A quick run of the fuzzer in tools/fuzz, and tests of the fuzzer itself."""

import re
import subprocess
import sys

import numpy as np
import pytest
from fuzzer.arithmetic_ops import ARITHMETIC, BITWISE, CHOICES, COMPARISONS, INEXACT, STEPS
from fuzzer.campaign import Campaign
from fuzzer.control_ops import Call, For
from fuzzer.elements import DTYPES
from fuzzer.evaluator import InvalidProgram, certain, evaluate
from fuzzer.generate import generate
from fuzzer.layer_ops import Layer
from fuzzer.printer import to_mlir
from fuzzer.product_ops import Conv
from fuzzer.reals import Real
from fuzzer.routes import find_runner, mismatches
from fuzzer.settings import PASSES, SEEDS_PER_SETTING, settings_for
from fuzzer.shrink import shrink, size
from fuzzer.tensor_ops import InsertSlice
from fuzzer.tiling import observe_tiling
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

# route, large, how many batches
RUNS = [("cpu", False, 16), ("cpu", True, 3), ("gpu-sim", False, 3), ("gpu-sim", True, 1), ("func", False, 11)]


@pytest.mark.parametrize(("route", "large", "batch"), [(r, large, k) for r, large, n in RUNS for k in range(n)])
def test_random_programs(tmp_path, route, large, batch):
    if route == "func" and not find_runner():
        pytest.skip("mlir-runner is not on PATH")
    campaign = Campaign(TOOLS, route, large)
    findings = campaign.check(range(batch * SEEDS_PER_SETTING, (batch + 1) * SEEDS_PER_SETTING))
    if findings:
        pytest.fail(f"{findings[0].name}\n{campaign.reproduce(findings[0], tmp_path, shrinks=False)}", pytrace=False)


def test_everything_occurs():
    """Every op of the reference that a user may write, with every kind, element type and setting."""
    settings = [settings_for(seed) for seed in range(3000)]
    text = "".join(to_mlir(generate(seed, settings[seed])) for seed in range(0, 3000, 5))
    reference = (REPOSITORY / "docs/reference/ops.md").read_text().split("## Kernels")[0]
    ops = set(re.findall(r"^### `(exg\.\w+)`", reference, re.MULTILINE))
    assert len(ops) > 30
    # Few of these programs are open; test_random_open_programs.py looks at more of those.
    assert ops - set(re.findall(r"exg\.\w+", text)) <= {"exg.admit"}
    kinds = {*ARITHMETIC, *BITWISE, *CHOICES, *COMPARISONS, *INEXACT, *STEPS, "select"}
    assert set(re.findall(r"exg\.elementwise (\w+)", text)) == kinds
    assert len(set(re.findall(r"exg\.(?:reduce|pool) \w+", text))) == 10
    assert len(set(re.findall(r"exg\.(?:cumulative|resize) \w+", text))) == 7
    assert set(re.findall(r"x(\w?[a-z]\d+|complex<\w+>)>", text)) == set(DTYPES)
    assert "x0x" in text and "tensor<f32>" in text

    assert {name for setting in settings for name in setting.passes} == set(PASSES)
    assert {"--threads=3", "--scratch-budget=0", "--always-copy"} < {f for setting in settings for f in setting.flags}
    limits = [flag for setting in settings for flag in setting.flags if flag.startswith("--unroll-limit=")]
    assert limits.count("--unroll-limit=0") > len(settings) / 4 and len(set(limits)) > 4
    assert {setting.route for setting in settings} == {"cpu", "gpu-sim"}
    assert any(setting.limits_memory for setting in settings)
    assert {setting.route for setting in settings if setting.has_small_tiles} == {"cpu", "gpu-sim"}


def test_programs_reach_the_tile_phase():
    settings = {seed: settings_for(seed) for seed in range(1000)}
    seeds = [
        seed for seed, setting in settings.items() if setting.has_small_tiles and setting.computes and not setting.opens
    ]
    assert len(seeds) > 150
    tilings = [observe_tiling(TOOLS, to_mlir(generate(s, settings[s])), *settings[s].flags) for s in seeds[:80]]
    assert sum(tiling.builds_loop for tiling in tilings) >= 16
    assert sum(tiling.skips_keys for tiling in tilings) >= 3


def test_tolerance_starts_at_an_inexact_op():
    x = Real.of(np.array([[1, -2], [3, 3]], complex), "f32")
    exact = x @ x + x
    inexact = exact.tanh() @ x
    assert mismatches(np.nextafter(np.float32(certain(exact)), 100), exact.held()).all()
    assert not mismatches(np.nextafter(np.float32(inexact.value), 100), inexact.held()).any()
    assert mismatches(np.float32(inexact.value + 1e-4), inexact.held()).all()
    with pytest.raises(InvalidProgram):
        certain(inexact)


def updates_in_loop(program):
    loops = [op for op in program.walk() if isinstance(op.kind, For)]
    return any(isinstance(op.kind, InsertSlice) for loop in loops for op in loop.regions[0].walk())


def calls(program):
    return any(isinstance(op.kind, Call) for op in program.walk())


def computes_in_region(program):
    inner = (op for outer in program.walk() for region in outer.regions for op in region.ops)
    return any(isinstance(op.kind, Conv | Layer) for op in inner)


@pytest.mark.parametrize(
    ("route", "fails", "most_ops"),
    [("cpu", updates_in_loop, 9), ("cpu", computes_in_region, 9), ("func", updates_in_loop, 9), ("func", calls, 3)],
)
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
model=$1
shift
case "$*" in *--target=cpu*) edit=s/arith.shrui/arith.shli/ ;; esac
sed -e "$edit" "$model" | "{TOOLS.resolve() / "exg-run"}" - "$@"
""")
    (tmp_path / "exg-run").chmod(0o755)
    done = fuzz(tmp_path, tmp_path, "--route=cpu", "--seeds=0:1000", "--batch=1", "--stop")
    assert done.returncode == 1, done.stdout + done.stderr
    assert "cpu: wrong values" in done.stdout
    assert " 1 failed" in done.stdout.splitlines()[-1]

    # The reproducer is the program of that seed, in this process as in that one, under its commands.
    (reproducer,) = tmp_path.glob("cpu-seed-*/reproducer.mlir")
    seed, text = int(reproducer.parent.name.split("-")[-1]), reproducer.read_text()
    assert text in done.stdout
    assert text.endswith(to_mlir(generate(seed, settings_for(seed, "cpu"))))
    commands = "\n".join(line.removeprefix("// ") for line in text.split("\n//\n")[0].splitlines())
    subprocess.run(["sh", "-ec", commands], capture_output=True, timeout=TIMEOUT_SECONDS, check=True)
