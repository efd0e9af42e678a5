"""Runs the fuzzer's random programs as tests."""

import pytest
from fuzzer.campaign import Campaign
from fuzzer.settings import SEEDS_PER_SETTING

from support.runner import TOOLS


def check_batch(folder, route, batch, **features):
    """Fails with a reproducer, written to `folder`, unless all seeds of the batch pass."""
    campaign = Campaign(TOOLS, route, **features)
    findings = campaign.check(range(batch * SEEDS_PER_SETTING, (batch + 1) * SEEDS_PER_SETTING))
    if findings:
        pytest.fail(f"{findings[0].name}\n{campaign.reproduce(findings[0], folder, shrinks=False)}", pytrace=False)
