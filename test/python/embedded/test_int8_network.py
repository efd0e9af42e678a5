"""An int8 network with state gives the interpreter's values on each small target, inside the bare-metal example."""

import json
import math
import re
import shutil
import sys
from pathlib import Path

import exg
import numpy as np
import pytest
from fuzzer.libraries import PROCESSORS
from on_board.firmware import EXAMPLE, INCLUDE, PROBE, TOOLS, Firmware, parse_calls
from spotter import FEATURES, FRAME, HISTORY, spotter
from support.deploy import COMPILER, INPUTS, compile_model, run
from support.needs import need

CLANG = shutil.which("clang-22") or "clang"
OBJDUMP = shutil.which("llvm-objdump-22") or "llvm-objdump"
SEMIHOSTING = [EXAMPLE / "semihosting.c", INPUTS / "Semihost.S"]
FREESTANDING = ["-ffreestanding", "-nostdlib", "-fuse-ld=lld"]
# No feature map fits whole.
TIGHT_LIMIT = math.prod(FEATURES) - 1
# What memcpy and the compiler's runtime may take, which the report cannot know.
HELPER_STACK_BYTES = 64


def on_cortex_m(cpu):
    def measure(folder, model, flags, frames):
        need(*TOOLS)
        return Firmware(folder, model, COMPILER, cpu, flags).measure(frames)

    return measure


def as_process(target, compiler, runner):
    def measure(folder, model, flags, frames):
        need(compiler[0], runner[0])
        report, program = folder / "model.json", folder / "main"
        library = compile_model(model, folder / "model.o", *target, f"--report={report}", *flags)
        sizes = [f"-D{key.upper()}={json.loads(report.read_text())[key]}" for key in ("input_bytes", "output_bytes")]
        includes = [f"-I{path}" for path in (folder, EXAMPLE, INCLUDE)]
        sources = [EXAMPLE / "main.c", PROBE, library]
        run(*compiler, "-Os", *sizes, *includes, *sources, "-Wl,--wrap=exg_entry_main", "-o", program)
        return parse_calls(run(*runner, program, input=frames).stdout.decode())

    return measure


def on_riscv(bits, abi):
    triple = f"riscv{bits}-unknown-elf"
    compiler = [CLANG, f"--target={triple}", f"-march=rv{bits}imac", f"-mabi={abi}", *FREESTANDING, *SEMIHOSTING]
    # These cores have IMAC and nothing more.
    return as_process(
        [f"--triple={triple}"], compiler, [f"qemu-riscv{bits}", "-cpu", {32: "sifive-e31", 64: "sifive-e51"}[bits]]
    )


CORTEX_A9 = PROCESSORS["cortex-a9"]
WASM_LINK = "-Wl,--no-entry,--export=main,--import-undefined,-z,stack-size=131072"
TARGETS = {
    "cortex-m4": on_cortex_m("cortex-m4"),
    "cortex-m55": on_cortex_m("cortex-m55"),
    "rv32": on_riscv(32, "ilp32"),
    "rv64": on_riscv(64, "lp64"),
    "armv7a": as_process(CORTEX_A9.flags, [*CORTEX_A9.compiler, *SEMIHOSTING], CORTEX_A9.emulator),
    "wasm": as_process(
        ["--triple=wasm32-unknown-unknown"],
        [CLANG, "--target=wasm32-unknown-unknown", *FREESTANDING, WASM_LINK],
        [sys.executable, Path(__file__).with_name("run_wasm.py")],
    ),
}
# The multiplications that each instruction set is there for.
PRODUCTS = {
    "cortex-m4": r"\bsmlad\b",
    "cortex-m55": r"\bvmla(dava?|va?)?\.[si]\d+\s.*\bq\d",
    "rv32": r"\bmul\b",
    "rv64": r"\bmulw?\b",
    "armv7a": r"\bvm(la|ul)l?\.[si]\d+\s+q",
    "wasm": r"\bi(16x8|32x4)\.(dot|extmul|mul)",
}


@pytest.fixture(scope="module")
def recording():
    """The model, enough frames to go round its history twice, and the scores after each."""
    rng, model = np.random.default_rng(1), spotter()
    count = 2 * HISTORY[1] // FRAME[1] + 1
    frames = [(rng.integers(-64, 64) + rng.integers(-64, 65, FRAME)).astype(np.int8) for _ in range(count)]
    program = exg.compile(model, "interp")
    scores = [program(frame)[0].ravel().tolist() for frame in frames]
    # Scores that saturate or stand still would hide errors.
    assert len(np.unique(scores, axis=0)) == count and np.mean(np.abs(scores) < 127) > 0.9
    return model, b"".join(frame.tobytes() for frame in frames), scores


@pytest.mark.parametrize("limit", [None, TIGHT_LIMIT], ids=["unlimited", "tight"])
@pytest.mark.parametrize("goal", ["size", "speed"])
@pytest.mark.parametrize("target", TARGETS)
def test_values_memory_and_instructions(tmp_path, recording, target, goal, limit):
    model, frames, scores = recording
    flags = [f"--optimize={goal}", *[f"--memory-limit={limit}"] * bool(limit)]
    calls = TARGETS[target](tmp_path, model, flags, frames)
    assert [call.scores for call in calls] == scores

    report = json.loads((tmp_path / "model.json").read_text())
    assert (report["arena_bytes"] <= TIGHT_LIMIT) == bool(limit)
    assert max(call.stack_bytes for call in calls) <= report["stack_bytes"] + HELPER_STACK_BYTES
    need(OBJDUMP)
    listing = run(OBJDUMP, "--disassemble", "--syms", tmp_path / "model.o").stdout.decode()
    assert re.search(PRODUCTS[target], listing)
    assert "__aeabi_unwind" not in listing, "this would link 4 KB of libgcc"
