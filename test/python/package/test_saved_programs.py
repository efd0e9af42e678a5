"""Saving, loading, pickling and copying programs and modules."""

import copy
import multiprocessing
import operator
import os
import pickle
import platform
import subprocess
import threading
from concurrent.futures import ProcessPoolExecutor

import exg
import numpy as np
import pytest
from exg import ops
from support.needs import need
from support.runner import REPOSITORY, SANITIZED, TOOLS, Runner
from traced import assert_same, build, floats

HISTORY = REPOSITORY / "docs/examples/history.mlir"
WEIGHTS, X = floats(96, 96), floats(5, 96)
VERSION_OFFSET = 8


def save_and_load(program, folder):
    program.save(folder / "program.exg")
    return exg.load(folder / "program.exg")


DUPLICATORS = {
    "file": save_and_load,
    "pickle": lambda program, _: pickle.loads(pickle.dumps(program)),
    "copy": lambda program, _: copy.copy(program),
    "deepcopy": lambda program, _: copy.deepcopy(program),
}
WAYS = [
    (way, target)
    for way in DUPLICATORS
    for target in ("cpu", "gpu-sim", "interp")
    if (way, target) != ("file", "interp")
]
every_way = pytest.mark.parametrize(("way", "target"), WAYS)


def layer(target="cpu", **options):
    builder = exg.Builder()
    builder.graph(exg.tensor(("rows", 96), np.float32), name="main")(lambda x: ops.tanh(x @ WEIGHTS / 16))
    return exg.compile(builder.module(), target, **options)


def counter(target="cpu"):
    builder = exg.Builder()
    total = builder.variable("total", np.int32([5, 6]))

    @builder.graph(exg.tensor(2, np.int32))
    def add(x):
        total.write(total.read() + x)
        return total.read()

    builder.graph(name="peek")(total.read)
    return exg.compile(builder.module(), target)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "layer.exg"
    layer().save(path)
    return path


@every_way
def test_a_duplicate_outlives_its_original(way, target, tmp_path):
    original = layer(target, bounds={"rows": 8})
    expected = [(rows, original(X[:rows])[0]) for rows in (5, 0, 2)]
    signature = original.inputs, original.outputs, original.input_names, original.report["arena_bytes"]
    program = DUPLICATORS[way](original, tmp_path)
    del original
    assert (program.inputs, program.outputs, program.input_names, program.report["arena_bytes"]) == signature
    for rows, result in expected:
        np.testing.assert_array_equal(program(X[:rows])[0], result)
    assert_same(program(X), [np.tanh(X @ WEIGHTS / 16)])
    with pytest.raises(ValueError, match="rows"):
        program(floats(9, 96))


@every_way
def test_a_duplicate_has_its_own_variables(way, target, tmp_path):
    original = counter(target)
    original.entries["add"]([1, 1])
    program = DUPLICATORS[way](original, tmp_path)
    assert program.entries["add"]([10, 10])[0].tolist() == [16, 17]
    assert original.entries["peek"]()[0].tolist() == [6, 7]
    program.reset_variables()
    assert program.variables["total"].tolist() == [5, 6]
    with pytest.raises(TypeError, match="none of the entry points"):
        program()


@every_way
def test_a_duplicate_goes_on_with_a_cache(way, target, tmp_path):
    original = exg.compile(HISTORY, target, state={"past": "present"}, bounds={"rows": 5})
    original([[1, 2], [3, 4]])
    program = DUPLICATORS[way](original, tmp_path)
    assert program([[10, 20]])[0].tolist() == [14, 26]
    assert original.variables["past"].tolist() == [[1, 2], [3, 4]]


@every_way
def test_a_duplicate_keeps_its_checks_and_capacities(way, target, tmp_path):
    x = np.int32([4, -1, 6])
    program = DUPLICATORS[way](exg.compile(build(lambda x: x[x > 0] // x[1], x), target), tmp_path)
    assert program(x)[0].tolist() == [-4, -6]
    with pytest.raises(exg.UnpredictableError):
        program([1, 0, 1])


def test_rows_that_were_cut_off_are_not_saved():
    program = exg.compile(HISTORY, state={"past": "present"}, bounds={"rows": 5})
    secret = np.float32([[1234.5, 6789.25]])
    program(secret)
    assert secret.tobytes() in pickle.dumps(program)
    program.truncate_variables(0)
    assert secret.tobytes() not in pickle.dumps(program)


def test_a_loaded_program_saves_the_same_bytes(saved, tmp_path):
    exg.load(saved).save(tmp_path / "again.exg")
    assert (tmp_path / "again.exg").read_bytes() == saved.read_bytes()


def test_loading_from_a_pipe(saved, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=(saved.read_bytes(),))
    writer.start()
    assert_same(exg.load(pipe)(X), [np.tanh(X @ WEIGHTS / 16)])
    writer.join()


def test_a_program_goes_to_a_worker_and_its_results_come_back(saved):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        results = pool.submit(operator.methodcaller("__call__", X), exg.load(saved)).result()
    assert_same(results, [np.tanh(X @ WEIGHTS / 16)])


def refusal(contents, folder):
    (folder / "bad.exg").write_bytes(contents)
    with pytest.raises(exg.Error, match=r"bad\.exg") as error:
        exg.load(folder / "bad.exg")
    return str(error.value)


def spread(start, stop):
    """All of the header, and some places in the rest."""
    return [*range(start, 64), *range(64, stop, 397), stop - 1]


def test_a_cut_file_is_refused(saved, tmp_path):
    contents = saved.read_bytes()
    for length in spread(4, len(contents)):
        assert "cut short" in refusal(contents[:length], tmp_path)


def test_any_changed_byte_is_refused(saved, tmp_path):
    contents = saved.read_bytes()
    for offset in spread(0, len(contents)):
        refusal(contents[:offset] + bytes([contents[offset] ^ 16]) + contents[offset + 1 :], tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data + b"\n", "damaged"),
        (lambda data: data.replace(b"\r\n", b"\n"), "as a binary file"),
        (lambda data: data[:VERSION_OFFSET] + b"\2" + data[VERSION_OFFSET + 1 :], "format 2, but"),
        (lambda data: b"", "not a saved program"),
        (lambda data: HISTORY.read_bytes(), "must be compiled first"),
    ],
)
def test_a_refusal_names_the_cause(saved, tmp_path, change, cause):
    assert cause in refusal(change(saved.read_bytes()), tmp_path)


@pytest.mark.parametrize(("name", "error"), [("missing", FileNotFoundError), (".", IsADirectoryError)])
def test_a_path_that_is_no_file(tmp_path, name, error):
    with pytest.raises(error):
        exg.load(tmp_path / name)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the host is not x86-64")
@pytest.mark.skipif(SANITIZED, reason="AddressSanitizer does not run under QEMU")
def test_an_older_cpu_runs_only_what_was_compiled_for_it(saved, tmp_path):
    need("qemu-x86_64")
    np.save(tmp_path / "x.npy", X)
    layer(cpu="x86-64-v2").save(tmp_path / "portable.exg")
    own, portable = (
        subprocess.run(
            ["qemu-x86_64", "-cpu", "Nehalem", TOOLS / "exg-run", path, f"--input={tmp_path / 'x.npy'}"],
            capture_output=True,
            text=True,
            check=False,
        )
        for path in (saved, tmp_path / "portable.exg")
    )
    assert own.returncode == 1
    assert "avx" in own.stderr
    assert "which this one lacks" in own.stderr
    assert portable.returncode == 0, portable.stderr


@pytest.mark.parametrize(("options", "cause"), [({"target": "interp"}, "interpreter"), ({"profile": True}, "profile")])
def test_a_refused_save_leaves_the_old_file(tmp_path, options, cause):
    (path := tmp_path / "program.exg").write_text("old")
    with pytest.raises(exg.Error, match=cause):
        layer(**options).save(path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_a_full_disk_is_reported(saved):
    with pytest.raises(OSError, match="No space"):
        exg.load(saved).save("/dev/full")


def test_compile_points_to_load(saved):
    with pytest.raises(exg.CompileError, match=r"exg\.load"):
        exg.compile(saved)


def test_exg_run_runs_a_saved_program(saved, tmp_path):
    runner = Runner(tmp_path)
    runner.check(saved, [X], [np.tanh(X @ WEIGHTS / 16)], atol=1e-5)
    assert "--threads does not apply" in runner.run(saved, [X], "--threads=1").stderr
    counter().save(path := tmp_path / "counter.exg")
    runner.check(path, [np.int32([1, 2])], [np.int32([7, 10])], "--entry=add", "--repeat=2")
    assert "entry points: add, peek" in runner.run(path).stderr


def test_exg_run_shows_the_plan_of_a_saved_program(saved, tmp_path):
    np.save(tmp_path / "x.npy", X)
    subprocess.run([TOOLS / "exg-run", saved, "--input=x.npy", "--report=plan.html"], cwd=tmp_path, check=True)
    assert '"arenas":' in (tmp_path / "plan.html").read_text()


@pytest.mark.parametrize("way", ["pickle", "copy", "deepcopy"])
def test_a_duplicate_of_a_module_is_independent(way):
    module = build(lambda x: x @ WEIGHTS, X)
    text = str(module)
    duplicate = DUPLICATORS[way](module, None)
    module.run("exg-expand-sequences")
    assert str(duplicate) == text != str(module)
    assert_same(exg.compile(duplicate)(X), [X @ WEIGHTS])
