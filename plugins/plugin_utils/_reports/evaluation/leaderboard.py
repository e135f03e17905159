"""An evaluation in words: the leaderboard, each model's tree, and the tables beside them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ....module_utils._evaluate.standings import GOOD_RATE, RATE_PER_SECOND
from ..text import MISSING, number, one_line, terminal_table

Figures = Mapping[str, Any]

EXCELLENCE = (
    f"above {GOOD_RATE}% success, and more than {RATE_PER_SECOND} points of it for each second of total duration"
)
COLUMNS = ("Model", "Success", "95% interval", "Consistency", "By run", "Memory", "Timed by", "Excellent")

_CLOCKS = {"server": "server", "client": "our clock", "mixed": "both"}


def rate(value: float | None) -> str:
    return MISSING if value is None else f"{value:.1f}%"


def interval(model: Figures) -> str:
    return "–".join(map(number, model["interval"])) + "%"


def task_name(record: Figures, task_id: str) -> str:
    """Without its suite, when there is only one."""
    return one_line(task_id.partition("/")[2] if len(record["suites"]) == 1 else task_id)


def terminal(record: Figures) -> str:
    parts = [*(f"Note: {note}" for note in notes(record)), trees(record), ranking(record)]
    if record["leaderboard"]:
        parts.append(terminal_table(COLUMNS, rows(record)))
    if gaps := [f"  {one_line(gap)}" for gap in not_measured(record)]:
        parts.append("\n".join(["Not measured:", *gaps]))
    return "\n" + "\n\n".join(filter(None, parts))


def ranking(record: Figures) -> str:
    blocks = ["\n".join(_entry(record, place, model)) for place, model in enumerate(record["leaderboard"], 1)]
    return "🏆 Model Leaderboard:\n" + ("\n\n".join(blocks) or "No model was measured in full.")


def trees(record: Figures) -> str:
    return "\n\n".join("\n".join(_tree(record, model)) for model in record["leaderboard"])


def rows(record: Figures) -> list[tuple[str, ...]]:
    """A row of COLUMNS for each ranked model."""
    return [
        (
            model["model"],
            rate(model["success_rate"]),
            interval(model),
            rate(model["consistency"]),
            " ".join(number(each, 0) for each in model["run_rates"]),
            f"{model['memory_gb']:.2f} GB" if model["memory_gb"] else MISSING,
            _CLOCKS.get(model["clock"], MISSING),
            "★" if model["excellent"] else "no",
        )
        for model in record["leaderboard"]
    ]


def notes(record: Figures) -> list[str]:
    """What a reader must know before trusting the figures."""
    simulated = "These figures are simulated; they say nothing about real models." if record["simulated"] else ""
    judged = record["judge"] and any(test["judged"] for model in record["leaderboard"] for test in model["tests"])
    opinion = f"Verdicts on free-form tasks are the opinion of the model {record['judge']['model']}." if judged else ""
    found = [record["failure"], record["no_sandbox"], simulated, opinion, *record["warnings"]]
    return [one_line(note) for note in dict.fromkeys(found) if note]


def not_measured(record: Figures) -> Iterator[str]:
    for model in (*record["leaderboard"], *record["unranked"]):
        reasons = [test["why_not_measured"] for test in model["tests"] if test["not_measured"]]
        if model["problem"]:
            so_far = f" It had passed {model['passed']}/{model['total']} cases." if model["total"] else ""
            yield f"{model['model']} is not ranked: {model['problem']}.{so_far}"
        elif reasons:
            yield f"{model['model']}: {model['not_measured']} answer(s) to {len(reasons)} task(s) ({reasons[0]})."
    for name, reason in record["left_out"].items():
        yield f"{name} was left out: {reason}."


def method(record: Figures) -> list[tuple[str, str]]:
    """How the figures came about, as pairs of name and value."""
    runs = record["runs"]
    options = (
        f"{key} {value:g}"
        for key, value in runs[0].items()
        if key not in ("run", "counted", "seed") and value is not None
    )
    judge = record["judge"]
    return [
        ("Suites", f"{', '.join(record['suites'])}: {len(record['tasks'])} task(s)"),
        ("Runs", f"{len(runs)}, of which the first is warm-up and is not counted" if len(runs) > 1 else "1"),
        ("Sampling", f"{', '.join(options)}; up to {record['settings']['benchmark_num_predict']} tokens"),
        ("Seeds", ", ".join(str(run["seed"]) for run in runs)),
        ("Endpoints", ", ".join(f"{each['url']} ({each['api']})" for each in record["endpoints"])),
        ("Judge", f"{judge['model']} at {judge['url']}" if judge else "none"),
        ("Replies", f"{record['time']['replies_new']} new, {record['time']['replies_reused']} stored"),
        ("Excellent means", EXCELLENCE),
    ]


def _entry(record: Figures, place: int, model: Figures) -> Iterator[str]:
    yield f"{place}. {one_line(model['model'])}"
    yield f"   Overall Success Rate: {rate(model['success_rate'])} ({model['passed']}/{model['total']} cases)"
    yield f"   Average Tokens/sec: {number(model['tokens_per_sec'], 2)}"
    yield f"   Average Duration: {number(model['average_duration_s'], 2)}s"
    yield "   Test Results:"
    for test in model["tests"]:
        result = (
            f"{'✅' if test['passed'] == test['total'] else '❌'} {_cases(test)}" if test["total"] else "not measured"
        )
        yield f"   - {task_name(record, test['task'])}: {result}"


def _tree(record: Figures, model: Figures) -> Iterator[str]:
    yield f"Model: {one_line(model['model'])}"
    yield f"├─ Tokens/sec: {number(model['tokens_per_sec'], 2)}"
    yield f"├─ Total Duration: {model['total_duration_s']:.2f}s"
    yield "├─ Test Results:"
    for test in model["tests"]:
        result = f"{_cases(test)} [{_validation(test)}]" if test["total"] else "not measured"
        yield f"│ ├─ {task_name(record, test['task'])}: {result}"
    yield f"└─ Overall Success Rate: {model['passed']}/{model['total']} ({rate(model['success_rate'])})"


def _cases(test: Figures) -> str:
    return f"{test['passed']}/{test['total']} cases ({rate(test['success_rate'])})"


def _validation(test: Figures) -> str:
    counts = {"validation failed": test["invalid"], "cut off": test["cut_off"]}
    faults = [f"{fault} in {count} of {test['replies']}" for fault, count in counts.items() if count]
    return ", ".join(faults) or ("judged by a model" if test["judged"] else "validation passed")
