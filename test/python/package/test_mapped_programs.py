"""A loaded program maps its file, which others may replace, overwrite or cut."""

import copy
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import get_ident

import exg
import numpy as np
import pytest
from exg import ops
from support.runner import Runner
from traced import assert_same, floats

WIDTH = 640  # Only files of a mebibyte are mapped.
X = floats(2, WIDTH)


def save_program(path, target="cpu", width=WIDTH):
    builder = exg.Builder()
    calls = builder.variable("calls", np.int32(0))
    shift = np.roll(np.eye(width, dtype=np.float32), 1, axis=1)

    @builder.graph(exg.tensor((2, width), np.float32))
    def main(x):
        calls.write(calls.read() + 1)
        return x @ shift

    @builder.graph(exg.tensor((1, width), np.float32))
    def spin(x):
        """Goes on for as long as the weights are there."""
        calls.write(calls.read() + 1)
        return ops.while_loop(lambda row: row.sum() > 0, lambda row: row @ shift, x)

    exg.compile(builder.module(), target, entry=["main", "spin"], threads=1).save(path)
    # A file's times are as coarse as the kernel's tick.
    os.utime(path, (0, 0))
    return path


def assert_works(program, x=X):
    assert_same(program(x), [np.roll(x, 1, axis=1)])


def cut(path):
    os.truncate(path, 100)


def erase(path):
    with path.open("r+b") as file:
        file.write(bytes(path.stat().st_size))


every_change = pytest.mark.parametrize("change", [cut, erase])


@pytest.fixture
def path(tmp_path):
    return save_program(tmp_path / "program.exg")


def test_weights_are_mapped_and_survive_a_new_save(path):
    program = exg.load(path)
    (mapping,) = [line for line in Path("/proc/self/maps").read_text().splitlines() if line.endswith(str(path))]
    assert mapping.split()[1].startswith("r--")
    save_program(path, width=4)
    assert_works(program)


def test_exg_run_runs_a_mapped_program(path, tmp_path):
    Runner(tmp_path).check(path, [X], [np.roll(X, 1, axis=1)], "--entry=main")


def test_a_program_holds_one_descriptor_while_it_lives(path):
    def count_descriptors():
        return sum(link.resolve() == path for link in Path("/proc/self/fd").iterdir())

    program = copy.copy(exg.load(path))
    assert count_descriptors() == 1
    del program
    assert count_descriptors() == 0


@every_change
@pytest.mark.parametrize("use", [assert_works, lambda program: assert_works(copy.copy(program)), pickle.dumps])
def test_a_change_between_calls_is_refused_and_keeps_the_variables(path, change, use):
    program = exg.load(path)
    assert_works(program)
    change(path)
    with pytest.raises(exg.Error, match="has been overwritten"):
        use(program)
    assert program.variables["calls"] == 1


@every_change
@pytest.mark.parametrize(("target", "width"), [("gpu-sim", WIDTH), ("cpu", 64)], ids=["device", "small"])
def test_a_program_with_its_own_weights_goes_on(tmp_path, target, width, change):
    path = save_program(tmp_path / "program.exg", target, width)
    program = exg.load(path)
    change(path)
    assert_works(copy.copy(program), floats(2, width))


def change_during_a_call(program, change):
    with ThreadPoolExecutor(1) as pool:
        clock = time.pthread_getcpuclockid(pool.submit(get_ident).result())
        call = pool.submit(program.entries["spin"], np.ones((1, WIDTH), np.float32))
        while time.clock_gettime(clock) < 0.1 and not call.done():
            time.sleep(0.01)
        change()
        with pytest.raises(exg.Error, match="has been overwritten"):
            call.result()


@every_change
def test_a_change_during_a_call_fails_it_and_spoils_its_variables(path, change):
    program = exg.load(path)
    change_during_a_call(program, lambda: change(path))
    with pytest.raises(exg.Error, match="half updated: 'calls'"):
        program.save_variables(path.with_suffix(".npz"))


def test_lost_weights_stay_lost_when_the_same_file_comes_back(path):
    program, saved = exg.load(path), path.read_bytes()
    change_during_a_call(program, lambda: cut(path))
    path.write_bytes(saved)
    os.utime(path, (0, 0))
    program.reset_variables()
    with pytest.raises(exg.Error, match="has been overwritten"):
        assert_works(program)
    assert_works(exg.load(path))


FOREIGN_FAULTS = {
    "read": "file = open(path + '.x', 'w+b'); file.truncate(9); view = mmap.mmap(file.fileno(), 9); "
    "file.truncate(0); view[0]",
    "sent": "os.kill(os.getpid(), signal.SIGBUS)",
}


@pytest.mark.parametrize("fault", FOREIGN_FAULTS)
@pytest.mark.parametrize("handler", ["pass", "faulthandler.enable()"])
def test_other_bus_errors_still_end_the_process(path, handler, fault, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(exg.__file__).parents[1]))
    script = [
        "import exg, faulthandler, mmap, os, signal, sys",
        "signal.signal(signal.SIGBUS, signal.SIG_DFL)",
        handler,
        "program = exg.load(path := sys.argv[1])",
        FOREIGN_FAULTS[fault],
    ]
    ended = subprocess.run([sys.executable, "-c", "\n".join(script), path], capture_output=True, text=True, check=False)
    assert ended.returncode == -signal.SIGBUS
    assert ("Bus error" in ended.stderr) == ("faulthandler" in handler)
