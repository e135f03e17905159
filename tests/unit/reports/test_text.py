import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from plugins.plugin_utils._reports.axes import axis
from plugins.plugin_utils._reports.names import short_names
from plugins.plugin_utils._reports.text import markdown, markdown_table, one_line, terminal_table

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = st.text("ab1 .)#-+=*_`~[]()<>&;|\\!$\n\x1b", max_size=12).filter(str.strip)


@given(MARKUP)
def test_markdown_reads_as_the_text_in_a_list_and_in_a_table(text):
    item = re.fullmatch(r"<ul>\n<li>([^<]*)</li>\n</ul>\n", PARSER.render(f"- {markdown(text)}"))
    cells = re.findall("<td>([^<]*)</td>", PARSER.render(markdown_table(["a", "b"], [[text, "end"]])))
    assert html.unescape(item[1]) == one_line(text)
    assert list(map(html.unescape, cells)) == [one_line(text), "end"]


def test_usual_model_names_need_no_escapes():
    assert markdown("hf.co/me/qwen3:4b-instruct-q4_K_M") == "hf.co/me/qwen3:4b-instruct-q4_K_M"


def test_terminal_columns_allow_for_wide_letters_and_spell_out_escapes():
    table = terminal_table(["Model", "n"], [["模型", 10], ["\x1b", None]], right=[1])
    assert table.split("\n") == ["Model   n", "模型   10", "\\x1b    –"]


@pytest.mark.parametrize(("largest", "last"), [(0, 1), (0.3, 0.3), (1, 1), (61, 80), (100, 100), (101, 125)])
def test_an_axis_runs_from_zero_to_a_round_figure(largest, last):
    made = axis(largest, 10, 110)
    assert (made.ticks[0], made.ticks[-1], made.at(last / 2)) == (0, last, 60)


def test_short_names_keep_the_quantization():
    names = [f"hf.co/owner/Some-Long-Model-Instruct-7B-GGUF:{each}" for each in ("Q4_K_M", "Q4_K_S")] + ["a:1b"]
    short = short_names(names, 22)
    assert all(text.endswith(name.rpartition(":")[2]) and len(text) <= 22 for name, text in short.items())


@given(st.sets(st.text("ab-:/", min_size=1, max_size=40), max_size=8), st.integers(4, 12))
def test_no_two_short_names_are_alike(names, length):
    assert len(set(short_names(names, length).values())) == len(names)
