"""Invented evaluations and summary runs, judged by the real rules."""

from dataclasses import replace

from plugins.module_utils._types.evaluation import Cases, Standing, TaskStanding
from plugins.module_utils._types.records import Evidence, ReplyRecord
from plugins.module_utils._types.reply import Reply
from plugins.module_utils._types.settings import SummarySettings
from plugins.module_utils._types.summary import Prompt, SummaryBegan, SummaryEnded, SummaryMade
from plugins.module_utils._types.task import NOT_MEASURED, PASSED, WRONG, Task, Verdict
from plugins.plugin_utils._chats.reader import read_chat
from plugins.plugin_utils._reports.publish import publish
from plugins.plugin_utils._reports.records import read_record, save_record
from plugins.plugin_utils._summary.facts import load_facts
from plugins.plugin_utils._summary.record import Recorder
from tests.playbooks import RELEASED, ROOT

PHONE = {"width": 390, "height": 780}
EXAMPLES = ROOT / "roles" / "summary" / "files"
PROMPTS = [Prompt("first", "Sum it up.", ""), Prompt("second", "Be <exact>.\nUse bullets.", "Now, please.")]
EVERY_FACT = """- Dinner is on Friday at 19:30, at the Copper Kettle.
- Hosting goes from 80 to 120.
- They will move the hosting after March.
- The fund has 1,200.
- The mirror gets ordered on Monday.
- The star night is Saturday, on Heron Hill."""

_STATUSES = {"1": PASSED, "0": WRONG, "-": NOT_MEASURED}


def evaluation(folder, fleet, tasks=12, letters=None, text="Answer: 4"):
    """`fleet` is name to speed and pass rate. `letters` gives a model's runs of each task, as 1, 0 or -."""
    record = read_record(next((RELEASED / "results").glob("model_benchmark_*.json")))
    asked = [Task(f"own/task_{n}", "general", f"Question {n}?", {"type": "number"}, "4") for n in range(tasks)]
    record.id, record.evidence, record.run.leaderboard = "", Evidence(asked), []
    for name, (speed, rate) in fleet.items():
        runs = (letters or {}).get(name) or ["1" if n < rate * tasks else "0" for n in range(tasks)]
        record.run.leaderboard.append(_standing(name, speed, dict(zip((t.id for t in asked), runs, strict=True))))
        record.evidence.replies += [
            ReplyRecord(name, task.id, False, Reply(text, "stop"), Verdict(_STATUSES[letter]), run)
            for task, own in zip(asked, runs, strict=True)
            for run, letter in enumerate(own, 1)
        ]
    record.run.leaderboard.sort(key=lambda model: -model.cases.success_rate)
    return _published(folder, record)


def summary_record(texts, with_facts=True):
    """`texts` has the summaries of each model and prompt name."""
    facts = load_facts(EXAMPLES / "example-facts.json") if with_facts else []
    recorder = Recorder(read_chat(EXAMPLES / "example-chat.txt"), PROMPTS, facts, SummarySettings())
    recorder.begin(SummaryBegan("http://127.0.0.1:11434", "0.24.0", False, list(dict.fromkeys(m for m, _ in texts))))
    made = [
        SummaryMade(*pair, n, n, reply=Reply(text, "stop", wall_s=5))
        for pair in texts
        for n, text in enumerate(texts[pair], 1)
    ]
    for each in made:
        recorder.add(replace(each, messages_sent=len(recorder.messages)))
    recorder.finish(SummaryEnded("", [], None))
    return recorder.record


def summaries(folder, fleet):
    """Each model states its share of the facts, and invents a number with the first prompt."""
    texts = {}
    for name, (_, rate) in fleet.items():
        text = "\n".join(EVERY_FACT.split("\n")[: round(6 * rate)])
        texts |= {(name, "first"): [f"{text}\n- It costs 987."] * 2, (name, "second"): [text] * 2}
    return _published(folder, summary_record(texts))


def _published(folder, record):
    path = save_record(folder, record)
    publish(record, path)
    return path


def _cases(letters):
    passed, total = letters.count("1"), len(letters) - letters.count("-")
    return Cases(passed, total, 100 * passed / total if total else None)


def _standing(name, speed, runs):
    """As release 1.0.0 made it, with a star and a total time whatever is missing."""
    tests = []
    for task, letters in runs.items():
        cases = _cases(letters)
        seconds = 10 / speed if cases.total else None
        tests.append(
            TaskStanding(task, cases.total, cases.passed, 0, 0, letters.count("-"), "", False, None, seconds, cases)
        )
    cases = _cases("".join(runs.values()))
    return Standing(
        model=name,
        digest=None,
        interval=[0.8 * cases.success_rate, min(1.1 * cases.success_rate, 100)],
        run_rates=[cases.success_rate],
        consistency=None,
        replies_passed=cases.passed,
        invalid=0,
        cut_off=0,
        not_measured=sum(test.not_measured for test in tests),
        tokens_per_sec=speed,
        clock="server",
        average_duration_s=10 / speed,
        total_duration_s=sum(test.duration_s or 0 for test in tests),
        excellent=cases.success_rate > 90,
        memory_gb=5.5,
        replies_by_endpoint={},
        problem="",
        tests=tests,
        cases=cases,
    )
