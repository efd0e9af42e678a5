"""The least time in which this machine could do a workload's arithmetic and read its bytes."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.processes import pinned

from .work import Work

# Prints the best rate of many short trials: flops a second, or with an argument, bytes a second in reading that many.
PROBE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__AVX512F__)
enum { WIDTH = 64 };
#elif defined(__AVX__)
enum { WIDTH = 32 };
#else
enum { WIDTH = 16 };
#endif
enum { CHAINS = 12 }; // enough to hide the latency, and few enough for the registers
typedef float Vector __attribute__((vector_size(WIDTH)));
#define EACH_CHAIN _Pragma("GCC unroll 12") for (int k = 0; k < CHAINS; ++k)

static volatile Vector source, sink;

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double multiply(void) {
  enum { TRIPS = 200000 };
  Vector a = source, sums[CHAINS];
  EACH_CHAIN sums[k] = source;
  for (int i = 0; i < TRIPS; ++i)
    EACH_CHAIN sums[k] += a * sums[k];
  EACH_CHAIN sink = sums[k];
  return 2.0 * TRIPS * CHAINS * WIDTH / sizeof(float);
}

static double scan(const volatile Vector *data, size_t blocks) {
  size_t passes = 1 + 20000 / blocks;
  Vector sums[CHAINS];
  EACH_CHAIN sums[k] = source;
  for (size_t pass = 0; pass < passes; ++pass)
    for (size_t i = 0; i < blocks; ++i)
      EACH_CHAIN sums[k] += data[i * CHAINS + k];
  EACH_CHAIN sink = sums[k];
  return 1.0 * passes * blocks * CHAINS * WIDTH;
}

int main(int argc, char **argv) {
  size_t blocks = argc > 1 ? 1 + atoll(argv[1]) / (CHAINS * WIDTH) : 0;
  Vector *data = blocks ? aligned_alloc(WIDTH, blocks * CHAINS * WIDTH) : NULL;
  if (blocks)
    memset(data, 1, blocks * CHAINS * WIDTH);
  double best = 0;
  for (double end = now() + 0.15, start; (start = now()) < end;) {
    double amount = blocks ? scan(data, blocks) : multiply();
    double rate = amount / (now() - start);
    best = rate > best ? rate : best;
  }
  printf("%f\n", best);
}
"""


@dataclass(frozen=True)
class Floor:
    flops: int
    bytes: int
    flops_per_second: float
    bytes_per_second: float

    @property
    def seconds(self) -> float:
        return max(self.flops / self.flops_per_second, self.bytes / self.bytes_per_second)


class Machine:
    def __init__(self, folder: Path) -> None:
        self.probe = folder / "probe"
        compiler = shlex.split(os.environ.get("CC", "cc"))
        flags = ["-O2", "-march=native", "-ffp-contract=fast", "-x", "c", "-", "-o", str(self.probe)]
        subprocess.run([*compiler, *flags], input=PROBE, text=True, check=True)

    @cached_property
    def core_flops_per_second(self) -> float:
        # The best of several, as a slow moment would raise every share.
        return max(self._rate([min(os.sched_getaffinity(0))]) for _ in range(10))

    def _rate(self, cpus: Sequence[int], *arguments: str) -> float:
        probes = []
        for cpu in cpus:
            with pinned([cpu]):
                probes.append(subprocess.Popen([self.probe, *arguments], stdout=subprocess.PIPE))
        return sum(float(probe.communicate()[0]) for probe in probes)

    def bandwidth(self, size: int, cpus: Sequence[int]) -> float:
        """Bytes a second in reading that many again and again, since what fits a cache is read faster than memory."""
        return self._rate(cpus, str(size // len(cpus)))

    def floor(self, work: Work, cpus: Sequence[int]) -> Floor:
        bandwidth = self.bandwidth(work.bytes, cpus)
        return Floor(work.flops, work.bytes, self.core_flops_per_second * len(cpus), bandwidth)
