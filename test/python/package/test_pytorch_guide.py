"""The examples of docs/guide/pytorch.md run."""

import doctest
import re
from importlib.util import find_spec

import pytest
from support.runner import REPOSITORY

PAGE = REPOSITORY / "docs" / "guide" / "pytorch.md"
PACKAGES = ("torch", "onnxscript", "torch_mlir")


@pytest.mark.skipif(not all(map(find_spec, PACKAGES)), reason="they need PyTorch or a download")
def test_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", PAGE.read_text(encoding="utf-8"), flags=re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed
