"""Any server that speaks OpenAI's chat completions: Ollama, vLLM, llama.cpp or a hosted one."""

import re
from typing import Any

import openai

from agents.providers.base import ModelSettings, Reply, Request, TransientError
from agents.providers.http.chat_completions import ambient_headers, read_completion, request_body
from agents.providers.http.faults import Faults
from agents.providers.http.keys import key_of


class OpenAICompatibleProvider:
    def __init__(self, settings: ModelSettings) -> None:
        key = key_of(settings)
        self._settings = settings
        self._faults = Faults(settings, settings.base_url, key)
        self._headers = _profile_headers(key)
        self._client = openai.OpenAI(
            # The SDK insists on one, and would take OPENAI_API_KEY. Our headers replace it.
            api_key="unused",
            base_url=settings.base_url,
            timeout=settings.timeout_seconds,
            max_retries=0,
        )
        self._rejected_options: set[str] = set()

    def complete(self, request: Request) -> Reply:
        return read_completion(self._post(request), self._faults)

    def _post(self, request: Request) -> str:
        options = self._options(request)
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._settings.model_id,
                extra_headers=self._headers,
                **request_body(request),
                **options,
            )
        except openai.APIStatusError as error:
            body = error.response.text
            if error.status_code in {400, 422} and (rejected := _rejected(options, body)):
                self._rejected_options.update(rejected)
                raise TransientError(
                    f"{self._faults.host} does not take {' or '.join(rejected)}. "
                    "The next try allows for that.",
                    fault="request",
                ) from None
            raise self._faults.from_status(
                error.status_code, body, error.response.headers
            ) from None
        except openai.APITimeoutError:
            raise self._faults.timed_out() from None
        except openai.APIConnectionError as error:
            raise self._faults.unreachable(error) from None
        return response.http_response.text

    def _options(self, request: Request) -> dict[str, Any]:
        # The old name goes first: a server that wants the new one says so, whereas one that
        # does not know the new one may ignore it and write without limit.
        limit = "max_completion_tokens" if "max_tokens" in self._rejected_options else "max_tokens"
        options: dict[str, Any] = {limit: self._settings.max_tokens}
        if "seed" not in self._rejected_options:
            options["seed"] = request.seed % 2**31  # some servers hold it in 32 signed bits
        if self._settings.temperature is not None:
            options["temperature"] = self._settings.temperature
        return options


def _profile_headers(key: str) -> dict[str, str | openai.Omit]:
    """Send the profile's key, and nothing that the SDK finds in the environment for OpenAI."""
    ambient = map(str.lower, ambient_headers("OPENAI_CUSTOM_HEADERS"))
    headers: dict[str, str | openai.Omit] = dict.fromkeys(
        [*ambient, "openai-organization", "openai-project"], openai.omit
    )
    headers["authorization"] = f"Bearer {key}" if key else openai.omit
    return headers


def _rejected(options: dict[str, Any], error_body: str) -> list[str]:
    """The options that the server objects to and that we can do without."""
    signs = {"max_tokens": r"max_completion_tokens", "seed": r"\bseed\b"}
    return [name for name, sign in signs.items() if name in options and re.search(sign, error_body)]
