"""Open models hosted by Groq, through Groq's SDK."""

import json

import groq

from agents.providers.base import Finish, ModelSettings, Reply, Request
from agents.providers.http.chat_completions import ambient_headers, read_completion, request_body
from agents.providers.http.faults import Faults
from agents.providers.http.keys import key_of

DEFAULT_BASE_URL = "https://api.groq.com"


class GroqProvider:
    def __init__(self, settings: ModelSettings) -> None:
        key = key_of(settings)
        # Always explicit, or GROQ_BASE_URL would send calls where the profile does not say.
        # The SDK adds /openai/v1 itself.
        base_url = (settings.base_url or DEFAULT_BASE_URL).rstrip("/").removesuffix("/openai/v1")
        self._settings = settings
        self._faults = Faults(settings, base_url, key)
        self._headers: dict[str, str | groq.Omit] = {
            **dict.fromkeys(ambient_headers("GROQ_CUSTOM_HEADERS"), groq.omit),
            "Authorization": f"Bearer {key}",
        }
        self._client = groq.Groq(
            api_key=key,
            base_url=base_url,
            timeout=settings.timeout_seconds,
            max_retries=0,
        )

    def complete(self, request: Request) -> Reply:
        settings = self._settings
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=settings.model_id,
                max_completion_tokens=settings.max_tokens,
                seed=request.seed,
                temperature=groq.omit if settings.temperature is None else settings.temperature,
                extra_headers=self._headers,
                **request_body(request),
            )
        except groq.APIStatusError as error:
            body = error.response.text
            if reply := _failed_generation(body, settings.model_id):
                return self._faults.without_key(reply)
            raise self._faults.from_status(
                error.status_code, body, error.response.headers
            ) from None
        except groq.APITimeoutError:
            raise self._faults.timed_out() from None
        except groq.APIConnectionError as error:
            raise self._faults.unreachable(error) from None
        return read_completion(response.http_response.text, self._faults)


def _failed_generation(body: str, model: str) -> Reply | None:
    """Groq answers 400 where the model wrote bad JSON. That is an invalid reply, not a fault."""
    try:
        error = json.loads(body)["error"]
        if error["code"] != "json_validate_failed":
            return None
        text = str(error.get("failed_generation") or "")
    except (ValueError, LookupError, TypeError):
        return None
    finish: Finish = "truncated" if "max completion tokens" in text else "complete"
    return Reply(text, finish, model)
