"""The line that a long compile keeps on a terminal."""

import json
import os
import pty
import subprocess

from support.runner import TIMEOUT_SECONDS, TOOLS


def compile_on_a_terminal(tmp_path, kernels):
    """Gives the seconds that the compile took, and what the terminal got."""
    # Each size needs a kernel of its own, which takes LLVM a while.
    sizes = range(100, 100 + kernels)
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
    subprocess.run(command, stderr=stream, timeout=TIMEOUT_SECONDS, check=True)
    os.write(stream, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(terminal, 4096)
    os.close(stream)
    os.close(terminal)
    return json.loads(report.read_text())["compile_seconds"], shown.removesuffix(b"end")


def test_progress_is_shown_and_erased(tmp_path):
    """The line appears after a second, so the program grows until it takes this machine longer than that."""
    kernels, seconds = 45, 0
    while seconds < 1.5:
        kernels *= 2
        seconds, shown = compile_on_a_terminal(tmp_path, kernels)
    assert shown.startswith(b"compiling, 1 s: ")
    assert shown.endswith(b"\r\x1b[K")
