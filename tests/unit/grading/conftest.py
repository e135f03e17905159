import os

import pytest

from plugins.module_utils._grading.sandbox import sandbox_problem


@pytest.fixture
def sandbox():
    if problem := sandbox_problem():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(problem)
