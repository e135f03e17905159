"""The rules of `ansible-test sanity` that are easiest to break. The tool itself needs the network."""

import ast
import re
import subprocess
import sys

from tests.playbooks import ROOT

SOURCES = {str(path.relative_to(ROOT)): path.read_text("utf-8") for path in sorted(ROOT.glob("plugins/**/*.py"))}

IMPORT_WITHOUT_LIBRARIES = """
import importlib, sys
sys.modules.update(dict.fromkeys(["matplotlib", "numpy", "pydantic", "regex", "requests"]))
for path in sys.argv[1:]:
    try:
        importlib.import_module(path.removesuffix(".py").replace("/", "."))
    except Exception:
        print(path)
"""
LIST_WITHOUT_REQUESTS = """
import runpy, sys
sys.modules["requests"] = None
runpy.run_module("plugins.modules.ollama_list", run_name="__main__")
"""


def python(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True, check=False).stdout


def test_a_plugin_can_be_imported_without_its_libraries():
    """If not, put `with library(...)` around the import, and use the library only in functions."""
    ignored = {line.split()[0] for line in (ROOT / "tests" / "sanity" / "ignore-2.22.txt").read_text().splitlines()}
    assert set(python(IMPORT_WITHOUT_LIBRARIES, *SOURCES).split()) == ignored


def test_a_module_names_the_library_that_it_lacks():
    assert "The host's Python lacks requests" in python(LIST_WITHOUT_REQUESTS, '{"ANSIBLE_MODULE_ARGS": {}}')


def test_no_plugin_asserts_or_names_a_variable_with_one_underscore():
    found = [
        f"{name}:{node.lineno}"
        for name, text in SOURCES.items()
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Assert) or (isinstance(node, ast.Name) and node.id == "_")
    ]
    assert found == []


def test_a_module_has_its_licence_and_author():
    for name in filter(re.compile("plugins/modules/").match, SOURCES):
        assert SOURCES[name].startswith("# GNU General Public License v3.0"), name
        assert "\nauthor: slotbench maintainers (!UNKNOWN)\n" in SOURCES[name], name


def test_no_shipped_text_has_curly_quotes():
    paths = [*ROOT.glob("*.md"), *(path for name in ("docs", "plugins", "roles") for path in (ROOT / name).rglob("*"))]
    texts = (path for path in paths if path.is_file() and path.suffix not in (".png", ".pyc"))
    assert [path for path in texts if re.search("[\u2018\u2019\u201c\u201d]", path.read_text("utf-8"))] == []
