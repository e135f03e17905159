import json
import shlex

import pytest

from plugins.module_utils._errors import InputError, SlotbenchError
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.settings import Settings
from plugins.plugin_utils._reports.benchmark.adoption import adopt_command
from plugins.plugin_utils._reports.benchmark.conclusion import adopt_later
from plugins.plugin_utils._reports.records import find_records, read_record
from tests.unit.reports.others import evaluation
from tests.unit.reports.runs import FLEET, everything_shown, finish

OTHER = {"other:1b": (30, 0.9)}


@pytest.fixture
def selection(tmp_path):
    """Of a first, good run."""
    finish(tmp_path)
    return tmp_path / "model_selection.json"


def edit(selection, **slots):
    selection.write_text(json.dumps({**json.loads(selection.read_text()), **slots}), "utf-8-sig")
    return selection.read_bytes()


def kept(folder):
    return [path.read_bytes() for path in sorted(folder.glob("model_selection_kept_*.json"))]


def adopt(path, **options):
    return adopt_later(read_record(path), path, **options)


def awaiting(decided):
    decided.awaits_approval = True


def test_every_hand_edit_is_kept_and_its_pin_named(tmp_path, selection):
    edits = []
    for day, model in enumerate(["mine:7b", "yours:7b"], 1):
        edits.append(edit(selection, slot1_general=model, slot3_coding="none"))
        for text in everything_shown(finish(tmp_path, day=day)):
            assert "edited by hand" in text and f"-e slot1_model={model} -e slot3_model=none" in text
    finish(tmp_path, day=3)
    assert kept(tmp_path) == edits


def test_a_pin_that_is_set_already_is_not_advised(tmp_path, selection):
    edit(selection, slot1_general="small:3b", slot2_general="small:3b")
    done = finish(tmp_path, day=1, settings=encode(Settings(slot2_model="small:3b")))
    assert "edited by hand" in done.terminal and "slot2_model=" not in done.terminal


@pytest.mark.parametrize("content", ["{not JSON", '{"slot1_general": "a"}'])
def test_a_file_that_no_run_wrote_is_kept(tmp_path, selection, content):
    selection.write_text(content)
    assert finish(tmp_path, day=1).record.outcome.adopted
    assert kept(tmp_path) == [content.encode()]


@pytest.mark.parametrize("why", [{"amend": awaiting}, {"failure": "The host was busy."}, {"simulated": True}])
def test_a_run_that_was_held_back_gives_the_command_that_adopts_it(tmp_path, selection, why):
    before = selection.read_bytes()
    held = finish(tmp_path, OTHER, day=1, **why)
    assert all("Not adopted" in text and adopt_command(held.path) in text for text in everything_shown(held))
    assert "Would replace" in adopt(held.path, write=False).terminal
    assert selection.read_bytes() == before

    finish(tmp_path, {"between:1b": (30, 0.9)}, day=2)
    between = selection.read_bytes()
    adopted = adopt(held.path)
    assert json.loads(selection.read_text()) == encode(held.record.selection)
    assert read_record(held.path).outcome.adopted
    for text in everything_shown(adopted):
        assert "Slot 1 went from between:1b to other:1b." in text and "Not adopted" not in text
    assert kept(tmp_path) == ([between] if "simulated" in why else [])
    assert adopt(held.path).terminal.startswith("No slot changed")


def test_a_simulated_run_that_must_be_adopted_keeps_the_real_selection_beside(tmp_path, selection):
    real = selection.read_bytes()
    done = finish(tmp_path, day=1, simulated=True, settings=encode(Settings(benchmark_adopt="always")))
    assert "came from a real server" in done.terminal
    assert kept(tmp_path) == [real]


@pytest.mark.parametrize(
    ("run", "cause"), [({"fleet": {"slow:34b": (3, 0.9)}}, "filled no slot"), ({"incomparable": ["x"]}, "full run")]
)
def test_some_runs_can_never_be_adopted(tmp_path, run, cause):
    done = finish(tmp_path, **run)
    assert not any("report_adopt=true" in text for text in everything_shown(done))
    with pytest.raises(InputError, match=cause):
        adopt(done.path)
    assert not (tmp_path / "model_selection.json").exists()


def test_only_a_slot_benchmark_can_be_adopted(tmp_path):
    with pytest.raises(InputError, match=r"only a run of 03_benchmark\.yml"):
        adopt(evaluation(tmp_path, FLEET))


def test_the_command_survives_an_awkward_path(tmp_path):
    path = tmp_path / "Ana's results" / "benchmark.json"
    assert json.loads(shlex.split(adopt_command(path))[-1]) == {"report_file": str(path)}


def test_a_record_that_its_folder_will_not_take_is_saved_elsewhere(tmp_path, capsys):
    (folder := tmp_path / "results").write_text("not a folder")
    with pytest.raises(SlotbenchError, match=r"Cannot write .* The record is safe in .*unsaved"):
        finish(folder, settings=encode(Settings(benchmark_state_dir=str(tmp_path))))
    [rescued] = find_records(tmp_path / "unsaved")
    assert len(read_record(rescued).evidence.replies) == 80
    assert "small:3b" in capsys.readouterr().out
