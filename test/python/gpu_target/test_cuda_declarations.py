"""lib/Runtime/CudaDriver.h agrees with the CUDA toolkit's headers."""

import re

from support.launcher import compile_c
from support.needs import need_from_toolkit
from support.runner import REPOSITORY

TYPEDEFS = "include/cudaTypedefs.h"
HEADER = (REPOSITORY / "lib" / "Runtime" / "CudaDriver.h").read_text()
API_VERSION = 12000
CONSTANTS = {
    "kCudaApiVersion": API_VERSION,
    "kCudaSuccess": "CUDA_SUCCESS",
    "kCudaComputeCapabilityMajor": "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
    "kCudaComputeCapabilityMinor": "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
    "kCudaMaxDynamicSharedBytes": "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "kCudaJitErrorLogBuffer": "CU_JIT_ERROR_LOG_BUFFER",
    "kCudaJitErrorLogBufferBytes": "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES",
    "kCudaStreamNonBlocking": "CU_STREAM_NON_BLOCKING",
    "kCudaCaptureThreadLocal": "CU_STREAM_CAPTURE_MODE_THREAD_LOCAL",
}


def assert_in_c(folder, conditions):
    assert conditions
    lines = ["#include <cudaTypedefs.h>", '#include "Runtime/CudaDriver.h"']
    lines += [f'_Static_assert({condition}, "{name}");' for name, condition in conditions.items()]
    (folder / "check.c").write_text("\n".join([*lines, ""]))
    compile_c("-fsyntax-only", "-isystem", need_from_toolkit(TYPEDEFS).parent, folder / "check.c")


def toolkit_type(function):
    """The type of what cuGetProcAddress returns: the latest version that is not after the one asked for."""
    versions = map(int, re.findall(rf"\bPFN_{function}_v(\d+)\)", need_from_toolkit(TYPEDEFS).read_text()))
    return f"PFN_{function}_v{max(version for version in versions if version <= API_VERSION)}"


def toolkit_constant(name):
    if name.startswith("kCudaError"):
        return "CUDA" + re.sub("(?=[A-Z])", "_", name.removeprefix("kCuda")).upper()
    return CONSTANTS[name]


def test_signatures(tmp_path):
    types = {name: f"__typeof__(((CudaDriver *)0)->{name})" for name in re.findall(r"X\((cu\w+),", HEADER)}
    types["cuGetProcAddress"] = "CudaGetProcAddress"
    assert_in_c(tmp_path, {f: f"__builtin_types_compatible_p({ours}, {toolkit_type(f)})" for f, ours in types.items()})


def test_constants(tmp_path):
    names = re.findall(r"(kCuda\w+) =", HEADER)
    assert_in_c(tmp_path, {name: f"(int){name} == (int){toolkit_constant(name)}" for name in names})
