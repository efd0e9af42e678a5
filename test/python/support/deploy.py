"""Compiles models with exg-compile, and builds and runs C programs around them."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from support.runner import REPOSITORY, TIMEOUT_SECONDS, TOOLS, assert_same

COMPILER = TOOLS.absolute() / "exg-compile"
INPUTS = REPOSITORY / "test" / "Inputs"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
RPATH = "-Wl,-rpath,$ORIGIN"

# What test/Inputs/CallModel.c needs to know of @main.
GLUE = """#include "{header}"
#include <stddef.h>
const size_t alignment = EXG_ALIGNMENT, arenaBytes = EXG_ARENA_BYTES_MAIN, variablesBytes = EXG_VARIABLES_BYTES,
    constantsBytes = EXG_CONSTANTS_BYTES, numInputs = {inputs}, numBuffers = {buffers}, bufferBytes[] = {{{sizes}}};
const void *const embeddedConstants = {constants};
ExgStatus initModel(ExgContext *context, void *variables) {{ return exg_init(context, variables); }}
ExgStatus callModel(ExgContext *context, void *arena, void *variables, const void *constants, void **buffers) {{
  return exg_entry_main(context, arena, variables, constants, {arguments});
}}
"""


def run(*command, status=0, **options):
    """Gives the process, with stdout as bytes and stderr as text. A `status` of None accepts any."""
    command = list(map(str, command))
    # Under the sanitizers, C programs must keep their own allocators, and exg's tools link the runtime themselves.
    options.setdefault("env", {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"})
    done = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, check=False, **options)
    done.stderr = done.stderr.decode(errors="replace")
    assert status in (None, done.returncode), f"{shlex.join(command)}\nstatus {done.returncode}\n{done.stderr[:4000]}"
    return done


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def compile_model(model, output, *flags):
    """`model` is MLIR text or a path."""
    source = model if isinstance(model, Path) else write(output.with_suffix(".mlir"), model)
    assert run(COMPILER, source, "-o", output, *flags).stderr == ""
    return output


def run_c(folder, source, *arguments):
    """Builds the C program `source`, and gives the lines that it prints."""
    main = write(folder / "main.c", source)
    run("cc", "-std=c11", *STRICT, main, *arguments, RPATH, "-lm", "-o", folder / "main")
    return run(folder / "main").stdout.decode().splitlines()


def symbols(path, *flags):
    lines = run("nm", "--portability", *flags, path).stdout.decode().splitlines()
    return {line.split()[0] for line in lines}


@dataclass
class Case:
    """A model whose @main gives `expected` for `inputs`."""

    model: str | Path
    inputs: list[np.ndarray]
    expected: list[np.ndarray]
    atol: float = 0.0

    @property
    def input_bytes(self):
        return b"".join(array.tobytes() for array in self.inputs)

    def check_outputs(self, data, where, copies=1):
        offset = 0
        for want in self.expected * copies:
            got = np.frombuffer(data[offset : offset + want.nbytes], want.dtype).reshape(want.shape)
            assert_same(got, want, 0.0, self.atol, where)
            offset += want.nbytes
        assert offset == len(data), where


class Program:
    """test/Inputs/CallModel.c, linked with a compiled case."""

    def __init__(self, case, library, *flags, cc="cc", link=(), weights=None):
        self.case, self.path, self.weights = case, library.with_suffix(".exe"), [weights] if weights else []
        compile_model(case.model, library, *flags, *(f"--weights={path}" for path in self.weights))
        buffers = [*case.inputs, *case.expected]
        glue = GLUE.format(
            header=library.with_suffix(".h").name,
            inputs=len(case.inputs),
            buffers=len(buffers),
            sizes=", ".join(str(array.nbytes) for array in buffers),
            constants="NULL" if weights else "exg_constants",
            arguments=", ".join(f"buffers[{k}]" for k in range(len(buffers))),
        )
        sources = [INPUTS / "CallModel.c", write(library.with_suffix(".c"), glue)]
        run(cc, f"-I{REPOSITORY}/include", *sources, library, *link, RPATH, "-pthread", "-lm", "-o", self.path)

    def run(self, callers=1, parallel_for="none", under=(), status=0):
        return run(*under, self.path, callers, parallel_for, *self.weights, input=self.case.input_bytes, status=status)

    def check(self, callers=1, parallel_for="none", under=()):
        """Every caller gets the expected values. Gives the counts that the program prints."""
        done = self.run(callers, parallel_for, under)
        self.case.check_outputs(done.stdout, shlex.join(done.args), callers)
        return {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", done.stderr.splitlines()[-1])}
