"""Optax, BlackJAX and Diffrax, by way of tools/conformance/jax_libraries.py."""

import os
import subprocess
import sys
from pathlib import Path

import exg
from support.runner import REPOSITORY, TIMEOUT_SECONDS


def run_python(*arguments):
    """Equinox reads its environment only once, so each test has a process of its own."""
    environment = {name: value for name, value in os.environ.items() if name != "EQX_ON_ERROR"}
    environment["PYTHONPATH"] = str(Path(exg.__file__).parents[1])
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)


def test_a_program_of_each_agrees_with_jax():
    done = run_python(
        REPOSITORY / "tools/conformance/jax_libraries.py", "optax_adamw", "blackjax_nuts", "diffrax_tsit5"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "3 of 3 agree with JAX" in done.stdout


def test_the_refusal_of_an_equinox_error_has_the_remedy(tmp_path):
    script = tmp_path / "user.py"
    script.write_text("import equinox, exg\nexg.jax.jit(lambda x: equinox.error_if(x, x < 0, 'negative'))(1.0)\n")
    message = f"{script}:2: pure_callback: Equinox raises errors through callbacks; set EQX_ON_ERROR=nan"
    assert message in run_python(script).stderr
