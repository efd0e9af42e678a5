"""The examples of docs/guide/python.md run, and the page names all that is public."""

import doctest
import re
from pathlib import Path

import exg

PAGE = Path(__file__).parents[3] / "docs" / "guide" / "python.md"


def test_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # An empty line in place of a fence ends the expected output, and keeps the line numbers.
    text = re.sub(r"^```.*", "", PAGE.read_text(encoding="utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, PAGE.name, str(PAGE), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted
    assert not failed


def test_readme_example(capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (PAGE.parents[2] / "README.md").read_text(), flags=re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.startswith("[array([0.618")


def test_public_names_are_described():
    text = PAGE.read_text(encoding="utf-8")
    assert [name for name in exg.__all__ if f"exg.{name}" not in text] == []
    assert [name for name in exg.ops.__all__ if f"`{name}`" not in text] == []
