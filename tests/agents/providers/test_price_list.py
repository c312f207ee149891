import pytest
from genai_prices import Usage, calc_price

from agents.providers.base import ModelSettings, Reply
from agents.providers.price_list import priced_models, suggest_prices
from agents.providers.prices import Prices
from agents.providers.registry import PROVIDERS

LISTED = [name for name, spec in PROVIDERS.items() if spec.price_list]


@pytest.mark.parametrize("provider", LISTED)
def test_a_default_models_call_costs_what_the_library_reckons(provider):
    spec, rates = PROVIDERS[provider], suggest_prices(ModelSettings(provider)).prices
    prices = Prices(*(rates[0] if rate is None else rate for rate in rates))
    reply = Reply("", "complete", "", 1000, 300, cache_read_tokens=5000, cache_write_tokens=700)
    usage = Usage(
        input_tokens=6700, output_tokens=300, cache_read_tokens=5000, cache_write_tokens=700
    )
    expected = calc_price(usage, spec.default_model_id, provider_id=spec.price_list).total_price
    assert prices.of(reply) == pytest.approx(float(expected))
    assert spec.default_model_id in priced_models(provider)


def test_a_compatible_server_is_priced_by_its_address_and_never_by_the_models_name():
    def at(address):
        return suggest_prices(ModelSettings("openai-compatible", "gpt-5-mini", address))

    assert at("https://api.openai.com/v1") == suggest_prices(ModelSettings("openai", "gpt-5-mini"))
    assert at("http://127.0.0.1:8080/v1") is at("") is None


def test_ollama_is_free_except_for_the_models_that_it_hosts():
    assert suggest_prices(ModelSettings("ollama", "llama3.1:8b")).prices[:2] == (0, 0)
    assert suggest_prices(ModelSettings("ollama", "gpt-oss:120b-cloud")) is None
