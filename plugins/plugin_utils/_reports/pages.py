"""Rendering a report's Jinja templates. Every value is escaped, so a template needs no filter for that.

    TEMPLATES = Path(__file__).parent / "templates"
    html_page(TEMPLATES, "report.html.j2", record=record)
    markdown_page(TEMPLATES, "report.md.j2", record=record)

An HTML template extends base.html.j2 and imports macros.html.j2, which describe themselves; page.css lists the
classes. Any *.css beside the template is added to the page. The page's policy admits only that style sheet and
page.js: there can be no `style=` attribute and no further script, so size things with SVG attributes.

Templates have the filters `number`, `percent`, `moment`, `plural` (text.py), `duration` and `excerpt`; in Markdown
there is also `table(header, rows)` and `fenced(text)`. An undefined name is an error.
"""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...module_utils._text import duration, excerpt, printable
from .text import fenced, markdown, markdown_table, moment, number, percent, plural

_SHARED = Path(__file__).parent / "templates"


def html_page(templates: Path, name: str, /, **context: Any) -> str:
    """A self-contained page that can make no request."""
    sheets = [_SHARED / "page.css", *sorted(templates.glob("*.css"))]
    style = "".join(path.read_text("utf-8") for path in sheets)
    script = (_SHARED / "page.js").read_text("utf-8")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    assets = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy)}
    return printable(_environment(templates, autoescape=True).get_template(name).render(context, assets=assets))


def html_macros(name: str) -> Any:
    """The macros of a shared template, to call from Python."""
    return _environment(_SHARED, autoescape=True).get_template(name).module


def markdown_page(templates: Path, name: str, /, **context: Any) -> str:
    """Each value is put on one line and escaped, unless it is a `text.Markdown`."""
    return (
        _environment(templates, finalize=markdown)
        .get_template(name)
        .render(context, table=markdown_table, fenced=fenced)
    )


def _environment(templates: Path, **options: Any) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([templates, _SHARED]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.filters.update(number=number, percent=percent, moment=moment, duration=duration, excerpt=excerpt)
    environment.filters.update(plural=plural)
    return environment


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
