"""Setting up an experiment, in Chromium."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotation.defaults import default_consent
from annotation.models import Study
from tests.browser.test_admin_script import page  # noqa: F401
from tests.scale_studies import topic_with_conditions

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("database_beside_playwright")]


def test_the_form_gives_the_power_as_it_is_typed_and_an_experiments_consent(page):  # noqa: F811
    topic_with_conditions()
    page.goto(f"http://127.0.0.1:8000{reverse('admin:study_new')}")
    page.get_by_label("Does a reply change belief?").click()
    expect(page.locator("#plan")).to_contain_text("3 arms, the control among them")
    expect(page.locator("[name=consent_text]")).to_have_value(default_consent("belief"))
    page.get_by_label("humour (4 texts on 2 claims)").uncheck()
    page.locator("[name=annotator_count]").fill("40")
    expect(page.locator("#plan")).to_contain_text("With 40 participants")
    with page.expect_navigation():
        page.get_by_role("button", name="Save draft").click()
    assert [arm.name for arm in Study.objects.get().arms.all()] == ["control", "facts"]
