"""Skips a test for what the machine lacks. Each lack has one wording, by which tools/check.sh groups the tests."""

import shutil

import pytest

from support.toolkit import find_toolkit


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def need_from_toolkit(name):
    """Gives the path of a file of the CUDA toolkit."""
    toolkit = find_toolkit()
    if not toolkit:
        pytest.skip("no CUDA toolkit was found; set CUDA_ROOT")
    if not (toolkit / name).is_file():
        pytest.skip(f"the CUDA toolkit in {toolkit} has no {name}")
    return toolkit / name
