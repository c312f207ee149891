"""Any server that speaks OpenAI's chat completions: Ollama, vLLM, llama.cpp or a hosted one."""

import os
import re
from typing import Any

import openai
from openai.types.chat import ChatCompletionMessageParam
from pydantic import BaseModel, ValidationError

from agents.providers.base import Finish, ModelSettings, Reply, Request, TransientError
from agents.providers.faults import Faults
from agents.providers.keys import read_key


# The SDK does not validate responses, and servers leave out almost any part of one.
class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _CacheUsage(BaseModel):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _CacheUsage | None = None


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


class OpenAICompatibleProvider:
    def __init__(self, settings: ModelSettings) -> None:
        key = read_key(settings.key_env) if settings.key_env else ""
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
        body = self._post(request)
        try:
            completion = _Completion.model_validate_json(body)
        except ValidationError:
            raise self._faults.not_a_reply(body) from None
        # Gateways that have already sent 200 put the real status in the body.
        status = completion.error.get("code") if isinstance(completion.error, dict) else None
        if isinstance(status, int) and 400 <= status < 600:
            raise self._faults.from_status(status, body, {})
        if not completion.choices or completion.choices[0].finish_reason == "error":
            raise self._faults.empty(body)
        return _reply(completion.choices[0], completion.model or "", completion.usage or _Usage())

    def _post(self, request: Request) -> str:
        messages: list[ChatCompletionMessageParam] = [{"role": "user", "content": request.user}]
        if request.system.strip():
            messages.insert(0, {"role": "system", "content": request.system})
        options = self._options(request)
        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._settings.model_id,
                messages=messages,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": request.schema},
                },
                extra_headers=self._headers,
                **options,
            )
        except openai.APIStatusError as error:
            body = error.response.text
            if error.status_code in {400, 422} and (rejected := _rejected(options, body)):
                self._rejected_options.update(rejected)
                raise TransientError(
                    f"{self._faults.host} does not take {' or '.join(rejected)}. "
                    "The next try allows for that."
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
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    ambient = [line.partition(":")[0].strip().lower() for line in custom if ":" in line]
    headers: dict[str, str | openai.Omit] = dict.fromkeys(
        [*ambient, "openai-organization", "openai-project"], openai.omit
    )
    headers["authorization"] = f"Bearer {key}" if key else openai.omit
    return headers


def _rejected(options: dict[str, Any], error_body: str) -> list[str]:
    """The options that the server objects to and that we can do without."""
    signs = {"max_tokens": r"max_completion_tokens", "seed": r"\bseed\b"}
    return [name for name, sign in signs.items() if name in options and re.search(sign, error_body)]


def _reply(choice: _Choice, model: str, usage: _Usage) -> Reply:
    message = choice.message or _Message()
    content = message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    finish: Finish = "complete"
    if message.refusal or (choice.finish_reason or "").startswith("content_filter"):
        finish = "refused"
    elif choice.finish_reason in {"length", "model_length", "abort"}:
        finish = "truncated"
    cache = usage.prompt_tokens_details or _CacheUsage()
    read, written = cache.cached_tokens or 0, cache.cache_write_tokens or 0
    prompt = usage.prompt_tokens or 0
    # Some servers count thinking, which is paid for as output, in the total alone.
    beyond_prompt = (usage.total_tokens or 0) - prompt if prompt else 0
    return Reply(
        text=message.refusal or content,
        finish=finish,
        model=model,
        input_tokens=max(0, prompt - read - written),
        output_tokens=max(usage.completion_tokens or 0, beyond_prompt),
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
