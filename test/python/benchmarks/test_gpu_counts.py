"""The benchmark of what the GPU's code moves, launches and keeps in registers."""

import json
import re
from dataclasses import asdict, replace

import exg
import gpu_counts
import pytest
from on_gpu.calls import compare_results
from on_gpu.goals import Figures
from on_gpu.kinds import scaled_kinds, square_product
from on_gpu.registers import Usage, assemble
from support.needs import need_from_toolkit

SCALE = 0.003
COUNTS = {"kernel_runs": 9, "launches": 4, "graph_launches": 1, "waits": 2}


@pytest.fixture
def ptxas():
    return str(need_from_toolkit("bin/ptxas"))


@pytest.fixture
def run(ptxas, capsys):
    def run(*arguments, status=0):
        assert gpu_counts.main([f"--scale={SCALE}", *map(str, arguments)]) == status, capsys.readouterr().out
        return capsys.readouterr().out.splitlines()

    return run


def kernel(name, sectors, needed, blocks=8, runs=1):
    counts = {"runs": runs, "bytes": needed * 32, "sectors": sectors, "needed_sectors": needed}
    return {"name": name, "description": "copy", "location": "here", "blocks": blocks} | counts


@pytest.mark.parametrize("name", scaled_kinds(SCALE))
def test_kind_expects_what_the_interpreter_gives(name):
    text, case, _ = scaled_kinds(SCALE)[name]()
    (call,) = case.calls
    results = exg.compile(text, target="interp")(*call.inputs)
    assert compare_results(results, call, case.tolerance, name) <= case.tolerance


@pytest.mark.parametrize(
    ("threads", "registers", "blocks"),
    [
        (256, 128, 2),
        (256, 129, 1),
        (256, 80, 3),
        (256, 81, 2),
        (1024, 32, 2),
        (1024, 33, 1),
        (96, 200, 2),
        (33, 64, 16),
    ],
)
def test_registers_are_counted_in_units(threads, registers, blocks):
    assert Usage("k", "sm_80", threads, registers, 0).resident_blocks == blocks


def test_spills_are_read(ptxas):
    ptx = gpu_counts.to_ptx(square_product("f32", 1024))
    usages = assemble(ptxas, re.sub(r"(\.(?:max|req)ntid .*)[^{]*", r"\1\n.maxnreg 24\n", ptx))
    assert [usage.architecture for usage in usages] == ["sm_80", "sm_90"]
    assert all(usage.spilled_bytes and usage.registers <= 24 and usage.threads % 32 == 0 for usage in usages)


def test_goals():
    kernels = [kernel("light", 40, 5), kernel("tight", 1250, 1000), kernel("lone", 300, 300, blocks=1, runs=3)]
    usages = [Usage("tight", "sm_80", 256, 128, 0), Usage("lone", "sm_80", 1024, 64, 0)]
    figures = Figures(kernels, COUNTS, usages)
    assert figures.cells() == ["1.25", "3,200", "4", "1", "2", "0", "2", "1"]
    assert not figures.misses()

    kernels = [kernel("wide", 260_000, 200_000), kernel("lone", 125_000, 125_000, blocks=1)]
    assert Figures(kernels, COUNTS, [Usage("wide", "sm_90", 256, 186, 8)]).misses() == [
        "wide (copy, here): moves 1.30 times the sectors that it needs",
        "lone (copy, here): moves 4,000,000 bytes in one block",
        "wide (copy, here): spills 8 bytes on sm_90",
        "wide (copy, here): 256 threads of 186 registers leave no room for a second block on sm_90",
    ]


def test_wrong_values_fail(ptxas, monkeypatch):
    source = scaled_kinds(SCALE)["long_sum"]()
    (call,) = source.case.calls
    wrong = replace(source.case, calls=[replace(call, outputs=[call.outputs[0] + 1])])
    monkeypatch.setattr(gpu_counts, "sources", lambda _: {"sum": lambda: source._replace(case=wrong)})
    with pytest.raises(gpu_counts.Failure, match="1 of 1 elements are wrong"):
        gpu_counts.measure("sum", SCALE, ptxas)


def test_counts_and_registers_are_of_the_same_kernels(run, tmp_path):
    file = tmp_path / "counts.json"
    lines = run("transpose", "branching_while", "--json", file)
    for name, row in json.loads(file.read_text())["rows"].items():
        assert {kernel["name"] for kernel in row["kernels"]} <= {usage["kernel"] for usage in row["usages"]}
        assert row["counts"]["kernel_runs"] == sum(kernel["runs"] for kernel in row["kernels"]) > 0
        (ratio,) = (line.split(" | ")[1] for line in lines if line.startswith(f"| {name} |"))
        assert float(ratio) >= 1
    assert run("transpose", "branching_while", "--json", file, "--again") == lines


def test_resumes(run, tmp_path):
    file, saved = tmp_path / "counts.json", Figures([kernel("k", 800, 100)], COUNTS, [])
    file.write_text(json.dumps({"scale": SCALE, "rows": {"sort": asdict(saved)}}))
    lines = run("sort", "matmul_f32_4096", "--json", file, "--verbose")
    assert lines[2] == "| sort | 8.00 |  | 4 | 1 | 2 |  |  |  | missed |"
    assert "sort: k (copy, here): moves 8.00 times the sectors that it needs" in lines
    assert list(json.loads(file.read_text())["rows"]) == ["sort", "matmul_f32_4096"]


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"scale": 1, "rows": {}}'])
def test_another_file_is_left_alone(run, tmp_path, text):
    file = tmp_path / "counts.json"
    file.write_text(text)
    with pytest.raises(SystemExit, match="cannot resume from"):
        run("sort", "--json", file)
    assert file.read_text() == text
