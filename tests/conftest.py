"""What a test may need from outside the checkout. If that is missing the test is skipped, but fails in CI."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def require(present, reason):
    if present:
        return
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{reason}, and CI requires it", pytrace=False)
    pytest.skip(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if item.get_closest_marker("real"):
        require(shutil.which("ollama"), "this test needs a real server, but ollama is not on PATH")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of published test data, which lies beside the checkout."""
    require(SHARED_DATA.is_dir(), "this test needs outside data, but ../shared/data is absent")
    return SHARED_DATA
