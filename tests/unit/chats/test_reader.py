import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._errors import InputError
from plugins.plugin_utils._chats.reader import MAX_BYTES, parse_text, read_chat

TALK = [
    ("Ana 🌙", "Jantar sexta às 20:30?\nhttps://example.org/menu\n14:32 works too"),
    ("j.r?", "Fine, see you\nDinner — Friday at 20:00"),
    ("Ana 🌙", "ok: 1.200 €"),
]
FORMS = {
    "plain": "".join(f"{author}: {text}\n" for author, text in TALK),
    "compact": "".join(f"[4:47 PM]{author}: {text}\n" for author, text in TALK),
    "paste": "".join(f"{author} — Hoje às 22:39\n{text}\n\n" for author, text in TALK),
    "text export": "".join(f"[01/19/2024 12:14 AM] {author}\n{text}\n\n" for author, text in TALK),
    "json": json.dumps({"messages": [{"author": {"name": name}, "content": text} for name, text in TALK]}, indent=1),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **saving):
        (tmp_path / "chat").write_text(text, **saving)
        return read_chat(tmp_path / "chat")

    return read


@pytest.mark.parametrize("saving", [{}, {"newline": "\r\n"}, {"encoding": "utf-8-sig"}])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_messages(read, form, saving):
    assert read(FORMS[form], **saving) == TALK


@pytest.mark.parametrize(
    "stamp",
    [
        *("Yesterday at 4:47 PM", "Yesterday at 11.46", "01/19/2024 12:14\u202fAM", "20/02/2026 23:53", "24/03/2022"),
        *(
            "14:32",
            "heute um 14:32 Uhr",
            "Aujourd\u2019hui à 14:32",
            "ayer a las 2:05 p. m.",
            "今日 14:32",
            "2024/01/19 9:05",
        ),
        *("Вчера, в 22:39", "2024. 01. 19. 오후 2:32", "Friday, 19 January 2024 12:14", "2024-01-19 14:32"),
    ],
)
def test_a_header_in_any_language(read, stamp):
    assert read(f"Ana — 10:00\nhi\nBo — {stamp}\nNote: bring cash") == [("Ana", "hi"), ("Bo", "Note: bring cash")]


def test_badges_events_and_attachments_in_a_paste(read):
    paste = (
        "Ana\nOP\n — Yesterday at 03:00\nlook\nExpand\nplan.txt\n7 KB\n"
        "Bo\n started a call that lasted 2 hours.\n — Yesterday at 1:51 AM\nHelper\nAPP\n — 14:32\nImage\n"
    )
    assert read(paste) == [("Ana", "look\n[attachment: plan.txt]"), ("Helper", "[attachment: Image]")]


@pytest.mark.parametrize("line", ["at 14:30: food", "here is the link: x", "- milk: 2", "Lunch - 12:30", "To buy:"])
def test_a_continuation_is_no_author(read, line):
    assert read(f"Ana: hi\n{line}\nBo: ok") == [("Ana", f"hi\n{line}"), ("Bo", "ok")]


def test_an_export_keeps_replies_attachments_and_link_titles(read):
    ana, bo = {"name": "ana1", "nickname": "Ana"}, {"name": "Bo"}
    entries = [
        {"id": "1", "author": ana, "content": "", "attachments": [{"fileName": "map.png"}]},
        {"id": "2", "author": bo, "type": "Call", "content": "Started a call."},
        {"author": bo, "content": "x", "reference": {"messageId": "1"}, "embeds": [{"title": "Menu", "url": "u"}]},
        {"author": bo, "content": "y", "reference": {"messageId": "0"}},
    ]
    assert read(json.dumps({"messages": entries})) == [
        ("Ana", "[attachment: map.png]"),
        ("Bo", "[reply to: Ana]\nx\n[link: Menu]"),
        ("Bo", "[reply to: an earlier message]\ny"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(" \n", "empty"), ("just prose", "no line names"), ('{"a": 1}', "no list"), ('{"messages": [3]}', "message 1")],
)
def test_what_is_no_chat_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_chat_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "chat").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        read_chat(tmp_path / "chat")


@pytest.mark.parametrize("start", ["Ana: ", "Ana — Today at 14:32\n"])
@given(st.lists(st.lists(st.sampled_from(["word", "é🌙", ": ", ":", " ", "\n", "https://x", "- ", "12"])), min_size=1))
def test_no_text_is_lost(start, bodies):
    texts = ["".join(body) for body in bodies]
    kept = "".join(author + text for author, text in parse_text("".join(f"{start}{text}\n" for text in texts)))
    for piece in ("word", "é🌙", "https://x", "12"):
        assert kept.count(piece) == sum(text.count(piece) for text in texts)
