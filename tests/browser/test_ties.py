"""Ties in Chromium: on the annotator's page, and in a file of simulated votes between systems."""

import csv
import json

import pytest
from playwright.sync_api import expect

from tests.annotation.imports.test_cases import CASES
from tests.browser.test_judging_pages import LAPTOP, PHONE, at, audit, begin, keys, saved, texts
from tests.browser.test_loop import first_account, press

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def site(tmp_path_factory, new_site):
    site = new_site(tmp_path_factory.mktemp("ties"))
    rows = [{"claim": "The Moon is cheese.", "text": f"{'stones ' * 60}{n}"} for n in range(8)]
    (site.folder / "texts.json").write_text(json.dumps(rows))
    site.command("import_texts", site.folder / "texts.json", "--topic", "moon")
    with site.started("serve", "--no-worker", "--port", 0) as site.server:
        site.server.find(r"running at (\S+)")
        design = "--annotators", 3, "--pairs-per-claim", 3, "--ties", "--open"
        site.links = iter(site.command("create_study", "lab", "--topic", "moon", *design).split())
        yield site


def test_a_tie_by_key_on_a_laptop(site, new_page):
    page = begin(site, new_page, **LAPTOP)
    shown = texts(page)
    for part in (page.locator(".claim"), page.get_by_role("button", name="Save")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator(".keys")).to_contain_text("N / 3 no preference")
    keys(page, "n", "b", "3", "Enter")
    at(page, "Pair 2 of 3")
    assert saved(site, shown) == ["0.5", "0", "0.5"]
    keys(page, "u")
    at(page, "Pair 1 of 3")
    expect(page.get_by_role("radio", name="No preference", checked=True)).to_have_count(2)
    audit(page)


@pytest.mark.parametrize("scripts", [True, False])
def test_a_tie_on_a_phone(site, new_page, scripts):
    page = begin(site, new_page, **PHONE, color_scheme="dark", java_script_enabled=scripts)
    shown = texts(page)
    for choice in page.get_by_text("No preference", exact=True).all():
        choice.tap()
    if scripts:
        audit(page)
    press(page, "Save and continue")
    at(page, "Pair 2 of 3")
    assert saved(site, shown) == ["0.5"] * 3


def test_votes_between_systems_import_as_they_are_guessed(site, new_page):
    page = new_page()
    first_account(page, site.server)
    page.get_by_role("link", name="Studies").first.click()
    page.get_by_text("Import", exact=True).click()
    page.get_by_role("link", name="Import judgments").first.click()
    page.get_by_label("The new study's name").fill("Votes")
    page.locator("input[type=file]").set_input_files(CASES / "systems_by_name.csv")
    preview = page.locator("#preview")
    expect(preview).to_contain_text("Judgments added: 72. Ties among them: 18.")

    for side in ("left", "right"):
        page.get_by_label(side, exact=True).select_option(side)
    expect(preview).to_contain_text("they give no leaderboard")
    for side in ("left", "right"):
        page.get_by_label(side, exact=True).select_option(f"{side.title()} system or condition")
    expect(preview).not_to_contain_text("they give no leaderboard")
    press(page, "Import")
    expect(page.get_by_role("link", name="Report").first).to_be_visible()
    first, *_ = csv.DictReader(site.command("export_judgments", "votes").splitlines())
    assert first["left_condition"] == first["left"]
    assert (first["claim"], first["kpi_name"]) == ("8", "Overall quality")
