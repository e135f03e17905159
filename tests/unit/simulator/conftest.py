from contextlib import ExitStack

import pytest

from benchmarks.simulator import Fleet, Simulator
from tests.contract.plain_http import Api


@pytest.fixture
def serve():
    """Start a simulator that does not sleep, and return it with a client for each instance."""
    with ExitStack() as stack:

        def start(*models, instances=1, dataset=None, time_scale=0, **settings):
            fleet = Fleet(list(models), time_scale=time_scale, **settings)
            simulator = stack.enter_context(Simulator(fleet, instances, dataset=dataset))
            return simulator, *map(Api, simulator.urls)

        yield start
