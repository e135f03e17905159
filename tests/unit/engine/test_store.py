import os
import time

from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._engine import store
from plugins.module_utils._engine.store import ReplyStore
from plugins.module_utils._types.codec import Json

ENTRIES = {f"key-{n}": {"text": f"reply {n}\n\u2028é"} for n in range(5)}


def filled(folder):
    entries = ReplyStore(folder).of("digest", "version")
    for key, value in ENTRIES.items():
        entries.put(key, value)
    return entries


def test_entries_outlive_the_run_and_are_private(tmp_path):
    path = filled(tmp_path / "state").path
    assert {key: ReplyStore(tmp_path / "state").of("digest", "version").get(Json, key) for key in ENTRIES} == ENTRIES
    assert ReplyStore(tmp_path / "state").of("digest", "other version").get(Json, "key-0") is None
    assert [each.stat().st_mode & 0o077 for each in (path, path.parent, path.parents[1])] == [0, 0, 0]


@settings(max_examples=60)
@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255))
def test_a_damaged_byte_never_yields_a_wrong_reply(tmp_path_factory, place, byte):
    folder = tmp_path_factory.mktemp("state")
    path = filled(folder).path
    content = bytearray(path.read_bytes())
    content[int(place * len(content))] = byte
    path.write_bytes(content)

    entries = ReplyStore(folder).of("digest", "version")
    found = {key: value for key in ENTRIES if (value := entries.get(Json, key))}
    assert found.items() <= ENTRIES.items()
    assert len(found) >= len(ENTRIES) - 2


def test_a_torn_last_line_does_not_spoil_the_next(tmp_path):
    path = filled(tmp_path).path
    path.write_bytes(path.read_bytes()[:-9])
    reopened = ReplyStore(tmp_path)
    reopened.of("digest", "version").put("later", {"text": "kept"})
    assert "1 damaged" in reopened.warnings()[0]
    assert ReplyStore(tmp_path).of("digest", "version").get(Json, "later") == {"text": "kept"}


def test_a_file_keeps_its_newest_entries_within_its_limit(tmp_path, monkeypatch):
    size = filled(tmp_path).path.stat().st_size
    monkeypatch.setattr(store, "MAX_FILE_BYTES", size // 2)
    entries = ReplyStore(tmp_path).of("digest", "version")
    assert [key for key in ENTRIES if entries.get(Json, key)] == ["key-3", "key-4"]
    assert entries.path.stat().st_size <= size // 2


def test_idle_files_go_and_then_the_oldest_but_never_one_in_use(tmp_path, monkeypatch):
    used = ReplyStore(tmp_path)
    used.of("in use").put("key", {})
    for name, days in (("idle", 200), ("old", 100), ("recent", 1)):
        (used.folder / name).write_bytes(bytes(1000))
        os.utime(used.folder / name, (0, time.time() - days * 86400))
    for limit, left in ((10**6, 3), (1500, 2), (0, 1)):
        monkeypatch.setattr(store, "MAX_STORE_BYTES", limit)
        used.prune()
        assert len(list(used.folder.iterdir())) == left
        assert (used.folder / "recent").exists() == (left > 1)
