"""tools/bench/versus.py, on this checkout and on mocks whose speed is known."""

import subprocess
import sys

import pytest
import versus
from support.runner import REPOSITORY, TIMEOUT_SECONDS

WAVE = "wave:side=7,steps=4"
QUICK = ["--rounds=3", "--seconds=0.001"]
MOCK = """
import os, pathlib, time

marker = pathlib.Path(__file__).with_name("imported")
first_process = not marker.exists()
marker.touch()

def compile(model, threads):
    def program(x):
        {body}
    program.report = dict(arena_bytes={arena})
    return program
"""


def rows(output):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines() if line.startswith("| `")]


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    """Gives the exit status and the rows, for a mock with this body against one that takes 5 ms."""

    def checkout(name, body, arena):
        (package := tmp_path / name / "python" / "exg").mkdir(parents=True)
        (package / "__init__.py").write_text(MOCK.format(body=body, arena=arena))
        return tmp_path / name

    def compare(body, *arguments):
        monkeypatch.setattr(versus, "THIS", checkout("this", body, 1000))
        other = checkout("other", "time.sleep(0.005); return [x]", 2000)
        return versus.main([str(other), *QUICK, WAVE, *arguments]), rows(capsys.readouterr().out)

    return compare


def test_a_faster_checkout_passes(compare):
    status, ((name, threads, ours, theirs, ratio, *rest),) = compare("return [x]")
    assert (status, name, threads, rest) == (0, f"`{WAVE}`", "1", ["1,000", "2,000", ""])
    assert float(ours) < 5 <= float(theirs)
    assert float(ratio) < 1


@pytest.mark.parametrize(
    ("body", "arguments", "status", "notes"),
    [
        ("time.sleep(0.03); return [x]", [], 1, ["to be measured again", "slower"]),
        ("time.sleep(0.03 * first_process); return [x]", [], 0, ["to be measured again", "within the tolerance"]),
        ("time.sleep(0.01); return [x]", ["--tolerance=10000"], 0, [""]),
        ("return [x + 1]", [], 1, ["wrong result"]),
        ("return os._exit(3) if first_process else [x]", ["wave:side=8,steps=2"], 1, ["crashed", ""]),
    ],
    ids=["slower", "noise", "tolerance", "wrong", "crash"],
)
def test_verdicts(compare, body, arguments, status, notes):
    got, table = compare(body, *arguments)
    assert (got, [row[-1] for row in table]) == (status, notes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([REPOSITORY / "tools"], "is not a checkout of exg"),
        ([REPOSITORY, "waves"], "'waves' is none of mlp"),
        ([REPOSITORY, "wave:depth=3"], "bad sizes"),
        ([REPOSITORY, "--threads=100000"], "over the number of CPUs"),
    ],
)
def test_bad_arguments(capsys, arguments, message):
    with pytest.raises(SystemExit):
        versus.main(list(map(str, arguments)))
    assert message in capsys.readouterr().err


def test_this_checkout_against_itself():
    if not any((REPOSITORY / "python" / "exg").glob("_native.*.so")):
        pytest.skip("the extension module is not built into python/exg")
    command = [
        sys.executable,
        REPOSITORY / "tools" / "bench" / "versus.py",
        REPOSITORY,
        WAVE,
        *QUICK,
        "--tolerance=inf",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    assert done.returncode == 0, done.stderr
    ((*_, our_arena, their_arena, _),) = rows(done.stdout)
    assert our_arena == their_arena
