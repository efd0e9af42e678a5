"""Runs a program on another CPU than the host's: exg-compile makes an object of it, and a C program calls that."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np

from fuzzer.printer import commas

STARTUP = Path(__file__).with_name("cortex_m.S")
CALLER = Template(r"""// Reads the file "inputs", and writes the results of the last call to "outputs".
#include "model.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kInputs = $inputs, kBuffers = $buffers };
static const size_t bytes[] = {$bytes}, elementBytes[] = {$element_bytes};

// Filled with NaNs, so that a read of what was never written shows, and aligned no better than the ABI asks.
static void *allocate(size_t size, size_t alignment) {
  char *memory = malloc(size + 2 * EXG_ALIGNMENT);
  return memset(memory + EXG_ALIGNMENT - (uintptr_t)memory % EXG_ALIGNMENT + alignment, 0xff, size);
}

static void loopBackwards(void *pool, ExgTask task, void *closure, int64_t count) {
  while (count-- > 0)
    task(closure, count);
}

int main(void) {
  FILE *in = fopen("inputs", "rb"), *out = fopen("outputs", "wb");
  ExgContext context = {.parallelFor = loopBackwards};
  void *arena = allocate(EXG_ARENA_BYTES_MAIN, EXG_ALIGNMENT), *buffers[kBuffers];
  void *variables = allocate(EXG_VARIABLES_BYTES, EXG_ALIGNMENT);
  for (int i = 0; i < kBuffers; ++i)
    buffers[i] = allocate(bytes[i], elementBytes[i]);
  ExgStatus status = exg_init(&context, variables);
  for (int call = 0; call < $calls && status == ExgStatusValid; ++call) {
    rewind(in); // The last call may have overwritten a donated input.
    for (int i = 0; i < kInputs; ++i)
      if (fread(buffers[i], 1, bytes[i], in) != bytes[i])
        return EXIT_FAILURE;
    status = exg_entry_main(&context, arena, variables, exg_constants, $arguments);
  }
  if (status != ExgStatusValid)
    fprintf(stderr, "error: %s\n", context.failure);
  for (int i = kInputs; i < kBuffers; ++i)
    fwrite(buffers[i], 1, bytes[i], out);
  return status;
}
""")


@dataclass(frozen=True)
class Processor:
    flags: Sequence[str]  # of exg-compile
    compiler: Sequence[str]
    emulator: Sequence[str]  # The program follows.
    is_foreign: bool = True


def with_linux(architecture: str, cpu: str) -> Processor:
    triple, emulator = f"{architecture}-linux-gnu", [f"qemu-{architecture}", "-cpu", "max"]
    if architecture == platform.machine():
        return Processor([f"--cpu={cpu}"], ["cc"], emulator, is_foreign=False)
    return Processor([f"--cpu={cpu}", f"--triple={triple}"], [f"{triple}-gcc", "-static"], emulator)


def on_board(architecture: str, cpu: str, board: str, memory: int) -> Processor:
    """newlib reaches the host's files by semihosting. The program lies in the board's largest `memory`."""
    layout = f"-Wl,--section-start=.vectors=0,-Ttext-segment={memory:#x},-z,noexecstack"
    return Processor(
        [f"--cpu={cpu}", f"--triple={architecture}-none-eabihf"],
        ["arm-none-eabi-gcc", f"-mcpu={cpu}", "-mfloat-abi=hard", "--specs=rdimon.specs", layout, str(STARTUP)],
        ["qemu-system-arm", "-machine", board, "-display", "none", "-semihosting", "-kernel"],
    )


# One for each set of instructions that integer products use.
PROCESSORS = {
    "generic": with_linux(platform.machine(), "generic"),
    **{cpu: with_linux("x86_64", cpu) for cpu in ("haswell", "alderlake", "skylake-avx512", "cascadelake")},
    **{cpu: with_linux("aarch64", cpu) for cpu in ("cortex-a53", "neoverse-n1", "neoverse-v1")},
    "cortex-a9": Processor(
        ["--cpu=cortex-a9", "--triple=armv7a-linux-gnueabihf"],
        ["arm-linux-gnueabihf-gcc", "-static"],
        ["qemu-arm", "-cpu", "cortex-a9"],
    ),
    "cortex-m4": on_board("thumbv7em", "cortex-m4", "mps2-an386", 0x2100_0000),
    "cortex-m55": on_board("thumbv8.1m.main", "cortex-m55", "mps3-an547", 0x6000_0000),
}


def caller_source(
    inputs: Sequence[np.ndarray], outputs: Sequence[np.ndarray], extents: Sequence[int] = (), calls: int = 1
) -> str:
    """The extents are those of the open dimensions, which must have bounds."""
    count = len(inputs) + len(outputs)
    return CALLER.substitute(
        inputs=len(inputs),
        buffers=count,
        bytes=commas(array.nbytes for array in [*inputs, *outputs]),
        element_bytes=commas(array.itemsize for array in [*inputs, *outputs]),
        calls=calls,
        arguments=commas([*extents, *(f"buffers[{k}]" for k in range(count))]),
    )


def join_arrays(arrays: Sequence[np.ndarray]) -> bytes:
    return b"".join(array.tobytes() for array in arrays)


def split_arrays(data: bytes, like: Sequence[np.ndarray]) -> list[np.ndarray]:
    starts = np.cumsum([0, *(x.nbytes for x in like)])
    return [np.frombuffer(data, x.dtype, x.size, at).reshape(x.shape) for x, at in zip(like, starts, strict=False)]
