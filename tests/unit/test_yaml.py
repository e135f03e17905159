import pytest
import yaml

from plugins.module_utils._errors import InputError
from plugins.plugin_utils import _yaml
from plugins.plugin_utils._yaml import read_document, read_yaml


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "file.yml").write_bytes(text.encode())
        return read_yaml(tmp_path / "file.yml")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\ufeff---\r\na: [1, -2.5, yes, False, ~, '3', 1_000, .inf]\r\nb: |\r\n  x\r\n  y\r\n...\r\n",
        "base: &base {a: 1, b: 2}\nmore: {b: 3, <<: *base}\nsame: *base",
        "{1: a, true2: !!str 5, c: }",
    ],
)
def test_ordinary_yaml_reads_as_in_pyyaml(read, text):
    assert read(text) == yaml.safe_load(text)


def test_dates_times_and_padded_digits_stay_text(read):
    assert read("[2024-13-01, 12:30, 007, 1e-6, {no: 1}]") == ["2024-13-01", "12:30", "007", 1e-6, {"no": 1}]


def test_lines_and_spellings_are_kept(tmp_path):
    (tmp_path / "file.yml").write_text("a: 1.10\n\nb:\n  - no\n  - {c: 1}\n---\n")
    document = read_document(tmp_path / "file.yml")
    assert [document.line(path) for path in (["a"], ["b"], ["b", 0], ["b", 1, "absent"])] == [1, 3, 4, 5]
    assert document.value == {"a": "1.10", "b": ["no", {"c": "1"}]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", "line 3: the key a is already on line 1"),
        ("a: 1\nb: c: d", "line 2: not valid YAML"),
        ("a: 1\nb: \x00", "line 2: not valid YAML"),
        ("a:\n\tb: 1", "not tabs"),
        ("a: 1\n---\nb: 2", "line 3: a second YAML document"),
        ("a: !!python/name:len", "line 1: the tag"),
        ("a: {{ name }}", "in quotes"),
        ("a: &a [*a]", "limit of 50 levels"),
        ("[" * 51 + "]" * 51, "limit of 50 levels"),
        ("- " * 200_000, "limit of 50 levels"),
        ("- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(60)), "limit of 50 levels"),
        ("- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)), "counting aliases"),
    ],
    ids=range(12),
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=r"file\.yml, line") as refusal:
        read(text)
    assert message in str(refusal.value)


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(_yaml, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read("a: " + "x" * 10)
