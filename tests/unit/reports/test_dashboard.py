"""The dashboard in a real browser."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.unit.reports.others import PHONE, evaluation, summaries
from tests.unit.reports.runs import FLEET, HOSTILE, SHOWN, finish, long_names


def test_tables_sort_by_number_with_gaps_last(visit, tmp_path):
    table = visit(finish(tmp_path, figures={"large:8b": {"load_s": None}, "slow:34b": {"load_s": 12}}).path).locator(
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
    page = visit(finish(tmp_path).path, java_script_enabled=script)
    page.locator("#table2").get_by_role("link", name="9/10").first.click()
    page.locator("tr:has(:target)").get_by_title("wrong").click()
    panel = page.locator("dialog:visible")
    assert panel.locator("h4:visible").all_inner_texts() == ["large:8b ✕ wrong"]
    assert panel.locator("pre:visible").all_inner_texts() == ["Question 9 of coding?", "Answer: 4", "5", "4"]
    assert "answered 5, expected 4" in panel.inner_text()
    page.keyboard.press("Escape") if script else panel.get_by_role("link", name="Close").click()
    expect(panel).to_have_count(0)
    page.get_by_title("general/task_0").click()
    expect(panel.locator("h4:visible")).to_have_count(len(FLEET))


def test_hostile_text_stays_text(visit, tmp_path):
    finish(tmp_path)
    page = visit(finish(tmp_path, {HOSTILE: (30, 0.9)}, day=1, text=HOSTILE, warnings=[HOSTILE]).path)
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
    done = finish(tmp_path, fleet)
    page = visit(done.path, viewport={"width": 375, "height": 700}, color_scheme="dark")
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
    holders = {slot.model for slot in done.record.selection.decisions} - {"none"}
    assert holders <= set(page.locator(".key span, .label.blue").all_text_contents())
    assert page.locator(".label.blue").count() == len(holders)


def test_a_reply_opens_in_a_modal_dialog_that_gives_the_place_back(visit, tmp_path):
    page = visit(finish(tmp_path, text="line\n" * 200).path)
    cell = page.get_by_title("wrong").last
    cell.focus()
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    assert page.evaluate("document.activeElement.closest('dialog').matches(':modal')")
    page.keyboard.press("End")
    page.wait_for_function("() => document.querySelector('dialog[open]').scrollTop > 0")
    page.mouse.move(20, 300)
    page.mouse.wheel(0, -500)
    page.keyboard.press("Escape")
    expect(cell).to_be_focused()
    assert page.evaluate("scrollY") == place > 0
    for close in (page.get_by_role("button", name="Close").click, lambda: page.mouse.click(20, 300)):
        cell.click()
        close()
        expect(page.locator("dialog[open]")).to_have_count(0)


def test_a_speed_opens_its_own_samples(visit, tmp_path):
    page = visit(finish(tmp_path, {"a:1b": (7, 0.9)}).path)  # whose replies ran at 10 tok/s
    page.locator("#table1").get_by_role("link", name="7.0").click()
    expect(page.locator("dialog[open] tbody td")).to_have_text(
        ["A short request, only timed", "1", "63", "9.00", "7.0"]
    )


@pytest.mark.parametrize(("failure", "badge"), [("", "changed"), ("Lost.", "proposed")])
def test_only_an_adopted_run_shows_slots_as_changed(visit, tmp_path, failure, badge):
    finish(tmp_path, {"other:1b": (30, 0.9)})
    page = visit(finish(tmp_path, day=1, failure=failure).path)
    assert set(page.locator(".slot .badge").all_inner_texts()) & {"changed", "proposed"} == {badge}


def test_the_big_number_has_a_label_and_what_is_left_out_a_link(visit, tmp_path):
    page = visit(finish(tmp_path).path)
    expect(page.locator(".verdict").first).to_contain_text("composite score")
    page.locator("nav").get_by_role("link", name="1 model left out, 1 model not eligible").click()
    expect(page.get_by_text("cannot generate text")).to_be_in_viewport()


@pytest.mark.parametrize("make", [lambda *given: finish(*given).path, evaluation, summaries])
def test_on_a_phone_every_table_keeps_its_names_and_headings(visit, tmp_path, make):
    page = visit(make(tmp_path, long_names(30)), viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    boxes = page.locator(".scroll:visible").all()
    assert len(boxes) >= 2
    for box in boxes:
        box.evaluate("box => { box.scrollIntoView(); box.scrollTo(1e6, 1e6); }")
        name = box.locator("tbody th").last
        expect(name).to_be_in_viewport(ratio=0.95)
        expect(name).to_contain_text("GGUF:Q")
        assert name.bounding_box()["width"] < 0.55 * PHONE["width"]
        expect(box.locator("thead th").last).to_be_in_viewport(ratio=0.5)
