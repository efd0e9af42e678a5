"""Chooses the tests for a target other than the CPU, and a sample of them."""

import hashlib
from collections import defaultdict

import pytest

OUTSIDE_SAMPLE = "outside the seeded sample; `tools/check.sh --all` runs them"
SAMPLED_CASES = 3  # of each test function


def follows_target(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return "exg" in item.fixturenames or parameters.get("backend") == "compiled"


def skip_all_but_a_sample(items, seed):
    """Keeps the cases with the least hashes, so that a new case displaces at most one."""
    functions = defaultdict(list)
    for item in items:
        functions[item.parent.nodeid, item.originalname].append(item)
    for cases in functions.values():
        cases.sort(key=lambda item: hashlib.sha256(f"{seed} {item.nodeid}".encode()).digest())
        for item in cases[SAMPLED_CASES:]:
            item.add_marker(pytest.mark.skip(reason=OUTSIDE_SAMPLE))


def select_for_target(config, items):
    """Drops the tests that would only repeat what they do in a run for the CPU."""
    config.hook.pytest_deselected(items=[item for item in items if not follows_target(item)])
    items[:] = filter(follows_target, items)
    if (seed := config.getoption("--sample")) is not None:
        skip_all_but_a_sample(items, seed)
