import re

import pytest

from plugins.module_utils._grading.checks import grade, is_settled
from plugins.plugin_utils._suites.entries import task_from_entry

CODE = {"function": "f", "cases": [{"expect": 1}]}
RIGHT, BUGGY = "```python\ndef f():\n    return 1\n```\n", "```python\ndef f():\n    return 2\n```\n"
MORE = "\nThe rest of these words change nothing at all, and go on for a good while longer."


def cut(check, reply):
    """Whether streaming ends the reply early, and whether its verdict is then the same."""
    task = task_from_entry({"prompt": "Well, what is it?", **check}, "suite", "general", 1)
    ends = (token.end() for token in re.finditer(r" ?[A-Za-z]+|\s+|`+|.", reply))
    text = next((reply[:end] for end in ends if is_settled(task, reply[:end])), reply)
    return text != reply, grade(task, text).status == grade(task, reply).status


@pytest.mark.parametrize(
    ("check", "reply"),
    [
        (CODE, RIGHT),
        (CODE, f"{RIGHT}```\nThis revised function returns a number."),
        (CODE, f"{BUGGY}Oops, that is off by one. Here it is again:\n{RIGHT}"),
        (CODE, f"A common mistake is:\n{BUGGY}The way to write it is like so:\n{RIGHT}"),
        (CODE, "```python\ndef f():\n    return g()\n```\nThe helper goes beside it:\n```python\ng = lambda: 1\n```\n"),
        (CODE, f"<think>\n{BUGGY}Seems good enough to me, mostly.\n</think>\n{RIGHT}"),
        ({"number": 18}, "9 * 2 = 18\nAnswer: 18\n"),
        ({"number": 18}, "9 * 2 = 17\nAnswer: 17\nWait, the product is one more.\nAnswer: 18\n"),
        ({"number": 18}, "Answer: 17\nThe working for that goes 9 * 2 = 18.\nAnswer: 18\n"),
        ({"number": 18}, "Okay, so\nthe answer is 17.\nSeems good enough, mostly.\n</think>\n9 * 2\nAnswer: 18\n"),
        ({"text": "Oslo", "not": ["Porto"]}, "Oslo\n"),
        ({"text": "Oslo"}, "She flies there.\n**Answer:** Porto\n"),
        ({"output": "3"}, "```\n3\n```\n"),
        ({"output": "3"}, "First x is:\n```\n2\n```\nThen it grows by one more.\nOutput:\n```\n3\n```\n"),
        ({"rules": {"words": [2, 5]}}, "One two three four five"),
        ({"rules": {"exclude": ["the"]}}, "Then go."),
    ],
)
def test_a_reply_that_goes_on_is_ended_with_the_same_verdict(check, reply, sandbox):
    assert cut(check, reply + MORE) == (True, True)


@pytest.mark.parametrize(
    ("check", "reply"),
    [
        (CODE, "```python\ndef g():\n    return 1\n```\n" + MORE),
        (CODE, "```python\ndef f():\n    x = 1\n" + "    x += 0\n" * 9),
        ({"number": 18}, "First 9 * 2 = 18.\n" + MORE),
        ({"number": 18}, "<|channel>thought\nHm.\nAnswer: 18\n" + MORE),
        ({"rules": {"words": 2}}, "Okay, the user wants two words from me.</think>Good morning"),
        ({"rules": {"words": 2}}, "<think>Two words are wanted here.</think>Good morning"),
        ({"rules": {"lines": 1}}, "```\nGood morning\n```\n"),
        ({"rules": {"exclude": ["the"], "bullets": 2}}, "1. theory\n2. then\n"),
        ({"judge": "Is polite"}, MORE),
    ],
)
def test_an_open_reply_is_left_alone(check, reply, sandbox):
    assert cut(check, reply) == (False, True)
