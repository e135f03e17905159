"""What a summary run recommends."""

import pytest
from playwright.sync_api import expect

from plugins.module_utils._types.settings import SummarySettings
from plugins.plugin_utils._reports.summary.report import render
from plugins.plugin_utils._summary.prompts import load_prompts
from tests.unit.reports.others import EVERY_FACT, EXAMPLES, PROMPTS, summaries, summary_record

INVENTING = f"{EVERY_FACT}\n- It costs 987, or 654."
TWO_FACTS = "\n".join(EVERY_FACT.split("\n")[:2])
COPY = (EXAMPLES / "example-chat.txt").read_text()


def report(tmp_path, first, second, **options):
    return render(summary_record({("m", "first"): first, ("m", "second"): second}, **options), tmp_path / "s.json")


@pytest.mark.parametrize("with_facts", [True, False])
@pytest.mark.parametrize("worse", [INVENTING, COPY, ""])
def test_inventing_copying_or_silence_counts_against_a_pair(tmp_path, worse, with_facts):
    made = report(tmp_path, [worse] * 2, [EVERY_FACT] * 2, with_facts=with_facts)
    assert 'Use m with the prompt "second".' in made.terminal
    assert made.files[".prompt.txt"] == "Be <exact>.\nUse bullets.\n---USER---\nNow, please.\n"


@pytest.mark.parametrize("text", ["- Nothing happened.", "- The fund has 1,200, or 987, or 654.", COPY])
def test_none_may_do(tmp_path, text):
    made = report(tmp_path, [text] * 2, [text] * 2)
    assert "None of these will do." in made.terminal and "Use m" not in made.terminal
    assert ".prompt.txt" not in made.files


@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        ([EVERY_FACT] * 2, [EVERY_FACT] * 2, "The two score the same."),
        ([EVERY_FACT] * 2, [TWO_FACTS] * 2, "That gap is more than runs vary."),
        ([EVERY_FACT, TWO_FACTS], [TWO_FACTS] * 2, "within noise"),
        ([EVERY_FACT], [TWO_FACTS], "within noise"),
        ([TWO_FACTS], [TWO_FACTS], "It misses most of the facts"),
    ],
)
def test_a_lead_is_called_what_it_is(tmp_path, first, second, told):
    assert told in report(tmp_path, first, second).terminal


def test_the_prompt_can_be_copied_whole_and_its_file_read_back(visit, tmp_path):
    path = summaries(tmp_path, {"m": (10, 1)})
    page = visit(path, permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator("#advice h2")).to_have_text('Use m with the prompt "second".')
    page.locator("#advice").get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    file = path.with_suffix(".prompt.txt")
    assert page.evaluate("navigator.clipboard.readText()") == file.read_text()
    [again] = load_prompts(SummarySettings(summary_prompt=str(file)))
    assert (again.system, again.reminder) == (PROMPTS[1].system, PROMPTS[1].reminder)
