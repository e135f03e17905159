import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._errors import InputError, SlotbenchError
from plugins.plugin_utils._reports.again import choose_records
from plugins.plugin_utils._reports.publish import publish
from plugins.plugin_utils._reports.records import find_records, read_head, read_record, run_of, save_record
from tests.playbooks import RELEASED
from tests.unit.reports.runs import finish

RESULTS = RELEASED / "results"


def record(prefix="benchmark", started="2026-03-01T12:00:59+02:00", note=""):
    found = read_record(max(RESULTS.glob(f"{prefix}_*.json")))
    found.id, run_of(found).started, run_of(found).failure = "", started, note
    return found


@pytest.mark.parametrize("name", sorted(path.name for path in find_records(RESULTS)))
def test_a_released_record_renders(tmp_path, name):
    path = shutil.copytree(RESULTS, tmp_path / "results") / name
    assert "chat:1b" in publish(read_record(path), path)
    assert "chat:1b" in path.with_suffix(".html").read_text()


def test_runs_of_one_second_each_get_a_name(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        paths = list(pool.map(lambda number: save_record(tmp_path, record(note=str(number))), range(6)))
    assert [read_record(path).run.failure for path in paths] == list("012345")
    assert [path.name for path in find_records(tmp_path)[:2]] == [
        "benchmark_20260301_100059.json",
        "benchmark_20260301_100100.json",
    ]


def test_saving_a_record_again_replaces_it(tmp_path):
    growing = record()
    assert save_record(tmp_path, growing) == save_record(tmp_path, growing)


def test_the_head_is_read_without_parsing_the_replies(tmp_path):
    path = save_record(tmp_path, record(note=', "tasks": ['))
    head = read_head(path)
    assert (head.id, head.evidence.replies) == (path.stem, [])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True),
        lambda text: json.dumps(dict(reversed(json.loads(text).items()))),
    ],
)
def test_a_record_saved_by_another_tool_has_the_same_head(tmp_path, resave):
    path = save_record(tmp_path, record())
    head = read_head(path)
    path.write_text(resave(path.read_text()))
    assert (read_head(path).run, read_head(path).selection) == (head.run, head.selection)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"kind": "benchmark", "format_version": 1, "padding": "' + "x" * 64 + '", "tasks": [{', "not valid JSON"),
        ("[]", "is not the record of a run"),
        ('{"kind": ["benchmark"]}', "is not the record of a run"),
        ('{"kind": "benchmark", "format_version": 2}', "from a later release"),
        ('{"kind": "summary", "format_version": 1}', "is damaged: started is missing"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(tmp_path, content, cause):
    (path := tmp_path / "some.json").write_text(content)
    with pytest.raises(InputError, match=rf"some\.json.*{cause}"):
        read_record(path)
    with pytest.raises(InputError, match=r"some\.json"):
        read_head(path)


def test_a_record_that_contradicts_itself_is_named(tmp_path):
    edited = record()
    edited.selection.decisions[0].key = "slot9"
    path = save_record(tmp_path, edited)
    with pytest.raises(SlotbenchError, match=rf"{path.name}: it is damaged or incomplete .*slot9"):
        publish(read_record(path), path)


def test_reports_are_as_private_as_their_record(tmp_path):
    path = finish(tmp_path).path
    path.chmod(0o600)
    publish(read_record(path), path)
    assert path.with_suffix(".html").stat().st_mode & 0o777 == 0o600


def test_the_newest_record_of_any_kind_is_chosen_in_each_folder(tmp_path):
    save_record(tmp_path / "a", record("summary", "2026-01-01T00:00:00Z"))
    newest = [save_record(tmp_path / "a", record("model_benchmark")), save_record(tmp_path / "b", record())]
    (tmp_path / "a" / "model_selection.json").write_text("{}")
    assert choose_records([tmp_path / name for name in "abc"], None) == newest
    with pytest.raises(InputError, match=r"There is no record in .*/c\."):
        choose_records([tmp_path / "c"], None)


def test_a_record_is_found_by_path_by_name_or_by_its_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = save_record(folder := tmp_path / "results", record())
    for wanted in (str(path), f"results/{path.name}", path.name, path.stem, f"{path.stem}.html"):
        assert choose_records([folder], wanted) == [path]
    with pytest.raises(InputError, match=f"Did you mean {path.name}"):
        choose_records([folder], "benchmark_20260301.json")
    for wanted in (".", "x" * 5000):
        with pytest.raises(InputError, match="report_file"):
            choose_records([folder], wanted)
