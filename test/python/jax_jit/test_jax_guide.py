"""The examples of docs/guide/jax.md run, and its filter allocates nothing."""

import doctest
import os
import re
import runpy
import sys
from pathlib import Path

import exg
import jax
import numpy as np
from check_listings import check_page
from support.deploy import INPUTS, Case, Program
from support.runner import REPOSITORY, TOOLS

PAGE = REPOSITORY / "docs" / "guide" / "jax.md"
EXAMPLE = REPOSITORY / "docs" / "examples" / "kalman.py"


def read_blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), flags=re.DOTALL)


def test_python_sessions():
    examples = doctest.DocTestParser().get_doctest("\n".join(read_blocks("pycon")), {}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted
    assert not failed


def test_excerpts_are_from_the_example():
    assert [block in EXAMPLE.read_text(encoding="utf-8") for block in read_blocks("python")] == [True, True]


def test_commands(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(Path(exg.__file__).parents[1]))
    assert list(check_page(PAGE, TOOLS)) == []


def test_the_filter_allocates_nothing(tmp_path):
    update, model = runpy.run_path(str(EXAMPLE))["update"], tmp_path / "filter.mlir"
    inputs = [np.ones(4, np.float32), np.eye(4, dtype=np.float32), np.float32([2, -1])]
    update.module(*inputs).save(model)
    case = Case(model, inputs, jax.device_get(list(jax.jit(update.__wrapped__)(*inputs))), atol=1e-5)
    counts = Program(case, tmp_path / "kalman.o", link=[INPUTS / "CountAllocations.c"]).check()
    assert counts["allocations_before"] > 0
    assert counts["allocations"] == 0
