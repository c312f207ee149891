"""A race in Chromium, from its form to an annotator's first pair."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_loop import (
    first_account,
    follow,
    invite_links,
    judge_pair,
    keep_only,
    open_study,
    press,
)

pytestmark = pytest.mark.browser


def test_a_race_leads_to_a_validation_study(tmp_path, new_site, new_page):
    site = new_site(tmp_path)
    site.command("load_topic", "everyday-myths")
    site.command("add_model", "dry", "--provider", "rehearsal")
    with site.started("serve", "--port", 0) as server:
        page = new_page()
        first_account(page, server)
        page.goto(f"{page.url}agents/run/add/?topic=everyday-myths")
        keep_only(page, "claims", "ten per cent")
        keep_only(page, "kpis", "Persuasiveness")
        expect(page.get_by_text("has been measured in simulation only")).to_be_visible()
        page.get_by_label("Calls per generator").fill("60")
        press(page, "Launch")
        expect(page.get_by_text("Calls per generator are for the race").first).to_be_visible()
        page.get_by_label("Strategy").select_option(label="The race")
        # A rehearsal's scores are random. With this seed, a rewrite wins.
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        page.get_by_label("Seed").fill("1")
        press(page, "Launch")
        expect(page.locator(".title .badge.done")).to_be_visible()

        follow(page, "Claim 1, Persuasiveness")
        expect(page.locator(".rehearsal")).to_be_visible()
        expect(page.locator("#tree svg")).to_be_visible()
        expect(page.locator("#prompts .card")).to_have_count(7)
        expect(page.get_by_text("Change from its parent")).to_have_count(6)
        best = page.locator("#prompts .card:has(.badge.done)")
        expect(best).not_to_contain_text("The first")
        best.locator("summary").click()
        placeholder = best.locator(".diff ins").first.text_content().strip()
        page.go_back()

        follow(page, "Draft a validation study")
        press(page, "Launch")
        follow(page, "Go to the study")
        follow(page, "Review texts")
        expect(page.get_by_role("radiogroup")).to_have_count(8)
        press(page, "Save, and approve all undecided")
        open_study(page)
        annotator = new_page()
        annotator.goto(invite_links(page)[0])
        press(annotator, "I agree, start")
        judge_pair(annotator, 1, "A")
        expect(annotator.get_by_text("Pair 2 of 8")).to_be_visible()
    fresh = site.execute("SELECT user FROM agents_call WHERE key LIKE '%/fresh-best-%'")
    assert [placeholder in user for (user,) in fresh] == [True] * 4
    assert "Traceback" not in server.output()
