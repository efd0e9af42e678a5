"""The script that checks code on a GPU, run on the simulator."""

import json
import os
import subprocess
import sys

import gpu
import numpy as np
import pytest
from on_gpu.engines import PEERS, Outcome, Verdict
from on_gpu.table import print_table
from programs import specs
from programs.definitions import CONTROL_FLOW
from support.numpy_graph import evaluate
from support.runner import TIMEOUT_SECONDS, TOOLS, skip_if_libdevice_is_missing

WAVE = "wave:side=7,steps=4"


@pytest.fixture
def pack(tmp_path, monkeypatch, capfd):
    """Packs cases, and gives the first part."""
    monkeypatch.setattr(specs, "reference", lambda spec: evaluate(specs.load(spec)))

    def pack(*specs, target="gpu-sim"):
        packed = gpu.pack(tmp_path, specs, TOOLS.resolve(), target)
        errors = capfd.readouterr().err
        skip_if_libdevice_is_missing(errors)
        assert packed, errors
        return tmp_path / "part1"

    return pack


def check(part, status, *flags, **environment):
    command = [sys.executable, "gpu.py", "check", *flags]
    done = subprocess.run(
        command, cwd=part, env=os.environ | environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_right_values_pass(pack):
    part = pack(WAVE, "variable", "failed_check")
    check(part, 0, "--no-peers", "--json=out.json")
    rows = json.loads((part / "out.json").read_text())
    verdicts = {spec: row["exg"]["verdict"] for spec, row in rows.items()}
    assert verdicts == {WAVE: "ok", "variable": "ok", "failed_check": "ok"}


def test_math_functions(pack):
    check(pack("oscillator:size=5,steps=3"), 0, "--no-peers")


@pytest.mark.parametrize(("spec", "call"), [(WAVE, 0), ("variable", 3)])
def test_one_wrong_element_fails(pack, spec, call):
    part = pack(spec)
    (path,) = part.glob(f"*/call{call}.outputs0.npy")
    expected = np.load(path)
    expected.flat[5] += 1
    np.save(path, expected)
    assert f"call {call}, result 0: 1 of {expected.size} elements are wrong" in check(part, 1, "--no-peers")


def test_a_check_that_should_fail_must(pack):
    folder = pack("failed_check") / "failed_check"
    np.save(folder / "call1.inputs1.npy", np.load(folder / "call0.inputs1.npy"))
    assert "no run-time check failed" in check(folder.parent, 1, "--no-peers")


def test_absent_peers_are_named_and_the_simulator_is_not_timed(pack):
    part = pack(WAVE)
    (part / "jax.py").write_text("raise ModuleNotFoundError('no jax')")
    (part / "torch.py").write_text("raise RuntimeError('a broken torch')")
    output = check(part, 0)
    assert f"{WAVE}, jax: missing: no jax" in output
    assert f"{WAVE}, torch-eager: failed: RuntimeError: a broken torch" in output
    assert not {"ms", "ratio", "mean"} & set(output.split())


def test_time_limit(pack):
    assert "variable, exg: timeout" in check(pack("variable"), 1, "--no-peers", "--limit=0.001")


def test_no_driver(pack, tmp_path):
    output = check(pack("variable", target="cuda"), 1, "--no-peers", EXG_CUDA_DRIVER=str(tmp_path / "absent.so"))
    assert "variable, exg: failed: cannot load the CUDA driver" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("summary", "status"),
    [
        ("ERROR SUMMARY: 0 errors", 0),
        ("ERROR SUMMARY: 10 errors", 1),
        ("RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)", 1),
        ("", 1),
    ],
)
def test_sanitizer_must_report_nothing(pack, tmp_path, summary, status):
    mock = tmp_path / "compute-sanitizer"
    mock.write_text(f'#!/bin/sh\nshift 4\n"$@"\necho "========= {summary}"\n')
    mock.chmod(0o755)
    check(pack("variable"), status, "--sanitize", PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


def test_parts_are_limited(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu, "PART_BENCHMARKS", 1)
    pack(WAVE, "wave:side=8,steps=2")
    assert [len(list(part.glob("*/*.so"))) for part in tmp_path.iterdir()] == [1, 1]


def test_means(capsys):
    def row(own, fastest):
        times = dict.fromkeys(PEERS, 100.0) | {"exg": own, "torch-eager": fastest}
        return {engine: Outcome(Verdict.OK, seconds=seconds) for engine, seconds in times.items()}

    rows = {program.__name__: row(1.0, 9.0 if k % 2 else 1.0) for k, program in enumerate(CONTROL_FLOW)}
    rows["mlp"] = row(2.0, 1.0) | {"jax": Outcome(Verdict.TIMEOUT, "too slow")}
    print_table(rows)
    control_flow, dense = capsys.readouterr().out.splitlines()[-2:]
    assert control_flow == "control flow: geometric mean 3.00x the fastest peer; the target of 2x is met"
    assert dense.startswith("dense: geometric mean 0.50x the fastest peer; the target of 0.7x is not judged")
    assert dense.endswith("without jax on mlp")
