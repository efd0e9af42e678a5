"""A quick run of the fuzzer on programs with open sizes, and tests of what it needs for them."""

import re
import subprocess
from dataclasses import replace

import exg
import pytest
from fuzzer import open_routes
from fuzzer.expectations import expectations
from fuzzer.extents import broadcast, divide_up, is_open, least, new_size, substitute
from fuzzer.generate import generate
from fuzzer.invocations import verifies
from fuzzer.printer import to_mlir
from fuzzer.product_ops import Matmul
from fuzzer.settings import settings_for
from fuzzer.shrink import shrink, size
from fuzzer.specialize import specialize
from fuzzer.tiling import observe_tiling
from support.campaigns import check_batch
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

BATCHES = [("cpu", k) for k in range(4)] + [("gpu-sim", 4), ("interp", 5), ("interp", 6)]


def open_program(seed, route="cpu"):
    return generate(seed, settings_for(seed, route, opens=True))


@pytest.fixture(scope="module")
def programs():
    return [open_program(seed) for seed in range(500)]


@pytest.mark.parametrize(("route", "batch"), BATCHES)
def test_random_programs(tmp_path, route, batch):
    check_batch(tmp_path, route, batch, opens=True)


def test_a_fifth_of_the_default_seeds_are_open():
    assert sum(settings_for(seed).opens for seed in range(1000)) == 200


def test_every_op_meets_open_sizes(programs):
    selecting = [generate(seed, settings_for(seed, data_sizes=True)) for seed in range(120)]
    narrow = [generate(seed, settings_for(seed, opens=True, narrow=True)) for seed in range(150)]
    lines = [line for program in programs + selecting + narrow for line in to_mlir(program).splitlines()]
    reference = (REPOSITORY / "docs/reference/ops.md").read_text().split("## Kernels")[0]
    ops = set(re.findall(r"^### `(exg\.\w+)`", reference, re.MULTILINE))
    met = set(re.findall(r"exg\.\w+", "".join(line for line in lines if "?" in line)))
    assert ops - met - {"exg.admit"} == {
        "exg.variable",
        "exg.read",
        "exg.write",
        "exg.require",
        "exg.extent",
        "exg.capacity",
    }
    assert any("exg.admit" in line for line in lines) and any("exg.write" in line for line in lines)
    headers = [line for line in lines if "@main" in line][: len(programs)]
    assert 20 < sum("exg.dims" not in header for header in headers) < 200
    assert sum(bool(program.bounds) for program in programs) > 50


def test_calls_cover_the_sizes(programs):
    calls = [expectations(program) for program in programs[:100]]
    admitted = [{n for c in made if c.results is not None for n in c.invocation.sizes.values()} for made in calls]
    assert all(admitted)
    assert sum(0 in sizes for sizes in admitted) > 75
    assert sum(1 in sizes for sizes in admitted) > 75
    assert sum(max(sizes) >= 48 for sizes in admitted) > 75
    assert sum(call.results is None for made in calls for call in made) > 30


def test_programs_reach_the_tile_phase(programs):
    tiled = [program for program in programs if program.settings.has_small_tiles][:40]
    assert sum(observe_tiling(TOOLS, to_mlir(p), *p.settings.flags).builds_loop for p in tiled) >= 6


def is_parsed(text):
    try:
        exg.Module.parse(text)
    except exg.CompileError:
        return False
    return True


def test_a_call_is_to_be_refused_if_its_static_program_does_not_verify(programs):
    """No verifier evaluates the condition of an exg.admit."""
    statics = [specialize(p, call.sizes) for p in programs[:300] for call in p.invocations]
    cases = [(verifies(static), text) for static in statics if "exg.admit" not in (text := to_mlir(static))]
    assert sum(not is_valid for is_valid, _ in cases) > 20
    assert [text for is_valid, text in cases if is_valid != is_parsed(text)] == []


def test_extents_are_equal_by_formula():
    n, m = new_size("n", 4), new_size("m", 4)
    assert n != m and n != 4
    assert (n + 2) * m - m * n == 2 * m
    assert not is_open(n + m - n - m)
    assert least(n + 1, n) == n
    assert broadcast(n, 1) == n and broadcast(n, 3) == 3
    assert [substitute(broadcast(divide_up(n, 2), m), {"n": k, "m": 5}) for k in (0, 2, 9)] == [0, 5, 5]
    assert substitute(n * m + 1, {"m": 2}) == 2 * n + 1


def multiplies_open_rows(program):
    has_product = any(isinstance(op.kind, Matmul) and is_open(*op.results[0].shape) for op in program.walk())
    return has_product and bool(program.invocations)


def test_shrinker(programs):
    """It keeps one call, the op and the size that it needs, and asks only about valid programs."""
    program, asked = next(p for p in programs if multiplies_open_rows(p) and len(list(p.walk())) > 20), []

    def record(candidate):
        asked.append(to_mlir(candidate))
        return multiplies_open_rows(candidate)

    small = shrink(program, record)
    assert multiplies_open_rows(small)
    assert len(list(small.walk())) <= 2, to_mlir(small)
    assert len(small.invocations) == 1
    assert size(shrink(small, multiplies_open_rows)) == size(small)
    transform("// -----\n".join(asked), "--split-input-file")


@pytest.mark.parametrize(
    ("original", "planted", "symptom"),
    [
        ("elementwise add", "elementwise sub", "wrong values"),
        ("arith.cmpi sle", "arith.cmpi sgt", "a call is refused"),
        ("exg.admit", "// exg.admit", "a call is not refused"),
        ("tensor.dim", "tensor.dimension", "call_open.py exits with 1"),
    ],
)
def test_a_fault_is_reported(tmp_path, monkeypatch, programs, original, planted, symptom):
    """The compiler gets another program than the one that is evaluated."""
    monkeypatch.setattr(open_routes, "to_mlir", lambda program: to_mlir(program).replace(original, planted))
    candidates = (replace(p, settings=replace(p.settings, route="interp")) for p in programs if original in to_mlir(p))
    failures = (open_routes.OpenTrial(program, tmp_path).run() for program in candidates)
    failure = next(failure for failure in failures if failure and failure.symptom.startswith(symptom))
    # The command of a reproducer runs on its own.
    (command,) = failure.commands
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == ("exits" in symptom)
