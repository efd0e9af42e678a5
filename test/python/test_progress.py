"""The line that a long compile keeps on a terminal."""

import json
import os
import pty
import subprocess

import pytest
from support.runner import TOOLS


def test_progress_is_shown_and_erased(tmp_path):
    """Each size needs a kernel of its own, which takes LLVM a while."""
    sizes = range(100, 190)
    types = [f"tensor<{size}xf32>" for size in sizes]
    body = [
        f"%x{k} = tensor.splat %x : {type}\n%y{k} = exg.softmax %x{k} axis 0 : {type} -> {type}"
        for k, type in enumerate(types)
    ]
    results = f"{', '.join(f'%y{k}' for k in range(len(types)))} : {', '.join(types)}"
    model, report = tmp_path / "model.mlir", tmp_path / "report.json"
    model.write_text("\n".join([f"func.func @main(%x: f32) -> ({', '.join(types)}) {{", *body, f"return {results}}}"]))

    terminal, stream = pty.openpty()
    command = [TOOLS / "exg-compile", model, "-o", tmp_path / "model.o", f"--report={report}"]
    subprocess.run(command, stderr=stream, check=True)
    os.write(stream, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(terminal, 4096)
    os.close(stream)
    os.close(terminal)

    if json.loads(report.read_text())["compile_seconds"] < 1.5:
        pytest.skip("the compile was too quick to show progress")
    assert shown.startswith(b"compiling, 1 s: ")
    assert shown.endswith(b"\r\x1b[Kend")
