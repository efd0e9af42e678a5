"""The HTML report, read as text: what it embeds, and that names from the model stay data."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, transform

COLLATZ = REPOSITORY / "docs" / "examples" / "collatz.mlir"
FIGURES = ["arena_bytes", "peak_live_bytes", "unshared_bytes", "persistent_bytes", "constant_bytes", "heap_allocations"]
HOSTILE_NAMES = [
    b"</script><img src=x onerror=alert(1)>",
    b"<!--<script>",
    b'"}]} &amp; \\u003c \\',
    b"EXG_REPORT_DATA",
    b"two\nlines\0",
    "权重 \u2028 😀".encode(),
    b"not \xff UTF-8",
    b"long" * 2000,
]


class Page(HTMLParser):
    """A report, split into the embedded `json` and the `shell` around it."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.json = [], ""
        text = path.read_text(encoding="utf-8")
        self.feed(text)
        self.data = json.loads(self.json)
        self.shell = text.replace(self.json, "")

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.cdata_elem and self.elements[-1][1].get("id") == "data":
            self.json += data


def run(model, report, *flags):
    command = [TOOLS / "exg-run", model, f"--report={report}", *flags]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)


def plan(folder, program):
    """The page that exg-opt writes for the text `program`."""
    transform(program, f"--exg-to-plan=report={folder / 'plan.html'}")
    return Page(folder / "plan.html")


def quote(name):
    return '"' + "".join(f"\\{byte:02X}" for byte in name) + '"'


def two_products(location="unknown"):
    """A program with one buffer and one copy, both at `location`."""
    return f"""
      !T = tensor<8x8xf32>
      func.func @main(%x: !T) -> (!T, !T) {{
        %zero = arith.constant dense<0.0> : !T loc({location})
        %a = linalg.matmul ins(%x, %x : !T, !T) outs(%zero : !T) -> !T loc({location})
        %b = linalg.matmul ins(%a, %a : !T, !T) outs(%zero : !T) -> !T loc({location})
        return %b, %x : !T, !T loc({location})
      }}"""


@pytest.fixture(scope="module")
def collatz(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    done = run(COLLATZ, path, "--unroll-limit=0")
    assert done.returncode == 0, done.stderr
    return Page(path)


def test_page_is_self_contained(collatz):
    for tag, attributes in collatz.elements:
        assert not {"src", "href", "srcset", "data", "action"} & set(attributes), tag
    assert not re.search(r"://|url\(|\bimport\b|\bfetch\b", collatz.shell)
    assert "default-src 'none'" in collatz.shell


def test_script_never_parses_text_as_markup_or_code(collatz):
    assert not re.search(r"(inner|outer|Adjacent)HTML|document\.write|DOMParser|\b(eval|Function)\(", collatz.shell)


def test_data_agrees_with_the_json_report(exg, collatz):
    report = exg.run(COLLATZ, [], "--unroll-limit=0").expect_valid().report
    assert {key: collatz.data[key] for key in FIGURES} == {key: report[key] for key in FIGURES}
    assert [{k: v for k, v in copy.items() if k != "source"} for copy in collatz.data["copies"]] == report["copies"]
    assert collatz.data["title"] == COLLATZ.name


def test_copies_and_buffers_quote_their_source_line(collatz):
    lines = COLLATZ.read_text().splitlines()
    assert collatz.data["copies"]
    for item in collatz.data["copies"] + collatz.data["arenas"][0]["buffers"]:
        assert item["source"] == lines[int(item["location"].split(":")[-2]) - 1].strip()


def test_map_has_no_overlap_and_reaches_the_peak(collatz):
    (arena,) = collatz.data["arenas"]
    assert (arena["function"], arena["is_entry"], arena["bytes"]) == ("main", True, collatz.data["arena_bytes"])
    owners = np.zeros((len(arena["steps"]), arena["bytes"]), int)
    for buffer in arena["buffers"]:
        low, high = buffer["offset"], buffer["offset"] + buffer["bytes"]
        for begin, end in buffer["ranges"]:
            assert 0 <= begin < end <= len(arena["steps"]) and 0 <= low <= high <= arena["bytes"]
            owners[begin:end, low:high] += 1
    assert owners.max() == 1
    assert owners.sum(axis=1).max() == collatz.data["peak_live_bytes"]


def test_program_without_buffers_or_copies(tmp_path):
    data = plan(tmp_path, "func.func @main() { return }").data
    assert (data["arena_bytes"], data["copies"]) == (0, [])
    assert not any(arena["buffers"] for arena in data["arenas"])


@pytest.mark.parametrize("name", HOSTILE_NAMES, ids=range(len(HOSTILE_NAMES)))
def test_hostile_names_stay_inside_the_json(tmp_path, collatz, name):
    page = plan(tmp_path, two_products(f"{quote(name)}({quote(name)}:1:2)"))
    assert page.shell == collatz.shell
    assert not set("<>&") & set(page.json)
    text = name.decode(errors="replace")
    (buffer,), (copy,) = page.data["arenas"][0]["buffers"], page.data["copies"]
    assert (buffer["name"], buffer["location"], copy["location"]) == (text, f"{text}:1:2", f"{text}:1:2")


@pytest.mark.parametrize(("file", "is_quoted"), [("source.mlir", True), ("notes.txt", False)])
def test_only_mlir_files_are_quoted(tmp_path, collatz, file, is_quoted):
    line = HOSTILE_NAMES[0].decode()
    (tmp_path / file).write_text(line)
    page = plan(tmp_path, two_products(f"{quote(bytes(tmp_path / file))}:1:1"))
    assert page.shell == collatz.shell
    assert [copy["source"] for copy in page.data["copies"]] == [line if is_quoted else ""]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (b"a\r\n\t b \r\nc", "b"),
        (b"a" * 999 + b"\n" + b" " * 999 + b"b" * 200 + b"\n", "b" * 200),
        (b"\n" + b"b" * 201, "b" * 200 + "..."),
        (b"\nnot \xff UTF-8", "not \ufffd UTF-8"),
        (b"a", ""),
    ],
    ids=["spaces", "after a long line", "long", "not UTF-8", "missing"],
)
def test_the_start_of_a_line_is_quoted(tmp_path, text, shown):
    (source := tmp_path / "source.mlir").write_bytes(text)
    data = plan(tmp_path, two_products(f"{quote(bytes(source))}:2:1")).data
    assert [item["source"] for item in data["copies"] + data["arenas"][0]["buffers"]] == [shown, shown]


def test_quoting_does_not_hold_the_weights_of_a_source(tmp_path):
    # A child's peak starts at its parent's, so a small process starts it.
    measure = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss * 1024)"
    source, model, page = (tmp_path / name for name in ("source.mlir", "model.mlir", "plan.html"))
    model.write_text(two_products(f"{quote(bytes(source))}:2:1"))
    command = [TOOLS / "exg-opt", model, f"--exg-to-plan=report={page}", "-o", tmp_path / "planned.mlir"]
    peaks = []
    for weight_bytes in (0, 2**28):
        with source.open("wb") as file:
            file.seek(weight_bytes)
            file.write(b"\nquoted")
        peaks.append(int(subprocess.check_output([sys.executable, "-c", measure, *command])))
        assert Page(page).data["copies"][0]["source"] == "quoted"
    assert peaks[1] - peaks[0] < 2**26


@pytest.mark.parametrize(("flag", "status"), [("--target=interp", 1), ("--max-iterations=1", 2)])
def test_failed_run_writes_no_page(tmp_path, flag, status):
    done = run(COLLATZ, tmp_path / "report.html", flag)
    assert done.returncode == status, done.stderr
    assert not (tmp_path / "report.html").exists()
