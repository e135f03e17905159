"""What release 1.0.0 stored opens whole, and what a later one stores is refused."""

import dataclasses
import json
import shutil
import sys

import pytest

from plugins.module_utils._engine.store import ModelStore, _checksum
from plugins.module_utils._errors import InputError
from plugins.module_utils._types import payloads, state, stored
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.evaluation import EvaluationRecord
from plugins.module_utils._types.records import BenchmarkRecord
from plugins.module_utils._types.selection import Selection
from plugins.module_utils._types.summary import SummaryRecord
from tests.playbooks import RELEASED

FILES = {
    "classic_selection.json": Selection,
    "results/model_selection.json": Selection,
    "results/benchmark_20270104_193113.json": BenchmarkRecord,
    "results/benchmark_20270104_193119.json": BenchmarkRecord,
    "results/model_benchmark_20270104_193122.json": EvaluationRecord,
    "results/summary_20270104_193126.json": SummaryRecord,
    "state/figures.json": state.StoredFigures,
}


def lost(before, after, path=""):
    if isinstance(before, dict) and isinstance(after, dict):
        return [each for key in before for each in lost(before[key], after.get(key, ...), f"{path}.{key}")]
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        return [each for pair in zip(before, after, strict=True) for each in lost(*pair, path)]
    return [] if before == after else [path]


@pytest.mark.parametrize("name", FILES)
def test_a_released_file_opens_whole(name):
    before = json.loads((RELEASED / name).read_text())
    derived = {".settings.coding_url_is_default"}
    assert set(lost(before, encode(stored.read(FILES[name], RELEASED / name)))) <= derived


@pytest.mark.parametrize("name", FILES)
def test_a_later_releases_file_is_refused_by_name(name, tmp_path):
    (path := tmp_path / "later.json").write_text('{"format_version": 99}')
    for read in (stored.read, stored.recall):
        with pytest.raises(InputError, match=r"later\.json has format_version 99, from a later release"):
            read(FILES[name], path)


def test_a_later_releases_replies_are_refused_and_left_alone(tmp_path):
    shutil.copytree(RELEASED / "state", tmp_path / "state")
    path = next((tmp_path / "state" / "replies").iterdir())
    entry = {"format_version": 99, "key": "k", "value": {}}
    path.write_text(content := json.dumps({**entry, "crc": _checksum(entry)}) + "\n")
    with pytest.raises(InputError, match=f"{path.name} has format_version 99"):
        ModelStore(path).get(state.StoredReply, "k")
    assert path.read_text() == content


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"slot3_coding": None}, "slot3_coding must be text"),
        ({"all_metrics": {"a": {"latency_ms": float("nan")}}}, "all_metrics.a.latency_ms must be a finite number"),
        ({"instances": [{"num_thread": True}]}, "instances.0.num_thread must be a whole number"),
        ({"format_version": "1"}, "format_version must be a whole number"),
    ],
)
def test_damage_is_named_by_its_place(change, message):
    selection = json.loads((RELEASED / "classic_selection.json").read_text())
    with pytest.raises(InputError, match=f"the file is damaged: {message}"):
        stored.load(Selection, {**selection, **change}, "the file")


def test_the_predecessors_selection_is_migrated(shared_data):
    selection = stored.read(Selection, shared_data / "predecessor_model_selection.json")
    assert (selection.basis.profile, selection.all_metrics["codellama:34b"].coding.form) == ("classic", 0.833)


def test_python_3_9_can_evaluate_every_records_annotations():
    modules = [module for name, module in sys.modules.items() if name.startswith(f"{payloads.__package__}.")]
    records = [each for module in modules for each in vars(module).values() if isinstance(each, type)]
    fields = [field for each in filter(dataclasses.is_dataclass, records) for field in dataclasses.fields(each)]
    assert len(fields) > 100
    assert [field.name for field in fields if "|" in field.type] == []
