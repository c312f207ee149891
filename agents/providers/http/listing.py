"""Asking a server which models it has."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

from pydantic import BaseModel, ValidationError

from agents.providers.base import ModelSettings, ProviderError
from agents.providers.http.keys import key_of, redact
from agents.providers.registry import PROVIDERS, build_provider, with_defaults

if TYPE_CHECKING:
    from agents.providers.http.provider import ServerProvider

# Someone is waiting for the answer.
MOST_SECONDS = 15
MOST_MODELS, LONGEST_ID = 5000, 300
TYPE_IT = "You can still type the model's id."


class _Model(BaseModel):
    id: str


class _Listing(BaseModel):
    # Null from an Ollama that has no model yet.
    data: list[_Model] | None


def list_models(settings: ModelSettings) -> list[str]:
    """Their ids, in order. It costs nothing. Raises ProviderError where there is no list."""
    settings = with_defaults(settings)
    if PROVIDERS[settings.provider].base_url == "unused":
        raise ProviderError(f"This provider has no list of models. {TYPE_IT}")
    key = key_of(settings)
    try:
        listing = _Listing.model_validate_json(_fetch(settings))
    except ValidationError:
        raise ProviderError(
            "The server answered with something other than a list of models. Check that the base "
            f"URL is the address of the API, which often ends in /v1. {TYPE_IT}"
        ) from None
    # Gemini lists its models under a prefix that its calls do without.
    prefix = "models/" if settings.provider == "gemini" else ""
    ids = {model.id.removeprefix(prefix) for model in listing.data or []}
    usable = (each for each in ids if 0 < len(each) <= LONGEST_ID and each.isprintable())
    return sorted(each for each in usable if not _shows(each, key))[:MOST_MODELS]


def _shows(text: str, key: str) -> bool:
    """A short key is a stand-in, such as "ollama", and may be part of a name."""
    return len(key) >= 16 and redact(text, key) != text


def _fetch(settings: ModelSettings) -> str:
    server = build_provider(replace(settings, model_id="any", timeout_seconds=MOST_SECONDS))
    status, body = cast("ServerProvider", server).ask_for_models()
    if status < 300:
        return body
    cause = (
        "The server refused the key, or wants one."
        if status in {401, 403}
        else "The server gave no list. Check the base URL and the key."
    )
    raise ProviderError(f"{cause} It answered {status}. {TYPE_IT}")
