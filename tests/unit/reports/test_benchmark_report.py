import html
import json
import re

import pytest
from markdown_it import MarkdownIt

from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.selection import Alternative, Wait
from plugins.module_utils._types.settings import Settings, Weights
from plugins.plugin_utils._reports.benchmark import report
from plugins.plugin_utils._reports.fleet import fleet_table
from tests.unit.reports.runs import FLEET, HOSTILE, SHOWN, everything_shown, finish, make_run, scored, write


def markdown_of(conclusion):
    return conclusion.path.with_suffix(".md").read_text()


def rows_of(conclusion, first_cell):
    lines = (line for line in markdown_of(conclusion).splitlines() if line.startswith(f"| {first_cell}"))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_the_record_holds_the_evidence_and_can_be_scored_again(tmp_path):
    record = json.loads(finish(tmp_path).path.read_text())
    assert (len(record["tasks"]), len(record["replies"]), "evidence" in record) == (20, 80, False)
    assert record["outcome"]["adopted"]
    selection = encode(scored(record).selection)
    assert (tmp_path / "model_selection.json").read_text() == json.dumps(selection, indent=2, sort_keys=True) + "\n"


def test_the_slot_table_comes_first_and_marks_stand_ins(tmp_path):
    done = finish(tmp_path, dict.fromkeys("abcd", (20, 0.9)))
    table = rows_of(done, "")[:7]
    assert table[0] == ["Slot", "Socket", "Role", "Model", "Composite"]
    assert [row[0] for row in table[1:]] == list("125346")
    assert table[1] == ["1", "Node 1 (port 11434)", "General (locked)", "a", "0.800"]
    assert table[4][2:4] == ["Coding (locked), stand-in", "d"]
    assert table[5][3:] == ["none", "–"]


def test_figures_come_with_intervals_spreads_and_remarks(tmp_path):
    figures = {
        "small:3b": {"thinking": "off", "coding_cut_off": 1, "coding_unmeasured": 4},
        "large:8b": {"source": "host"},
    }
    done = finish(tmp_path, figures=figures)
    _, checked, speed = rows_of(done, "small:3b (thinking off)")
    assert checked[1:5] == ["7/10 (70%; 40–89%)", "2", "1", "4"]
    assert speed[1:] == ["24.0 (22.8–25.2)", "83 (79–88)", "192", "4.2", "5.0", "5.5", "small", "port 11434"]
    assert len(rows_of(done, "large:8b (kept from 2026-01-05 12:00 UTC)")) == 3
    assert rows_of(done, "slow:34b")[-1][1] == "3 tok/s is below min_tokens_per_sec (5)"
    assert rows_of(done, "embedder") == [["embedder:latest", "cannot generate text"]]


def test_figures_kept_from_the_predecessor_have_gaps(tmp_path):
    run = make_run(figures={name: {"coding_form": 0.9, "general_form": 0.9} for name in FLEET})
    run["settings"]["benchmark_profile"] = run["basis"]["profile"] = "classic"
    known = ("name", "other_names", "weights", "size_gb", "ram_gb", "tier", "num_ctx", "trained_context")
    known += ("kv_bytes_per_token", "avg_tok_per_sec", "latency_ms", "coding_form", "general_form")
    run["models"]["large:8b"] = {key: run["models"]["large:8b"][key] for key in known} | {"source": "selection"}
    done = write(tmp_path, run)
    assert rows_of(done, "large:8b (kept from the previous selection)")[1][1:4] == ["12.0", "167", "–"]
    assert "sure" not in done.terminal


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"failure": "An instance went away."}, "An instance went away."),
        ({"incomparable": ["old:1b"]}, "A full run is needed"),
        ({"fleet": {"slow:34b": (3, 0.9)}}, "No model is eligible"),
        ({"fleet": {}}, "No model is eligible"),
    ],
)
def test_a_selection_that_is_not_adopted_is_reported_first(tmp_path, changes, cause):
    (selection := tmp_path / "model_selection.json").write_text("previous")
    done = finish(tmp_path, **changes)
    assert selection.read_text() == "previous"
    assert "Selection:" not in done.terminal
    for text in everything_shown(done):
        assert text.index("Not adopted") < text.index(cause) < text.index("Node 1")


def test_a_missing_sandbox_comes_before_all_else(tmp_path):
    for text in everything_shown(finish(tmp_path, no_sandbox="No sandbox here.", failure="Lost.", simulated=True)):
        assert text.index("No sandbox here.") < text.index("Not adopted") < text.index("Simulated:")


def test_one_instance_that_cannot_hold_all_slots_needs_attention(tmp_path):
    def overfill(decided):
        for slot, model in zip(decided.selection.decisions, "abcdef", strict=True):
            slot.model, slot.memory_gb = model, 3

    done = finish(tmp_path, instances=[{**make_run()["instances"][0], "memory_gb": 14.0}], amend=overfill)
    assert done.terminal.count("need 18.0 GB together and the one instance has 14.0 GB") == 1
    assert everything_shown(done)[2].count("All slots together: 18.0 of 14.0 GB") == 2


def test_hostile_text_stays_text_in_markdown_and_the_terminal(tmp_path):
    done = finish(tmp_path, {**FLEET, HOSTILE: (30, 0.9)}, warnings=[HOSTILE], left_out={"x": HOSTILE})
    rendered = MarkdownIt("commonmark").enable("table").render(markdown_of(done))
    assert not re.search("<script|<img|<em|<code>c<|\x1b", rendered)
    assert list(map(html.unescape, re.findall("<td>([^<]*)</td>", rendered))).count(SHOWN) == 5
    assert SHOWN in done.terminal and "\x1b" not in done.terminal


def test_a_fault_in_rendering_loses_neither_record_nor_selection(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "History", None)
    done = finish(tmp_path)
    assert sorted(tmp_path.iterdir()) == [done.path, tmp_path / "model_selection.json"]
    assert "Cannot render" in done.faults[0]
    assert "small:3b" in done.terminal


def test_a_selection_that_cannot_be_written_is_not_called_adopted(tmp_path):
    (tmp_path / "model_selection.json").mkdir()
    done = finish(tmp_path)
    assert done.record.outcome.failure.startswith("Cannot write")
    assert not json.loads(done.path.read_text())["outcome"]["adopted"]
    assert "Not adopted" in markdown_of(done)


def test_the_fleet_table_tells_each_outcome():
    partial = {"adopted": False, "slots": {}, "simulated": False, "not_adopted_because": "A full run is needed."}
    results = {"a": [partial], "b": [{"adopted": False}], "c": [{}], "d": [{"failed": True, "msg": "two\nlines\x1b"}]}
    assert fleet_table(results).split("\n")[1:] == [
        "a     not adopted  A full run is needed.",
        "b     checked      Nothing is measured in check mode.",
        "c     failed       See its error above.",
        "d     failed       two lines\\x1b",
    ]


def test_pins_kept_holders_waits_and_alternatives_are_in_every_report(tmp_path):
    def amend(decided):
        first, second, third = decided.selection.decisions[:3]
        first.near_threshold, first.context, first.wait = True, 32768, Wait(4000, 150, measured=False)
        second.model, second.pinned, second.composite = "mine:7b", True, None
        third.model, third.kept_because, third.composite = "old:7b", "it failed to load", None
        holders = {"slot1_general": "best:70b"}
        decided.selection.alternatives = [Alternative("Quality first", "-e '{\"benchmark_weights\": {}}'", holders)]

    done = finish(tmp_path, amend=amend, figures={name: {"ran_on": "60% GPU"} for name in FLEET})
    for text in everything_shown(done):
        for phrase in (
            "quality near the threshold",
            "context 32,768",
            "A prompt of 4,000 tokens waits 2 min for the first token (estimated).",
            "ran on 60% GPU",
            "mine:7b",
            "pinned",
            "kept on earlier figures",
            "it failed to load",
            "Quality first",
            "best:70b",
            "-e '{\"benchmark_weights\": {}}'",
        ):
            assert phrase in text


@pytest.mark.parametrize(
    ("confidence", "too_close", "claims"),
    [(None, False, set()), (1, False, {"99% sure"}), (0.5, True, {"too close to call"})],
)
def test_no_more_is_claimed_than_the_decision_states(tmp_path, confidence, too_close, claims):
    def amend(decided):
        for slot in decided.selection.decisions:
            slot.confidence, slot.too_close, slot.reason = confidence, too_close, "So it is."

    for text in everything_shown(finish(tmp_path, amend=amend)):
        assert set(re.findall(r"\d+% sure|too close to call|clear lead|unopposed", text)) == claims


def test_the_runs_own_weights_tools_and_other_work_are_shown(tmp_path):
    run = make_run(
        settings=encode(Settings(benchmark_weights=Weights(8, 1, 1))),
        figures={"small:3b": {"tools_passed": 30, "tools_asked": 40}},
    )
    run["instances"][0]["other_work"] = 0.35
    _, markdown, page = everything_shown(write(tmp_path, run))
    assert "quality, up to 0.80" in page
    for text in (markdown, page):
        assert "Tools passed" in text and "30/40" in text and "other work took 35% of its cores' time" in text
