"""A copy of the collection, for tests that must change what no variable can, such as a path under /proc."""

import shutil

from tests.playbooks import ROOT


def replaced(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, str(new))
    return text


def use_copy(operator, replacements):
    """Have `operator` run a copy of the collection, with `replacements` made in its code and its roles."""
    collections = operator.folder / "collections"
    copy = collections / "ansible_collections" / "slotbench" / "ollama"
    for name in ("meta", "playbooks", "plugins", "roles"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("collections"))
    for path in [*copy.rglob("*.py"), *copy.rglob("*.yml")]:
        text = path.read_text("utf-8")
        if any(old in text for old in replacements):
            path.write_text(replaced(text, replacements), "utf-8")
    operator.env["ANSIBLE_COLLECTIONS_PATH"] = str(collections)


def script(path, command):
    path.write_text(f"#!/bin/sh\n{command}\n")
    path.chmod(0o755)
