"""Compiles a program with open sizes once, makes its calls, and compares each with its evaluation."""

import functools
import select
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from fuzzer.expectations import Expectation, expectations
from fuzzer.invocations import bounds_of
from fuzzer.ir import Program
from fuzzer.printer import to_mlir
from fuzzer.routes import TIMEOUT_SECONDS, Failed, Failure, compare, summarize

CALLER = Path(__file__).resolve().parents[1] / "call_open.py"


class Caller:
    """A process of call_open.py. It serves many programs, since starting one costs more than compiling one."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None

    def stop(self) -> int:
        assert self.process
        process, self.process = self.process, None
        with process:
            process.kill()
        return process.returncode

    def execute(self, folder: Path, arguments: list[str]) -> None:
        if not self.process:
            command = [sys.executable, str(CALLER), "--serve"]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.process.stdin and self.process.stdout
        with tempfile.NamedTemporaryFile("r", errors="replace") as log:
            print(shlex.join([str(folder), log.name, *arguments]), file=self.process.stdin, flush=True)
            if not select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]:
                self.stop()
                raise Failed("timeout", f"no end after {TIMEOUT_SECONDS} seconds\n{log.read()[-3000:]}")
            answer = self.process.stdout.readline()
            if status := int(answer) if answer else self.process.wait():
                if not answer:
                    self.stop()
                complaints = log.read()
                raise Failed(f"{CALLER.name} exits with {status}: {summarize(complaints)}", complaints[:3000])


@functools.cache
def caller() -> Caller:
    return Caller()


class OpenTrial:
    """A program in a folder, with the inputs of each call. Each stage is a target."""

    def __init__(self, program: Program, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.calls = {f"call{k}": expectation for k, expectation in enumerate(expectations(program))}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "model.mlir").write_text(to_mlir(program))
        for name, call in self.calls.items():
            cut: dict[str, Any] = {} if call.invocation.truncates is None else {"truncate": call.invocation.truncates}
            np.savez(folder / f"{name}.npz", *call.inputs, **cut)

    def describe_inputs(self) -> list[str]:
        return [
            f"{name}.npz: {[x.shape for x in call.inputs]}{', to be refused' * (call.results is None)}"
            for name, call in self.calls.items()
        ]

    def check(self, name: str, call: Expectation) -> None:
        refusal = self.folder / f"{name}.refusal"
        if call.results is None:
            if not refusal.exists():
                raise Failed("a call is not refused", name)
            if not (call.may_start or refusal.read_text().startswith("ValueError")):
                raise Failed("a call is not refused on entry", f"{name}: {refusal.read_text()}")
        elif refusal.exists():
            raise Failed(
                f"a call is refused: {summarize(f'error: {refusal.read_text()}')}", f"{name}: {refusal.read_text()}"
            )
        else:
            with np.load(self.folder / f"{name}.results.npz") as saved:
                results = list(saved.values())
            compare([f"result {k} of {name}" for k in range(len(results))], results, call.results)

    def run(self, only: str | None = None) -> Failure | None:
        """Runs all stages, or only one, and returns the first failure."""
        settings, bounds = self.program.settings, [f"--bound={k}:{n}" for k, n in bounds_of(self.program).items()]
        states = [f"--state=past{k}:present{k}" for k in range(len(self.program.states))]
        for stage in [only] if only else dict.fromkeys(["interp", settings.route]):
            flags = [] if stage == "interp" else ["--poison", *settings.flags]
            arguments = ["model.mlir", *(f"{name}.npz" for name in self.calls), f"--target={stage}", *flags]
            arguments += bounds + states
            try:
                caller().execute(self.folder, arguments)
                for name, call in self.calls.items():
                    self.check(name, call)
            except Failed as failed:
                return failed.at(stage, [shlex.join([sys.executable, str(CALLER), *arguments])])
        return None
