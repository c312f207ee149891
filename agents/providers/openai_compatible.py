"""Any server that speaks OpenAI's chat completions: Ollama, vLLM, llama.cpp or a hosted one."""

from collections.abc import Collection
from typing import Any

import openai

from agents.providers.base import ModelSettings, Reply, Request
from agents.providers.http.adapting import Terms
from agents.providers.http.chat_completions import ambient_headers, read_completion, request_body
from agents.providers.http.provider import ServerProvider


class OpenAICompatibleProvider(ServerProvider):
    _sdk = openai
    _optional: Collection[str] = ("max_tokens", "seed", "temperature", "reasoning_effort", "ranges")

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._headers = _profile_headers(self._key)
        # The SDK insists on a key, and would take OPENAI_API_KEY. Our headers replace it.
        self._client = openai.OpenAI(api_key="unused", **self._client_options())

    def _send(self, request: Request, terms: Terms) -> Any:
        # The old name goes first: a server that wants the new one says so, whereas one that
        # does not know the new one may ignore it and write without limit.
        limit = "max_completion_tokens" if "max_tokens" in terms.adapted else "max_tokens"
        return self._client.chat.completions.with_raw_response.create(
            model=self._settings.model_id,
            extra_headers=self._headers,
            **request_body(request, terms) | {limit: terms.max_tokens},
        )

    def _read(self, body: str) -> Reply:
        return read_completion(body, self._faults)


def _profile_headers(key: str) -> dict[str, str | openai.Omit]:
    """Send the profile's key, and nothing that the SDK finds in the environment for OpenAI."""
    ambient = map(str.lower, ambient_headers("OPENAI_CUSTOM_HEADERS"))
    headers: dict[str, str | openai.Omit] = dict.fromkeys(
        [*ambient, "openai-organization", "openai-project"], openai.omit
    )
    headers["authorization"] = f"Bearer {key}" if key else openai.omit
    return headers
