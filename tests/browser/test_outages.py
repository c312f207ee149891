"""An outage in the browser: what was typed stays on screen, and is saved once it is over."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.judging.flow import give_consent
from annotation.models import Assignment
from tests.factories import make_study
from tests.outages import full_disk, on_sqlite

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("database_beside_playwright"), on_sqlite]


@pytest.fixture
def open_page(browser, live_server):
    """Not `new_page`, for which a 503 is a fault."""

    def go(path, **options):
        page = browser.new_context(**options).new_page()
        page.goto(live_server.url.replace("localhost", "127.0.0.1") + path)
        return page

    yield go
    for context in browser.contexts:
        context.close()


@pytest.mark.parametrize("scripts", [True, False])
def test_an_annotators_answers_outlast_a_full_disk(topic, open_page, scripts):
    give_consent(person := make_study(topic).participants.first())
    page = open_page(reverse("judge", args=[person.token]), java_script_enabled=scripts)
    for choice in page.locator("[type=radio][value=B]").all():
        choice.check()
    page.get_by_text("Add a comment").click()
    page.locator("textarea").fill("B is kinder")
    with full_disk():
        page.get_by_role("button", name="Save and continue").click()
        expect(page.get_by_text("The study is unavailable just now.")).to_be_visible()
    expect(page.locator("[type=radio][value=B]:checked")).to_have_count(3)
    page.get_by_role("button", name="Save and continue").click()
    expect(page.get_by_text("Pair 2 of")).to_be_visible()
    assert Assignment.objects.get(done=True).comment == "B is kinder"


def test_an_import_says_why_its_upload_was_refused(admin_user, open_page):
    page = open_page("/admin/annotation/claim/import/")
    page.get_by_label("Username").fill("admin")
    page.locator("[type=password]").fill("password")
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/login/" not in url, wait_until="networkidle")
    refusal = {"status": 507, "content_type": "text/plain", "body": "The server has no room."}
    page.route("**/import/", lambda route: route.fulfill(**refusal))
    page.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a"})
    expect(page.locator("#interruption")).to_contain_text("The server has no room.")
