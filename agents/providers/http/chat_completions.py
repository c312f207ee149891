"""OpenAI's chat completion format, which Groq, Gemini and many servers speak too."""

import json
import os
from typing import Any

from pydantic import BaseModel, ValidationError

from agents.providers.base import Finish, Reply, Request
from agents.providers.http.adapting import Terms
from agents.providers.http.faults import Faults


# The SDKs do not validate responses, and servers leave out almost any part of one.
class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    reasoning: Any = None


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


class _Timings(BaseModel):
    """llama.cpp's, some of whose versions count cached tokens only here."""

    cache_n: int | None = None


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    timings: _Timings | None = None


def request_body(request: Request, terms: Terms) -> dict[str, Any]:
    """The stable part comes first, which is what these servers' caches go by."""
    messages = [{"role": "user", "content": request.user}]
    if request.system.strip():
        messages.insert(0, {"role": "system", "content": request.system})
    schema = {"name": "reply", "strict": True, "schema": terms.schema}
    response_format = {"type": "json_schema", "json_schema": schema}
    return {"messages": messages, "response_format": response_format, **terms.options}


def ambient_headers(variable: str) -> list[str]:
    """The names of the headers that an SDK would add from the environment."""
    lines = os.environ.get(variable, "").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def read_completion(body: str, faults: Faults) -> Reply:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise faults.not_a_reply(body) from None
    # A filter may leave no choice at all. That is paid for, and waiting will not mend it.
    was_read = completion.usage and completion.usage.prompt_tokens
    choices = completion.choices or ([_Choice()] if was_read else [])
    if not choices or choices[0].finish_reason == "error":
        raise faults.empty(body)
    return _reply(choices[0], completion)


def _reply(choice: _Choice, completion: _Completion) -> Reply:
    message, usage = choice.message or _Message(), completion.usage or _Usage()
    finish: Finish = "complete"
    if message.refusal or (choice.finish_reason or "").startswith("content_filter"):
        finish = "refused"
    elif choice.finish_reason in {"length", "model_length", "abort"}:
        finish = "truncated"
    cache = usage.prompt_tokens_details or _CacheUsage()
    timed = completion.timings.cache_n if completion.timings else None
    read, written = max(cache.cached_tokens or 0, timed or 0), cache.cache_write_tokens or 0
    prompt = usage.prompt_tokens or 0
    if prompt < read + written:  # this server's count leaves the cached tokens out
        prompt += read + written
    # Some servers count thinking, which is paid for as output, in the total alone.
    beyond_prompt = (usage.total_tokens or 0) - prompt if prompt else 0
    return Reply(
        text=message.refusal or _text(message),
        finish=finish,
        model=completion.model or "",
        input_tokens=prompt - read - written,
        output_tokens=max(usage.completion_tokens or 0, beyond_prompt),
        cache_read_tokens=read,
        cache_write_tokens=written,
    )


def _text(message: _Message) -> str:
    content = message.content or ""
    if isinstance(content, list):
        content = "".join(part.text for part in content if part.type == "text")
    reasoning = message.reasoning_content or message.reasoning
    if content.strip() or not isinstance(reasoning, str):
        return content
    # Some servers hold the thinking to the schema, and so file the answer there. JSON amid
    # other thoughts may be a draft, so it is kept as thinking, which is never read.
    try:
        json.loads(reasoning.strip().removeprefix("```json").strip("`"))
    except (ValueError, RecursionError):
        return f"<think>{reasoning}</think>"
    return reasoning
