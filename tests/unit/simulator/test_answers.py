import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.simulator import Fleet, Model
from benchmarks.simulator.answers import Answers
from benchmarks.simulator.matching import Matcher
from benchmarks.simulator.query import Query
from benchmarks.simulator.texts import count_tokens, tokenize
from benchmarks.simulator.wording import answer
from plugins.module_utils._grading.checks import grade
from plugins.module_utils._grading.form import FORM_TASKS
from plugins.module_utils._types.task import PASSED, WRONG, Task
from plugins.plugin_utils._suites.loader import load_suites

TASKS = load_suites(["coding", "general"], Path())


def number_task(prompt, expect="116"):
    return Task(f"t/{prompt}", "general", prompt, {"type": "number", "expect": expect}, expect)


def replies(model, prompts, request_seed=1, **settings):
    answers = Answers(Fleet([model], **settings), None, ())
    return [answers.reply(Query(model, prompt), request_seed) for prompt in prompts]


@pytest.mark.parametrize(("right", "status"), [(True, PASSED), (False, WRONG)])
def test_every_builtin_task_is_graded_as_the_simulator_meant(right, status):
    verdicts = {task.id: grade(task, answer(task, right, 70, random.Random(task.id))) for task in TASKS}
    assert {name: verdict for name, verdict in verdicts.items() if verdict.status != status} == {}


def test_every_builtin_prompt_finds_its_own_task():
    found = replies(Model("m"), [task.prompt for task in TASKS])
    assert [reply.task for reply in found] == [task.id for task in TASKS]


def test_answers_are_padded_to_their_length():
    assert count_tokens(answer(number_task("Q"), True, 40, random.Random(0))) in (39, 40)


@pytest.mark.parametrize(
    ("expect", "reference", "wrong"), [("-1", "-1", "0"), ("5/2", "2.5", "3.5"), ("1/3", "1/3", "4/3")]
)
def test_a_wrong_number_is_one_more(expect, reference, wrong):
    task = replace(number_task("Q", expect), reference=reference)
    assert answer(task, False, 0, random.Random(0)) == wrong


def test_a_task_without_a_reference_is_never_counted_right():
    model = Model("m", success_rate=1)
    task = Task("t/1", "coding", "Write f.", {"type": "code", "function": "f"})
    assert Answers(Fleet([model]), [task], ()).reply(Query(model, task.prompt), 1).right is False


@pytest.mark.parametrize(
    "rules",
    [
        {"words": [1, 500]},
        {"lines": [2, 10**6]},
        {"exclude": ["pear"]},
        {"include": ["none"]},
        {"starts_with": "It"},
        {"case": "lower"},
    ],
)
@pytest.mark.parametrize("tokens", [0, 40])
def test_a_wrong_reply_breaks_even_a_loose_rule(rules, tokens):
    task = Task("t/1", "general", "Q", {"type": "rules", "rules": rules}, "fine")
    assert grade(task, answer(task, False, tokens, random.Random(0))).status == WRONG


def test_a_choice_is_answered_by_its_letter():
    task = Task("t/1", "general", "Q", {"type": "choice", "options": ["x", "y", "z"], "expect": 2})
    assert [answer(task, right, 0, random.Random(0)) for right in (True, False)] == ["C", "A"]
    padded = [answer(task, right, 40, random.Random(0)) for right in (True, False)]
    assert [grade(task, text).status for text in padded] == [PASSED, WRONG]


@pytest.mark.parametrize(("used", "easy", "hard", "tokens"), [(True, 0.97, 0.43, 200), (False, 0.7, 0.7, 80)])
def test_difficulty_and_usual_length_count_when_the_fleet_asks(used, easy, hard, tokens):
    tasks = [replace(number_task(f"Q{n}"), difficulty=(-1.0, 3.0)[n % 2], usual_tokens=100) for n in range(1000)]
    model = Model("m", success_rate=0.7, verbosity=2)
    answers = Answers(Fleet([model], use_difficulty=used, use_usual_tokens=used), tasks, ())
    found = [answers.reply(Query(model, task.prompt), 1) for task in tasks]
    shares = [sum(reply.right for reply in found[start::2]) / 500 for start in (0, 1)]
    assert shares == pytest.approx([easy, hard], abs=0.06)
    assert count_tokens(found[0].text) == pytest.approx(tokens, abs=1)


def test_success_rate_by_category():
    found = replies(Model("m", success_rate={"coding": 1, "general": 0}), [task.prompt for task in TASKS])
    assert [reply.right for reply in found] == [task.category == "coding" for task in TASKS]


def test_replies_depend_on_both_seeds_and_the_weights_alone():
    def sample(name="m", weights="w", request_seed=1, seed=0):
        model, prompts = Model(name, weights=weights, success_rate=0.5), [task.prompt for task in TASKS[:40]]
        return [reply.right for reply in replies(model, prompts, request_seed, seed=seed) if reply.task]

    assert sample() == sample(name="other")
    assert sample() not in (sample(weights="x"), sample(request_seed=2), sample(seed=1))


@pytest.mark.parametrize("task", FORM_TASKS, ids=lambda task: task.id)
def test_form_replies(task):
    (usual,), (marked,) = (replies(Model("m", all_markers=flag), [task.prompt]) for flag in (False, True))
    assert usual.right is None
    assert grade(task, marked.text).score == 1
    if task.category == "coding":
        assert len(tokenize(usual.text)) == 350
        assert 0.8 <= grade(task, usual.text).score < 1
    else:
        assert len(tokenize(usual.text)) == 400
        assert grade(task, usual.text[:800]).score == 1


PRIMES = r"Find the sum of all primes $p$ such that $p^2 + 2$ is also a prime below $10^3$."


@pytest.mark.parametrize(
    ("prompt", "matches"),
    [
        (PRIMES.upper(), True),
        (PRIMES.replace("$", ""), True),
        ("Find the sum of all primes such that is also a prime below .", True),
        (f"{'Think it through. ' * 30}\n{PRIMES}\nBox the result.", True),
        (PRIMES.replace("Find", "Compute").replace("also", "too"), True),
        (PRIMES[:45], False),
        ("What is the capital of France?", False),
        ("Is 12+23 odd or even?", False),
        ("$$", False),
    ],
)
def test_matching(prompt, matches):
    task = number_task(PRIMES)
    assert Matcher([number_task("2+2"), task]).find(prompt) == (task if matches else None)


def test_the_longest_contained_question_wins():
    short, long = number_task("How many legs?"), number_task("Two cats sit. How many legs?")
    assert Matcher([short, long]).find("Listen. Two cats sit. How many legs? Be brief.") == long


def test_published_problems_match_bare_and_with_typos(shared_data, tmp_path):
    tasks = load_suites([str(shared_data / "HumanEval.jsonl.gz")], Path())
    (tmp_path / "aime.jsonl").write_text(json.dumps({"problem": PRIMES, "answer": "3"}))
    tasks += load_suites(["aime.jsonl"], tmp_path)
    matcher = Matcher(tasks)
    problems = [task.check.get("stub", PRIMES) for task in tasks]
    assert [matcher.find(problem) for problem in problems] == tasks
    assert [matcher.find(problem.replace("e", "a")) for problem in problems] == tasks
