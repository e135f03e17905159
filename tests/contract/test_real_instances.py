"""The helper that other real-server tests stand on."""

import os

import pytest
import requests

from tests.contract.plain_http import Api
from tests.real_ollama import SMALLEST, model_store, real_instances


@pytest.mark.real
def test_pinned_instances_share_a_private_store_and_survive_a_restart():
    with real_instances(2, pinned=True) as instances:
        first, second = (Api(instance.url, num_thread=1) for instance in instances)
        assert [os.sched_getaffinity(each.process.pid) for each in instances] == [{each.cpu} for each in instances]
        assert first.post("/api/copy", source=SMALLEST, destination="private").ok
        assert "private:latest" in second.tags()
        assert not list(model_store().rglob("private"))
        first.ask(SMALLEST)
        instances[0].kill()
        with pytest.raises(requests.ConnectionError):
            first.ps()
        instances[0].restart()
        assert not first.ps()
