"""lib/Runtime/CudaDriver.h agrees with the CUDA toolkit's headers."""

import re

from support.launcher import CONDITIONAL_DRIVER, OLDEST_DRIVER, compile_c
from support.needs import need_from_toolkit
from support.runner import REPOSITORY

TYPEDEFS = "include/cudaTypedefs.h"
HEADER = (REPOSITORY / "lib" / "Runtime" / "CudaDriver.h").read_text()
CONSTANTS = {
    "kCudaApiVersion": OLDEST_DRIVER,
    "kCudaConditionalApiVersion": CONDITIONAL_DRIVER,
    "kCudaSuccess": "CUDA_SUCCESS",
    "kCudaComputeCapabilityMajor": "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
    "kCudaComputeCapabilityMinor": "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
    "kCudaMaxDynamicSharedBytes": "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "kCudaJitErrorLogBuffer": "CU_JIT_ERROR_LOG_BUFFER",
    "kCudaJitErrorLogBufferBytes": "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES",
    "kCudaStreamNonBlocking": "CU_STREAM_NON_BLOCKING",
    "kCudaStreamLegacy": "(size_t)CU_STREAM_LEGACY",
    "kCudaStreamPerThread": "(size_t)CU_STREAM_PER_THREAD",
    "kCudaEventDisableTiming": "CU_EVENT_DISABLE_TIMING",
    "kCudaNodeTypeConditional": "CU_GRAPH_NODE_TYPE_CONDITIONAL",
    "kCudaConditionalIf": "CU_GRAPH_COND_TYPE_IF",
    "kCudaConditionalWhile": "CU_GRAPH_COND_TYPE_WHILE",
}
STRUCTS = {"CudaKernelParams": "CUDA_KERNEL_NODE_PARAMS_v2", "CudaConditionalParams": "CUgraphNodeParams"}
FIELDS = {
    "CudaKernelParams": {
        "function": "func",
        **{f"{ours}[{i}]": f"{ours}Dim{axis}" for ours in ("grid", "block") for i, axis in enumerate("XYZ")},
        "sharedBytes": "sharedMemBytes",
        "parameters": "kernelParams",
        "extra": "extra",
        "kernel": "kern",
        "context": "ctx",
    },
    "CudaConditionalParams": {
        "nodeType": "type",
        "condition": "conditional.handle",
        "type": "conditional.type",
        "numBodies": "conditional.size",
        "bodies": "conditional.phGraph_out",
        "context": "conditional.ctx",
    },
}


def assert_in_c(folder, conditions, *definitions):
    assert conditions
    lines = ["#include <cudaTypedefs.h>", '#include "Runtime/CudaDriver.h"', *definitions]
    lines += [f'_Static_assert({condition}, "{name}");' for name, condition in conditions.items()]
    (folder / "check.c").write_text("\n".join([*lines, ""]))
    compile_c("-fsyntax-only", "-isystem", need_from_toolkit(TYPEDEFS).parent, folder / "check.c")


def toolkit_type(function, api_version):
    """The type of what cuGetProcAddress returns: the latest version that is not after the one asked for."""
    versions = map(int, re.findall(rf"\bPFN_{function}_v(\d+)\)", need_from_toolkit(TYPEDEFS).read_text()))
    return f"PFN_{function}_v{max(version for version in versions if version <= api_version)}"


def toolkit_constant(name):
    if name.startswith("kCudaError"):
        return "CUDA" + re.sub("(?=[A-Z])", "_", name.removeprefix("kCuda")).upper()
    return CONSTANTS[name]


def test_signatures(tmp_path):
    required, optional = HEADER.split("#define EXG_CUDA_CONDITIONAL_FUNCTIONS")
    types = {"CudaGetProcAddress": toolkit_type("cuGetProcAddress", OLDEST_DRIVER)}
    for text, version in [(required, OLDEST_DRIVER), (optional, CONDITIONAL_DRIVER)]:
        types |= {f"Our_{name}": toolkit_type(name, version) for name in re.findall(r"X\((cu\w+),", text)}
    assert_in_c(
        tmp_path,
        {ours: f"__builtin_types_compatible_p({ours}, {theirs})" for ours, theirs in types.items()},
        *(f"#define {ours} {theirs}" for ours, theirs in STRUCTS.items()),
        "#define DECLARE(name, ...) typedef CudaResult (*Our_##name)(__VA_ARGS__);",
        "EXG_CUDA_FUNCTIONS(DECLARE) EXG_CUDA_CONDITIONAL_FUNCTIONS(DECLARE)",
    )


def test_layouts(tmp_path):
    conditions = {}
    for ours, theirs in STRUCTS.items():
        conditions[ours] = f"sizeof({ours}) == sizeof({theirs})"
        for a, b in FIELDS[ours].items():
            conditions[f"{ours}.{a}"] = (
                f"offsetof({ours}, {a}) == offsetof({theirs}, {b}) && "
                f"sizeof((({ours} *)0)->{a}) == sizeof((({theirs} *)0)->{b})"
            )
    assert_in_c(tmp_path, conditions)


def test_constants(tmp_path):
    names = re.findall(r"(kCuda\w+) =", HEADER)
    assert_in_c(tmp_path, {name: f"(int){name} == (int){toolkit_constant(name)}" for name in names})
