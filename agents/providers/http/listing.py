"""Asking a server which models it has."""

from typing import Any

from pydantic import BaseModel, ValidationError

from agents.providers.base import ModelSettings, ProviderError
from agents.providers.http.keys import key_of, redact
from agents.providers.registry import PROVIDERS, with_defaults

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
        listing = _Listing.model_validate_json(_fetch(settings, key))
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


def _fetch(settings: ModelSettings, key: str) -> str:
    sdk, client, options = _client(settings, key)
    try:
        with client:
            return str(client.models.with_raw_response.list(**options).http_response.text)
    except sdk.APIStatusError as error:
        cause = (
            "The server refused the key, or wants one."
            if error.status_code in {401, 403}
            else "The server gave no list. Check the base URL and the key."
        )
        raise ProviderError(f"{cause} It answered {error.status_code}. {TYPE_IT}") from None
    except sdk.APIConnectionError:
        raise ProviderError(
            "The server did not answer. Check the base URL, the network and that it is running."
        ) from None


def _client(settings: ModelSettings, key: str) -> tuple[Any, Any, dict[str, Any]]:
    import anthropic
    import groq
    import openai

    from agents.providers.http.chat_completions import ambient_headers

    sdk: Any
    base_url, options, own = settings.base_url, {}, {"Authorization": f"Bearer {key}"}
    if settings.provider == "anthropic":
        sdk, make, options = anthropic, anthropic.Anthropic, {"limit": 1000}
        own = {"X-Api-Key": key, "anthropic-workspace-id": settings.workspace}
    elif settings.provider == "groq":
        sdk, make, base_url = groq, groq.Groq, base_url.rstrip("/").removesuffix("/openai/v1")
    else:
        sdk, make = openai, openai.OpenAI
        own = {
            "Authorization": key and f"Bearer {key}",
            "OpenAI-Organization": "",
            "OpenAI-Project": "",
        }
    headers = dict.fromkeys(ambient_headers(f"{sdk.__name__.upper()}_CUSTOM_HEADERS"), sdk.omit)
    headers |= {name: value or sdk.omit for name, value in own.items()}
    client = make(
        api_key=key or "unused",
        base_url=base_url,
        timeout=MOST_SECONDS,
        max_retries=0,
        http_client=sdk.DefaultHttpxClient(follow_redirects=False),
    )
    return sdk, client, options | {"extra_headers": headers}
