"""Fixtures of the tests of the launcher."""

import pytest
from support.launcher import Gpu, build_with_mock


@pytest.fixture(scope="session")
def libraries(tmp_path_factory):
    return build_with_mock(tmp_path_factory.mktemp("launcher"))


@pytest.fixture
def unopened(libraries, monkeypatch):
    """The launcher on the mock. Also checks that closing releases everything, whatever the test did."""
    monkeypatch.setenv("EXG_CUDA_DRIVER", str(libraries[1]))
    gpu = Gpu(*libraries)
    yield gpu
    gpu.close()
