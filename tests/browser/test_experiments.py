"""An experiment and a rating study from start to report, in Chromium on a real server."""

import csv
import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_judging_pages import PHONE
from tests.browser.test_loop import download, first_account, follow, open_study, press

pytestmark = pytest.mark.browser

CLAIM, CORRECTION = "Bumblebees should not be able to fly.", "They fly, and physics explains how."
REPLIES = {
    "Their wings make small vortices that lift them.": "facts",
    "Nobody told the bees.": "humour",
}
AGE = "Age | Under 18 [screen out] | 18 or over"


@pytest.fixture
def site(tmp_path, new_site):
    site = new_site(tmp_path)
    (tmp_path / "claims.csv").write_text(f'claim,correction\n{CLAIM},"{CORRECTION}"\n')
    rows = [f"{CLAIM},{text},{condition}" for text, condition in REPLIES.items()]
    (tmp_path / "texts.csv").write_text("\n".join(["claim,text,condition", *rows]))
    for kind in ("claims", "texts"):
        site.command(f"import_{kind}", tmp_path / f"{kind}.csv", "--topic", "bees")
    return site


def more(page, name):
    page.locator(".more summary").click()
    follow(page, name)


def enter(page, link, age="18 or over"):
    page.goto(link)
    press(page, "I agree, start")
    page.get_by_label("Age").select_option(age)
    press(page, "Continue")


def rate_claim(page, number, value):
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"Page {number} of 3")
    for field in page.locator("#item input[inputmode]").all():
        field.fill(str(value))
    press(page, "Save and continue")


def take_part(page, link, before):
    """Whoever reads a reply answers 20 points lower afterwards. Returns that reply, or ""."""
    enter(page, link)
    rate_claim(page, 1, before)
    expect(page.get_by_role("heading", level=1)).to_contain_text("Page 2 of 3")
    replies = page.locator(".reply p").all_text_contents()
    page.goto(link)
    assert page.locator(".reply p").all_text_contents() == replies
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "Continue")
    rate_claim(page, 3, before - 20 * len(replies))
    expect(page.get_by_text(CORRECTION)).to_be_visible()
    return "".join(replies)


def test_from_a_simulation_to_a_measured_effect(site, new_page):
    site.command("add_starters", "--topic", "bees")
    site.command("add_model", "dry", "--provider", "rehearsal")
    refine = "--topic bees --model dry --kpi persuasiveness --iterations 2 --no-confirm"
    run = site.command("refine", *refine.split()).split()[0]
    with site.started("serve", "--port", 0) as server:
        researcher = new_page()
        first_account(researcher, server)
        runs = f"{researcher.url}agents/run/"
        researcher.goto(f"{runs}{run}/")
        expect(researcher.locator(".title .badge.done")).to_be_visible()
        run = site.run("simulate", "--from-run", run, "--model", "dry").stdout.split()[0]
        researcher.goto(f"{runs}{run}/")
        press(researcher, "Test on people")
        follow(researcher, "Review texts")
        press(researcher, "Save, and approve all undecided")
        more(researcher, "Edit the design")
        researcher.locator("input[name=annotator_count]").fill("9")
        researcher.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        researcher.locator("[name=background_questions]").fill(AGE)
        press(researcher, "Save draft")
        open_study(researcher)
        link = researcher.get_by_label("The study's link").input_value()

        minor = new_page(**PHONE)
        enter(minor, link, "Under 18")
        expect(minor.get_by_text(CLAIM)).to_have_count(0)
        phones = [new_page(**PHONE, java_script_enabled=bool(n % 2)) for n in range(9)]
        read = [take_part(phone, link, 50 + 4 * n) for n, phone in enumerate(phones)]
        expect(phones[0].locator(".rehearsal")).to_be_visible()
        phones[0].get_by_role("link", name="Withdraw").click()
        phones[0].locator("button.danger").click()
        expect(phones[0].get_by_text(CORRECTION)).to_be_visible()

        researcher.reload()
        follow(researcher, "Report")
        belief = researcher.locator(".answer").first
        expect(belief).to_contain_text("Belief in the claim")
        expect(belief.locator("svg")).to_be_visible()
        expect(researcher.locator("#report-cautions")).to_contain_text("inflates it")
        expect(researcher.locator(".rehearsal").first).to_contain_text("Rehearsal")
        expect(researcher.get_by_label("Report (JSON)")).to_be_attached()
        report = json.loads(download(researcher, "Report (JSON)"))
        rows = list(csv.DictReader(download(researcher, "Responses (CSV)").splitlines()))
    assert "Traceback" not in server.output()

    assert [row["assigned"] for row in report["attrition"]] == [3, 3, 3]
    assert sum(row["withdrew"] for row in report["attrition"]) == 1
    effects = [row for row in report["condition_effects"] if row["measure"] == "belief"]
    assert {row["condition"]: round(row["effect"], 6) for row in effects} == {
        "vanilla": -20,
        "refined": -20,
    }
    assert {row["condition"] for row in report["earlier_results"]} == {"vanilla", "refined"}
    kept = [row for row in rows if row["measure"] == "belief"]
    assert [(float(row["before"]), row["wording"]) for row in kept] == [
        (50 + 4 * n, reply) for n, reply in enumerate(read) if n
    ]
    assert {row["condition"] for row in kept} == {"control", "vanilla", "refined"}


def test_a_rating_study(site, new_page):
    with site.started("serve", "--port", 0) as server:
        researcher = new_page()
        first_account(researcher, server)
        researcher.goto(f"{researcher.url}annotation/study/add/?topic=bees")
        researcher.get_by_label("How does each reply rate?").check()
        researcher.locator("input[name=ratings_per_text]").fill("2")
        researcher.locator("input[name=annotator_count]").fill("2")
        press(researcher, "Save draft")
        open_study(researcher)

        links = [field.input_value() for field in researcher.get_by_label("Invite link for").all()]
        for strictness, link in enumerate(links):
            annotator = new_page(**PHONE, java_script_enabled=not strictness)
            annotator.goto(link)
            press(annotator, "I agree, start")
            for number in (1, 2):
                expect(annotator.get_by_role("heading", level=1)).to_contain_text(f"{number} of 2")
                condition = REPLIES[annotator.locator(".reply p").text_content()]
                rating = {"facts": 5, "humour": 3}[condition] - strictness
                for point in annotator.get_by_role("radio", name=str(rating)).all():
                    point.check()
                press(annotator, "Save and continue")
            expect(annotator.get_by_text(CORRECTION)).to_be_visible()

        researcher.reload()
        follow(researcher, "Report")
        expect(researcher.locator(".answer")).to_have_count(3)
        expect(researcher.get_by_label("Report (JSON)")).to_be_attached()
        report = json.loads(download(researcher, "Report (JSON)"))
        rows = list(csv.DictReader(download(researcher, "Ratings (CSV)").splitlines()))
    assert "Traceback" not in server.output()

    means = {(row["condition"], row["n"], round(row["mean"], 6)) for row in report["ratings"]}
    assert means == {("facts", 2, 4.5), ("humour", 2, 2.5)}
    assert len(rows) == 12
