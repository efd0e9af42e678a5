"""NVIDIA's assembler takes the PTX of the full-size workloads, and keeps all values in registers."""

import re
import subprocess

import pytest
from programs.definitions import PROGRAMS
from programs.to_tosa import to_tosa
from support.gpu import to_ptx
from support.needs import need_from_toolkit
from support.runner import TIMEOUT_SECONDS


def check_assembly(program, folder):
    ptxas, ptx = need_from_toolkit("bin/ptxas"), folder / "model.ptx"
    ptx.write_text(to_ptx(program))
    for architecture in ("sm_80", "sm_90"):
        command = [ptxas, "-v", f"-arch={architecture}", ptx, "-o", folder / "model.cubin"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
        assert done.returncode == 0, done.stderr
        assert set(re.findall(r"(\d+) bytes spill", done.stderr)) == {"0"}, done.stderr


@pytest.mark.parametrize("name", PROGRAMS)
def test_workload(tmp_path, name):
    check_assembly(to_tosa(PROGRAMS[name]()), tmp_path)


@pytest.mark.parametrize("element", ["f16", "bf16"])
def test_tensor_cores(tmp_path, element):
    """The sides reach each tiling, and the odd one loads no vectors."""
    graphs = [
        f"""
        !T{side} = tensor<{side}x{side}x{element}>
        exg.graph @square{side}(%a: !T{side}, %b: !T{side}) -> !T{side} {{
          %r = exg.matmul %a, %b : !T{side}, !T{side} -> !T{side}
          exg.return %r : !T{side}
        }}"""
        for side in (128, 512, 2047, 4096)
    ]
    check_assembly("".join(graphs), tmp_path)


def test_open_sizes(tmp_path):
    program = """!T = tensor<?x4x?x32xf16>
    exg.graph @main(%x: !T) -> !T {
      %y = exg.attention %x, %x, %x causal : (!T, !T, !T) -> !T
      exg.return %y : !T
    }"""
    check_assembly(program, tmp_path)
