"""The shipped difficulties: where they come from, what they say of the suites, and the order that follows."""

import math
import random
from pathlib import Path
from statistics import correlation, mean

import pytest

from benchmarks.calibration.__main__ import main
from benchmarks.calibration.fitting import difficulties, measured_text, read_outcomes
from benchmarks.calibration.outcomes import Outcome, endings
from benchmarks.calibration.replies import RawReply, append_reply, read_replies
from benchmarks.simulator import Fleet, Model, Simulator
from plugins.module_utils._types.task import CATEGORIES, Task
from plugins.plugin_utils._suites.builtin import MEASURED_FILE
from plugins.plugin_utils._suites.builtin_order import BLOCK
from plugins.plugin_utils._suites.loader import load_suites

each_suite = pytest.mark.parametrize("suite", CATEGORIES)
SUM = Task("mine/sum", "general", "What is 3 + 4?", {"type": "number", "expect": "7"}, max_tokens=4)


def reply_of(*pieces, prompt=SUM.prompt):
    lengths = [len("".join(pieces[:count])) for count in range(1, len(pieces) + 1)]
    return RawReply("a:1b", SUM.id, prompt, "".join(pieces), "stop", len(pieces), 9, lengths)


def test_the_shipped_figures_follow_from_the_stored_outcomes():
    assert MEASURED_FILE.read_text() == measured_text()


@each_suite
def test_every_task_was_measured_on_six_models(suite):
    tasks = load_suites([suite], Path())
    assert sorted(row.example_id for row in read_outcomes(suite)) == sorted([task.id for task in tasks] * 6)
    assert all(0 < task.usual_tokens <= task.max_tokens for task in tasks)
    assert mean(task.difficulty for task in tasks) == pytest.approx(0, abs=0.01)


@each_suite
def test_the_8b_model_passes_most_tasks_but_few_of_the_hardest_fifth(suite):
    passed = {row.example_id: row.pass1 for row in read_outcomes(suite) if row.model == "granite3.3:8b"}
    hardest = sorted(load_suites([suite], Path()), key=lambda task: task.difficulty)[-len(passed) // 5 :]
    assert 0.7 <= mean(passed.values()) <= 0.85
    assert mean(passed[task.id] for task in hardest) < 0.5


@each_suite
def test_the_first_blocks_are_as_hard_as_the_whole(suite):
    ids, outcomes = [task.id for task in load_suites([suite], Path())], read_outcomes(suite)
    whole = mean(row.pass1 for row in outcomes)
    for length in range(BLOCK, len(ids), BLOCK):
        assert mean(row.pass1 for row in outcomes if row.example_id in ids[:length]) == pytest.approx(whole, abs=0.03)


def test_the_fit_recovers_known_difficulties():
    rng = random.Random(1)
    true = {f"task{number}": number / 5 - 2 for number in range(21)}
    outcomes = [
        Outcome(f"model{number}", task, int(rng.random() < 1 / (1 + math.exp(difficulty - (number / 50 - 1)))), 1, 1)
        for number in range(150)
        for task, difficulty in true.items()
    ]
    fitted = difficulties(outcomes)
    assert correlation([fitted[task] for task in true], list(true.values())) > 0.97
    assert mean(abs(fitted[task] - true[task]) for task in true) < 0.25


def test_an_answer_beyond_the_limit_does_not_count_and_a_settled_one_ends_the_reply():
    late = endings(SUM, reply_of("Let", " me", " think", " first", ".\n", "Answer: 7"))
    assert (late.whole.pass1, late.as_run.pass1, late.as_run.tokens) == (1, 0, 4)
    early = endings(SUM, reply_of("3 + 4 = 7\nAnswer: 7\n", "\n", "This follows from plain addition", " of", " both."))
    assert early.as_run.pass1 == 1
    assert early.as_run.tokens < early.limited.tokens


def test_a_reply_to_an_earlier_wording_is_not_used(tmp_path):
    append_reply(tmp_path, reply_of("7"))
    append_reply(tmp_path, reply_of("8", prompt="What is 4 + 4?"))
    assert read_replies(tmp_path, [SUM]) == {("a:1b", SUM.id): reply_of("7")}


def test_ask_keeps_replies_and_asks_nothing_twice_and_fit_refuses_a_part(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["calibration", *arguments])
        main()

    with Simulator(Fleet([Model("a:1b")], time_scale=0)) as sim:
        for first in ("2", "3"):
            run("ask", str(tmp_path), "a:1b", "--url", sim.urls[0], "--first", first)
    assert capsys.readouterr().out == "a:1b: 4 tasks to ask\na:1b: 2 tasks to ask\n"
    assert len(read_replies(tmp_path, load_suites(CATEGORIES, Path()))) == 6
    with pytest.raises(SystemExit, match="lacks replies to the coding suite"):
        run("fit", str(tmp_path))
