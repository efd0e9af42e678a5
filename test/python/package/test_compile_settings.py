"""exg.compile takes the flags of exg-run as keywords, and each has its effect."""

import json
import os
import re
import subprocess

import exg
import numpy as np
import pytest
from exg import ops
from support.needs import need_from_toolkit
from support.runner import TIMEOUT_SECONDS, TOOLS
from support.toolkit import LIBDEVICE
from traced import assert_same, build, floats

# It copies the 64 bytes of %x, which is not donated, and in each trip the 16 bytes of %row.
COPIES = """
!T = tensor<4x4xi32>
func.func @main(%x: !T, %row: tensor<4xi32>, %end: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %end step %c1 iter_args(%t = %x) -> !T {
    %next = tensor.insert_slice %row into %t[%i, 0] [1, 4] [1, 1] : tensor<4xi32> into !T
    scf.yield %next : !T
  }
  %sums = exg.reduce sum %r axes [0] : !T -> tensor<4xi32>
  return %sums : tensor<4xi32>
}"""
UNWRITTEN = """
func.func @main() -> tensor<64xi32> {
  %r = tensor.empty() : tensor<64xi32>
  return %r : tensor<64xi32>
}"""


def checked(*arguments, **settings):
    program = exg.compile(COPIES, *arguments, **settings)
    assert program(np.ones((4, 4), np.int32), np.int32([1, 2, 3, 4]), 2)[0].tolist() == [4, 6, 8, 10]
    return program


def copied_bytes(program):
    return sorted(copy["bytes"] for copy in program.report["copies"])


@pytest.mark.filterwarnings("ignore:.*remark")
def test_every_flag_of_exg_run_is_a_keyword(tmp_path):
    done = subprocess.run([TOOLS / "exg-run", "--help"], capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    forms = dict(re.findall(r"^  --([\w-]+)(?:=<(\S+)>)?", done.stdout.split("exg-run options:")[1], re.MULTILINE))
    assert {"input", "output-dir", "repeat", "poison", "tile-bytes"} < forms.keys()
    special = {"entry": "main", "target": "cpu", "cpu": "host", "threads": 2, "report": tmp_path / "r.json"}
    special |= {"shapes": {0: (4, 4)}, "bounds": {0: (4, 4)}, "state": {}, "optimize": "size"}
    settings = {}
    for flag in forms.keys() - {"input", "output-dir", "repeat"}:
        keyword = f"{flag}s" if flag in ("shape", "bound") else flag.replace("-", "_")
        settings[keyword] = special.get(keyword, 4096 if forms[flag] else True)
        assert f"{keyword}: " in exg.compile.__doc__
    # These two need different targets.
    checked(**settings | {"trace": None})
    checked("interp", trace=settings["trace"])


@pytest.mark.parametrize("keyword", ["tile_size", "tile-bytes", "input", "output_dir", "repeat"])
def test_an_unknown_keyword(keyword):
    with pytest.raises(TypeError, match=f"no option '{keyword}'.*tile_bytes"):
        exg.compile(COPIES, **{keyword: 1})


@pytest.mark.filterwarnings("error")
def test_explain_copies():
    checked(explain_copies=False)
    with pytest.warns(UserWarning, match="remark: copies 64 bytes"):
        checked(explain_copies=True)


@pytest.mark.parametrize(("keyword", "least"), [("max_copy_bytes", 64), ("max_loop_copy_bytes", 16)])
def test_limits_on_copies(keyword, least):
    checked(**{keyword: least})
    with pytest.raises(exg.CompileError, match=f"copies {least} bytes"):
        exg.compile(COPIES, **{keyword: least - 1})


def test_always_copy():
    assert copied_bytes(checked()) == [16, 64]
    assert copied_bytes(checked(always_copy=True)).count(64) > 1


def test_separate_launches():
    """A launch that takes whole rows through several kernels keeps less in the arena."""
    x = floats(16, 16)
    module = build(ops.softmax, x)
    need_from_toolkit(LIBDEVICE)
    merged, separate = (exg.compile(module, "gpu-sim", separate_launches=flag) for flag in (False, True))
    assert merged.report["arena_bytes"] < separate.report["arena_bytes"]
    assert_same(merged(x), separate(x))


def test_another_cpu():
    x = floats(16, 16)
    assert_same(exg.compile(build(lambda x: x * x, x), cpu="generic")(x), [x * x])
    with pytest.raises(exg.CompileError, match="'z80' is no CPU"):
        exg.compile(build(ops.softmax, x), cpu="z80")


def test_tile_bytes():
    x = floats(2048, 20)
    whole, tiled = (exg.compile(build(ops.softmax, x), threads=1, tile_bytes=size) for size in (None, 1024))
    assert tiled.report["arena_bytes"] < whole.report["arena_bytes"]
    assert_same(tiled(x), whole(x))


@pytest.mark.parametrize("name", ["report.json", "a {b} c='d', e.json"])
def test_report_as_json(tmp_path, name):
    program = checked(report=tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    written = json.loads((tmp_path / name).read_text())
    assert (written["arena_bytes"], written["copies"]) == (program.report["arena_bytes"], program.report["copies"])


def test_report_as_html(tmp_path):
    checked(report=str(tmp_path / "my report.html"))
    assert (tmp_path / "my report.html").read_text().lower().startswith("<!doctype html")


def test_a_report_may_not_replace_the_model(tmp_path):
    model, link = tmp_path / "model.mlir", tmp_path / "link.json"
    model.write_text(COPIES)
    os.link(model, link)
    for report in (model, str(model), link):
        with pytest.raises(ValueError, match="would replace the model"):
            exg.compile(model, report=report)
    assert model.read_text() == COPIES


def test_profile():
    assert not checked().report.get("kernels")
    assert 2 in [kernel["runs"] for kernel in checked(profile=True).report["kernels"]]


def test_trace(capfd):
    checked("interp")
    assert not capfd.readouterr().err
    checked("interp", trace=True)
    assert "tensor<4xi32> = [4, 6, 8, 10]" in capfd.readouterr().err


@pytest.mark.parametrize(("keyword", "target"), [("trace", "cpu"), ("profile", "interp")])
def test_watching_needs_its_target(keyword, target):
    with pytest.raises(exg.CompileError, match=f"{keyword} needs"):
        exg.compile(COPIES, target, **{keyword: True})


@pytest.mark.parametrize("target", ["cpu", "gpu-sim"])
def test_poison(target):
    """Memory that is merely stale would hardly have 60 different words."""
    (result,) = exg.compile(UNWRITTEN, target, poison=True)()
    assert len(set(result)) > 60
    checked(target, poison=True)
