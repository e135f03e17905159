import pytest

from plugins.module_utils._engine.findings import Findings
from plugins.module_utils._engine.instances import Instance
from plugins.module_utils._host.placement import Placement
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.records import Trial


@pytest.mark.parametrize(
    ("cpus", "pinned", "other_work", "advice"),
    [
        ([(0,), (1,)], True, 0, "they share memory bandwidth"),
        ([(0, 1), (1, 2)], True, 0, "cores in common"),
        ([(0, 1), (0, 1)], False, 0, "Pin each"),
        ([(), ()], None, None, "share cores or memory bandwidth"),
        ([(0,), (1,)], True, 0.6, "Other work took 60%"),
    ],
)
def test_only_instances_that_are_not_pinned_are_told_to_pin(cpus, pinned, other_work, advice):
    instances = [
        Instance("", OllamaClient(f"http://{name}"), Placement(own, pinned=pinned), 1, None, other_work=other_work)
        for name, own in zip("ab", cpus, strict=True)
    ]
    [warning] = Findings(instances, {each.url: Trial("m", 10, 10, 7) for each in instances}).warnings()
    assert advice in warning
    assert ("pin" in warning.lower()) == (pinned is False)
