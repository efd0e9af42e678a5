"""What a terminal and a notebook show."""

import html
import io
import json
import pickle
import re
import sys
import threading

import exg
import pytest
from exg import _compile, _progress, ops
from traced import build, floats

X = floats(64, 64)


class Terminal(io.StringIO):
    def __init__(self, is_terminal):
        super().__init__()
        self.isatty = lambda: is_terminal
        self.was_written = threading.Event()

    def flush(self):
        self.was_written.set()


def compile_with(stream, monkeypatch, lower):
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "_PERIOD_SECONDS", 0.001)
    monkeypatch.setattr(_compile, "compile_module", lower)
    exg.compile(build(ops.tanh, X))


def test_progress_is_shown_and_erased_even_after_an_error(monkeypatch):
    terminal = Terminal(True)

    def fail_once_shown(*_):
        terminal.was_written.wait()
        raise exg.CompileError

    with pytest.raises(exg.CompileError):
        compile_with(terminal, monkeypatch, fail_once_shown)
    assert re.fullmatch(r"(\x1b\[Kexg: compiling, \d+ s\r)+\x1b\[K", terminal.getvalue())


def test_a_log_gets_no_progress(monkeypatch):
    log = Terminal(False)
    compile_with(log, monkeypatch, _compile.compile_module)
    assert log.getvalue() == ""


def test_a_notebook_shows_the_page():
    name = '"></iframe></script><b>'
    builder = exg.Builder()
    builder.graph(exg.tensor(X.shape, X.dtype), name=name)(lambda x: x @ x @ x)
    program = exg.compile(builder.module())
    for shown in (program, program.report, pickle.loads(pickle.dumps(program))):
        frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', shown._repr_html_())
        data = json.loads(re.search(r"<script[^>]*json[^>]*>(.*?)</script>", html.unescape(frame[1]), re.DOTALL)[1])
        assert data["arena_bytes"] == program.report["arena_bytes"] > 0
        assert [arena["function"] for arena in data["arenas"] if arena["buffers"]] == [name]


def test_the_interpreter_has_no_page():
    assert exg.compile(build(ops.tanh, X), "interp")._repr_html_() is None


def test_a_report_pickles_as_its_figures():
    report = exg.compile(build(ops.tanh, X)).report
    assert pickle.loads(pickle.dumps(report)) == report == json.loads(json.dumps(report))
