"""OpenAI's chat completion format, which Groq, Gemini and many servers speak too."""

import os
from typing import Any

from pydantic import BaseModel, ValidationError

from agents.providers.base import Finish, Reply, Request
from agents.providers.http.faults import Faults


# The SDKs do not validate responses, and servers leave out almost any part of one.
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


def request_body(request: Request) -> dict[str, Any]:
    """The stable part comes first, which is what these servers' caches go by."""
    messages = [{"role": "user", "content": request.user}]
    if request.system.strip():
        messages.insert(0, {"role": "system", "content": request.system})
    schema = {"name": "reply", "strict": True, "schema": request.schema}
    return {"messages": messages, "response_format": {"type": "json_schema", "json_schema": schema}}


def ambient_headers(variable: str) -> list[str]:
    """The names of the headers that an SDK would add from the environment."""
    lines = os.environ.get(variable, "").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def read_completion(body: str, faults: Faults) -> Reply:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise faults.not_a_reply(body) from None
    # Gateways that have already sent 200 put the real status in the body.
    status = completion.error.get("code") if isinstance(completion.error, dict) else None
    if isinstance(status, int) and 400 <= status < 600:
        raise faults.from_status(status, body, {})
    if not completion.choices or completion.choices[0].finish_reason == "error":
        raise faults.empty(body)
    reply = _reply(completion.choices[0], completion.model or "", completion.usage or _Usage())
    return faults.without_key(reply)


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
