"""Fixtures of the tests that run programs through exg-run and compare the results with NumPy."""

import sys
import zlib

import pytest

pytest.register_assert_rewrite("support")

from support.draw import Draw  # noqa: E402
from support.runner import REPOSITORY, Runner  # noqa: E402

sys.path += [str(REPOSITORY / "tools" / folder) for folder in ("bench", "fuzz")]


@pytest.fixture
def exg(tmp_path):
    return Runner(tmp_path)


@pytest.fixture
def interp(tmp_path):
    return Runner(tmp_path / "interp", "interp")


@pytest.fixture(params=["cpu", "interp"])
def backend(request, tmp_path):
    """Like `exg`, but runs the test once for each target."""
    return Runner(tmp_path, request.param)


@pytest.fixture
def draw(request):
    """Random inputs, seeded by the test's name so that a test draws the same ones however it is selected."""
    return Draw(zlib.crc32(request.node.name.encode()))


def pytest_make_parametrize_id(val):
    """Names a shape as 2x3, in place of pytest's shape0."""
    if isinstance(val, tuple) and all(isinstance(n, int) for n in val):
        return "x".join(map(str, val)) or "rank0"
    return None
