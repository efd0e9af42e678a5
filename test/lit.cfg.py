"""Configures lit: every .mlir file outside python/ is a test."""

import os
from pathlib import Path

import lit.formats

config.name = "exg"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["python", "unit", "Inputs"]
config.test_source_root = str(Path(__file__).parent)

config.environment["PATH"] = os.pathsep.join([config.exg_tools_dir, config.llvm_tools_dir, config.environment["PATH"]])
config.substitutions.append(("%{examples}", str(Path(__file__).parents[1] / "docs" / "examples")))
