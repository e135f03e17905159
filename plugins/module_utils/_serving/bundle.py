"""A zip that Python can run, made of one of our modules and all of ours that it imports."""

from __future__ import annotations

import ast
import importlib.util
import inspect
import io
import sys
import zipfile
from pathlib import PurePosixPath
from types import ModuleType

_ROOT = __name__.rsplit(".", 2)[0]
_PACKAGE = "slotbench"


def bundle(program: ModuleType) -> bytes:
    """It calls the module's `main`. The same sources give the same bytes."""
    files = {"__main__.py": f"from {program.__name__.replace(_ROOT, _PACKAGE)} import main\n\nmain()\n"}
    for name, source in _sources(program.__name__, {}).items():
        path = PurePosixPath(*name.replace(_ROOT, _PACKAGE).split("."))
        files.update({f"{path}.py": source, f"{path.parent}/__init__.py": ""})
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, source in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), source)
    return content.getvalue()


def _sources(name: str, found: dict[str, str]) -> dict[str, str]:
    module = sys.modules.get(name)
    if module and name not in found and not hasattr(module, "__path__"):
        found[name] = inspect.getsource(module)
        for node in ast.parse(found[name]).body:
            if isinstance(node, ast.ImportFrom) and node.level:
                origin = importlib.util.resolve_name("." * node.level + (node.module or ""), module.__package__)
                for imported in (origin, *(f"{origin}.{alias.name}" for alias in node.names)):
                    _sources(imported, found)
    return found
