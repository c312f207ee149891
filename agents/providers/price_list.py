"""Suggested prices, from the data that `genai-prices` bundles. Nothing here uses the network."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from agents.providers.base import ModelSettings
from agents.providers.registry import PROVIDERS, is_free, with_defaults

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

# In the order of a profile's prices.
_RATES = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")
# Every call could be charged these, and a profile has no place for them.
_OTHER_CHARGES = ("requests_kcount", "output_reasoning_mtok")


@dataclass(frozen=True)
class Suggestion:
    # Input, output, cache read and cache write, in US dollars for a million tokens.
    prices: tuple[float | None, ...]
    source: str


def suggest_prices(settings: ModelSettings) -> Suggestion | None:
    """By the provider, or for an OpenAI-compatible server by its address."""
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    settings, spec = with_defaults(settings), PROVIDERS[settings.provider]
    if spec.free and is_free(settings):
        return Suggestion((0, 0, None, None), f"{spec.label} on your own hardware")
    try:
        _, model = get_snapshot().find_provider_model(
            settings.model_id, None, spec.price_list or None, settings.base_url
        )
    except LookupError:
        return None
    if (prices := _prices(model)) is None:
        return None
    today = datetime.now(UTC).date()
    return Suggestion(prices, f"genai-prices {genai_prices.__version__} on {today}, as {model.id}")


def priced_models(provider: str) -> list[str]:
    from genai_prices.data_snapshot import get_snapshot

    spec = PROVIDERS.get(provider)
    if spec is None or not spec.price_list:
        return []
    models = get_snapshot().find_provider(None, spec.price_list, None).models
    return sorted(model.id for model in models if not model.deprecated and _prices(model))


def _prices(model: "ModelInfo") -> tuple[float | None, ...] | None:
    """Today's, at the dearest hour, so that a budget holds."""
    now = datetime.now(UTC)
    hours = (model.get_prices(now.replace(hour=hour)) for hour in range(24))
    dearest = max(hours, key=lambda price: _rate(price, "output_mtok") or 0)
    prices = tuple(_rate(dearest, name) for name in _RATES)
    if None in prices[:2] or any(_rate(dearest, name) for name in _OTHER_CHARGES):
        return None
    return prices


def _rate(price: "ModelPrice", name: str) -> float | None:
    rate = vars(price).get(name)
    # The dearer tiers are for prompts of 32,000 tokens or more.
    return None if rate is None else float(getattr(rate, "base", rate))
