"""Looks into the code that the GPU pipeline makes. Only the PTX may need a CUDA toolkit."""

import re

from support.runner import transform


def to_nvvm(program, *options):
    return transform(program, f"--exg-to-gpu={' '.join(['format=nvvm', *options])}")


def count_launches(program, *options):
    """The places where the host launches a kernel."""
    return to_nvvm(program, *options).count("llvm.call @exgDeviceLaunch(")


def to_ptx(program):
    module = transform(program, "--exg-to-gpu", "--mlir-elide-resource-strings-if-larger=4")
    escaped = re.search(r'@exg_device_image\("(.*?)\\00"\)', module)[1]
    return re.sub(r"\\([0-9A-F]{2})", lambda match: chr(int(match[1], 16)), escaped)


def shared_shapes(program):
    """The shapes of the kernels' views of shared memory, in order."""
    passes = ["import", "expand-sequences", "set-target=cpu=sm_80", "fuse", "bufferize", "generate-gpu"]
    views = re.findall(r"memref\.view .* to memref<((?:\d+x)+)", transform(program, *(f"--exg-{p}" for p in passes)))
    return [tuple(map(int, view.split("x")[:-1])) for view in views]
