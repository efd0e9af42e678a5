"""At extreme values, integer products agree bit for bit with NumPy, and so with the interpreter, on every CPU."""

import re
import shutil

import pytest
from extreme_products import all_products, tosa_layer
from fuzzer.libraries import PROCESSORS, caller_source, join_arrays, split_arrays
from support.deploy import compile_model, run, write
from support.needs import need
from support.runner import REPOSITORY, VALID

OBJDUMP = shutil.which("llvm-objdump-22") or "llvm-objdump"
LACK = re.compile(r"this CPU lacks (\S+);")
PAIRS, VNNI = {"vpmaddubsw", "vpmaddwd"}, {"vpdpbusd"}
INSTRUCTIONS = {
    "haswell": PAIRS,
    "alderlake": VNNI,
    "skylake-avx512": PAIRS,
    "cascadelake": VNNI,
    "neoverse-n1": {"sdot", "udot"},
    "neoverse-v1": {"sdot", "udot", "usdot"},
}


@pytest.fixture(scope="module", params=[all_products, tosa_layer])
def model(request):
    return request.param()


def assert_exact(results, model):
    pairs = zip(model.expected.items(), results, strict=True)
    assert [name for (name, want), got in pairs if got.tobytes() != want.tobytes()] == []


def assert_uses(instructions, library, model):
    """Each kernel is a function. Some products have too few columns or channels for dot products."""
    need(OBJDUMP)
    functions = run(OBJDUMP, "--disassemble", library).stdout.decode().split(">:\n")
    used = [instructions.intersection(function.split()) for function in functions]
    assert sum(map(bool, used)) >= 0.8 * len(model.expected)
    if len(model.expected) > 1:
        assert set().union(*used) == instructions


def run_on(processor, program):
    """Natively if this machine has the instructions, and otherwise under QEMU."""
    done = None if processor.is_foreign else run(program, status=None, cwd=program.parent)
    if not done or LACK.search(done.stderr):
        need(processor.emulator[0])
        done = run(*processor.emulator, program, status=None, cwd=program.parent)
    if lack := LACK.search(done.stderr):
        pytest.skip(f"neither this CPU nor QEMU has {lack[1]}")
    assert done.returncode == VALID, done.stderr


def test_on_this_machine(backend, model):
    assert_exact(backend.run(model.text, model.inputs).expect_valid().results, model)


@pytest.mark.parametrize("cpu", PROCESSORS)
def test_on_each_instruction_set(tmp_path, model, cpu):
    processor, outputs = PROCESSORS[cpu], list(model.expected.values())
    need(processor.compiler[0])
    extents = [model.open_rows] if model.open_rows else []
    flags = [*processor.flags, *(f"--bound=rows:{2 * n}" for n in extents)]
    library = compile_model(model.text, tmp_path / "model.o", *flags)
    if cpu in INSTRUCTIONS:
        assert_uses(INSTRUCTIONS[cpu], library, model)
    caller = write(tmp_path / "main.c", caller_source(model.inputs, outputs, extents))
    run(*processor.compiler, f"-I{REPOSITORY}/include", caller, library, "-lm", "-o", tmp_path / "main")
    (tmp_path / "inputs").write_bytes(join_arrays(model.inputs))
    run_on(processor, tmp_path / "main")
    assert_exact(split_arrays((tmp_path / "outputs").read_bytes(), outputs), model)
