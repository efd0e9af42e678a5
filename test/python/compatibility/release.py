"""Reads what release 0.1 left in test/Inputs/release-0.1."""

import ctypes
import shutil
from dataclasses import dataclass

import ml_dtypes
import numpy as np
from support.deploy import INPUTS, run
from support.mlir import BF16
from support.needs import need
from support.runner import TOOLS

RELEASE = INPUTS / "release-0.1"
FORMS = ["mlir.txt", "mlirbc"]
# The passes with which 0.1 took a planned module to the LLVM dialect.
LOWER = [
    *("--exg-lower-cpu", "--exg-lower-math", "--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf"),
    *("--arith-expand", "--convert-vector-to-llvm", "--convert-to-llvm", "--reconcile-unrealized-casts"),
]


@dataclass
class Call:
    """The inputs of an entry point, and the results of the second of two calls with them."""

    inputs: list[np.ndarray]
    results: list[np.ndarray]

    def check(self, entry):
        for _ in range(2):
            results = entry(*(array.copy() for array in self.inputs))
        assert_all_close(results, self.results)


def read_calls(name):
    calls = {}
    with np.load(RELEASE / "results" / f"{name}.npz") as archive:
        for key, array in archive.items():
            entry, role, _ = key.split("/")
            arrays = getattr(calls.setdefault(entry, Call([], [])), role)
            arrays.append(array.view(ml_dtypes.bfloat16) if array.dtype == BF16 else array)
    assert calls
    return calls


def assert_all_close(results, expected):
    """Only float32 has tolerance, for the order of sums and the last digits of math functions."""
    for position, (got, want) in enumerate(zip(results, expected, strict=True)):
        where = f"result {position}"
        assert (got.dtype, got.shape) == (want.dtype, want.shape), where
        if want.dtype == np.float32:
            np.testing.assert_allclose(got, want, rtol=1e-5, atol=2e-6, err_msg=where)
        elif want.dtype == ml_dtypes.bfloat16:
            np.testing.assert_array_equal(got.astype(np.float32), want.astype(np.float32), err_msg=where)
        else:
            np.testing.assert_array_equal(got, want, err_msg=where)


def need_from_llvm(name):
    """Gives the command of one of LLVM's tools, which has its version as a suffix only on some systems."""
    command = f"{name}-22" if shutil.which(f"{name}-22") else name
    need(command)
    return command


def lower(module, passes, folder):
    """Applies `passes` to a file, which must leave the LLVM dialect, and gives a shared library of the result."""
    lowered = run(TOOLS / "exg-opt", module, *passes).stdout
    code = run(need_from_llvm("mlir-translate"), "--mlir-to-llvmir", input=lowered).stdout
    run(need_from_llvm("llc"), "-O0", "--relocation-model=pic", "--filetype=obj", "-o", folder / "main.o", input=code)
    run("cc", "-shared", folder / "main.o", "-lm", "-o", folder / "main.so")
    return folder / "main.so"


class Lowered:
    """Calls @main of a library that came through LLVM IR, and so has neither a header nor init.

    Its results have the shapes and types of `examples`.
    """

    def __init__(self, path, examples):
        self.library, self.examples = ctypes.CDLL(str(path)), examples
        self.arena, self.variables = self.allocate("exg_arena_bytes_main"), self.allocate("exg_variables_bytes")
        ctypes.memmove(self.variables.ctypes.data, self.library.exg_initial_variables, self.variables.size)

    def allocate(self, symbol):
        size = ctypes.c_int64.in_dll(self.library, symbol).value
        room = np.zeros(size + 64, np.uint8)
        return room[-room.ctypes.data % 64 :][:size]

    def __call__(self, *inputs):
        context = np.zeros(512, np.int64)
        results = [np.empty(like.shape, like.dtype) for like in self.examples]
        constants = np.ctypeslib.as_array((ctypes.c_char * 1).in_dll(self.library, "exg_constants"))
        buffers = [context, self.arena, self.variables, constants, *inputs, *results]
        assert self.library.exg_entry_main(*(array.ctypes for array in buffers)) == 0
        return results
