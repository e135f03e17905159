"""Where files are on the controller."""

from __future__ import annotations

from pathlib import Path

from .resolve import COLLECTION_ROOT


def output_folder(value: str, default: str) -> Path:
    """A default lies in the checkout or, once installed, under the working folder, as a user's own path does."""
    in_checkout = (COLLECTION_ROOT / "galaxy.yml").exists()  # a built collection has MANIFEST.json instead
    return (COLLECTION_ROOT if value == default and in_checkout else Path.cwd()) / Path(value).expanduser()
