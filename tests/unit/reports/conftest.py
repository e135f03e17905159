import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import require


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    require(path, "this test needs a browser, but chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a record's dashboard. The test fails if the page then requests, logs or alerts anything."""
    noises = []

    def open_page(record_path, **options):
        page = browser.new_page(**options)
        url = record_path.with_suffix(".html").as_uri()
        page.on("request", lambda request: request.url == url or noises.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda noise: noises.append(noise))
        page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert noises == []
