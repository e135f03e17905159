"""Each playbook, module and filter at the usual size and at ten times that, against a server that takes no time."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.simulator import Fleet, Model, Simulator
from benchmarks.stage import Stage
from plugins.module_utils._types.task import CATEGORIES
from plugins.plugin_utils._suites.loader import load_suites

from .playbook import Timed, time_playbook

HEADINGS = ("Interface", "Usual job", "Seconds", "MB", "Ten times: seconds", "MB", "Time grows")
_MODELS, _TASKS, _MESSAGES, _CALLS = 10, 240, 2000, 1000


def rows(folder: Path) -> Iterator[Sequence[str]]:
    usual, large = (list(_time_all(folder / f"times-{factor}", factor)) for factor in (1, 10))
    for (name, job, small), (_, _, big) in zip(usual, large, strict=True):
        figures = (f"{small.seconds:.1f}", f"{small.memory_mb:.0f}", f"{big.seconds:.1f}", f"{big.memory_mb:.0f}")
        yield f"`{name}`", job, *figures, f"{big.seconds / small.seconds:.1f}x"


def _time_all(folder: Path, factor: int) -> Iterator[tuple[str, str, Timed]]:
    folder.mkdir()
    draw = random.Random(factor)
    models = [
        Model(
            f"{draw.choice(['chat', 'coder'])}-{n}:1",
            tokens_per_sec=draw.uniform(6, 25),
            success_rate=draw.uniform(0.6, 0.9),
        )
        for n in range(_MODELS * factor)
    ]
    suite, chat = _write_suite(folder, _TASKS * factor), _write_chat(folder, _MESSAGES * factor, draw)
    one, field = [models[0].name], f"{_MODELS} models, {_TASKS} tasks"
    with Simulator(Fleet(models, time_scale=0), tasks=load_suites([str(suite)], folder)) as simulator:
        stage = Stage(folder, simulator.urls, benchmark_suites=[suite], summary_chat=chat, summary_results_dir=folder)

        def playbook(name: str, job: str, **variables: Any) -> tuple[str, str, Timed]:
            return f"{name}.yml", job, time_playbook(stage, name, **variables)

        def task(name: str, job: str, module: str, arguments: dict[str, Any]) -> tuple[str, str, Timed]:
            play = {"hosts": "ollama_servers", "gather_facts": False, "tasks": [{module: arguments}]}
            (path := folder / "own.yml").write_text(json.dumps([play]))
            return name, job, time_playbook(stage, path)

        yield playbook("03_benchmark", field)
        yield playbook("03_benchmark", "the same, again")
        yield playbook("04_models", f"{_MODELS} models")
        yield playbook("report", field)
        record = f"{{{{ lookup('file', '{stage.newest('benchmark_*.json')}') | from_json }}}}"
        yield playbook("evaluate", f"1 model, {_TASKS} tasks", benchmark_runs=1, benchmark_models=one)
        yield playbook("evaluate", f"{_MODELS} models, 24 tasks", benchmark_runs=1, evaluate_limit=24)
        yield playbook("summarize", f"{_MESSAGES:,} messages", benchmark_models=one)
        yield playbook("suggest_facts", f"{_MESSAGES:,} messages")

        bench = {"urls": simulator.urls, "suites": [str(suite)], "state_dir": str(folder / "module-state")}
        for name, job, arguments in (
            ("ollama_list", f"{_MODELS} models", {"url": simulator.urls[0]}),
            ("ollama_bench", field, bench),
            ("ollama_score", field, {"run": record}),
        ):
            yield task(name, job, f"slotbench.ollama.{name}", arguments)
        for name, extra in (("benchmark_tier", ""), ("benchmark_composite", ", 20, 900")):
            calls = f"{{{{ ([0.5] * {_CALLS * factor}) | map('slotbench.ollama.{name}'{extra}) | length }}}}"
            yield task(name, f"{_CALLS:,} calls", "ansible.builtin.set_fact", {"count": calls})


def _write_suite(folder: Path, count: int) -> Path:
    tasks = [{"category": CATEGORIES[n % 2], "prompt": f"What is {n} times 7?", "number": 7 * n} for n in range(count)]
    (path := folder / "products.yml").write_text(json.dumps({"tasks": tasks}))
    return path


def _write_chat(folder: Path, count: int, draw: random.Random) -> Path:
    lines = (f"{draw.choice(['Ana', 'Bo'])}: box {n} costs ${draw.randint(5, 900)} on Friday\n" for n in range(count))
    (path := folder / "chat.txt").write_text("".join(lines))
    return path
