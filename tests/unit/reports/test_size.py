"""However large a run is, its dashboard stays small, and its record whole."""

import re

import pytest

from plugins.plugin_utils._reports import replies
from plugins.plugin_utils._reports.records import read_record
from tests.unit.reports.others import evaluation
from tests.unit.reports.runs import FLEET, finish

MAKERS = [lambda *given, **options: finish(*given, **options).path, evaluation]


@pytest.mark.parametrize("make", MAKERS)
def test_a_page_keeps_to_its_budget_with_the_failed_tasks_and_says_so(tmp_path, monkeypatch, make):
    monkeypatch.setattr(replies, "BUDGET_BYTES", 200_000)
    path = make(tmp_path, FLEET, 400, text="<é>" * 2000)
    page = path.with_suffix(".html").read_text()
    assert 150_000 < len(page.encode()) < 200_000 + 130_000  # the rest does not grow with the tasks
    held = int(re.search(r"this page holds (\d+) of the 400 tasks", page)[1])
    assert page.count('title="wrong"') == held * len(FLEET) > 0
    assert "more characters, in the JSON record" in page
    assert set(re.findall('href="#([^"]+)"', page)) - {"close"} <= set(re.findall('id="([^"]+)"', page))
    assert [each.reply.text for each in read_record(path).evidence.replies] == ["<é>" * 2000] * 400 * len(FLEET)
