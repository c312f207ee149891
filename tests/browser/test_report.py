"""The demo's report in Chromium, as a researcher first meets it."""

import json
import time
from urllib.parse import urljoin

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from analysis.design.planning import Spreads
from analysis.design.simulated_studies import World
from tests.browser.test_judging_pages import WCAG

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)

LAPTOPS = [{"width": 1280, "height": 720}, {"width": 1366, "height": 768}]
PHONE = {"width": 375, "height": 667}
# Figures' words too, and whatever stands between spaces and has a letter or digit.
VISIBLE_WORDS = """root => {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), words = [];
  while (texts.nextNode()) {
    const {parentElement, data} = texts.currentNode;
    if (parentElement.checkVisibility()) words.push(...data.split(/\\s+/));
  }
  return words.filter(word => /[\\p{L}\\p{N}]/u.test(word));
}"""
CUT_OFF = """() => {
  document.querySelectorAll(".report details").forEach(fold => fold.open = true);
  return [...document.querySelectorAll(".report :is(.fitted, .plot)")].filter(box => {
    return box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > innerWidth;
  }).map(box => box.closest("[id]").id);
}"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory, new_site, browser):
    """The address of its finished study's report, the cookies of a login, and the site."""
    site = new_site(tmp_path_factory.mktemp("demo"))
    with site.started("demo", "--port", 0) as server, browser.new_context() as context:
        address, page = server.find(r"(http://127\.0\.0\.1:\d+)"), context.new_page()
        page.goto(f"{address}/admin/")
        page.get_by_label("Username").fill("demo")
        page.locator("[type=password]").fill(server.find(r"Password: (\S+)"))
        page.keyboard.press("Enter")
        page.wait_for_url(f"{address}/admin/")
        [(study,)] = site.execute("SELECT id FROM annotation_study WHERE slug = 'demo-finished'")
        page.goto(report := f"{address}/admin/annotation/study/{study}/report/")
        expect(page.locator("[href$='report.zip']")).to_be_attached()
        yield report, context.storage_state(), site


@pytest.fixture
def open_report(demo, new_page):
    def opened(**options):
        page = new_page(storage_state=demo[1], **options)
        page.goto(demo[0])
        return page

    return opened


def test_the_first_screen_answers_in_few_words(open_report):
    page = open_report()
    for size in LAPTOPS:
        page.set_viewport_size(size)
        expect(page.locator(".answer")).to_have_count(3)
        for part in (".answer .finding", ".answer svg", ".answer .sure", ".trust", ".rehearsal"):
            assert page.locator(part).count()
            for each in page.locator(part).all():
                expect(each).to_be_in_viewport(ratio=0.99, timeout=1000)
                expect(each).not_to_be_empty(timeout=1000)
    expect(page.locator(".answer blockquote:visible")).to_have_count(3)
    expect(page.locator("#work .primary")).to_have_count(1)
    expect(page.locator("#work .downloads")).to_have_count(1)
    words = page.locator("#work").evaluate(VISIBLE_WORDS)
    assert 100 < len(words) < 350, " ".join(words)


def test_a_file_comes_by_itself_after_its_progress(open_report):
    page = open_report()
    address = urljoin(page.url, page.get_by_label("Report (HTML)").get_attribute("href"))
    with page.expect_download(timeout=120_000) as started:
        # Where a click leads once the file has taken over a moment, as the ZIP does.
        assert "Progress of the download" in page.goto(f"{address}?since={time.time()}").text()
    assert "What was found" in started.value.path().read_text()
    page.get_by_role("link", name="Go back").click()
    expect(page.locator(".answer")).to_have_count(3)


def test_four_kpis_fit_the_first_screen(demo, open_report, tmp_path):
    rng, site = np.random.default_rng(0), demo[2]
    world = World.drawn(rng, claims=2, techniques=2, styles=2, spreads=Spreads(2, 2, 0, 0.1))
    frame = pd.concat(world.study(6, 2, rng, kpi=kpi) for kpi in "abcd")
    texts = {f"{side}_text": "A long reply. " * 20 + frame[side] for side in ("left", "right")}
    frame.assign(kpi_name=frame["kpi"], **texts).to_csv(tmp_path / "four.csv", index=False)
    site.command("import_judgments", tmp_path / "four.csv", "--study", "four")
    [(study,)] = site.execute("SELECT id FROM annotation_study WHERE slug = 'four'")
    page = open_report(viewport=LAPTOPS[0])
    page.goto(urljoin(page.url, f"../../{study}/report/"))
    for part in (".answer .finding", ".answer svg", ".answer .sure"):
        expect(page.locator(part)).to_have_count(4)
        expect(page.locator(part).last).to_be_in_viewport(ratio=0.99, timeout=1000)
    expect(page.locator(".answer blockquote:visible")).to_have_count(4)


def test_tabs_are_links_that_need_no_script(open_report):
    page = open_report(java_script_enabled=False)
    tabs = page.get_by_role("navigation", name="Parts of the report")
    tabs.get_by_role("link", name="Rankings").click()
    expect(tabs.locator("[aria-current]")).to_have_text("Rankings")
    expect(page.locator(".answer")).to_have_count(0)
    page.go_back()
    expect(tabs.locator("[aria-current]")).to_have_text("Summary")


def test_every_tab_is_labelled_and_accessible_and_cuts_nothing_off(open_report):
    page = open_report()
    links = [tab.get_attribute("href") for tab in page.locator(".tabs a").all()]
    assert len(links) == 6
    for link in links:
        page.goto(urljoin(page.url, link))
        expect(page.locator(".rehearsal")).to_be_in_viewport()
        if link in (links[0], links[-1]):
            found = Axe().run(page, context="#work", options={"runOnly": WCAG}).response
            assert not found["violations"], json.dumps(found["violations"], indent=1)
        for size in (PHONE, LAPTOPS[0]):
            page.set_viewport_size(size)
            assert page.evaluate(CUT_OFF) == []
