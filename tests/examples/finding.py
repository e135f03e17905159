"""Finds the examples in the manual, the roles' READMEs, the plugins' documentation and the inventory."""

import re
from dataclasses import dataclass

import yaml
from markdown_it import MarkdownIt

from plugins.plugin_utils._settings.resolve import specs
from tests.playbooks import ROOT

GROUP_VARS = ROOT / "inventory" / "group_vars" / "all.yml"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("roles/*/README.md"))]

_PREFIXES = ("ansible_", *{name.partition("_")[0] + "_" for name in specs()})
_COMMANDS = ("ansible-playbook ", "make ", "python -m benchmarks.")


@dataclass(frozen=True)
class Example:
    source: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.source}:{self.line}"

    @property
    def data(self):
        """Of YAML, which may be commented out as it is in the inventory."""
        return yaml.safe_load(self.text) or yaml.safe_load(uncommented(self.text))

    @property
    def kind(self):
        if self.language in ("bash", "sh", "shell"):
            return "commands"
        if self.language in ("", "text"):
            return "commands" if self.text.startswith(_COMMANDS) else "output"
        data = self.data if self.language in ("yaml", "yml") else None
        if isinstance(data, list) and "slotbench.ollama." in self.text:
            return "play"
        if isinstance(data, dict) and any(str(name).startswith(_PREFIXES) for name in data):
            return "variables"
        return "other"


def uncommented(text):
    return re.sub(r"(?m)^# (?=\w+:| )", "", text)


def _inline(code):
    """The language and text of a code span that is a command, an option or a setting."""
    if code.startswith(_COMMANDS):
        return "sh", code
    if code.startswith("-e ") and any(prefix in code for prefix in _PREFIXES):
        return "sh", f"ansible-playbook playbooks/03_benchmark.yml {code}"
    if code.startswith(_PREFIXES) and re.match(r"\w+=\S", code):
        return "sh", f"ansible-playbook playbooks/03_benchmark.yml -e '{code}'"
    if code.startswith(_PREFIXES) and re.match(r"\w+: \S", code):
        return "yaml", code
    return None


def _of_page(path):
    source = str(path.relative_to(ROOT))
    for token in MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8")):
        if token.type in ("fence", "code_block"):
            yield Example(source, token.map[0] + 1, token.info.strip().lower(), token.content)
        for child in token.children or ():
            if child.type == "code_inline" and (found := _inline(child.content)):
                yield Example(source, token.map[0] + 1, *found)


def _of_module(path):
    before, text = re.match(r'(?s)(.*)\nEXAMPLES = r?"""(.*?)"""', path.read_text("utf-8")).groups()
    return Example(str(path.relative_to(ROOT)), before.count("\n") + 2, "yaml", text)


# In the order in which the plays run, so that one may use what an earlier one registered or wrote.
EXAMPLES = [
    *(example for page in PAGES for example in _of_page(page)),
    *map(_of_module, sorted(ROOT.glob("plugins/modules/*.py"))),
    Example(str(GROUP_VARS.relative_to(ROOT)), 1, "yaml", GROUP_VARS.read_text("utf-8")),
]


def of_kind(kind):
    return [example for example in EXAMPLES if example.kind == kind]


def filter_examples():
    """Each expression with one of our filters, and the value that its documentation gives."""
    text = "".join(path.read_text("utf-8") for path in [*PAGES, *sorted(ROOT.glob("plugins/filter/*.yml"))])
    return re.findall(r'(?m)\{\{ (.* \| slotbench\.ollama\..*) \}\}"? +(?:#|is) "?([\w.]+)"?$', text)
