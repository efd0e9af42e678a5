#!/usr/bin/env python3
"""Runs programs that use Optax, BlackJAX and Diffrax under `exg.jax.jit`, and compares the results with `jax.jit`'s.

    pip install . --requirement tools/scripts/requirements.txt

The exit status is 1 if a program is refused, fails or gives other results.
"""

from __future__ import annotations

import argparse
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

# Diffrax raises errors through callbacks, unless it finds this when it is imported.
os.environ["EQX_ON_ERROR"] = "nan"

import exg.jax
import jax
import numpy as np
from jax_cases import CASES

TOLERANCE = 1e-6


def to_numpy(leaf: Any) -> np.ndarray:
    return np.asarray(jax.random.key_data(leaf) if jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key) else leaf)


def find_difference(results: Any, references: Any) -> str | None:
    """Floats may be off by `TOLERANCE`, absolute or relative. All else must be equal, such as counts of steps."""
    if jax.tree.structure(results) != jax.tree.structure(references):
        return f"the results are {jax.tree.structure(results)}, not {jax.tree.structure(references)}"
    for (path, result), reference in zip(jax.tree.leaves_with_path(results), jax.tree.leaves(references), strict=True):
        name, got, want = f"result{jax.tree_util.keystr(path)}", to_numpy(result), to_numpy(reference)
        if (got.shape, got.dtype) != (want.shape, want.dtype):
            return f"{name} is {got.dtype}{list(got.shape)}, not {want.dtype}{list(want.shape)}"
        # Equinox's errors are NaNs now, so these never agree.
        differs = ~np.isclose(got, want, TOLERANCE, TOLERANCE) if want.dtype.kind == "f" else got != want
        if differs.any():
            return f"{name} differs in {differs.sum()} of {want.size}, such as {got[differs][0]} for {want[differs][0]}"
    return None


def judge(case: Callable[[Any], Any], target: str) -> str | None:
    """Returns what is wrong, if anything is."""
    try:
        return find_difference(case(exg.jax.jit(target=target, threads=1)), case(jax.jit))
    except exg.Error as error:
        return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=[], metavar="NAME", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--target", default="cpu", choices=["cpu", "interp", "cuda", "gpu-sim"])
    args = parser.parse_args(argv)
    if unknown := [name for name in args.names if name not in CASES]:
        parser.error(f"{unknown[0]!r} is none of {', '.join(CASES)}")

    jax.config.update("jax_enable_x64", True)
    names, failures = args.names or list(CASES), 0
    for name in names:
        start = time.perf_counter()
        fault = judge(CASES[name], args.target)
        failures += fault is not None
        print(f"{name} ({time.perf_counter() - start:.1f} s): {fault or 'agrees'}", flush=True)
    print(f"{len(names) - failures} of {len(names)} agree with JAX")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
