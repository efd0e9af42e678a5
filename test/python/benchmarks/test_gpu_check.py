"""The script that checks code on a GPU, run on the simulator."""

import ctypes
import json
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import gpu
import numpy as np
import pytest
from on_gpu.cases import CORRECTNESS
from on_gpu.engines import PEERS, Outcome, Verdict
from on_gpu.library import Context
from on_gpu.table import print_table
from pipeline.test_workloads import SIZES
from programs import specs
from programs.definitions import CONTROL_FLOW
from support.needs import need
from support.numpy_graph import evaluate
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, skip_if_libdevice_is_missing

WAVE = "wave:side=7,steps=4"
SMALL_PROGRAMS = [f"{name}:{','.join(f'{key}={n}' for key, n in sizes[0].items())}" for name, sizes in SIZES.items()]
C_LIBRARY = re.compile(r"lib(c|m|dl|pthread)[.-]")
# Prints the files that come into the process with each library. ctypes binds all symbols at once.
PRINT_LOADED = """
import ctypes, sys
def mapped():
    return {line.rpartition("/")[2].strip() for line in open("/proc/self/maps") if "/" in line}
before = mapped()
for library in sys.argv[1:]:
    ctypes.CDLL(library)
print(*mapped() - before)
"""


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


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """Runs a Python that has NumPy and no other package, and finds no tool."""
    home = tmp_path_factory.mktemp("bare")
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    for path in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / path.name).symlink_to(path)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "EXG"))}

    def run(*arguments, cwd=home, status=0, **variables):
        command, env = [home / "bin" / "python", *arguments], environment | {"PATH": str(home / "bin")} | variables
        done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    assert "No module named 'exg'" in run("-c", "import exg", status=1)
    return run


def loaded_beside(bare_python, *libraries):
    """What loading the libraries brings along, but for the C library."""
    files = set(bare_python("-c", PRINT_LOADED, *libraries).split())
    own = {library.name for library in libraries}
    assert own <= files
    return {name for name in files - own if not C_LIBRARY.match(name)}


@pytest.mark.parametrize("spec", [*CORRECTNESS, *SMALL_PROGRAMS])
def test_only_the_simulated_driver_needs_mlir(pack, bare_python, spec):
    part = pack(spec)
    assert not loaded_beside(bare_python, *part.glob("*/*.so"))
    assert f"{spec}, exg: ok" in bare_python("gpu.py", "check", "--no-peers", cwd=part)


def test_each_part_for_a_gpu_needs_only_a_driver(pack, bare_python, tmp_path):
    pack(*CORRECTNESS, *SMALL_PROGRAMS, target="cuda")
    assert len(libraries := list(tmp_path.glob("part*/*/*.so"))) == len(CORRECTNESS) + len(SMALL_PROGRAMS)
    assert not loaded_beside(bare_python, *libraries)
    for part in tmp_path.iterdir():
        only = json.loads(min(part.glob("*/packed.json")).read_text())["spec"]
        command = ["gpu.py", "check", "--no-peers", "--only", only]
        output = bare_python(*command, cwd=part, status=1, EXG_CUDA_DRIVER=str(tmp_path / "absent.so"))
        assert f"{only}, exg: failed: cannot load the CUDA driver" in output
        assert "Traceback" not in output


def test_a_dependency_would_show(bare_python):
    assert loaded_beside(bare_python, TOOLS.resolve().parent / "lib" / gpu.SIMULATOR)


def test_context_is_that_of_the_header():
    need("cc")
    facts = [f"offsetof(ExgContext, {name}) == {getattr(Context, name).offset}" for name, _ in Context._fields_]
    facts.append(f"sizeof(ExgContext) == {ctypes.sizeof(Context)}")
    source = '#include <stddef.h>\n#include "exg-c/ABI.h"\n' + "".join(f'_Static_assert({x}, "");\n' for x in facts)
    command = ["cc", "-fsyntax-only", f"-I{REPOSITORY / 'include'}", "-xc", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("spec", ["tiled_attention_f16", "tiled_attention_f32"])
def test_attention_is_tiled(pack, spec):
    report = json.loads((pack(spec) / spec / f"{spec}.json").read_text())
    length = CORRECTNESS[spec]().case.calls[0].inputs[0].shape[1]
    assert report["arena_bytes"] < length * length * np.float32().nbytes


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("open_sizes", "the outputs have the sizes [67, 45, 67, 131, 67]"),
        ("selection", "result 0 has the shape"),
    ],
)
def test_a_wrong_shape_fails(pack, spec, message):
    path = pack(spec) / spec / "call0.outputs0.npy"
    np.save(path, np.load(path)[:-1])
    assert message in check(path.parents[1], 1, "--no-peers")


def test_right_values_pass(pack):
    part = pack(WAVE, "variable", "failed_check")
    check(part, 0, "--no-peers", "--json=out.json")
    rows = json.loads((part / "out.json").read_text())
    verdicts = {spec: row["exg"]["verdict"] for spec, row in rows.items()}
    assert verdicts == {WAVE: "ok", "variable": "ok", "failed_check": "ok"}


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
