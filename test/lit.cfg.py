"""Configures lit: every .mlir file outside python/ is a test."""

import os
import sys
from pathlib import Path

import lit.formats

config.name = "exg"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["python", "unit", "Inputs"]
config.test_source_root = str(Path(__file__).parent)

config.environment["PATH"] = os.pathsep.join([config.exg_tools_dir, config.llvm_tools_dir, config.environment["PATH"]])
config.substitutions.append(("%{examples}", str(Path(__file__).parents[1] / "docs" / "examples")))
config.substitutions.append(("%{root}", str(Path(__file__).parents[1])))
config.substitutions.append(("%{python}", sys.executable))
config.substitutions.append(("%{exg-bin}", config.exg_tools_dir))
config.substitutions.append(("%{llvm-bin}", config.llvm_tools_dir))
config.substitutions.append(("%{mlir-include}", config.mlir_include_dirs))
