"""tools/conformance/one_shot.py, on programs of this project."""

import subprocess
import sys
from dataclasses import dataclass

import pytest
from drop_in.callers import find_functions
from drop_in.execution import Fault, Runner
from drop_in.pipelines import Pipelines
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS
from support.stock import RUNNER

pytestmark = pytest.mark.skipif(not RUNNER, reason="mlir-runner is not on PATH")

# The interpreter takes no buffers.
GROWING = """
func.func @growing(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %cell = memref.alloca() : memref<index>
  memref.store %n, %cell[] : memref<index>
  %trips = memref.load %cell[] : memref<index>
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%old = %x) -> tensor<?xf32> {
    %new = tensor.concat dim(0) %old, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %larger = linalg.add ins(%new, %new : tensor<?xf32>, tensor<?xf32>) outs(%new : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %larger : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
"""


@pytest.mark.parametrize("layout", ["identity", "strided"])
def test_programs_are_counted_and_run(tmp_path, layout):
    cache = (REPOSITORY / "docs" / "examples" / "cache.mlir").read_text()
    (tmp_path / "test.mlir").write_text(f"// one-shot-bufferize\n{cache}\n// -----\n{GROWING}\n// -----\nno MLIR")
    command = [sys.executable, REPOSITORY / "tools" / "conformance" / "one_shot.py", tmp_path, f"--layout={layout}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "| Accepted | 2 | 2 |" in done.stdout
    assert "1 functions ran and agree with the interpreter\n1 functions ran and agree with One-Shot" in done.stdout


@dataclass(frozen=True)
class Spoiled(Pipelines):
    old: str = ""
    new: str = ""

    def to_memref(self, text):
        return super().to_memref(text).replace(self.old, self.new)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("memref.dealloc", "// ", "LeakSanitizer"),
        ("%false = arith.constant false", "%false = arith.constant true", "AddressSanitizer"),
        ("linalg.add", "linalg.mul", "values differ"),
    ],
)
def test_planted_faults_are_found(tmp_path, old, new, complaint):
    pipelines = Spoiled(TOOLS, RUNNER.parent, "identity-layout-map", old=old, new=new)
    module = pipelines.stock(GROWING)
    (function,) = find_functions(pipelines.stock(module, "--mlir-print-op-generic"))
    with pytest.raises(Fault, match=complaint):
        Runner(pipelines, tmp_path).check(module, function)
