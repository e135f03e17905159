import html
import json
import re

import pytest
from markdown_it import MarkdownIt

from plugins.plugin_utils._reports.benchmark import report
from plugins.plugin_utils._reports.benchmark.conclusion import conclude
from plugins.plugin_utils._reports.fleet import fleet_table
from tests.unit.reports.runs import FLEET, HOSTILE, SHOWN, finish, make_run, scored


def markdown_of(conclusion):
    return conclusion.path.with_suffix(".md").read_text()


def rows_of(conclusion, first_cell):
    lines = (line for line in markdown_of(conclusion).splitlines() if line.startswith(f"| {first_cell}"))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def everything_shown(conclusion):
    page = conclusion.path.with_suffix(".html").read_text().partition("<main>")[2]
    return conclusion.terminal, markdown_of(conclusion), page


def test_the_record_holds_the_evidence_and_can_be_scored_again(tmp_path):
    record = json.loads(finish(tmp_path).path.read_text())
    assert (len(record["tasks"]), len(record["replies"]), "evidence" in record) == (20, 80, False)
    assert record["outcome"] == {"adopted": True, "failure": "", "needs_full_run": ""}
    selection = scored(record)["selection"]
    assert (tmp_path / "model_selection.json").read_text() == json.dumps(selection, indent=2, sort_keys=True) + "\n"


def test_the_slot_table_comes_first_and_marks_stand_ins(tmp_path):
    done = finish(tmp_path, dict.fromkeys("abcd", (20, 0.9)))
    table = rows_of(done, "")[:7]
    assert table[0] == ["Slot", "Socket", "Role", "Model", "Composite"]
    assert [row[0] for row in table[1:]] == list("125346")
    assert table[1] == ["1", "Node 1 (port 11434)", "General (locked)", "a", "0.800"]
    assert table[4][2:4] == ["Coding (locked), stand-in", "d"]
    assert table[5][3:] == ["none", "–"]
    assert all("too close to call" in text for text in everything_shown(done))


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
    run = make_run()
    run["settings"]["benchmark_profile"] = run["basis"]["profile"] = "classic"
    known = ("name", "other_names", "weights", "size_gb", "ram_gb", "tier", "num_ctx", "trained_context")
    known += ("kv_bytes_per_token", "avg_tok_per_sec", "latency_ms", "coding_form", "general_form")
    run["models"]["large:8b"] = {key: run["models"]["large:8b"][key] for key in known} | {"source": "selection"}
    done = conclude(run, scored(run), tmp_path)
    assert rows_of(done, "large:8b (kept from the previous selection)")[1][1:4] == ["12.0", "167", "–"]
    assert "clear lead" in done.terminal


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
    only = {**make_run()["instances"][0], "memory_gb": 14.0}
    assert "need 18.0 GB together and the one instance has 14.0 GB" in finish(tmp_path, instances=[only]).terminal


def test_hostile_text_stays_text_in_markdown_and_the_terminal(tmp_path):
    done = finish(tmp_path, {**FLEET, HOSTILE: (30, 0.9)}, warnings=[HOSTILE], left_out={"x": HOSTILE})
    rendered = MarkdownIt("commonmark").enable("table").render(markdown_of(done))
    assert not re.search("<script|<img|<em|<code|\x1b", rendered)
    assert list(map(html.unescape, re.findall("<td>([^<]*)</td>", rendered))).count(SHOWN) == 5
    assert done.terminal.count(SHOWN) == 2


def test_a_fault_in_rendering_loses_neither_record_nor_selection(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "History", None)
    done = finish(tmp_path)
    assert sorted(tmp_path.iterdir()) == [done.path, tmp_path / "model_selection.json"]
    assert "Cannot render" in done.fault
    assert "small:3b" in done.terminal


def test_a_selection_that_cannot_be_written_is_not_called_adopted(tmp_path):
    (tmp_path / "model_selection.json").mkdir()
    done = finish(tmp_path)
    assert done.outcome["failure"].startswith("Cannot write")
    assert not json.loads(done.path.read_text())["outcome"]["adopted"]
    assert "Not adopted" in markdown_of(done)


def test_the_fleet_table_tells_each_outcome():
    partial = {"adopted": False, "slots": {}, "simulated": False, "needs_full_run": "A full run is needed."}
    results = {"a": [partial], "b": [{"adopted": False}], "c": [{}], "d": [{"failed": True, "msg": "two\nlines\x1b"}]}
    assert fleet_table(results).split("\n")[1:] == [
        "a     not adopted  A full run is needed.",
        "b     checked      Nothing is measured in check mode.",
        "c     failed       See its error above.",
        "d     failed       two lines\\x1b",
    ]
