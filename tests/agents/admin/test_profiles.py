import json
import re
from datetime import UTC, datetime

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.models import ModelProfile
from agents.models.profiles import PRICE_FIELDS
from agents.providers.base import ModelSettings
from agents.providers.price_list import suggest_prices
from tests.factories import command
from tests.forms import fields_of, submit
from tests.loopback import Drip, Loopback, never_answering, valid_answer
from tests.tabs import Tab

ADD = reverse("admin:agents_modelprofile_add")
HTMX = {"HX-Request": "true"}


def page_of(profile):
    return reverse("admin:agents_modelprofile_change", args=[profile.pk])


def saved_prices():
    return ModelProfile.objects.values_list(*PRICE_FIELDS).get()


def listed(provider, model_id=""):
    return suggest_prices(ModelSettings(provider, model_id)).prices


def test_the_connection_test_tries_what_is_typed_and_saves_nothing(
    admin_client, staff_with, monkeypatch
):
    monkeypatch.setattr(
        "agents.admin.profiles.trials.probe", lambda s: f"{s.model_id} at {s.base_url}"
    )
    saved = {"model_id": "saved", "base_url": "http://127.0.0.1/saved"}
    profile = ModelProfile.objects.create(
        name="own", provider="openai-compatible", concurrency=1, **saved
    )
    page = Tab(admin_client, page_of(profile))

    def tried(client, **typed):
        url = reverse("admin:model_test", args=[profile.pk])
        return client.post(url, page.fields | typed, headers=HTMX).text

    typed = {"model_id": "typed", "base_url": "http://127.0.0.1/typed"}
    assert "typed at http://127.0.0.1/typed" in tried(admin_client, **typed)
    # Only a superuser decides where a key is sent.
    assert "typed at http://127.0.0.1/saved" in tried(staff_with("change_modelprofile"), **typed)
    assert "Concurrency: Enter a whole number" in tried(admin_client, concurrency="many")
    assert ModelProfile.objects.values(*saved).get() == saved


@pytest.mark.parametrize("provider", ["openai", "openrouter", "ollama"])
def test_a_preset_is_tested_before_its_first_save(admin_client, provider):
    with Loopback(valid_answer) as server:
        typed = {"provider": provider, "base_url": server.url, "model_id": "m", "api_key": "typed"}
        fields = Tab(admin_client, ADD).fields | typed
        result = admin_client.post(reverse("admin:new_model_test"), fields, headers=HTMX).text
    assert '"notice success"' in result
    assert {call.headers["authorization"] for call in server.calls} == {"Bearer typed"}
    assert not ModelProfile.objects.exists()


def test_the_connection_test_has_one_deadline_for_all_its_calls(admin_client, monkeypatch):
    monkeypatch.setattr("agents.admin.profiles.trials.TEST_SECONDS", 2)
    with Loopback(lambda call: Drip(b"HTTP/1.0 200 OK\r\n\r\n")) as server:
        typed = {"provider": "openai-compatible", "base_url": server.url, "model_id": "slow"}
        profile = ModelProfile.objects.create(name="slow", concurrency=1, **typed)
        page = admin_client.post(reverse("admin:model_test", args=[profile.pk]), follow=True)
    assert "The test was stopped after 2 seconds" in page.text


def test_the_connection_test_ends_a_local_model_that_is_slow_to_load(admin_client, monkeypatch):
    monkeypatch.setattr("agents.admin.profiles.trials.TEST_SECONDS", 1)
    monkeypatch.setattr("agents.admin.profiles.trials.probe", never_answering)
    profile = ModelProfile.objects.create(name="own", provider="local", concurrency=1)
    page = admin_client.post(reverse("admin:model_test", args=[profile.pk]), follow=True)
    assert "The test was stopped after 1 second" in page.text


def test_whoever_may_only_look_sees_the_settings(staff_with):
    profile = ModelProfile.objects.create(name="m", provider="groq", model_id="g-1", concurrency=1)
    page = staff_with("view_modelprofile").get(page_of(profile)).text
    assert ("g-1" in page, "Test connection" in page) == (True, False)


def test_suggested_prices_are_dated_and_follow_the_model_until_they_are_typed(admin_client):
    submit(admin_client, ADD, provider="openai", model_id="gpt-5-mini")
    profile = ModelProfile.objects.get(name="gpt-5-mini")
    assert saved_prices() == listed("openai", "gpt-5-mini")
    assert re.match(rf"genai-prices \S+ on {datetime.now(UTC).date()}", profile.price_source)

    ModelProfile.objects.update(input_price=0.123, price_source="an older list")
    submit(admin_client, page_of(profile), concurrency=2)
    assert (saved_prices()[0], ModelProfile.objects.get().price_source) == (0.123, "an older list")
    submit(admin_client, page_of(profile), model_id="gpt-5")
    assert saved_prices() == listed("openai", "gpt-5")
    submit(admin_client, page_of(profile), model_id="unheard-of")
    assert saved_prices() == (None,) * 4

    submit(admin_client, page_of(profile), model_id="gpt-5", input_price=7, output_price=9)
    submit(admin_client, page_of(profile), model_id="gpt-5-mini")
    assert (saved_prices()[:2], ModelProfile.objects.get().price_source) == ((7, 9), "")
    submit(admin_client, page_of(profile), input_price="", output_price="")
    assert saved_prices() == (None,) * 4


def test_a_suggestion_that_is_taken_for_a_saved_model_is_dated(admin_client):
    command("add_model", "old", "--provider", "anthropic")
    prices = listed("anthropic")
    taken = dict(zip(PRICE_FIELDS, prices, strict=True))
    submit(admin_client, page_of(ModelProfile.objects.get()), **taken, suggested=json.dumps(prices))
    assert saved_prices() == prices
    assert "genai-prices" in ModelProfile.objects.get().price_source


def test_prices_are_not_saved_for_a_model_that_their_tab_never_showed(admin_client):
    command("add_model", "m", "--provider", "openai", "--model-id", "first")
    older = Tab(admin_client, page_of(ModelProfile.objects.get()))
    older.duplicate().save({"model_id": "second"})
    assert not older.save({"input_price": 1, "output_price": 2}).saved


def test_another_provider_does_not_keep_the_old_ones_address_and_variable(admin_client):
    submit(admin_client, ADD, provider="groq", base_url="https://api.groq.com")
    submit(admin_client, page_of(ModelProfile.objects.get()), provider="openrouter")
    assert ModelProfile.objects.values_list("base_url", "key_env").get() == (
        "",
        "OPENROUTER_API_KEY",
    )


def test_an_empty_lab_leads_to_a_real_model_and_back(admin_client, moon):
    ModelProfile.objects.all().delete()
    launch = f"{reverse('admin:run_launch', args=['pilot'])}?topic=moon"
    add = submit(admin_client, admin_client.get(launch).url, model="real").redirect_chain[-1][0]
    page = submit(admin_client, add, provider="ollama", model_id="m")
    assert page.redirect_chain[-1][0].startswith(launch)
    assert fields_of(page.text)["model"] == [str(ModelProfile.objects.get(provider="ollama").pk)]
    stray = submit(admin_client, f"{ADD}?next=//example.invalid/", provider="ollama", model_id="m")
    assert stray.redirect_chain[0][0] == reverse("admin:agents_modelprofile_changelist")
    assert list(ModelProfile.objects.values_list("name", flat=True)) == ["m", "m (2)"]


def test_the_command_takes_the_new_settings_and_listed_prices(db):
    options = ["--reasoning-effort", "low", "--workspace", "wrkspc_01", "--context-tokens", 8000]
    said = command("add_model", "c", "--provider", "anthropic", *options, "--from-price-list")
    kept = ModelProfile.objects.values_list("reasoning_effort", "workspace", "context_tokens")
    assert (kept.get(), saved_prices()) == (("low", "wrkspc_01", 8000), listed("anthropic"))
    assert "from genai-prices" in said
    command("add_model", "own", "--provider", "ollama", "--model-id", "m")
    own = ModelProfile.objects.get(name="own")
    assert (own.context_tokens, own.prices().output) == (4096, 0)
    own.model_id = "m:cloud"
    assert own.prices() is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["anthropic", "--reasoning-effort", "minimal"], "effort of low, medium, high"),
        (["local", "--reasoning-effort", "low"], "no reasoning effort"),
        (["groq", "--workspace", "wrkspc_01"], "takes no workspace"),
        (["anthropic", "--workspace", "My lab"], "workspace's id"),
        (["groq", "--context-tokens", 4], "from 1,024 to 100,000,000"),
        (["groq", "--context-tokens", 10**9], "from 1,024 to 100,000,000"),
        (["groq", "--model-id", "unheard-of", "--from-price-list"], "No prices are known"),
        (["groq", "--input-price", 1, "--output-price", 1, "--from-price-list"], "not both"),
    ],
)
def test_the_command_refuses_what_the_provider_does_not_take(db, options, cause):
    with pytest.raises(CommandError, match=cause):
        command("add_model", "m", "--provider", *options)
    assert not ModelProfile.objects.exists()
