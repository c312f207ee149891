"""Setting up a model, as a researcher with no shell does."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from agents.models import ModelProfile
from agents.providers.base import ModelSettings
from agents.providers.price_list import suggest_prices
from cnstudy.models import User
from tests.browser.test_interruptions import PASSWORD, log_in
from tests.loopback import Hangup, Loopback, valid_answer

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("database_beside_playwright")]
KEY = "sk-made-up-Zq7wXv31LmNo"


def listed_input_price(model_id):
    return f"{suggest_prices(ModelSettings('openai', model_id)).prices[0]:g}"


def test_a_provider_is_chosen_tried_and_saved(live_server, new_page):
    User.objects.create_superuser("rae", password=PASSWORD)
    page = new_page()
    site = live_server.url.replace("localhost", "127.0.0.1")
    page.goto(site + reverse("admin:agents_modelprofile_add"))
    log_in(page)
    provider, address, key, price = map(
        page.get_by_label, ["Provider", "Base URL", "API key", "Input price"]
    )
    expect(key).to_be_hidden()

    provider.select_option("ollama")
    expect(page.get_by_label("Context tokens")).to_have_value("4096")
    expect(price).to_have_value("0")
    key.fill("for-ollama")
    provider.select_option("rehearsal")
    expect(address).to_be_hidden()
    expect(price).to_be_hidden()
    provider.select_option("openai")
    expect(address).to_have_value("https://api.openai.com/v1")
    expect(key).to_have_value("")

    with Loopback(valid_answer) as server:
        server.models = ["gpt-5", "gpt-5-mini"]
        address.fill(server.url)
        key.fill(KEY)
        page.get_by_role("button", name="List models").click()
        menu = page.locator("[data-from-server]")
        menu.select_option("gpt-5")
        expect(price).to_have_value(listed_input_price("gpt-5"))
        price.fill("7")
        menu.select_option("gpt-5-mini")
        take = page.get_by_role("button", name="Use the suggested prices")
        expect(take).to_be_visible()
        expect(price).to_have_value("7")
        take.click()
        assert (len(server.listings), server.calls) == (1, [])
        page.get_by_role("button", name="Test connection").click()
        expect(page.locator("#tested")).to_contain_text("gpt-5-mini answered", timeout=20_000)

        server.answer = lambda call: Hangup(60)
        page.get_by_role("button", name="Test connection").click()
        expect(page.locator("#testing")).to_contain_text("1 s. Each of up to three tries may take")
        expect(page.locator("#tested")).to_be_empty()
        # Or the answer would pass for that of the new settings.
        with page.expect_event("requestfailed"):
            key.press_sequentially("x")
        expect(page.locator("#testing")).to_be_empty()
        key.fill(KEY)
    page.get_by_role("button", name="Save and continue editing").click()

    expect(page.get_by_text("Saved from genai-prices")).to_be_visible()
    expect(price).to_have_value(listed_input_price("gpt-5-mini"))
    saved = ModelProfile.objects.get(name="gpt-5-mini").settings()
    assert (saved.key.get_secret_value(), saved.context_tokens) == (KEY, None)
    assert KEY not in page.content()
    warning = page.get_by_text("so saving removes it")
    expect(warning).to_be_hidden()
    address.fill("http://127.0.0.1/other")
    expect(warning).to_be_visible()
