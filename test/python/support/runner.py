"""Runs programs through exg-run. Every run keeps its files, and every failure shows the command that repeats it."""

import itertools
import json
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.elements import decode
from support.mlir import wrap_body, wrap_tosa
from support.needs import need_from_toolkit
from support.toolkit import LIBDEVICE

REPOSITORY = Path(__file__).resolve().parents[3]
TOOLS = Path(os.environ.get("EXG_BIN", REPOSITORY / "build" / "bin"))
SANITIZED = "libclang_rt.asan" in os.environ.get("LD_PRELOAD", "")
TIMEOUT_SECONDS = 600 if SANITIZED else 120
VALID, ERROR, UNPREDICTABLE = 0, 1, 2


def skip_if_libdevice_is_missing(stderr):
    if "needs libdevice" in stderr:
        need_from_toolkit(LIBDEVICE)


def assert_same(got, want, rtol, atol, where):
    """The arrays agree in type, shape and values. NaN equals NaN."""
    assert (got.dtype, got.shape) == (want.dtype, want.shape), where
    if want.dtype.kind in "fV":
        np.testing.assert_allclose(decode(got), decode(want), rtol, atol, err_msg=where)
    else:
        # As bytes, a true that is not 1 shows.
        np.testing.assert_array_equal(got.view(np.uint8) if got.dtype == bool else got, want, err_msg=where)


def transform(program, *flags):
    """The text that exg-opt makes of the text `program`."""
    command = [str(TOOLS / "exg-opt"), *flags]
    done = subprocess.run(command, input=program, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    skip_if_libdevice_is_missing(done.stderr)
    assert done.returncode == 0, f"{shlex.join(command)}\n{done.stderr[:4000]}"
    return done.stdout


@dataclass(frozen=True, repr=False)
class Outcome:
    command: list[str]
    folder: Path
    status: int
    stdout: str
    stderr: str

    def __repr__(self):
        return f"<run in {self.folder}>"

    def __str__(self):
        return f"\n{shlex.join(self.command)}\nexit status {self.status}\n{self.stderr[:4000]}"

    @property
    def results(self):
        count = len(list((self.folder / "out").iterdir()))
        return [np.load(self.folder / "out" / f"{k}.npy") for k in range(count)]

    @property
    def report(self):
        return json.loads((self.folder / "report.json").read_text())

    @property
    def reductions(self):
        """From the profile: the parallel extents, the reduced extents and the runs of each reduction that ran."""
        found = []
        for kernel in self.report["kernels"]:
            parallel, _, reduced = kernel["description"].partition(" over ")
            if reduced:
                extents = (tuple(map(int, re.findall(r"\d+", part))) for part in (parallel, reduced))
                found.append((*extents, kernel["runs"]))
        return sorted(found)

    def expect_valid(self):
        """The run was valid and, if compiled, allocated nothing."""
        assert self.status == VALID, str(self)
        assert self.report["heap_allocations"] == (None if "--target=interp" in self.command else 0), str(self)
        return self

    def expect_values(self, expected, rtol=0.0, atol=0.0):
        """The run was valid and gave these arrays."""
        self.expect_valid()
        results = self.results
        assert len(results) == len(expected), str(self)
        for k, (got, want) in enumerate(zip(results, map(np.asarray, expected), strict=True)):
            assert_same(got, want, rtol, atol, f"result {k} of{self}")
        return self

    def expect_error(self, *words):
        """The run was refused with a message that holds the words, and wrote neither results nor a report."""
        self._expect_failure(ERROR, words)
        assert not (self.folder / "report.json").exists(), str(self)

    def expect_unpredictable(self, *words):
        """A run-time condition failed, with a message that holds the words, and no result was written."""
        self._expect_failure(UNPREDICTABLE, words)

    def _expect_failure(self, status, words):
        assert self.status == status, str(self)
        # The folder is named after the test, so it could supply the very word that is looked for.
        message = self.stderr.replace(str(self.folder.parent), "")
        assert message.strip(), str(self)
        for word in words:
            assert word in message, str(self)
        assert not list((self.folder / "out").iterdir()), str(self)


class Runner:
    def __init__(self, folder, target=None, *flags):
        self.folder, self.numbers = folder, itertools.count()
        self.flags = [f"--target={target}", *flags] if target else list(flags)

    def run(self, program, inputs=(), *flags, output_dir=True, env=None):
        """`program` is MLIR text or a path; each input is an array or a path. `env` adds to the environment."""
        folder = self.folder / f"run{next(self.numbers)}"
        (folder / "out").mkdir(parents=True)
        model = program if isinstance(program, Path) else folder / "model.mlir"
        if model is not program:
            model.write_text(program)
        command = [str(TOOLS / "exg-run"), str(model), f"--report={folder / 'report.json'}", *self.flags, *flags]
        if output_dir:
            command.append(f"--output-dir={folder / 'out'}")
        for k, value in enumerate(inputs):
            path = value if isinstance(value, Path) else folder / f"in{k}.npy"
            if path is not value:
                # Slices and transposes would otherwise be saved in Fortran order now and then.
                np.save(path, np.array(value, order="C"))
            command.append(f"--input={path}")
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            check=False,
            env=os.environ | (env or {}),
        )
        if not env:
            skip_if_libdevice_is_missing(done.stderr)
        return Outcome(command, folder, done.returncode, done.stdout, done.stderr)

    def check(self, program, inputs, expected, *flags, rtol=0.0, atol=0.0):
        return self.run(program, inputs, *flags).expect_values(expected, rtol, atol)

    def check_body(self, body, operands, results, *flags, rtol=0.0, atol=0.0):
        """Checks the body of a function; see `wrap_body`."""
        return self.check(*wrap_body(body, operands, results), list(results.values()), *flags, rtol=rtol, atol=atol)

    def check_tosa(self, op, operands, results, *flags, rtol=0.0, atol=0.0, **attributes):
        """Checks one TOSA operator; see `wrap_tosa`."""
        return self.check(*wrap_tosa(op, operands, results, **attributes), results, *flags, rtol=rtol, atol=atol)
