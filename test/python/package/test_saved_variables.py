"""Reading, setting, saving and restoring the variables of a program."""

import os
from pathlib import Path

import exg
import ml_dtypes
import numpy as np
import pytest
from traced import assert_same

FORMAT_1 = Path(__file__).parents[2] / "Inputs" / "variables-format-1.npz"
# The contents of that file.
VALUES = {
    "weights": np.float32([[1.5, -2, 3], [4, 5, np.inf]]),
    "manifest": np.int64(-7),
    '../a "b"/é.npy': np.array([0.5, -3], ml_dtypes.bfloat16),
    "flags": np.array([True, False]),
    "bytes": np.int8([1, -128]),
    "empty": np.zeros((0, 2), np.float16),
}
ZEROS = {name: np.zeros_like(value) for name, value in VALUES.items()}


def make_program(initial, target="interp"):
    builder = exg.Builder()
    variables = [builder.variable(name, value) for name, value in initial.items()]
    builder.graph(name="main")(lambda: [variable.read() for variable in variables])
    return exg.compile(builder.module(), target)


def assert_refused(path, message):
    program = make_program(ZEROS)
    with pytest.raises(ValueError, match=message):
        program.restore_variables(path)
    assert_same(program(), list(ZEROS.values()))


@pytest.mark.parametrize("target", ["cpu", "interp", "gpu-sim"])
def test_reading_and_setting(target):
    program = make_program(ZEROS, target)
    assert sorted(program.variables) == sorted(VALUES)
    for name, value in VALUES.items():
        program.variables[name] = value
    program.variables["weights"][:] = 0
    assert_same(program(), list(VALUES.values()))
    assert_same([program.variables[name] for name in VALUES], list(VALUES.values()))


@pytest.mark.parametrize("target", ["cpu", "interp"])
def test_unsigned(target):
    assert_same([make_program({"bytes": np.uint8([1, 255])}, target).variables["bytes"]], [np.uint8([1, 255])])


def test_setting_is_checked():
    variables = make_program(ZEROS).variables
    with pytest.raises(KeyError):
        variables["other"] = 1
    with pytest.raises(ValueError, match=r"'weights' must be float32\[2, 3\]"):
        variables["weights"] = 1
    with pytest.raises(TypeError, match="must be int64"):
        variables["manifest"] = 0.5


def test_round_trip(tmp_path):
    make_program(VALUES).save_variables(tmp_path / "state")
    program = make_program(dict(reversed(ZEROS.items())), "cpu")
    program.restore_variables(tmp_path / "state")
    assert_same(program()[::-1], list(VALUES.values()))


def test_format_1_still_opens():
    program = make_program(ZEROS)
    program.restore_variables(FORMAT_1)
    assert_same(program(), list(VALUES.values()))


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("the disk is full")

    (tmp_path / "state").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="full"):
        make_program(VALUES).save_variables(tmp_path / "state")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"state": "old"}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ({**VALUES, "extra": 1}, "'extra' is no variable"),
        ({"weights": VALUES["weights"]}, "'flags' is missing"),
        ({**VALUES, "flags": [True]}, r"'flags' is bool\[1\], but must be bool\[2\]"),
        ({**VALUES, "manifest": 1.0}, r"'manifest' is float64\[\], but must be int64\[\]"),
    ],
)
def test_another_program_is_refused(tmp_path, saved, message):
    make_program(saved).save_variables(tmp_path / "state")
    assert_refused(tmp_path / "state", message)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"exg_format": 2}, "has format 2.*upgrade"),
        ({"exg_format": "one"}, "damaged"),
        ({"manifest": "[1]"}, "damaged"),
        ({"0": np.array([None])}, "damaged"),
        ({"0": np.zeros((2, 3), np.complex64)}, "damaged"),
    ],
)
def test_altered_members_are_refused(tmp_path, members, message):
    with np.load(FORMAT_1) as original:
        np.savez(tmp_path / "state.npz", **{**original, **members})
    assert_refused(tmp_path / "state.npz", message)


def test_damaged_and_foreign_files_are_refused(tmp_path):
    contents = FORMAT_1.read_bytes()
    flipped = contents.replace(VALUES["weights"].tobytes(), ZEROS["weights"].tobytes())
    for number, damaged in enumerate([b"", b"text", contents[:500], contents[:-1], flipped]):
        (tmp_path / str(number)).write_bytes(damaged)
    np.savez(tmp_path / "foreign.npz", weights=VALUES["weights"])
    np.save(tmp_path / "foreign.npy", VALUES["weights"])
    for path in tmp_path.iterdir():
        assert_refused(path, "damaged, or is no file of exg variables")
