import json

import pytest

from plugins.module_utils._engine.model_run import ModelRun
from plugins.module_utils._engine.probes import SAMPLING
from plugins.module_utils._engine.runner import TaskRunner
from plugins.module_utils._engine.store import ReplyStore
from plugins.module_utils._engine.workers import ServerWorker
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.model import ModelInfo
from plugins.module_utils._types.reply import SETTLED, STOP, pooled_speed
from plugins.module_utils._types.settings import Settings
from plugins.module_utils._types.task import PASSED, Task

TASKS = [Task(f"t/{n}", "general", f"{n}. What is 6 times 7?", {"type": "number", "expect": "42"}) for n in range(3)]
RAMBLE = "That is the product of the two numbers given above. " * 5
RIGHT, DRAFT = (f"Multiply them.\nAnswer: {n}\n{RAMBLE}" for n in (42, 41))


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        (RIGHT, [STOP, SETTLED, SETTLED]),
        (f"<think>\n{DRAFT}</think>\n{RIGHT}", [SETTLED] * 3),
        (f"{DRAFT}</think>\n{RIGHT}", [SETTLED] * 3),
    ],
)
def test_a_reply_is_ended_only_after_its_reasoning_and_then_reused(scripted, tmp_path, text, ends):
    lines = [*({"response": f"{word} "} for word in text.split(" ")), {"response": "", "done": True}]
    scripted.answer = lambda _: (200, "\n".join(map(json.dumps, lines)))
    worker = ServerWorker(OllamaClient(scripted.url))

    def begin(stop_early):
        runner = TaskRunner(Settings(), "session")
        runner.stop_early = stop_early
        return runner, ModelRun("m", {worker: ModelInfo("m")}, ReplyStore(tmp_path).of("m"))

    runner, run = begin(stop_early=True)
    answers = [runner.ask(worker, run, task, SAMPLING) for task in TASKS]
    assert [(each.reply.end, each.verdict.status) for each in answers] == [(end, PASSED) for end in ends]
    ended = answers[-1].reply
    assert (ended.reading_s > 0, ended.writing_s > 0, pooled_speed([ended])) == (True, True, 0)
    for stop_early in (True, False):
        runner, run = begin(stop_early)
        assert bool(runner.recall(run, TASKS[-1], SAMPLING)) == stop_early
