"""Configures lit: every .mlir file outside python/ is a test."""

import os
import shutil
import sys
from pathlib import Path

import lit.formats

sys.path.append(str(Path(__file__).parent / "python"))

from support.toolkit import LIBDEVICE, find_toolkit

config.name = "exg"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["python", "unit", "Inputs"]
config.test_source_root = str(Path(__file__).parent)

config.environment["PATH"] = os.pathsep.join([config.exg_tools_dir, config.llvm_tools_dir, config.environment["PATH"]])
config.environment["LDFLAGS"] = config.link_options
config.substitutions.append(("%{examples}", str(Path(__file__).parents[1] / "docs" / "examples")))
config.substitutions.append(("%{root}", str(Path(__file__).parents[1])))
config.substitutions.append(("%{python}", sys.executable))
config.substitutions.append(("%{exg-bin}", config.exg_tools_dir))
config.substitutions.append(("%{exg-lib}", str(Path(config.exg_tools_dir).parent / "lib")))
config.substitutions.append(("%{cmake}", config.cmake))
config.substitutions.append(("%{cxx}", config.cxx))
config.substitutions.append(("%{llvm-bin}", config.llvm_tools_dir))
config.substitutions.append(("%{mlir-include}", config.mlir_include_dirs))
config.substitutions.append(("%{cc}", shutil.which("clang", path=config.llvm_tools_dir) or os.environ.get("CC", "cc")))

# Math functions on a GPU need the libdevice of a CUDA toolkit. The compiler is told to use the one found here.
toolkit = find_toolkit() or Path("/nonexistent")
config.environment["CUDA_ROOT"] = str(toolkit)
if (toolkit / LIBDEVICE).is_file():
    config.available_features.add("cuda-toolkit")

# Runs @main of a module that holds only upstream ops on buffers. glibc fills what malloc returns with garbage.
libraries = Path(config.llvm_tools_dir).parent / "lib"
config.substitutions.append(
    (
        "%{run-upstream}",
        "mlir-opt --convert-linalg-to-loops --lower-vector-mask --convert-vector-to-scf --scf-forall-to-for"
        " --memref-expand --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm"
        " --convert-to-llvm --reconcile-unrealized-casts"
        " | env MALLOC_PERTURB_=165 mlir-runner --entry-point-result=void"
        f" --shared-libs={libraries}/libmlir_runner_utils.so,{libraries}/libmlir_c_runner_utils.so",
    )
)
