"""A real browser for tests of pages: `from browser import browser, visit`."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a file, offline. The test fails if the page logs an error or asks for anything else."""
    context = browser.new_context(offline=True, viewport={"width": 1100, "height": 800})
    faults = []

    def open_page(path):
        page, address = context.new_page(), path.resolve().as_uri()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url != address and faults.append(request.url))
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert not faults
