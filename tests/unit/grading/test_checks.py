import pytest

from plugins.module_utils._grading.checks import case_count, grade, needs_sandbox
from plugins.module_utils._types.task import CUT_OFF, NOT_MEASURED, PASSED, WRONG
from plugins.plugin_utils._suites.entries import task_from_entry

PROMPT = "Ann sells 9 eggs a day for $2 each. What does she earn on day 3?"


def task(prompt=PROMPT, **check):
    return task_from_entry({"prompt": prompt, **check}, "suite", "general", 1)


@pytest.mark.parametrize(
    ("expected", "reply"),
    [
        *(
            (18, reply)
            for reply in (
                "18",
                "$18.00",
                "**18**",
                "Eighteen.",
                "9 * 2 = 18",
                "So $\\boxed{18}$, from 9 eggs and 7 hens.",
                "\\[\n\\boxed{\\text{\\$}18}\n\\]",
                "#### 18",
                "18. She sells 9 eggs.",
                "On days 1, 2 and 3 she earns 18.",
                "The answer is 18, not 20.",
                "The answer is 17. No, wait. The answer is 18.",
                "Answer: 18\n\nCheck: 18 / 2 = 9",
                "**Final Answer:**\nShe earns $18.\n\nThat is 126 a week.",
                "Answer: Ann sells 9 eggs. Each brings 2 dollars. So she earns 18 dollars.",
                "Answer:\n1. She sells 9 eggs.\n2. She earns $18.",
                "Answer: 4 + 5 = 9 eggs\n9 * 2 = 18 dollars",
                "She earns $18 on day 3.",
                "On day 3, 18 dollars come in.",
                "She earns $18 (9 x 2).",
                "She earns **$18** from 7 hens.\nI hope this helps!",
                "18\n\nShe sells 9 eggs at 2 dollars.",
                "<think>17?</think>18",
                "The answer is 17, I think</think>\n\n18",
                "<answer>18</answer>",
                f"{PROMPT}\n18",
            )
        ),
        (1234, "It is 1,234."),
        (1234, "\\boxed{1{,}234}"),
        (1500000, "About 1.5 million"),
        (-5, "It falls to −5 degrees."),
        (-5, "Answer: -$5"),
        (5, "10-5 is 5"),
        (75, "75%"),
        (30, "\\boxed{30^\\circ}"),
        (12, "The area is 12 cm^2"),
        ("3/4", "0.75"),
        (0.75, "\\boxed{\\dfrac{3}{4}}"),
        (-0.5, "\\boxed{-\\frac12}"),
        (1.5, "1 1/2 cups"),
        ("2/3", "0.667"),
        ("073", "\\boxed{73}"),
    ],
)
def test_right_numbers(expected, reply):
    assert grade(task(number=expected), reply).status == PASSED


@pytest.mark.parametrize(
    ("expected", "reply"),
    [
        *(
            (18, reply)
            for reply in (
                "",
                "180",
                "-18",
                "1.18",
                "18.5",
                "18/5",
                "2,018",
                "17 or 18",
                "The answer is 18 or 19.",
                "The answer is not 18.",
                "15, 16, 17, 18",
                "Answer: 18, 19, 20",
                "16 17 18",
                "16\n17\n18",
                "18\n17\n16",
                "- 17\n- 18",
                "1. 16\n2. 17\n3. 18",
                "9 * 2 = 18, and 18 + 2 = 20",
                "9 * 2 = 18\nAnswer: 20",
                "<think>The answer is 18.</think>",
                "<think>The answer is 18.",
            )
        ),
        (3, PROMPT),
        ("2/3", "0.7"),
        (0.125, "0.13"),
        (10**20, str(10**20 + 1)),
    ],
)
def test_wrong_numbers(expected, reply):
    assert grade(task(number=expected), reply).status == WRONG


@pytest.mark.parametrize(
    ("check", "reply", "status"),
    [
        *(
            ({"text": "Paris"}, reply, PASSED)
            for reply in (
                "paris",
                '"Paris."',
                "**Paris**",
                "```\nParis\n```",
                "The answer is Paris.",
                "**Answer:** Paris",
                "Lyon is too small.\nFinal answer: *Paris*",
                "The capital of France is Paris.",
                "Paris is the capital of France.",
                "Paris\n\nIt has been the capital for centuries.",
                "Paris, because the government sits there.",
                "\\boxed{\\text{Paris}}",
            )
        ),
        *(
            ({"text": "Paris"}, reply, WRONG)
            for reply in (
                "Parisian",
                "Not Paris",
                "The answer is not Paris.",
                "Lyon or Paris",
                "Paris, Lyon, Nice",
                "Lyon\nParis",
                "Paris\nLyon\nNice",
                "- Lyon\n- Paris",
                "Is it Paris?",
                "Paris is the largest city. But the capital is Lyon.",
                "Paris is big.\nAnswer: Lyon",
            )
        ),
        ({"text": ["NYC", "New York"]}, "new  york!", PASSED),
        ({"text": "no"}, "No, it cannot be done.", PASSED),
        ({"text": "no"}, "No. It cannot be done that way.", PASSED),
        ({"text": "no"}, "Yes, there is no doubt.", WRONG),
        ({"text": "St. Louis"}, "The answer is St. Louis.", PASSED),
        ({"text": "C++"}, "C", WRONG),
        ({"text": "007"}, "7", WRONG),
        ({"text": "B"}, "Answer: B) Paris", PASSED),
        ({"text": "A"}, "A) Lyon B) Paris", WRONG),
        ({"text": "A"}, "(A)", PASSED),
        ({"text": "Bob", "not": ["Eve"]}, "I'd say Bob won that race.", PASSED),
        ({"text": "Bob", "not": ["Eve"]}, "Eve came late.\nAnswer: Bob won it", PASSED),
        ({"text": "Bob", "not": ["Eve"]}, "Eve beat Bob.", WRONG),
        ({"text": "Bob", "not": ["Eve"]}, "Bobby won.", WRONG),
        ({"text": "Bob", "not": ["Eve"]}, "It was not Bob.", WRONG),
        ({"text": "Bob", "not": ["Eve"]}, "Tom, Bob, Sue", WRONG),
        ({"text": "Ann", "not": ["Eve"]}, PROMPT, WRONG),
        ({"text": "New York", "not": ["York"]}, "She flew to New York then.", PASSED),
        *(
            ({"output": "3\n4"}, reply, PASSED)
            for reply in (
                "3\r\n4 \r\n",
                "```\n3\n4\n```",
                "It prints:\n```text\n3\n4\n```\nbecause x grows.",
                "```python\nprint(x)\n```\nOutput:\n```\n3\n4\n```",
                "```python\nprint(x)\n```\nOutput:\n3\n4",
                "Here you go:\n3\n4",
                '"3\n4"',
                "3\n4\n\nThe loop runs twice here.",
            )
        ),
        *(({"output": "3\n4"}, reply, WRONG) for reply in ("3 4", "3\n4\n5", "2\n3\n4", "3\n4\n\n5", "4\n3")),
        ({"output": "[1, 2]"}, "The output is `[1, 2]`.", PASSED),
        ({"output": "True"}, "The code prints True.", PASSED),
        ({"output": "True"}, "```True```", PASSED),
        ({"output": "True"}, "true", WRONG),
        ({"output": "1.10"}, "1.1", WRONG),
        ({"output": "a"}, "```\n'a'\n```", WRONG),
        ({"output": "result: 3"}, "result: 3", PASSED),
    ],
)
def test_short_answers(check, reply, status):
    prompt = "What does this print?\n```python\nprint(x)\n```" if "output" in check else PROMPT
    assert grade(task(prompt, **check), reply).status == status


@pytest.mark.parametrize(
    ("rules", "right", "wrong"),
    [
        ({"words": 3}, "It's well-known - truly.", "Two words"),
        ({"words": [2, 3]}, "1. red\n2. blue", "one two three four"),
        ({"lines": 2}, "a\n\nb\n", "a"),
        ({"sentences": 2}, "Dr. Li paid 3.50 today. Why?", "One. Two. Three."),
        ({"bullets": 2}, "List:\n- a\n* b", "**a**\n- b"),
        ({"include": ["cat", "hot dog"]}, "A CAT, a hot\ndog", "A catalog, a hot dog"),
        ({"exclude": ["the", ","]}, "Then go", "Go, now"),
        ({"starts_with": "Dear"}, "**Dear** Ann", "Dearest Ann"),
        ({"ends_with": "the end"}, "That is the end.", "That is the bend"),
        ({"ends_with": "?"}, "Why?", "Why."),
        ({"case": "upper"}, "GO 2 BED", "123"),
        ({"case": "lower"}, "go", "Go"),
        ({"matches": r"\d{3}"}, "123\n", "1234"),
        ({"json": {"a": [1, True]}}, '```json\n{"a": [1.0, true]}\n```', '{"a": [1, 1]}'),
    ],
)
def test_rules(rules, right, wrong):
    assert grade(task(rules=rules), right).status == PASSED
    verdict = grade(task(rules=rules), wrong)
    assert verdict.status == WRONG
    assert verdict.reason


@pytest.mark.parametrize("reply", ["", PROMPT])
def test_saying_nothing_obeys_no_rule(reply):
    assert grade(task(rules={"exclude": ["cat"]}), reply).status == WRONG


@pytest.mark.parametrize(
    ("check", "reply", "status"),
    [
        ({"number": 18}, "9 * 2 = 18", CUT_OFF),
        ({"number": 18}, "The answer is 18", CUT_OFF),  # 180 may have been on its way
        ({"number": 18}, "<think>The answer is 18. But", CUT_OFF),
        ({"number": 18}, "Answer: 18\n", PASSED),
        ({"number": 18}, "\\boxed{18} and to check, 7", PASSED),
        ({"number": 18}, "The answer is 17. To see why, take 18", WRONG),
        ({"number": 18}, "18\n\nTo see why, take 9 and", PASSED),
        ({"number": 18}, "Step 18\n\nTake 9 and", CUT_OFF),
        ({"text": "Paris"}, "Paris\n\nIt lies on", PASSED),
        ({"text": "Paris"}, "Paris", CUT_OFF),
        ({"text": "Paris"}, "The answer is Paris. It lies on", PASSED),
        ({"output": "3"}, "```\n3", CUT_OFF),
        ({"output": "3"}, "```\n3\n```\nThis is", PASSED),
        ({"rules": {"words": 1}}, "Once", CUT_OFF),
    ],
)
def test_truncated_replies(check, reply, status):
    assert grade(task(**check), reply, truncated=True).status == status


def test_a_loop_is_wrong_even_when_right():
    assert grade(task(number=18), "Answer: 18\n" * 50, looped=True, truncated=True).status == WRONG


def test_a_judged_task_is_left_to_the_judge():
    judged = task(judge="Is polite")
    assert (grade(judged, "Hello").status, needs_sandbox(judged), case_count(judged)) == (NOT_MEASURED, False, 1)
