"""An evaluation's Markdown report, dashboard, plot and closing output."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..pages import html_page, markdown_page
from ..publish import Report
from ..text import Markdown, one_line
from . import leaderboard, plot

_TEMPLATES = Path(__file__).parent / "templates"


def render(record: Mapping[str, Any], folder: Path) -> Report:
    files: dict[str, str | bytes] = {}
    image = b""
    if record["leaderboard"]:
        title = f"{'Simulated: ' if record['simulated'] else ''}{one_line(', '.join(record['suites']))}"
        files[".png"] = image = plot.png(plot.draw(record["leaderboard"], title))
    replies: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for reply in record["replies"]:
        replies.setdefault((reply["model"], reply["task"]), []).append(reply)
    shared = {"record": record, "simulated": record["simulated"], "board": leaderboard}
    files[".md"] = markdown_page(_TEMPLATES, "report.md.j2", **shared, fenced=_fenced)
    files[".html"] = html_page(
        _TEMPLATES, "report.html.j2", **shared, replies=replies, plot=base64.b64encode(image).decode()
    )
    return Report(leaderboard.terminal(record), files)


def _fenced(text: str) -> Markdown:
    """A code block that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markdown(f"{fence}text\n{text}\n{fence}")
