"""Runs a program on another CPU than the host's: exg-compile makes an object of it, and a C program calls that."""

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import numpy as np

from fuzzer.printer import commas

CALLER = Template(r"""// Reads the inputs from the first file, and writes the outputs of the last call to the second.
#include "model.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kInputs = $inputs, kBuffers = $buffers };
static const size_t bytes[] = {$bytes};

// Filled with NaNs, so that a read of what was never written shows.
static void *allocate(size_t size) {
  size = (size / EXG_ALIGNMENT + 1) * EXG_ALIGNMENT;
  return memset(aligned_alloc(EXG_ALIGNMENT, size), 0xff, size);
}

static void loopBackwards(void *pool, ExgTask task, void *closure, int64_t count) {
  while (count-- > 0)
    task(closure, count);
}

int main(int argc, char **argv) {
  FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
  ExgContext context = {.parallelFor = loopBackwards};
  void *arena = allocate(EXG_ARENA_BYTES_MAIN), *variables = allocate(EXG_VARIABLES_BYTES), *buffers[kBuffers];
  for (int i = 0; i < kBuffers; ++i)
    buffers[i] = allocate(bytes[i]);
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
    architecture: str
    cpu: str

    @property
    def is_foreign(self) -> bool:
        return self.architecture != platform.machine()

    @property
    def flags(self) -> list[str]:
        """Of exg-compile."""
        return [f"--cpu={self.cpu}", *[f"--triple={self.architecture}-linux-gnu"] * self.is_foreign]

    @property
    def compiler(self) -> list[str]:
        return [f"{self.architecture}-linux-gnu-gcc", "-static"] if self.is_foreign else ["cc"]

    @property
    def emulator(self) -> list[str]:
        return [f"qemu-{self.architecture}", "-cpu", "max"]


# One for each set of instructions that integer products use.
PROCESSORS = {
    "generic": Processor(platform.machine(), "generic"),
    **{cpu: Processor("x86_64", cpu) for cpu in ("haswell", "alderlake", "skylake-avx512", "cascadelake")},
    **{cpu: Processor("aarch64", cpu) for cpu in ("cortex-a53", "neoverse-n1", "neoverse-v1")},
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
        calls=calls,
        arguments=commas([*extents, *(f"buffers[{k}]" for k in range(count))]),
    )


def join_arrays(arrays: Sequence[np.ndarray]) -> bytes:
    return b"".join(array.tobytes() for array in arrays)


def split_arrays(data: bytes, like: Sequence[np.ndarray]) -> list[np.ndarray]:
    starts = np.cumsum([0, *(x.nbytes for x in like)])
    return [np.frombuffer(data, x.dtype, x.size, at).reshape(x.shape) for x, at in zip(like, starts, strict=False)]
