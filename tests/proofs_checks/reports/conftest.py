"""Pages in headless Chromium. A test module gives `pages`, the folder that holds its own."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, pages):
    """Opens a page. Every test also fails on a console message, an error or a request."""
    complaints, contexts = [], []

    def call(name, **options):
        contexts.append(browser.new_context(offline=True, **options))
        tab, address = contexts[-1].new_page(), (pages / f"{name}.html").as_uri()
        tab.on("console", lambda message: complaints.append(message))
        tab.on("pageerror", lambda error: complaints.append(error))
        tab.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
        tab.goto(address)
        return tab

    yield call
    for context in contexts:
        context.close()
    assert complaints == []
