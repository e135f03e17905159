import json

import pytest

from plugins.module_utils._errors import InputError
from plugins.module_utils._types.codec import decode, encode
from plugins.module_utils._types.reply import Reply
from plugins.module_utils._types.settings import SummarySettings
from plugins.module_utils._types.summary import Prompt, SummaryBegan, SummaryMade, SummaryRecord
from plugins.plugin_utils._chats.message import Message
from plugins.plugin_utils._reports.summary.report import render
from plugins.plugin_utils._summary.checks import flag_summary
from plugins.plugin_utils._summary.facts import load_facts
from plugins.plugin_utils._summary.figures import numbers_not_in
from plugins.plugin_utils._summary.prompts import load_prompts
from plugins.plugin_utils._summary.prose import bullets
from plugins.plugin_utils._summary.record import Recorder
from plugins.plugin_utils._summary.skeleton import suggest_facts

CHAT = "Ana: the fund holds 1.200 euros, and dinner is on Friday at 20h\nBo: a ticket is 12,50 from 19/01/2024 at 14:30"


@pytest.fixture
def facts(tmp_path):
    def facts(entries):
        (tmp_path / "facts.json").write_text(json.dumps(entries))
        return load_facts(tmp_path / "facts.json")

    return facts


def recorded(summary, facts, **settings):
    settings = SummarySettings(**settings)
    recorder = Recorder(
        [Message(*line.split(": ")) for line in CHAT.split("\n")], load_prompts(settings), facts, settings
    )
    recorder.begin(SummaryBegan("u", "1", False, ["m"]))
    recorder.add(SummaryMade("m", "current", 1, 42, reply=Reply(summary, "stop"), messages_sent=2))
    recorder.add(SummaryMade("m", "current", 1, 42, "HTTP 500", "cannot read: the fund holds"))
    return encode(recorder.record)


@pytest.mark.parametrize(
    ("summary", "invented"),
    [
        ("1,200, 1200, 1 200 and 1.200,00", []),
        ("1. At 20:00\n**2.** 12.5 on 19.1.2024\n3) 14h30", []),
        ("- 200 of 1,300, so 1300, at 21:45.", ["200", "1,300", "21:45"]),
        ("7.5 euros", ["7.5"]),
    ],
)
def test_numbers_are_compared_by_value(summary, invented):
    assert numbers_not_in(summary, CHAT) == invented


@pytest.mark.parametrize(
    ("summary", "end", "flags"),
    [
        ("- **Friday is dinner day.**\n", "stop", []),
        ("- Friday is dinner day.", "length", ["may_be_cut_off"]),
        ("- Friday is", "stop", ["may_be_cut_off"]),
        ("Here\u2019s an overview:\n- 金曜日。", "stop", ["english_intro"]),
        (CHAT + ".", "stop", ["copies_chat"]),
        ("- " + "on and " * 100 + "on.", "stop", ["copies_chat"]),
    ],
)
def test_checks_without_facts(summary, end, flags):
    assert [name for name, found in vars(flag_summary(summary, end, CHAT)).items() if found] == flags


@pytest.mark.parametrize(
    ("summary", "stated"),
    [("- **CAFE\u0301** STRASSE,\n  at ２０h", True), ("- Café Straße\n- at 20h", False), ("1. café straße 20H", True)],
)
def test_one_bullet_must_match_every_pattern(facts, summary, stated):
    [fact] = facts([{"name": "Place", "all": ["cafe\u0301 straße", "20h|8pm"]}])
    assert fact.is_in(bullets(summary)) is stated


@pytest.mark.parametrize("patterns", [["("], [], [""], [7], "text", ["(a{9999}){9999}"], ["\bx"]])
def test_a_bad_pattern_is_refused_with_its_facts_name(facts, patterns):
    with pytest.raises(InputError, match="Dinner"):
        facts([{"name": "Dinner", "all": patterns}])


def test_a_slow_pattern_counts_as_missed_and_is_named(facts):
    record = recorded("- " + "a" * 80 + "!", facts([{"name": "Slow", "all": ["(a|aa)+$"]}]))
    assert record["runs"][0]["facts"] == {"Slow": False}
    assert '"Slow" is too slow' in record["warnings"][0]


def test_a_skeleton_is_a_facts_file_that_its_own_lines_satisfy(facts):
    lines = ["Jantar sexta às 20:30", "hello there", "It costs $1,200", "see https://a.example/x?id=4"]
    suggested = facts(suggest_facts(lines, 40))
    assert [fact.name for fact in suggested if fact.is_in([fact.name])] == [lines[0], *lines[2:]]
    assert len(suggest_facts(lines, 2)) == 2


def test_the_dashboard_marks_invented_numbers_and_escapes_text(tmp_path):
    page = render(decode(SummaryRecord, recorded("<script>x</script> 1200 and 999.", [])), tmp_path).files[".html"]
    assert "&lt;script&gt;x&lt;/script&gt; 1200 and <mark>999</mark>." in page


def test_omitted_text_is_in_no_name_number_or_error(facts):
    named = facts([{"name": name, "all": ["fund"]} for name in ("Money", "so the fund holds 1.200 euros")])
    record = recorded("- The fund has 987.", named, summary_omit_text=True)
    assert record["runs"][0]["facts"] == {"Money": True, "Fact #2": True}
    assert record["runs"][0]["numbers_not_in_chat"] == ["###"]
    assert "fund" not in json.dumps(record)


def test_prompts_are_split_and_current_may_be_text(tmp_path):
    (tmp_path / "terse.txt").write_text("Be {{ brief }}.\n---USER---\nNow.\n", "utf-8-sig", newline="\r\n")
    settings = SummarySettings(summary_prompts_dir=str(tmp_path), summary_prompt="Sum it up.")
    assert load_prompts(settings) == [Prompt("current", "Sum it up.", ""), Prompt("terse", "Be {{ brief }}.", "Now.")]
    with pytest.raises(InputError, match="Cannot read"):
        load_prompts(SummarySettings(summary_prompt="missing.txt"))
