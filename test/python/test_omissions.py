"""The list that tools/check.sh ends with holds all that did not run, and the sample is stable."""

import os
import shlex
import subprocess
import sys
from textwrap import dedent

import pytest
from support.needs import need
from support.runner import REPOSITORY, TIMEOUT_SECONDS
from support.selection import OUTSIDE_SAMPLE

PYTEST = [sys.executable, "-m", "pytest", "--override-ini=junit_family=xunit1"]
ENVIRONMENT = os.environ | {
    # The project's own fixtures and options, for tests that are written elsewhere.
    "PYTHONPATH": str(REPOSITORY / "test" / "python"),
    "PYTEST_PLUGINS": "conftest",
    # What the user chose for the outer run.
    "PYTEST_ADDOPTS": "",
    "LIT_OPTS": "",
}


def write(folder, name, text):
    (folder / name).write_text(dedent(text))


def check(folder, steps, status=0):
    """Runs the shell code `steps` as tools/check.sh runs its own, and gives the list as a dictionary by reason."""
    script = f"""
    source {shlex.quote(str(REPOSITORY))}/tools/scripts/common.sh
    build={shlex.quote(str(folder))}
    venv={shlex.quote(sys.prefix)}
    source tools/scripts/omissions.sh
    source tools/scripts/test_tools.sh
    run_pytest() {{ (cd "$build" && {shlex.join(PYTEST)} --junit-xml="$1" "${{@:2}}"); }}
    {{ {steps}
    }} >&2
    list_omissions
    finish"""
    done = subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, env=ENVIRONMENT, timeout=TIMEOUT_SECONDS
    )
    assert done.returncode == status, done.stderr
    groups = (group.splitlines() for group in f"\n{done.stdout}".split("\n- ")[1:])
    return {reason: [entry.strip() for entry in entries] for reason, *entries in groups}


def test_lists_each_way_that_pytest_leaves_a_test_out(tmp_path):
    write(tmp_path, "test_a.py", "import pytest\npytest.skip('the whole file needs more', allow_module_level=True)")
    write(
        tmp_path,
        "test_b.py",
        """
        import pytest
        from support.needs import need

        @pytest.mark.parametrize("k", range(3))
        def test_tool(k): need("no-such-tool")

        @pytest.mark.xfail(reason="a known fault")
        def test_fault(): assert False

        def test_that_runs(): pass
        """,
    )
    listed = check(tmp_path, "test_step 'Python tests' run_pytest")
    assert listed["the whole file needs more"] == ["1 of 6 Python tests, in test_a.py"]
    assert listed["no-such-tool is not installed"] == ["3 of 6 Python tests, in test_b.py"]
    assert listed["expected to fail: a known fault"] == ["1 of 6 Python tests, in test_b.py"]


def test_lists_what_lit_leaves_out(tmp_path):
    need("lit")
    configuration = """
        import lit.formats
        config.name, config.suffixes, config.test_format = "toy", [".mlir"], lit.formats.ShTest()"""
    write(tmp_path, "lit.cfg.py", configuration)
    write(tmp_path, "runs.mlir", "// RUN: true")
    write(tmp_path, "needy.mlir", "// REQUIRES: toolkit\n// RUN: false")
    listed = check(tmp_path, """toy() { lit --xunit-xml-output="$1" "$build"; }; test_step 'lit tests' toy""")
    assert listed["Missing required feature(s): toolkit"] == ["1 of 2 lit tests, in needy.mlir"]


def test_lists_what_googletest_leaves_out(tmp_path):
    report = """<testsuites><testsuite name="Pool">
      <testcase name="Runs" file="/exg/PoolTest.cpp" status="run" result="completed"/>
      <testcase name="DISABLED_Old" file="/exg/PoolTest.cpp" status="notrun" result="suppressed"/>
      <testcase name="Wide" file="/exg/PoolTest.cpp" status="run" result="skipped">
        <skipped message="PoolTest.cpp:9&#x0A;needs four cores"/>
      </testcase>
    </testsuite></testsuites>"""
    write(tmp_path, "unit.xml", report)
    listed = check(tmp_path, """toy() { cp "$build/unit.xml" "$1"; }; test_step 'unit tests' toy""")
    assert listed["disabled in the source"] == ["1 of 3 unit tests, in PoolTest.cpp"]
    assert listed["PoolTest.cpp:9 needs four cores"] == ["1 of 3 unit tests, in PoolTest.cpp"]


def test_a_step_that_crashes_is_not_hidden_by_its_last_report(tmp_path):
    (tmp_path / "reports").mkdir()
    write(tmp_path, "reports/unit tests.xml", "<testsuites/>")
    listed = check(tmp_path, "test_step 'unit tests' false", status=1)
    assert listed["the step ended without a report"] == ["any of the unit tests"]


@pytest.mark.parametrize("is_root", ["true", "false"])
def test_tools_that_cannot_be_had_are_listed_and_the_run_goes_on(tmp_path, is_root):
    steps = f"""
    toolchain_kind=debian sysroot=$build/none
    test_packages() {{ echo qemu-user valgrind; }}
    is_installed() {{ [[ $1 == valgrind ]]; }}
    can_become_root() {{ {is_root}; }}
    install_packages() {{ false; }}
    download_packages() {{ false; }}
    install_venv() {{ false; }}
    unset EXG_TOSA_VENV
    use_qemu_and_valgrind
    use_tosa_tools
    [[ -z ${{EXG_TOSA_VENV-}} ]]"""
    listed = check(tmp_path, steps)
    assert listed["apt could not get them"] == ["the packages qemu-user"]
    assert listed["pip could not install them"] == ["the packages of tools/scripts/requirements-tosa.txt"]


def test_the_simulator_runs_a_sample_of_each_op_test_or_all(tmp_path):
    tests = """
        import pytest

        def note(name):
            with open("ran", "a") as file:
                print(name, file=file)

        @pytest.mark.parametrize("k", range(20))
        def test_many(backend, k): note(f"many{k}{backend.flags}")

        def test_one(exg): note(f"one{exg.flags}")

        def test_cpu(cpu): note("cpu")
        """
    write(tmp_path, "test_ops.py", tests)

    def run(flags):
        write(tmp_path, "ran", "")
        listed = check(tmp_path, f"test_step 'op tests' run_pytest --target=gpu-sim {flags}")
        return listed.get(OUTSIDE_SAMPLE), (tmp_path / "ran").read_text().split()

    omitted, everything = run("")
    assert (omitted, len(everything)) == (None, 21)
    assert all("--target=gpu-sim" in name for name in everything)

    omitted, sample = run("--sample=0")
    assert omitted == ["17 of 21 op tests, in test_ops.py"]
    assert [name[:3] for name in sample] == ["man", "man", "man", "one"]
    assert run("--sample=0")[1] == sample != run("--sample=1")[1]
