"""An evaluation in words: the leaderboard, each model's tree, and the tables beside them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from ....module_utils._evaluate.standings import GOOD_RATE, RATE_PER_SECOND
from ....module_utils._types.evaluation import EvaluationRecord, EvaluationRun, Standing, TaskStanding
from ..text import MISSING, number, one_line, terminal_table

EXCELLENCE = (
    f"above {GOOD_RATE}% success, and more than {RATE_PER_SECOND} points of it for each second of total duration"
)
COLUMNS = ("Model", "Success", "95% interval", "Consistency", "By run", "Memory", "Ran on", "Timed by", "Excellent")

_CLOCKS = {"server": "server", "client": "our clock", "mixed": "both"}
_MOST_TASK_LINES = 200  # for one model
_SAMPLING = ("temperature", "top_p", "top_k", "repeat_penalty")


def rate(value: float | None) -> str:
    return MISSING if value is None else f"{value:.1f}%"


def interval(model: Standing) -> str:
    return "–".join(map(number, model.interval)) + "%" if model.interval else MISSING


def what_is_missing(model: Standing) -> str:
    asked = sum(test.replies + test.not_measured for test in model.tests)
    return f"{model.missing} of {asked} replies missing"


def has_star(model: Standing) -> bool:
    return model.excellent and not model.missing  # release 1.0.0 stored a star regardless


def total_duration(model: Standing) -> float | None:
    """None where replies are missing, which would make the model look quick."""
    return None if model.missing else model.total_duration_s


def terminal(run: EvaluationRun) -> str:
    parts = [*(f"Note: {note}" for note in notes(run)), trees(run), ranking(run)]
    if run.leaderboard:
        parts.append(terminal_table(COLUMNS, rows(run)))
    if gaps := [f"  {one_line(gap)}" for gap in not_measured(run)]:
        parts.append("\n".join(["Not measured:", *gaps]))
    return "\n" + "\n\n".join(filter(None, parts))


def ranking(run: EvaluationRun) -> str:
    blocks = ["\n".join(_entry(run, place, model)) for place, model in enumerate(run.leaderboard, 1)]
    return "🏆 Model Leaderboard:\n" + ("\n\n".join(blocks) or "No model was measured in full.")


def trees(run: EvaluationRun) -> str:
    return "\n\n".join("\n".join(_tree(run, model)) for model in run.leaderboard)


def rows(run: EvaluationRun) -> list[tuple[str, ...]]:
    """A row of COLUMNS for each ranked model."""
    return [
        (
            model.model,
            rate(model.cases.success_rate),
            interval(model),
            rate(model.consistency),
            " ".join(number(each, 0) for each in model.run_rates),
            f"{model.memory_gb:.2f} GB" if model.memory_gb else MISSING,
            model.ran_on or MISSING,
            _CLOCKS.get(model.clock or "", MISSING),
            "★" if has_star(model) else "incomplete" if model.missing else "no",
        )
        for model in run.leaderboard
    ]


def notes(run: EvaluationRun) -> list[str]:
    """What a reader must know before trusting the figures."""
    found = [run.failure, run.no_sandbox]
    if run.simulated:
        found.append("These figures are simulated; they say nothing about real models.")
    if run.judge and any(test.judged for model in run.leaderboard for test in model.tests):
        found.append(f"Verdicts on free-form tasks are the opinion of the model {run.judge.model}.")
    if names := [model.model for model in run.leaderboard if model.missing]:
        found.append(f"Incomplete, and ranked only on the replies that came: {', '.join(names)}.")
    return [one_line(note) for note in dict.fromkeys([*found, *run.warnings]) if note]


def not_measured(run: EvaluationRun) -> Iterator[str]:
    for model in (*run.leaderboard, *run.unranked):
        reasons = [test.why_not_measured for test in model.tests if test.not_measured]
        if model.problem:
            so_far = f" It had passed {model.cases.passed}/{model.cases.total} cases." if model.cases.total else ""
            yield f"{model.model} is not ranked: {model.problem}.{so_far}"
        elif reasons:
            yield f"{model.model}: {model.not_measured} answer(s) to {len(reasons)} task(s) ({reasons[0]})."
    for name, reason in run.left_out.items():
        yield f"{name} was left out: {reason}."


def method(record: EvaluationRecord) -> list[tuple[str, str]]:
    """How the figures came about, as pairs of name and value."""
    run, passes = record.run, record.run.runs
    options = (f"{key} {value:g}" for key in _SAMPLING if (value := getattr(passes[0], key)) is not None)
    return [
        ("Suites", f"{', '.join(run.suites)}: {len(record.evidence.tasks)} task(s)"),
        ("Runs", f"{len(passes)}, of which the first is warm-up and is not counted" if len(passes) > 1 else "1"),
        ("Sampling", f"{', '.join(options)}; up to {run.settings.benchmark_num_predict} tokens"),
        ("Seeds", ", ".join(str(each.seed) for each in passes)),
        ("Endpoints", ", ".join(f"{each.instance.url} ({each.api})" for each in run.endpoints)),
        ("Judge", f"{run.judge.model} at {run.judge.url}" if run.judge else "none"),
        ("Replies", f"{run.time.replies_new} new, {run.time.replies_reused} stored"),
        ("Excellent means", EXCELLENCE),
    ]


def _entry(run: EvaluationRun, place: int, model: Standing) -> Iterator[str]:
    def result(test: TaskStanding) -> str:
        return f"{'✅' if test.cases.passed == test.cases.total else '❌'} {_cases(test)}"

    cases = model.cases
    yield f"{place}. {_title(model)}"
    yield f"   Overall Success Rate: {rate(cases.success_rate)} ({cases.passed}/{cases.total} cases)"
    yield f"   Average Tokens/sec: {number(model.tokens_per_sec, 2)}"
    yield f"   Average Duration: {number(model.average_duration_s, 2)}s"
    yield "   Test Results:"
    yield from (f"   - {line}" for line in _task_lines(run, model, result))


def _tree(run: EvaluationRun, model: Standing) -> Iterator[str]:
    seconds = total_duration(model)
    yield f"Model: {_title(model)}"
    yield f"├─ Tokens/sec: {number(model.tokens_per_sec, 2)}"
    yield f"├─ Total Duration: {'incomplete' if seconds is None else f'{seconds:.2f}s'}"
    yield "├─ Test Results:"
    yield from (
        f"│ ├─ {line}" for line in _task_lines(run, model, lambda test: f"{_cases(test)} [{_validation(test)}]")
    )
    yield f"└─ Overall Success Rate: {model.cases.passed}/{model.cases.total} ({rate(model.cases.success_rate)})"


def _title(model: Standing) -> str:
    return one_line(model.model) + (f" (incomplete: {what_is_missing(model)})" if model.missing else "")


def _task_lines(run: EvaluationRun, model: Standing, result: Callable[[TaskStanding], str]) -> Iterator[str]:
    for test in model.tests[:_MOST_TASK_LINES]:
        name = test.task.partition("/")[2] if len(run.suites) == 1 else test.task
        yield f"{one_line(name)}: {result(test) if test.cases.total else 'not measured'}"
    if rest := len(model.tests[_MOST_TASK_LINES:]):
        yield f"and {rest:,} more, in the JSON record"


def _cases(test: TaskStanding) -> str:
    return f"{test.cases.passed}/{test.cases.total} cases ({rate(test.cases.success_rate)})"


def _validation(test: TaskStanding) -> str:
    counts = {"validation failed": test.invalid, "cut off": test.cut_off}
    faults = [f"{fault} in {count} of {test.replies}" for fault, count in counts.items() if count]
    return ", ".join(faults) or ("judged by a model" if test.judged else "validation passed")
