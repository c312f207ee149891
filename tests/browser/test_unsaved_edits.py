"""Leaving a page that holds typed work, in Chromium."""

import pytest
from django.db import connections
from django.urls import reverse
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module", autouse=True)
def _database_beside_playwright():
    """Playwright runs an event loop, in which Django would refuse to query."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield


def test_only_leaving_typed_work_asks(transactional_db, topic, admin_client, new_page):
    for claim in topic.claims.all():
        claim.texts.create(key="g", text="Written.", origin="generated")
    page, asked = new_page(), []

    def serve(route):
        request = route.request
        reply = admin_client.generic(
            request.method,
            request.url,
            request.post_data or "",
            request.headers.get("content-type", ""),
            follow=True,
        )
        connections.close_all()
        route.fulfill(body=reply.getvalue(), content_type=reply["Content-Type"])

    page.route("**/*", serve)
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.goto(f"http://127.0.0.1:8000{reverse('admin:review_queue')}")
    wording = page.locator("#work textarea")

    def follow(name):
        page.get_by_role("link", name=name).click(no_wait_after=True)

    def stays(name):
        with page.expect_event("dialog"):
            follow(name)

    wording.fill("Changed my mind.")
    wording.fill("Written.")
    follow("Claim 2")
    expect(page.get_by_role("heading", name="Claim 2")).to_be_visible()
    assert asked == []

    page.wait_for_load_state()
    wording.fill("word " * 40)
    stays("Claim 1")
    page.get_by_role("button", name="Save decisions").click()
    expect(page.get_by_text("has 40 words")).to_be_visible()
    page.wait_for_load_state()
    # The page that came back shows the work as its own, and it is still unsaved.
    stays("Claim 1")
    assert asked == ["beforeunload"] * 2
