import json
from pathlib import Path

import pytest

from plugins.module_utils._errors import InputError
from plugins.plugin_utils._chats.reader import read_chat

CASES = Path(__file__).parents[2] / "fixtures" / "chats"
FRIDAY, DRIVE = "Shall we meet on Friday?", "Yes, I can drive"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "chat").write_text(text, encoding="utf-8")
        return read_chat(tmp_path / "chat")

    return read


@pytest.mark.parametrize(
    ("name", "messages"),
    [
        (
            "export.csv",
            [
                ("ana", FRIDAY),
                ("ben", DRIVE),
                ("ana", "Bring the tent\nPlan: leave at noon"),
                ("cleo", "I will buy the food"),
            ],
        ),
        ("export.txt", [("ana", FRIDAY), ("ben", f"{DRIVE}\n[attachment: map.png]"), ("ana", "Bring the tent")]),
        ("messenger.json", [("Ana", FRIDAY), ("Ben", DRIVE)]),
        ("telegram.json", [("Ana", FRIDAY), ("Ben", DRIVE)]),
        ("whatsapp-android.txt", [("Ann", "dinner Friday"), ("Bob Smith", "ok"), ("+44 7700 900123", "me too")]),
    ],
)
def test_a_sample_of_each_export(name, messages):
    assert read_chat(CASES / name) == messages


@pytest.mark.parametrize(
    "stamp",
    [
        *("12/31/25, 9:15\u202fPM - ", "31.12.25, 21:15 - ", "31/12/2025 21:15 - ", "31/12/25, 9:15 p. m. - "),
        *("2025/12/31 下午9:15 - ", "2025. 12. 31. 오후 9:15 - ", "31.12.2025 klo 21.15 - ", "31/12/2025 à 21:15 - "),
        *("31-12-2025 21:15 - ", "31.12.25, 9:15 abends - ", "٣١\u200f/١٢\u200f/٢٠٢٥، ٩:١٥ م - "),
        *("[31.12.25, 21:15:03] ", "[12/31/25, 9:15:03\u202fPM] ", "[2025-12-31 21.15.03] ", "[21:15, 31/12/2025] "),
    ],
)
def test_whatsapp_in_any_locale(read, stamp):
    lines = [
        f"{stamp}Ann created the group",
        f"{stamp}Ann: dinner Friday\nNote: bring cash\n\nLunch — Today at 12:30",
        f'{stamp}Ann changed the subject to "Trip: May"',
        f"{stamp}\u202a+44 7700\xa0900123\u202c: at 20:00",
        f"{stamp}Smith, Bob (work): <Medien ausgeschlossen>",
    ]
    assert read("\n".join(lines)) == [
        ("Ann", "dinner Friday\nNote: bring cash\nLunch — Today at 12:30"),
        ("+44 7700 900123", "at 20:00"),
        ("Smith, Bob (work)", "[attachment: Medien ausgeschlossen]"),
    ]


def test_what_whatsapp_writes_itself_on_ios(read):
    stamp, app = "[31.12.25, 21:15:03]", "\u200e"
    lines = [
        f"{stamp} Hikers: {app}Nachrichten und Anrufe sind verschlüsselt.",
        f"{stamp} Ann: {app}Ann hat Bob hinzugefügt.",
        f"{app}{stamp} Ann: {app}<Anhang: 01-PHOTO.jpg>",
        f"{app}{stamp} Ann: {app}Bild weggelassen",
        f"{stamp} ~\u202fBob: ok {app}<Diese Nachricht wurde bearbeitet.>",
    ]
    assert read("\n".join(lines)) == [
        ("Ann", "[attachment: 01-PHOTO.jpg]"),
        ("Ann", "[attachment: Bild weggelassen]"),
        ("Bob", "ok"),
    ]


@pytest.mark.parametrize(
    ("text", "authors"),
    [
        ("[14:29] Bo joined\n[14:30] Ana: hi\n[14:31] Bo: ok\n[14:32] Bo left", ["Unknown", "Ana", "Bo"]),
        ("Ana: pick one\n10:00\n11:00\n12:00\nBo: ok", ["Ana", "Bo"]),
        ("Call at 10:00\nAna: hi\nBo: ok", ["Unknown", "Ana", "Bo"]),
        ("12/31/25, 9:15 PM - Ann: list\nEggs: 2\nMilk: 3", ["Ann"]),
    ],
)
def test_lines_that_only_resemble_another_format(read, text, authors):
    assert [message.author for message in read(text)] == authors


def test_telegram_s_events_and_formatted_text(read):
    entries = [
        {"type": "service", "actor": "Ana", "actor_id": "user1", "text": ""},
        {"type": "message", "from": "Ana", "from_id": "user1", "text": ["see ", {"type": "bold", "text": "this"}]},
    ]
    assert read(json.dumps({"messages": entries})) == [("Ana", "see this")]


def test_messenger_s_escaped_letters(read):
    entry = {"sender_name": "Zoë".encode().decode("latin-1"), "timestamp_ms": 1, "content": "hi"}
    assert read(json.dumps({"messages": [entry]})) == [("Zoë", "hi")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ((CASES / "slack.txt").read_text(), "Slack"),
        ("Ann Lee  [10:15 AM]\nNote: cash\nBob  [10:16 AM]\nPS: ok", "Slack"),
        ('[{"user": "U1", "ts": "1.0", "text": "hi"}]', "Slack"),
        ('{"messages": [{"creator": {"name": "Ann"}, "text": "hi"}]}', "Google Chat"),
        ('{"messages": [{"role": "user", "content": "hi"}]}', "not in DiscordChatExporter's form"),
        ("[10:15] <ann> bob: hi\n[10:16] <bob> ann: ok", "IRC"),
        ("10:15:00 From Ann to Everyone:\n\thi\n10:16:00 From Bob to Everyone:\n\tNote: cash", "Zoom"),
        ("Ann, [31.12.2025 21:15]\nNote: cash\n\nBob, [31.12.2025 21:16]\nok", "Telegram"),
        ("[10:15 AM] Ann Lee\nNote: cash\n[10:16 AM] Bob\nok", "Teams"),
        ("May 17, 2022 5:29:42 PM\nAnn\nNote: cash\n\nMay 17, 2022 5:30:00 PM\nBob\nok", "another program"),
        ("<!DOCTYPE html>\n<style>\ncolor: red;\nmargin: 0;", "HTML"),
        ("From: Ann\nTo: Bob\nSubject: Friday\n\nhi", "e-mail"),
        ("ID,Timestamp,Contents\n1,2026-01-01 10:00,Note: cash", "a table"),
        ("Subject: trip\nAnn\n  10:15 AM\nhi\nBob\n  10:16 AM\nok", "Slack"),
        ("Ann\nhi\nNote: cash\nBob\nPS: ok\nAnn\nbye", "each name on a line of its own"),
        ("Ann\nhi\nBob\nNote: cash", "before the first line that names an author"),
        ('Author,Content\nAnn,"hi\nBob,ok', "not valid CSV"),
    ],
)
def test_any_other_export_is_refused_by_name(read, text, name):
    with pytest.raises(InputError) as refusal:
        read(text)
    assert name in str(refusal.value).partition(" Give `")[0]
    assert "cash" not in str(refusal.value)
