import pytest
from pydantic import SecretStr

from agents.providers.base import ModelSettings, ProviderError
from agents.providers.http.listing import list_models
from tests.agents.providers.samples import KEY
from tests.loopback import Loopback, Raw


def models_at(server, provider="openai"):
    return list_models(ModelSettings(provider, base_url=server.url, key=SecretStr(KEY)))


@pytest.mark.parametrize(
    ("provider", "path"),
    [
        ("anthropic", "/v1/models"),
        ("groq", "/openai/v1/models"),
        ("openrouter", "/models"),
        ("ollama", "/models"),
    ],
)
def test_each_sdk_lists_the_models_with_the_key(provider, path):
    with Loopback(str) as server:
        server.models = ["b", "a", "b", f"echo-{KEY}", "x" * 301]
        assert models_at(server, provider) == ["a", "b"]
    [(asked, headers)] = server.listings
    assert (asked.partition("?")[0], KEY in headers["authorization"]) == (path, True)


@pytest.mark.parametrize(
    ("provider", "sent", "models"),
    [("gemini", ["models/flash"], ["flash"]), ("ollama", Raw({"data": None}), [])],
)
def test_a_servers_own_way_of_listing_is_read(provider, sent, models):
    with Loopback(str) as server:
        server.models = sent
        assert models_at(server, provider) == models


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (Raw({"error": {"message": f"Bad key {KEY}"}}, 401), "refused the key"),
        (Raw("No such page.", 404), "gave no list"),
        (Raw("<h1>Welcome</h1>"), "other than a list"),
    ],
)
def test_a_failure_names_its_cause_and_not_the_key(sent, cause):
    with Loopback(str) as server:
        server.models = sent
        with pytest.raises(ProviderError, match=cause) as caught:
            models_at(server)
    assert KEY not in str(caught.value)


def test_a_redirect_does_not_take_the_key_to_another_address():
    with Loopback(str) as server, Loopback(str) as other:
        server.models = Raw("", 307, {"Location": f"{other.url}/v1/models"})
        models_at(server, "anthropic")
    assert (KEY in str(server.listings), KEY in str(other.listings)) == (True, False)
