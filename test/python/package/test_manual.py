"""The examples of the README, python.md and serving.md run, and python.md names all that is public."""

import doctest
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import exg
import onnx
import pytest
from traced import build, floats

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs" / "guide" / "python.md"
# It has MiniLM's signature.
STAND_IN = """<ir_version: 10, opset_import: ["" : 20]>
minilm (int64[B, N] input_ids, int64[B, N] attention_mask, int64[B, N] token_type_ids) => (last_hidden_state) {
    rows = Constant<value_ints = [30522, 384]>()
    table = ConstantOfShape(rows)
    last_hidden_state = Gather(table, input_ids)
}"""


@pytest.mark.parametrize("page", [PAGE, PAGE.with_name("serving.md")], ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # An empty line in place of a fence ends the expected output, and keeps the line numbers.
    text = re.sub(r"^```.*", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert attempted
    assert not failed


def test_readme_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.parser.parse_model(STAND_IN), "model.onnx")
    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace(hf_hub_download=lambda *_: "model.onnx"))
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), flags=re.DOTALL)
    exec(example, {})
    assert example.endswith(f"# {capsys.readouterr().out}")


def test_the_plan_is_drawn_from_a_report(tmp_path):
    exg.compile(build(lambda x: x @ x @ x @ x, floats(64, 64)), report=tmp_path / "plan.html")
    command = [sys.executable, ROOT / "docs" / "examples" / "draw_plan.py", tmp_path / "plan.html", "--title=a < b"]
    picture = ElementTree.fromstring(subprocess.check_output(command))
    assert len(picture.findall("{*}g/{*}rect")) >= 2
    assert picture.findtext("{*}g/{*}text").startswith("a < b: ")


def test_public_names_are_described():
    text = PAGE.read_text(encoding="utf-8")
    assert [name for name in exg.__all__ if f"exg.{name}" not in text] == []
    assert [name for name in exg.ops.__all__ if f"`{name}`" not in text] == []
