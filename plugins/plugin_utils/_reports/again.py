"""Which records report.yml renders."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from ...module_utils._errors import InputError
from ...module_utils._text import did_you_mean, excerpt
from .records import KINDS, find_records


def choose_records(folders: Sequence[Path], wanted: str | None, kinds: Collection[str] = tuple(KINDS)) -> list[Path]:
    """The newest record of these `kinds` in each host's folder, or `wanted`: a path, or a name in those folders."""
    places = " or ".join(map(str, folders))
    if not wanted:
        if newest := [path for folder in folders for path in find_records(folder, kinds)[-1:]]:
            return newest
        raise InputError(f"There is no record in {places}. Run 03_benchmark.yml first, or set report_file.")
    try:
        given = Path(wanted).expanduser()
        if given.name and given.suffix in ("", ".md", ".html"):  # a report stands for its record
            given = given.with_suffix(".json")
        for bases in ([Path.cwd()], folders):
            if found := [base / given for base in bases if (base / given).is_file()]:
                return found
    except (OSError, RuntimeError) as error:
        raise InputError(f"report_file: cannot look for {excerpt(wanted)}: {excerpt(str(error))}") from error
    hint = did_you_mean(given.name, [path.name for folder in folders for path in find_records(folder)])
    raise InputError(f"report_file: there is no record {excerpt(str(given))}, here or in {places}.{hint}")
