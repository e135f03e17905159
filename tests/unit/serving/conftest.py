"""A simulated host on which to serve, look and run the timer's round."""

import pytest

from benchmarks.simulator import Fleet, Model, Simulator
from plugins.module_utils._engine.job import Job
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._serving.keep_warm import keep_warm
from plugins.module_utils._serving.serving import Serving
from plugins.module_utils._serving.status import read_status
from plugins.module_utils._types.codec import decode
from plugins.module_utils._types.layout import SLOTS
from plugins.module_utils._types.selection import Selection
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._settings.resolve import resolve

SELECTION = {slot.key: f"m{slot.number}:1b" for slot in SLOTS}


class Host:
    def __init__(self, simulator, folder):
        self.simulator, self.fleet, self.folder = simulator, simulator.fleet, folder
        self.general = OllamaClient(simulator.urls[0])

    def serve(self, selection=(), single=False, check=False, **variables):
        self.simulator.log.clear()
        urls = self.simulator.urls[: 1 if single else 2]
        places = {"ollama_general_url": urls[0], "ollama_coding_url": urls[-1], "benchmark_state_dir": self.folder}
        self.settings = resolve(Settings, {"ollama_instance_memory_gb": 64, **places, **variables})
        serving = Serving(self.settings, None, decode(Selection, {**SELECTION, **dict(selection)}), check)
        result = serving.run(Job())
        self.plan = serving.plan
        result.warm = [slot.slot for slot in result.slots if slot.state == "warm"]
        return result

    def tick(self):
        self.simulator.log.clear()
        job = Job()
        keep_warm(self.plan, job)
        return " ".join(event["say"] for event in job.events)

    def states(self, instances=None):
        found = read_status(instances or self.plan.instances)
        return {slot.slot or slot.name: slot.state for instance in found for slot in instance.slots}

    def loaded(self):
        return sorted(runner.name for runner in self.general.resident())

    def unloads(self):
        return [(event.model, event.outcome) for event in self.simulator.events("unload")]

    def weights(self, name):
        return self.general.show(name).weights

    def own_names(self):
        return [name for name in self.general.installed() if name.startswith("slotbench/")]


@pytest.fixture
def host(tmp_path):
    models = [
        *(Model(f"m{number}:1b") for number in range(1, 9)),
        Model("huge:1b", size_gb=90),
        Model("broken:1b", faults=["load_fails"]),
        Model("short:1b", context_length=2048),
        Model("embed:1b", capabilities=["embedding"]),
        Model("thinker:1b", capabilities=["completion", "thinking", "tools"]),
    ]
    with Simulator(Fleet(models, registry=[Model("new:1b")], time_scale=0)) as simulator:
        yield Host(simulator, tmp_path)
