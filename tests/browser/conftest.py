import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.requirements import require

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each window would draw an address bar in two processes of its own, which takes a second.
UNUSED = [
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "SpareRendererForSitePerProcess",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
]
# Our list replaces Playwright's. Of that, these would swallow input or call other hosts.
DISTURBING = [
    "AimEnabled",
    "HttpsUpgrades",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
]
FLAGS = [*QUIET, "--disable-gpu", f"--disable-features={','.join(UNUSED + DISTURBING)}"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "Chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def new_page(browser):
    """Each page is another person's browser. None may throw or reach another host."""
    faults = []

    def note_foreign(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:")):
            faults.append(request.url)

    def open_page(**options):
        page = browser.new_context(**options).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", note_foreign)
        page.on("response", lambda response: response.status < 500 or faults.append(response.url))
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults
