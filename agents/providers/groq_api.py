"""Open models hosted by Groq, through Groq's SDK."""

import json
from dataclasses import replace
from typing import Any

import groq

from agents.providers.base import Finish, ModelSettings, Reply, Request
from agents.providers.http.adapting import Terms
from agents.providers.http.chat_completions import ambient_headers, read_completion, request_body
from agents.providers.http.provider import ServerProvider


class GroqProvider(ServerProvider):
    _sdk = groq
    _optional = ("seed", "temperature", "reasoning_effort", "ranges")

    def __init__(self, settings: ModelSettings) -> None:
        # The SDK adds /openai/v1 itself.
        base_url = settings.base_url.rstrip("/").removesuffix("/openai/v1")
        super().__init__(replace(settings, base_url=base_url))
        self._headers: dict[str, str | groq.Omit] = {
            **dict.fromkeys(ambient_headers("GROQ_CUSTOM_HEADERS"), groq.omit),
            "Authorization": f"Bearer {self._key}",
        }
        self._client = groq.Groq(api_key=self._key, **self._client_options())

    def _send(self, request: Request, terms: Terms) -> Any:
        return self._client.chat.completions.with_raw_response.create(
            model=self._settings.model_id,
            max_completion_tokens=terms.max_tokens,
            extra_headers=self._headers,
            **request_body(request, terms),
        )

    def _read(self, body: str) -> Reply:
        return read_completion(body, self._faults)

    def _reply_in_error(self, body: str) -> Reply | None:
        """Groq answers 400 where the model wrote bad JSON. That is an invalid reply, no fault."""
        try:
            error = json.loads(body)["error"]
            if error["code"] != "json_validate_failed":
                return None
            text = str(error.get("failed_generation") or "")
        except (ValueError, LookupError, TypeError):
            return None
        finish: Finish = "truncated" if "max completion tokens" in text else "complete"
        return Reply(text, finish, self._settings.model_id)
