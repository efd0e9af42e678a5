"""Fixtures of the tests that run programs through exg-run and compare the results with NumPy."""

import sys
import zlib

import pytest

pytest.register_assert_rewrite("support")

from support.draw import Draw  # noqa: E402
from support.runner import REPOSITORY, Runner  # noqa: E402
from support.selection import select_for_target  # noqa: E402

sys.path += [str(REPOSITORY / "tools" / folder) for folder in ("bench", "conformance", "docs", "fuzz")]


def pytest_addoption(parser):
    parser.addoption("--target", choices=["cpu", "gpu-sim", "cuda"], default="cpu", help="where compiled programs run")
    parser.addoption("--exg-flag", action="append", default=[], help="a further flag of exg-run for compiled programs")
    parser.addoption("--sample", type=int, metavar="SEED", help="with a GPU target, runs a few cases of each test")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--target") != "cpu":
        select_for_target(config, items)


@pytest.fixture
def exg(request, tmp_path):
    """Compiles for the target that pytest was given."""
    target = request.config.getoption("--target")
    # Without the flag, tests see exg-run's own default, and may choose a target themselves.
    return Runner(tmp_path, None if target == "cpu" else target, *request.config.getoption("--exg-flag"))


@pytest.fixture
def cpu(tmp_path):
    """The host's CPU whatever pytest was given, with a profile that shows which kernels ran."""
    return Runner(tmp_path / "cpu", "cpu", "--profile", "--poison")


@pytest.fixture
def interp(tmp_path):
    return Runner(tmp_path / "interp", "interp")


@pytest.fixture(params=["compiled", "interp"])
def backend(request):
    """Runs the test once with `exg` and once with `interp`."""
    return request.getfixturevalue("interp" if request.param == "interp" else "exg")


@pytest.fixture(params=["merged", "separate"])
def gpu(request, tmp_path):
    """The simulated GPU, with and without small kernels and loops merged into one launch."""
    return Runner(tmp_path, "gpu-sim", *["--separate-launches"] * (request.param == "separate"))


@pytest.fixture
def draw(request):
    """Random inputs, seeded by the test's name so that a test draws the same ones however it is selected."""
    return Draw(zlib.crc32(request.node.name.encode()))


def pytest_make_parametrize_id(val):
    """Names a shape as 2x3, in place of pytest's shape0."""
    if isinstance(val, tuple) and all(isinstance(n, int) for n in val):
        return "x".join(map(str, val)) or "rank0"
    return None
