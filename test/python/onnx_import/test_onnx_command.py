"""exg-import-onnx."""

import os
import re
import subprocess
import sys
from pathlib import Path

import exg
import numpy as np
import onnx
import pytest
from exg.onnx._command import main
from onnx_text import parse, weighted
from support.runner import TOOLS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(parse("g (float[N] x, int64[2] s, float[M] unused) => (y) { [view] y = Reshape(x, s) }"), "view.onnx")
    onnx.save(parse("g (float[N] x, int64[2] s, float[M] unused) => (y) { y = Unsqueeze(x, s) }"), "axes.onnx")
    np.save("x.npy", np.zeros(6, np.float32))
    np.save("s.npy", [2, 3])
    np.savez("named.npz", unused=np.zeros(1, np.float32), s=[2, 3])
    np.savez_compressed("numbered.npz", np.zeros(6, np.float32), [2, 3], np.zeros(1, np.float32))
    np.savez("stray.npz", x=0, y=0)
    Path("cut.npz").write_bytes(Path("named.npz").read_bytes()[:100])


@pytest.mark.parametrize("output", ["out.mlir", "out.mlirbc"])
def test_inputs_fix_shapes_and_values(output):
    assert main(["view.onnx", "-o", output, "--input=x.npy", "--input=s.npy", "--input=x.npy"]) == 0
    exg.Module.load(output).save("text.mlir")
    assert 'loc("view")' in Path("text.mlir").read_text()
    program = exg.compile(output, threads=1)
    assert program(range(6), [2, 3], range(6))[0].shape == (2, 3)
    with pytest.raises(exg.UnpredictableError):
        program(range(6), [3, 2], range(6))


@pytest.mark.parametrize("files", [["numbered.npz"], ["named.npz", "x.npy"]])
def test_archives_as_inputs(files):
    assert main(["view.onnx", "-o", "out.mlir", *(f"--input={file}" for file in files)]) == 0
    program = exg.compile("out.mlir", threads=1)
    assert [type.shape for type in (*program.inputs, *program.outputs)] == [(6,), (2,), (1,), (2, 3)]


@pytest.mark.parametrize(
    ("flags", "widens"), [("", True), ("--target=interp", True), ("--target=gpu-sim", False), ("--target=cuda", False)]
)
def test_target_decides_the_precision(flags, widens):
    onnx.save(parse("g (float16[2] x) => (y) { y = Mul(x, x) }"), "square.onnx")
    assert main(["square.onnx", "-o", "out.mlir", *flags.split()]) == 0
    assert ("f32" in Path("out.mlir").read_text()) == widens


@pytest.mark.parametrize(
    ("flags", "shapes"),
    [
        ("", [("A", "B"), ("B",), ("C",)]),
        ("--shape=A:2", [(2, "B"), ("B",), ("C",)]),
        ("--shape=b:3,c:0:1", [("A", 3), (3,), (1,)]),
        ("--bound=A:9", [("A", "B"), ("B",), ("C",)]),
        ("--input=sum.npz", [(2, 3), (3,), (1,)]),
        ("--input=sum.npz --bound=A:9", [("A", 3), (3,), (1,)]),
        ("--input=sum.npz --bound=1:9 --bound=c:0:9", [(2, "B"), ("B",), ("C",)]),
        ("--input=sum.npz --bound=a:9x9 --shape=B:3", [("A", 3), (3,), (1,)]),
    ],
)
def test_dimensions_stay_open_unless_they_are_fixed(flags, shapes):
    onnx.save(parse('g (float[A, B] a, float[B] b, float[C] "c:0") => (y) { y = Sum(a, b, "c:0") }'), "sum.onnx")
    np.savez("sum.npz", np.zeros((2, 3)), np.zeros(3), np.zeros(1))
    assert main(["sum.onnx", "-o", "out.mlir", *flags.split()]) == 0
    assert [type.shape for type in exg.compile("out.mlir", "interp").inputs] == shapes


def test_a_bound_on_an_input_covers_its_unnamed_dimensions():
    onnx.save(parse("g (float[?] a, float[?] b) => (y) { y = Concat<axis = 0>(a, b) }"), "join.onnx")
    assert main(["join.onnx", "-o", "out.mlir", "--input=x.npy", "--input=x.npy", "--bound=b:9"]) == 0
    program = exg.compile("out.mlir", "interp")
    assert program.inputs[0].shape == (6,)
    assert [program(np.zeros(6), np.zeros(size))[0].shape for size in (0, 9)] == [(6,), (15,)]


def test_a_size_that_an_operator_needs():
    onnx.save(parse("g (float[B, N, N] x) => (y) { y = Det(x) }"), "det.onnx")
    with pytest.raises(SystemExit, match=r"the size of 'N' must be fixed for Det 'y'; use --shape$"):
        main(["det.onnx", "-o", "out.mlir"])
    np.save("matrices.npy", np.zeros((1, 2, 2)))
    assert main(["det.onnx", "-o", "out.mlir", "--input=matrices.npy", "--bound=x:4x4x4"]) == 0
    assert exg.compile("out.mlir", "interp").inputs[0].shape == ("B", 2, 2)


def test_shapes():
    onnx.save(parse("g (float[A, B] a, float[C] b, float[D] c) => (y) { y = Sum(a, b, c) }"), "sum.onnx")
    assert main(["sum.onnx", "-o", "out.mlir", "--shape=0:2x3,1:3", "--shape=2:1"]) == 0
    assert exg.compile("out.mlir", threads=1).outputs[0].shape == (2, 3)


def test_weights_are_a_resource():
    onnx.save(weighted(np.arange(100)), "add.onnx")
    assert main(["add.onnx", "-o", "out.mlir"]) == 0
    assert "dense_resource" in Path("out.mlir").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.onnx", "missing.onnx: No such file"),
        ("axes.onnx", "the input 's' must be fixed.*make it an initializer"),
        ("view.onnx --shape=0:2y", "must be like"),
        ("view.onnx --shape=7:2", "no input 7"),
        ("view.onnx --shape=K:2", "no input or dimension 'K'"),
        ("view.onnx --shape=N:2x3", "the dimension 'N' one size"),
        ("view.onnx --shape=N:2,N:3", "gives N two sizes"),
        ("view.onnx --shape=N:2,x:3", "'N' is 2, but 3"),
        ("view.onnx --bound=N", "--bound must be like"),
        ("view.onnx --bound=7:2", "no input 7"),
        ("view.onnx --input=x.npy", "takes 3 inputs, but got 1, and none for 's', 'unused'"),
        ("view.onnx --input=named.npz --input=named.npz", "gives the input 's' again"),
        ("view.onnx --input=stray.npz", "or as the inputs 'x', 's', 'unused', but it has 'y'"),
        ("view.onnx --input=cut.npz", "cannot read cut.npz as an .npz file"),
        ("view.onnx --input=missing.npz", "missing.npz: No such file"),
        ("view.onnx --target=tpu", "invalid choice"),
        ("view.onnx --input=view.onnx", "cannot read view.onnx as an .npy file"),
    ],
)
def test_failure_leaves_the_output(arguments, message):
    Path("out.mlir").write_text("old")
    with pytest.raises(SystemExit, match=message):
        main([*arguments.split(), "-o", "out.mlir"])
    assert Path("out.mlir").read_text() == "old"


def test_as_a_module(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(exg.__file__).parents[1]))
    result = subprocess.run([sys.executable, "-m", "exg.onnx", "x.npy", "-o", "out"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("exg-import-onnx: error: cannot parse x.npy")


def run_tool(name, *arguments, **environment):
    """Of the test's environment, the tool gets nothing that leads to the importer."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("PATH", "EXG_PYTHON")}
    environment = inherited | {"PATH": "/nonexistent", "PYTHONPATH": str(Path(exg.__file__).parents[1])} | environment
    return subprocess.run([TOOLS / name, *arguments], capture_output=True, text=True, env=environment, check=False)


def test_exg_run_takes_onnx():
    done = run_tool("exg-run", "view.onnx", *(f"--input={x}.npy" for x in "xsx"), EXG_PYTHON=sys.executable)
    assert "result 0: 2x3xf32 = [[0, 0, 0], [0, 0, 0]]" in done.stdout, done.stderr


def test_exg_run_finds_inputs_by_name():
    done = run_tool("exg-run", "view.onnx", "--input=named.npz", "--input=x.npy", EXG_PYTHON=sys.executable)
    assert "result 0: 2x3xf32 = [[0, 0, 0], [0, 0, 0]]" in done.stdout, done.stderr


def test_exg_compile_takes_onnx():
    onnx.save(parse("g (float[N] x) => (y) { y = Relu(x) }"), "relu.onnx")
    done = run_tool("exg-compile", "relu.onnx", "--shape=0:5", "-o", "relu.o", EXG_PYTHON=sys.executable)
    assert done.returncode == 0, done.stderr
    assert "float *out_y /* 5xf32 */" in Path("relu.h").read_text()


def test_tools_pass_on_the_importers_message():
    Path("cut.onnx").write_bytes(Path("view.onnx").read_bytes()[:20])
    done = run_tool("exg-run", "cut.onnx", EXG_PYTHON=sys.executable)
    assert done.returncode == 1
    assert "truncated" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--shape=0:6,2:1"]])
def test_exg_compile_is_told_only_of_its_own_flags(flags):
    done = run_tool("exg-compile", "axes.onnx", *flags, "-o", "view.o", EXG_PYTHON=sys.executable)
    assert "must be fixed" in done.stderr
    assert set(re.findall(r"--[a-z-]+", done.stderr)) <= {"--shape"}


def test_tools_say_how_to_get_the_importer():
    done = run_tool("exg-run", "view.onnx")
    assert done.returncode == 1
    assert "pip install" in done.stderr
