"""Finds the CUDA toolkit as the compiler does. lit and tools/check.sh use this too, so it needs no package.

As a script, it prints the folder, or nothing.
"""

import os
import shutil
from pathlib import Path

LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"


def find_toolkit():
    """The folder that the environment names, whatever it holds, or else the first usual one with libdevice, or None."""
    for name in ("CUDA_ROOT", "CUDA_HOME", "CUDA_PATH"):
        if os.environ.get(name):
            return Path(os.environ[name])
    nvcc = shutil.which("nvcc")
    usual = [*([Path(nvcc).resolve().parents[1]] if nvcc else []), "/usr/local/cuda", "/usr/lib/cuda", "/opt/cuda"]
    return next((folder for folder in map(Path, usual) if (folder / LIBDEVICE).is_file()), None)


if __name__ == "__main__":
    print(find_toolkit() or "")
