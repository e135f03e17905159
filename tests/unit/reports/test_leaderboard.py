"""The leaderboard's reports, and its dashboard in a real browser."""

import re

from playwright.sync_api import expect

from plugins.plugin_utils._reports.evaluation import plot
from plugins.plugin_utils._reports.publish import publish
from plugins.plugin_utils._reports.records import read_record
from tests.unit.reports.others import PHONE, evaluation
from tests.unit.reports.runs import long_names


def test_a_model_with_missing_replies_has_no_star_and_no_total_time(visit, tmp_path):
    path = evaluation(tmp_path, {"quick:1": (10, 1), "slow:1": (6, 1)}, 4, {"slow:1": ["1", "-", "1", "-"]})
    quick, slow = visit(path).locator("#leaderboard tbody tr").all()
    expect(quick).to_contain_text("★")
    expect(slow.locator("th")).to_contain_text(re.compile(r"incomplete\s*2 of 4 replies missing"))
    expect(slow).not_to_contain_text("★")
    assert [row.locator("td").nth(6).inner_text() for row in (quick, slow)] == ["4.00 s", "–"]
    record = read_record(path)
    for text in (publish(record, path), path.with_suffix(".md").read_text()):
        assert "2. slow:1 (incomplete: 2 of 4 replies missing)" in text and "Total Duration: incomplete" in text
    names = plot.draw(record.run.leaderboard, "").axes[0].get_xticklabels()
    assert [name.get_text() for name in names] == ["★ quick:1", "slow:1 (incomplete)"]


def test_a_failed_cell_has_its_own_colour_and_opens_on_its_failure(visit, tmp_path):
    page = visit(evaluation(tmp_path, {"a:1": (10, 1)}, 3, {"a:1": ["111", "110", "1--"]}))
    cells = page.locator(".matrix td a")
    expect(cells).to_have_text(["✓ 3/3", "✕ 2/3", "?"])
    assert len(set(cells.evaluate_all("all => all.map(cell => getComputedStyle(cell).color)"))) == 3
    cells.nth(1).click()
    expect(page.locator("dialog[open] h4").first).to_have_text("a:1, run 3 ✕ wrong")


def test_the_plot_can_be_read_on_a_dark_phone(visit, tmp_path):
    path = evaluation(tmp_path, fleet := long_names(30))
    chart = visit(path, viewport=PHONE, color_scheme="dark").locator(".plot")
    assert chart.evaluate("chart => getComputedStyle(chart).backgroundColor") == "rgb(26, 30, 37)"
    assert all(name in chart.inner_text() for name in fleet)
    assert min(chart.locator("svg").evaluate_all("all => all.map(bar => bar.clientWidth)")) > 80
    names = plot.draw(read_record(path).run.leaderboard, "").axes[0].get_xticklabels()
    assert len({name.get_text().removeprefix("★ ") for name in names}) == len(fleet)
