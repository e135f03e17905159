"""The dashboard in a real browser."""

import itertools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import require
from tests.unit.reports.runs import FLEET, HOSTILE, SHOWN, finish, long_names


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(path, "this test needs a browser, but chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a run's dashboard. The test fails if the page then requests, logs or alerts anything."""
    noises = []

    def open_page(conclusion, **options):
        page = browser.new_page(**options)
        url = conclusion.path.with_suffix(".html").as_uri()
        page.on("request", lambda request: request.url == url or noises.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda noise: noises.append(noise))
        page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert noises == []


def test_tables_sort_by_number_with_gaps_last(visit, tmp_path):
    table = visit(finish(tmp_path, figures={"large:8b": {"load_s": None}, "slow:34b": {"load_s": 12}})).locator(
        "#table3"
    )
    names = table.locator("tbody th")
    table.get_by_role("button", name="Latency ms").click()
    expect(names).to_have_text(["slow:34b", "large:8b", "a-coder:7b", "small:3b"])
    for _ in range(2):
        table.get_by_role("button", name="Load s").click()
    expect(names).to_have_text(["a-coder:7b", "small:3b", "slow:34b", "large:8b"])
    table.get_by_role("button", name="Model").click()
    expect(names).to_have_text(sorted(FLEET))


@pytest.mark.parametrize("script", [True, False])
def test_two_clicks_lead_from_a_figure_to_a_reply(visit, tmp_path, script):
    page = visit(finish(tmp_path), java_script_enabled=script)
    page.locator("#table2").get_by_role("link", name="9/10").first.click()
    page.locator("tr:has(:target)").get_by_title("wrong").click()
    panel = page.locator(".panel:visible")
    assert panel.locator("h4:visible").all_inner_texts() == ["large:8b ✕ wrong"]
    assert panel.locator("pre:visible").all_inner_texts() == ["Question 9 of coding?", "Answer: 4", "5", "4"]
    assert "answered 5, expected 4" in panel.inner_text()
    page.keyboard.press("Escape") if script else panel.get_by_role("link", name="Close").click()
    expect(panel).to_have_count(0)
    page.get_by_title("general/task_0").click()
    expect(panel.locator("h4:visible")).to_have_count(len(FLEET))


def test_hostile_text_stays_text(visit, tmp_path):
    finish(tmp_path)
    page = visit(finish(tmp_path, {HOSTILE: (30, 0.9)}, day=1, text=HOSTILE, warnings=[HOSTILE]))
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    for place in (".slot h3", ".notice li", ".scatter title", ".bars", "#table1", ".matrix", "#trends", "article pre"):
        assert SHOWN in page.locator(place).first.text_content()


def test_the_policy_refuses_what_the_page_does_not_bring(browser, tmp_path):
    page = browser.new_page()
    page.goto(finish(tmp_path).path.with_suffix(".html").as_uri())
    refused = page.evaluate(
        """() => new Promise(resolve => {
            document.addEventListener("securitypolicyviolation", event => resolve(event.effectiveDirective));
            new Image().src = "picture.png";
        })"""
    )
    page.close()
    assert refused == "img-src"


@pytest.mark.parametrize("fleet", [{"only:1b": (30, 0.8)}, FLEET, long_names(40)], ids=len)
def test_a_phone_shows_it_whole_with_no_label_on_another(visit, tmp_path, fleet):
    page = visit(finish(tmp_path, fleet), viewport={"width": 375, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(16, 19, 24)"
    assert page.evaluate("[...document.links].filter(a => a.hash != '#close' && !document.querySelector(a.hash))") == []
    for chart in page.locator(".scatter").all():
        labels = chart.locator(".label").all_text_contents()
        assert len(set(labels)) == len(labels)
        boxes = chart.locator("text:not(.inverse)").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
        for a, b in itertools.combinations(boxes, 2):
            assert (
                a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
            )
    assert page.locator(".label").count() >= min(len(fleet), 4)
