import json
import time
from contextlib import ExitStack

import pytest

from benchmarks.simulator import Fleet, Simulator
from plugins.module_utils._engine.job import Job
from plugins.module_utils._servers.discovery import discover
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._slots.benchmark import Benchmark
from plugins.module_utils._slots.selection import score
from plugins.module_utils._types.codec import decode, encode
from plugins.module_utils._types.payloads import BenchmarkPayload
from plugins.module_utils._types.records import read_run
from plugins.module_utils._types.selection import Selection
from plugins.module_utils._types.settings import Settings
from plugins.module_utils._types.task import Task
from plugins.plugin_utils._settings.resolve import resolve

# No sandbox, so that the engine's tests are quick.
SUMS = [
    Task(
        f"sums/{category}-{n}",
        category,
        f"For {category}, what is {n} + 1000?",
        {"type": "number", "expect": str(n + 1000)},
        str(n + 1000),
    )
    for category in ("coding", "general")
    for n in range(60)
]


class Rig:
    """The slot benchmark in this process, against a simulator."""

    def __init__(self, simulator, state_dir):
        self.sim, self.fleet, self.state_dir = simulator, simulator.fleet, state_dir
        self.client = OllamaClient(simulator.urls[0])

    def run(self, profile="classic", previous=None, job=None, tasks=SUMS, **given):
        self.sim.log.clear()
        places = {"ollama_general_url": self.sim.urls[0], "ollama_coding_url": self.sim.urls[-1]}
        places["benchmark_state_dir"] = self.state_dir
        settings = resolve(Settings, {"benchmark_profile": profile, "ollama_instance_memory_gb": 64, **places, **given})
        tasks, previous = tasks if profile == "verified" else [], previous and decode(Selection, previous)
        payload = BenchmarkPayload(time.time(), discover(self.client, settings), tasks, [], previous)
        result = Benchmark(settings, None, payload).execute(job or Job())
        self.last = json.loads(json.dumps(encode(result), allow_nan=False))
        self.scored = json.loads(json.dumps(encode(score(read_run(self.last), settings)), allow_nan=False))
        self.notes = " ".join(self.scored["notes"])
        self.metrics = self.scored["selection"]["all_metrics"]
        return self.scored["selection"]

    def replies(self, model=None):
        return [reply for reply in json.loads(self.last["evidence"])["replies"] if model in (None, reply["model"])]

    def generations(self, model=None):
        return [event for event in self.sim.events("generate") if model in (None, event.model)]

    def tokens(self):
        return sum(lane["tokens"] for lane in self.last["time"]["lanes"])


@pytest.fixture
def rig(tmp_path):
    with ExitStack() as running:

        def start(*models, instances=2, settings=(), time_scale=0, tasks=(), **fleet):
            fleet = Fleet(list(models), instances=list(settings), time_scale=time_scale, **fleet)
            return Rig(
                running.enter_context(Simulator(fleet, instances=instances, tasks=[*SUMS, *tasks])), tmp_path / "state"
            )

        yield start
