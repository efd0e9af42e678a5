"""Runs Arm's converter, and finds what it could not translate."""

from __future__ import annotations

import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution

from .._importing.problems import Problem, refusal
from .._native import CompileError

_STRING = r'"((?:[^"\\]|\\.)*)"'
# The name of a tensor lists the layers that were fused into its operator. The place after it tells nothing.
_NAMED_LOCATION = re.compile(r'^(#loc\d+) = loc\("((?:[^"\\;]|\\.)*).*"\(#loc\d*\)\)$', re.MULTILINE)
_FUSED_LOCATION = re.compile(r"^(#loc\d+) = loc\(fused\[(#loc\d+)", re.MULTILINE)
_DIAGNOSTIC = re.compile(rf"^loc\((?:fused\[)?{_STRING}(\()?.*?\): error: (.*)", re.MULTILINE)
_FOREIGN_OP = re.compile(
    rf'^ +(?:%[^=]+ = )?"?(?:(?:tfl?|stablehlo|vhlo)\.(\w+)|tosa\.custom .*operator_name = {_STRING})'
    r".*?(?:loc\((#loc\d+)\))?$",
    re.MULTILINE,
)
_SUM = re.compile(r"tosa\.reduce_sum \S+ \{axis = (\d+) : i32\} : \(tensor<([^>]*)>.*loc\((#loc\d*)\)$", re.MULTILINE)


def convert(name: str, data: bytes) -> str:
    """Returns TOSA as text, with the name of a layer as the location of each op."""
    text = _run(name, data)
    layers = dict(_NAMED_LOCATION.findall(text))
    layers |= {fused: layers.get(first, "") for fused, first in _FUSED_LOCATION.findall(text)}
    if problems := list(_find_problems(text, layers)):
        raise refusal(name, problems)
    return _NAMED_LOCATION.sub(r'\1 = loc("\2")', text)


def _run(name: str, data: bytes) -> str:
    """The converter gets a process of its own, since a damaged file can crash it."""
    done = subprocess.run(
        [sys.executable, "-m", "tosa_converter_for_tflite.cli", "--text", "--emit-debug-info"],
        input=data,
        capture_output=True,
        check=False,
        # Python imports from the current folder first.
        cwd=str(distribution("tosa-converter-for-tflite").locate_file("")),
    )
    if done.returncode == 0:
        return done.stdout.decode(errors="replace")
    raise CompileError(f"cannot import {name}: {_explain(done.returncode, done.stderr.decode(errors='replace'))}")


def _explain(status: int, messages: str) -> str:
    if "couldn't parse flatbuffer" in messages:
        return "the file is truncated or damaged"
    if diagnostic := _DIAGNOSTIC.search(messages):
        layer, is_named, cause = diagnostic.groups()
        place = f" at {layer.partition(';')[0]!r}" if is_named else ""
        return f"Arm's converter fails{place}: {cause}"
    if status < 0:
        return f"Arm's converter crashed ({signal.strsignal(-status)}); the file may be damaged, or too new for it"
    last_line = messages.strip().rpartition("\n")[2]
    return f"Arm's converter fails: {last_line}"


def _find_problems(text: str, layers: Mapping[str, str]) -> Iterator[Problem]:
    """The converter reports none of these."""
    for builtin, custom, location in _FOREIGN_OP.findall(text):
        cause = "Arm's converter cannot translate it" if builtin else "custom operators are not supported"
        yield Problem(builtin.upper() or custom, layers.get(location, ""), cause)
    # The converter would divide a mean by a wrong count.
    for axis, type, location in _SUM.findall(text):
        if type.split("x")[int(axis)] == "?":
            yield Problem("the sum or mean", layers.get(location, ""), "its axes must have fixed sizes")
