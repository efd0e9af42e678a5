"""Tries the wheel that is installed for this Python. Its file is the argument."""

import subprocess
import sys
import tempfile
from pathlib import Path

import exg
import exg.jax
import numpy as np
import onnx

MAX_MEGABYTES = 120
MODEL = '<ir_version: 10, opset_import: ["" : 20]> g (float[N] x) => (y) { y = Mul(x, x) }'
X = np.arange(3, dtype=np.float32)


def check_stands_alone(wheel: Path) -> None:
    if (megabytes := wheel.stat().st_size / 1e6) > MAX_MEGABYTES:
        sys.exit(f"error: the wheel has {megabytes:.1f} MB, over the limit of {MAX_MEGABYTES}")
    package = Path(exg.__file__).parent
    for binary in [*package.glob("bin/*"), *package.rglob("*.so")]:
        for line in subprocess.check_output(["ldd", binary], text=True).splitlines():
            if ("libLLVM" in line or "libMLIR" in line) and sys.prefix not in line:
                sys.exit(f"error: {binary} needs a library from outside the wheel: {line.strip()}")


def check_runs(folder: Path) -> None:
    model, saved, commands = folder / "square.onnx", folder / "square.exg", Path(sys.executable).parent
    onnx.save(onnx.parser.parse_model(MODEL), model)
    exg.compile(model).save(saved)
    np.testing.assert_array_equal(exg.load(saved)(x=X)["y"], X * X)
    np.testing.assert_array_equal(exg.jax.jit(lambda x: x @ x)(X), X @ X)
    np.save(folder / "x.npy", X)
    subprocess.run([commands / "exg-run", saved, "--input=x.npy", "--output-dir=out"], cwd=folder, check=True)
    np.testing.assert_array_equal(np.load(folder / "out" / "0.npy"), X * X)
    subprocess.run([commands / "exg-compile", model, "--threads=2", "-o", "square.so"], cwd=folder, check=True)
    np.testing.assert_(np.ctypeslib.load_library("square.so", folder).exg_init)


if __name__ == "__main__":
    check_stands_alone(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as scratch:
        check_runs(Path(scratch))
