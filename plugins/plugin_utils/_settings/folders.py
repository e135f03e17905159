"""Where files are on the controller."""

from __future__ import annotations

from pathlib import Path

from .resolve import COLLECTION_ROOT


def output_folder(value: str, default: str) -> Path:
    """A default lies in the checkout or, once installed, under the working folder, as a user's own path does."""
    in_checkout = (COLLECTION_ROOT / "galaxy.yml").exists()  # a built collection has MANIFEST.json instead
    return (COLLECTION_ROOT if value == default and in_checkout else Path.cwd()) / Path(value).expanduser()


def playbook_name(name: str) -> str:
    """One of our playbooks, as ansible-playbook finds it from the working folder."""
    if not (COLLECTION_ROOT / "galaxy.yml").exists():
        return f"slotbench.ollama.{name}"
    return from_here(COLLECTION_ROOT / "playbooks" / f"{name}.yml")


def from_here(path: Path) -> str:
    """Relative to the working folder, if it lies there."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
