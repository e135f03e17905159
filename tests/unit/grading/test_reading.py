"""Replies in the styles of today's models, each with the verdict of a careful reader (model-labelled)."""

import json
import re
from pathlib import Path

import pytest
import yaml

from plugins.module_utils._grading.checks import grade, has_reasoning, strip_reasoning
from plugins.module_utils._grading.choice import listed
from plugins.module_utils._types.task import PASSED, WRONG, Task
from plugins.plugin_utils._suites.entries import task_from_entry

RECORDS = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text("utf-8").splitlines()]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
PLANETS = ["Mars", "Jupiter", "Venus", "None of the above"]


def task(prompt, **check):
    return task_from_entry({"prompt": prompt, **check}, "suite", "general", 1)


def choice(question, options, expect):
    check = {"type": "choice", "options": options, "expect": expect}
    return Task("suite/1", "general", f"{question}\n{listed(options)}", check)


def misread(asked, right=(), wrong=()):
    """The replies that get the other verdict."""
    expected = {**dict.fromkeys(right, PASSED), **dict.fromkeys(wrong, WRONG)}
    return [reply for reply, status in expected.items() if grade(asked, reply).status != status]


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record["id"])
def test_known_cases(record, request):
    if "function" in record:
        request.getfixturevalue("sandbox")
    asked = task(**{key: value for key, value in record.items() if key not in ("reply", "right")})
    assert grade(asked, record["reply"]).status == (PASSED if record["right"] else WRONG)


FRAMES = [
    "<think>{}</think>{}",
    "<think>\n{}\n</think>\n\n{}<|im_end|>",
    "{}\n</think>\n{}",
    "<think>{}</think>\n<response>{}</response>",
    "<think>{}</think>\n<answer>\n{}\n</answer>",
    "<think>{}</think><|begin_of_box|>{}<|end_of_box|>",
    "<seed:think>{}</seed:think>{}",
    "[THINK]{}[/THINK]{}</s>",
    "◁think▷{}◁/think▷{}",
    "<|channel>thought\n{}<channel|>{}<turn|>",
    "{}<channel|>{}",
    "<unused94>thought\n{}<unused95>{}",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "<|start|>assistant<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "analysis{}assistantfinal{}",
    "<|begin_of_thought|>{}<|end_of_thought|>\n<|begin_of_solution|>{}<|end_of_solution|>",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "Here is my thought process:\n{}\nHere is my response:\n{}",
    "Here are my reasoning steps:\n{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
]
ANSWERS = [
    ({"number": 42}, "42", "13"),
    ({"text": "Lima"}, "Lima", "Cusco"),
    ({"output": "[1, 2]"}, "[1, 2]", "[2, 1]"),
    ({"rules": {"words": 2, "case": "lower"}}, "good morning", "hello"),
    ({"rules": {"json": {"a": 1}}}, '{"a": 1}', '{"a": 2}'),
]


@pytest.mark.parametrize("frame", FRAMES)
def test_reasoning_is_no_answer(frame):
    for check, right, wrong in ANSWERS:
        replies = [frame.format(f"The answer is {wrong}.", right), frame.format("", right)]
        assert misread(task("Well?", **check), replies, [frame.format(f"The answer is {right}.", wrong)]) == []
    assert (has_reasoning(frame.format("Hmm.", "a")), has_reasoning(frame.format("\n", "a"))) == (True, False)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>a", ""),
        ("<|channel>thought\na", ""),
        ("<|channel|>analysis<|message|>a<|end|>", ""),
        ("b\n<think>a</think>", "b"),
        ("Use a <think> tag", "Use a <think> tag"),
        ("Close it with `</think>`.", "Close it with `</think>`."),
        ("Here is my response: yes", "Here is my response: yes"),
    ],
)
def test_strip_reasoning(text, answer):
    assert strip_reasoning(text) == answer


@pytest.mark.parametrize(
    "dress",
    [
        *("**{}**", "*{}*", "__{}__", "`{}`", "${}$", "$${}$$", "\\({}\\)", "\\[ {} \\]", "```\n{}\n```", "{}\u200b"),
        *("\\boxed{{{}}}", "$\\boxed{{\\text{{{}}}}}$", "**`{}`**", "\\[\n\\boxed{{\\mathbf{{{}}}}}\n\\]"),
    ],
)
def test_dressing_changes_no_verdict(dress):
    for check, right, wrong in ANSWERS:
        for lead_in in [""] if "rules" in check else ["", "Answer: ", "**Final answer:**\n"]:
            replies = [lead_in + dress.format(right)], [lead_in + dress.format(wrong)]
            assert misread(task("Well?", **check), *replies) == []


@pytest.mark.parametrize(
    ("check", "reply"),
    [
        ({"number": -1234}, "Answer:\xa0−1\u202f234"),
        ({"number": -5}, "It is –5\u2009°C."),
        ({"number": 42}, "４２"),
        ({"number": 2.5}, "2½"),
        ({"text": "New York"}, "It is New\u202fYork."),
        ({"text": "1990–1995"}, "1990-1995"),
        ({"text": "O'Neil"}, "O\u2019Neil"),
        ({"text": "Bogotá"}, "It is Bogota."),
        ({"text": "北京"}, "首都是北京。"),
        ({"output": "['a-b']"}, "[\u2018a‑b\u2019]"),
        ({"output": "a–b"}, "a–b"),
        ({"rules": {"matches": r"\d+-\d+ kg"}}, "5‑7\u202fkg"),
        ({"rules": {"include": ["well-known"], "ends_with": "it's so"}}, "Well‑known: it\u2019s\xa0so."),
        ({"rules": {"json": {"a": -1}}}, '{"a":\xa0−1}'),
    ],
)
def test_look_alikes(check, reply):
    assert grade(task("Well?", **check), reply).status == PASSED


def test_an_expression_is_none_of_its_numbers():
    expressions = [
        *("3\\sqrt{5}", "\\sqrt{3}", "√3", "3 √5", "sqrt(3)", "3*sqrt(2)", "\\frac{\\sqrt{3}}{2}", "\\sqrt[3]{7}"),
        *("3\\pi", "3 pi", "3π", "\\frac{\\pi}{3}", "\\frac{3\\pi}{4}", "3/π", "3i", "3 + 2i", "3 - i", "2i + 3"),
        *("3^{10}", "3^2", "3²", "2^3", "e^3", "3 \\times 10^{8}", "3 \\cdot 7", "3 × 7", "3*7", "3 + 4", "3 - 1"),
        *("3x", "3x + 1", "x + 3", "3 + x", "3(x + 1)", "3:4", "3 \\pm 1", "\\log 3", "3\\ln 2", "\\frac{3}{x}"),
        *("(3, 4)", "3-4", "3e5", "\\frac{3}{\\sqrt{2}}", "3\\frac{1}{2}", "\\binom{3}{2}", "3 \\text{ or } 4"),
        *("3 plus 7", "3 times pi", "3 squared", "the square root of 3", "x > 3", "3k", "3 cm or 4 cm"),
    ]
    frames = ("{}", "Answer: {}", "Answer: $\\boxed{{{}}}$", "So the side is ${}$.", "s = {}")
    replies = [frame.format(each) for each in expressions for frame in frames]
    assert (
        misread(
            task("How long is the side?", number=3),
            wrong=[*replies, *(f"\\boxed{{{each}}}" for each in ("3!", "3_8", "- 3", "[3, \\infty)"))],
        )
        == []
    )


def test_a_number_with_a_unit_is_no_expression():
    answers = [
        "3 m",
        "3m",
        "3 cm^2",
        "3 m²",
        "3\\,\\text{m}^2",
        "$3/day",
        "3 km/h",
        "3 a day",
        "3!",
        "x = 3",
        "3^\\circ",
    ]
    answers += [
        "3 - the short one",
        "3 (that is, 6/2)",
        "\\sqrt{9} = 3",
        "3 = 6 - 3",
        "3 \\times 10^0",
        "three",
        "3 x-rays",
    ]
    assert misread(task("How long is the side?", number=3), [f"Answer: {each}" for each in answers]) == []


def test_the_number_that_a_reply_asserts():
    asked = task("A book has 290 pages, and 51 are read. How many pages are left?", number=239)
    replies = [
        "There are {0} pages left.\n\nCheck: {0} + 51 = 290.",
        "There are {0} pages left. To verify: {0} + 51 = 290 ✓",
        "290 - 51 = {0}\n\n**Verification:**\n{0} + 51 = 290\nThis matches the 290 pages.",
        "290 - 51 = {0}. Let's double-check: {0} + 50 = 289, and 289 + 1 = 290.",
        "290 - 51 = {0}. We can check this by adding: {0} + 51 = 290.",
        "{0} pages are left. Indeed, {0} + 51 = 290.",
        "{0} pages are left. Adding the 51 back gives 290.",
        "{0} pages are left ({0} + 51 = 290).",
        "{0} pages are left, since {0} + 51 = 290.",
        "{0} pages are left out of 290.",
        "Since 51 of 290 are read, {0} are left.",
        "If 51 are read, {0} are left. If 60 were read, 230 would be left.",
        "**{0} pages** are left. That is about 82% of the book.",
        "{0} pages are left.\n\nNote: at 20 a day that takes 12 days.",
        "{0} pages are left.\n\nExplanation: take away 50 and then 1.",
        "{0} pages are left, while 17.6% are done.",
        "{0} are left, compared with 250 last week.",
        "Take 50 to get 240, then 1 more, which gives {0}.",
        "A: 290 pages\nB: 51 pages\nThat leaves {0}.",
        "Q: How many?\nA: {0}",
        "Answer: 241\nOops, I misread. It is {0}.",
        "Answer: {0}\nWait, let me check: {0} + 51 = 290. Yes.",
        "Answer: {0}\nA common wrong answer is 341.",
        "You might think the answer is 341, but it is {0}.",
        "The answer is {0}. The answer is correct, as 51 more make 290.",
        "It is {0}, not 341.",
        "Answer: {0} 2-sided pages",
        "{0} pages are left after the 3rd day.",
        "\\[\n290 - 51 = {0}\n\\]",
        '{{"answer": {0}}}',
        "Final answer: After 51 of them, {0} pages remain.",
        "290 - 51 = {0}\nAnswer: The reader still has {0} pages.\nIt takes 12 days at that pace.",
        "{0} pages are left. With 60 read it would be 230.",
        "That leaves {0} pages, or 12 chapters.",
        "{0} pages are left.\n\nLet me know if you want 10 more problems!",
        "If there were 240 left, 50 would be read, but there are {0}.",
    ]
    assert misread(asked, [reply.format(239) for reply in replies], [reply.format(249) for reply in replies]) == []
    wrong = ["249 are left. Check: 239 + 51 = 290.", "A: 239\nB: 51\nSo 188 are left.", "\\boxed{249} or \\boxed{239}"]
    assert misread(asked, ["Two hundred and thirty-nine."], wrong) == []


def both_ways(asked, replies, right, *rivals):
    """The replies that are misread when they assert {0}, which is first the right answer and then a rival."""
    swapped = (rivals[0], right, *rivals[1:])
    return misread(
        asked, [each.format(right, *rivals) for each in replies], [each.format(*swapped) for each in replies]
    )


@pytest.mark.parametrize("rivals", [["Hugo", "Bruno"], []])
def test_the_name_that_a_reply_asserts(rivals):
    asked = task("Carla is 69, Hugo 49 and Bruno 25. Who is the oldest?", text="Carla", **{"not": rivals})
    replies = [
        "{0} is the oldest at 69, followed by {1} at 49.",
        "{0} is the oldest, and {1} is the youngest.",
        "{0} is the oldest. {1} is the second oldest.",
        "{0} is the oldest, then {1}, then {2}.",
        "{0} is older than {1} and {2}.",
        "{0} (69) is the oldest; {1} is 49 and {2} is 25.",
        "{1} is 49 and {2} is 25, so {0} is the oldest.",
        "Among {0}, {1} and {2}, {0} is the oldest.",
        "Although {1} is old, {0} is the oldest.",
        "The oldest is {0}, not {1}.",
        "It is not {1} but {0}.",
        "It's {0}. {1} is younger.",
        "{0}\n\n- {0}: 69\n- {1}: 49\n- {2}: 25",
        "- {1}: 49\n- {0}: 69\n\nThe oldest person is **{0}**.",
        "{0}, who is twenty years older than {1}.",
        "{1} is the oldest. Wait, no, it is {0}.",
        "Answer: {0}, ahead of {1}",
        "Answer: Compare each of their ages first. {1} is younger. So {0} is the oldest.",
        "Sure!\n{0}\nHope this helps!",
        "{0}, although many think of {1}.",
    ]
    assert both_ways(asked, replies, "Carla", "Hugo", "Bruno") == []
    wrong = [
        "Carla or Hugo",
        "Carla and Hugo",
        "Carla, Hugo, Bruno",
        "Carla is not the oldest.",
        "Either Hugo or Carla.",
    ]
    assert misread(asked, wrong=wrong) == []


def test_a_premise_is_no_answer():
    asked = task("Today is Wednesday. What day is tomorrow?", text="Thursday", **{"not": [*DAYS[:3], "Friday"]})
    replies = [
        "Today is {1}. Tomorrow is {0}.",
        "If today is {1}, then tomorrow will be {0}.",
        "Since it's {1} today, it will be {0}.",
        "The day after {1} is {0}.",
        "{0} comes after {1}.",
        "{0}, because today is {1}.",
        "Tomorrow is {0} (today being {1}).",
        "Tomorrow is {0}. The day after that is {2}.",
        "Given that today is {1}, tomorrow is {0}.",
        "If today is {1} tomorrow is {0}.",
        "As today is {1}, the next day is {0}.",
    ]
    assert both_ways(asked, replies, "Thursday", "Wednesday", "Friday") == []
    replies = ["{} is followed by {}.", "After {} comes {}.", "{} → {}"]
    assert misread(asked, *([each.format(*DAYS[n : n + 2]) for each in replies] for n in (2, 3))) == []


@pytest.mark.parametrize(
    ("prompt", "answer", "right", "wrong"),
    [
        (
            "Who wrote Hamlet?",
            "Shakespeare",
            ["Shakespeare wrote Hamlet.", "Hamlet was written by William Shakespeare in about 1600."],
            ["Marlowe wrote it, not Shakespeare.", "Marlowe or Shakespeare", "It was Marlowe, a rival of Shakespeare."],
        ),
        (
            "Which city?",
            "York",
            ["York, England", "The city of York."],
            ["New York", "York Beach", "Leeds\n\nYork is smaller."],
        ),
        ("Which element?", "carbon", ["It is carbon (C).", "Carbon is the element."], ["carbon dioxide", "carbon-14"]),
        ("Which way?", "east", ["She faces east."], ["north-east", "south east", "east or west"]),
        (
            "Is 9 prime?",
            "no",
            ["No, it is not.", "No it isn't", "9 = 3 × 3, so no."],
            ["Yes, no divisor exists.", "Yes and no"],
        ),
        ("True or false?", "false", ["That is false.", "**False** - it is not true."], ["True, it is not false."]),
        (
            "Simplify.",
            "3\\sqrt{5}",
            ["Answer: 3√5", "$\\boxed{3 \\sqrt 5}$", "So it is $3\\sqrt{5}$."],
            ["Answer: 3", "\\boxed{3\\sqrt{5} + 1}"],
        ),
        (
            "Simplify.",
            "\\frac{\\pi}{2}",
            ["Answer: π/2", "\\boxed{\\dfrac{\\pi}{2}}"],
            ["\\boxed{\\frac{3\\pi}{2}}", "Answer: -π/2"],
        ),
        ("Which does not belong: red, saw, blue?", "saw", ["Saw does not belong.", "'Saw' is not a colour."], ["red"]),
    ],
)
def test_answers_without_known_rivals(prompt, answer, right, wrong):
    assert misread(task(prompt, text=answer), right, wrong) == []


@pytest.mark.parametrize(
    "asked",
    [choice("Which planet is largest?", PLANETS, 1), task(f"Which planet is largest?\n{listed(PLANETS)}", text="B")],
    ids=["choice", "text"],
)
def test_the_option_that_a_reply_chooses(asked):
    replies = [
        *("{0}", "{0}.", "({0})", "{0})", "[{0}]", "{1}", "{0}. {1}", "**{0}) {1}**", "{1} ({0})", "Option {0}"),
        "Answer: {0}",
        "Answer: {1}",
        "A: {0}",
        "The correct answer is **{0}. {1}**.",
        "The correct option is ({0}), as {3} is smaller.",
        "The answer is {0}. {3} is smaller.",
        "A planet's size is its radius. I think it is {0}.",
        "{0}. {1} is the largest planet, far larger than {3}.",
        "{1} is the largest, so {0}.",
        "{2} is wrong. {0} is correct.",
        "{2}. {3} - incorrect\n{0}. {1} - correct",
        "{0}\n\nExplanation: {3} is a rocky planet.",
        "Answer: {2}\nSorry, I meant {0}.",
        "A. Mars\nB. Jupiter\nC. Venus\n\nAnswer: {0}",
    ]
    right = [reply.format("B", "Jupiter", "A", "Mars") for reply in replies]
    wrong = [reply.format("A", "Mars", "B", "Jupiter") for reply in replies]
    wrong += ["A or B", "B, C", "Answer: B and C", "B. Mars", "Not B", "E", "None of the above", listed(PLANETS)]
    assert misread(asked, [*right, "b", "answer: b"], wrong) == []


@pytest.mark.parametrize(
    ("options", "expect", "right", "wrong"),
    [
        (["9", "11", "15", "21"], 1, ["11", "B", "9 = 3 × 3, so 11 is prime.", "Answer: B (11)"], ["1", "2", "111"]),
        (
            ["Vitamin C", "Vitamin A", "Both A and B"],
            0,
            ["Vitamin C", "A. Vitamin C"],
            ["Vitamin A", "C", "Both A and B"],
        ),
        (["B", "C", "A"], 2, ["C", "C. A"], ["B"]),
        (["It is not, as a rule, wet.", "It is wet."], 0, ["It is not, as a rule, wet", "A"], ["It is wet."]),
        (["true", "True"], 1, ["True"], ["true"]),
    ],
)
def test_options_that_look_like_something_else(options, expect, right, wrong):
    assert misread(choice("Which one?", options, expect), right, wrong) == []


def test_the_output_that_a_reply_predicts():
    asked = task("What does this print?\n```python\nxs = f()\nprint(xs)\n```", output="[1, 9]")
    replies = [
        "The output is `{}`, the squares of the odd numbers.",
        "The output is {}, because 2 is skipped.",
        "The code prints **{}**. The number 2 is skipped.",
        "It prints the squares, which is `{}`.",
        "This will print: {}",
        "The output of this code is:\n\n```\n{}\n```\n\nHere `f` returns:\n```python\n[1, 4]\n```",
        "```python\n{}\n```\n\n**Explanation:**\n```python\n1 * 1  # 1\n```",
        "{}\n\nExplanation: the first step prints `1`.",
        "{}\nThe loop skips the even numbers.",
        "At first the list is:\n```\n[1]\n```\nSo the output is:\n```\n{}\n```",
        "After one step the result is `[1]`. The final output is `{}`.",
        "`{}` is printed.",
        'This prints "{}", which has two items: both are odd.',
        "{} (the odd squares)",
        "{}\n\n- the loop skips `2`",
        "The loop skips the even numbers.\n\n{}",
        "```\n>>> print(xs)\n{}\n```",
        "Sure! Here's the output:\n```\n{}\n```\nWithout the filter the output is `[1, 4, 9]`.",
        "### Output\n```text\n{}\n```",
        "```python\nxs = f()\nprint(xs)  # Output: {}\n```",
        "```python\nxs = f()\nprint(xs)\n```\n{}",
        "```\n[1, 4]\n```\nWait, that is wrong. It should be:\n```\n{}\n```",
        "The list is <|begin_of_box|>{}<|end_of_box|>.",
    ]
    wrong = [*(reply.format("[1, 8]") for reply in replies), "The output is `[1, 9]` or `[9, 1]`."]
    wrong += ["```\n[1]\n```\nWithout the filter it would be:\n```\n[1, 9]\n```"]
    assert misread(asked, [reply.format("[1, 9]") for reply in replies], wrong) == []


def test_the_examples_in_the_docs():
    page = (Path(__file__).parents[3] / "docs" / "grading.md").read_text("utf-8")
    rows = re.findall(r"^\| `(.+)` \| `(.+)` \| (passed|wrong) \|$", page, re.MULTILINE)
    verdicts = [grade(task("How many are left?", **yaml.safe_load(check)), reply).status for check, reply, _ in rows]
    assert len(rows) > 5
    assert verdicts == [status for _, _, status in rows]


def test_the_closest_answer_to_the_question_counts():
    asked = task("Toaster, sold out. Blender. Which is the cheapest in stock?", text="Blender", **{"not": ["Toaster"]})
    reply = "{1} ($15) is the cheapest, but it's sold out. The next cheapest in stock is the {0} at $19."
    assert both_ways(asked, [reply], "Blender", "Toaster") == []
