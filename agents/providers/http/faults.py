"""Sorts an HTTP provider's faults into those worth a retry and those that need a person."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal
from urllib.parse import urlsplit

from agents.providers.base import (
    Fault,
    ModelSettings,
    ProviderError,
    Reply,
    Request,
    TooLong,
    TransientError,
)
from agents.providers.http.complaints import error_message, is_too_large, limit_in
from agents.providers.http.deadline import MOST_BYTES
from agents.providers.http.keys import redact

_MAX_QUOTED_CHARACTERS = 300
_SHORTEST_REAL_KEY = 16
# Providers report these under 400, 402, 403 or 429, so the status alone does not tell.
_SPENT_CREDIT = (
    "insufficient_quota",
    "spend_limit_reached",
    "billing_error",
    "credit balance",
    "blocked_api_access",
    "credits are depleted",
    "api usage limits",
    "spending limit",
    "spending cap",
    "key limit exceeded",
)
_DAILY = re.compile(r"per[ _-]?day|daily (quota|limit)")
_TOO_MUCH_TO_WRITE = re.compile(
    r"max_(completion_)?tokens(` must be less than|: \d+ (>|\\u003e) | is too large(?!.*context))"
)
_MISSING_MODEL = ("model_not_found", "model_decommissioned")
_BAD_KEY = ("invalid_api_key", "api_key_invalid", "valid api key")

Billed = Literal["nothing", "the prompt", "everything"]
# Filters answer 400 or 403, for one request only. The signs of each, and the most that it bills.
_FILTERS: dict[str, Billed] = {
    "content filtering policy": "everything",  # Anthropic's blocks a reply that was written
    "content management policy": "the prompt",  # Azure
    "content_filter": "the prompt",
    "invalid_prompt": "nothing",  # OpenAI
    "flagged as potentially violating": "nothing",
    "requires moderation": "nothing",  # OpenRouter
    "input was flagged": "nothing",
    "flagged_input": "nothing",
    "content_policy_violation": "everything",
}
_LARGER_CONTEXT = (
    "Give the server a larger context (for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it), and "
    "enter its size as the profile's context tokens, so that cnstudy shortens what it can to fit. "
    "Or use a model with a longer context."
)


# An error is pickled by its message alone, so its other arguments need defaults.
_NO_REPLY = Reply("", "truncated", "")


class Filtered(ProviderError):
    """A content filter blocked this request. A run saves that as a refusal, and goes on."""

    def __init__(self, message: str = "", billed: Billed = "everything") -> None:
        super().__init__(message, fault="request")
        self.billed = billed


class PromptCut(ProviderError):
    """The model saw only part of the prompt. Its reply is paid for, and must never be used."""

    def __init__(self, message: str = "", reply: Reply = _NO_REPLY) -> None:
        super().__init__(message, fault="size", maybe_charged=True)
        self.reply = reply


@dataclass(frozen=True)
class Faults:
    """Builds one profile's errors. Raise them `from None`: an SDK's own may quote the key."""

    settings: ModelSettings
    base_url: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    def from_status(self, status: int, body: str, headers: Mapping[str, str]) -> ProviderError:
        said = f"{self.host} answered {status}: {self._quote(error_message(body))}"
        clues = body.lower()
        if status == 403 and clues.lstrip().startswith("<"):
            return ProviderError(
                "A web page came back, perhaps from a firewall or proxy on the way. Check the base "
                f"URL, and that this network may reach it. {said}"
            )
        # Early, since a filter's answer may quote any words of the prompt.
        if status in {400, 403} and (sign := next(filter(clues.__contains__, _FILTERS), None)):
            return Filtered(f"A content filter blocked the request. {said}", _FILTERS[sign])
        if status == 402 or (status < 500 and any(clue in clues for clue in _SPENT_CREDIT)):
            return ProviderError(
                "The account's credit or spending limit is used up. "
                f"Add credit or raise the limit with the provider. {said}",
                fault="credit",
            )
        if status in {400, 422} and _TOO_MUCH_TO_WRITE.search(clues):
            advice = f"The profile's max tokens is more than {self.settings.model_id} can write."
            return ProviderError(f"{advice} Lower it. {said}", fault="size")
        if is_too_large(status, clues):
            # Reports quote this, and a server that names its limit may name the account too.
            limit = limit_in(body)
            told = f"The limit is {limit:,} tokens." if limit else said
            return TooLong(f"{self._size_advice(clues)} {told}")
        if status == 429 and _DAILY.search(clues):
            return ProviderError(
                f"The account's daily quota for {self.settings.model_id} is used up, and waiting "
                "a few minutes will not restore it. Wait until it resets, usually the next day, "
                f"or move to a higher plan with the provider, or use another model. {said}",
                fault="quota",
            )
        # 498 is Groq's "no spare capacity".
        if status in {408, 429, 498} or status >= 500:
            advice = (
                "The rate limit was reached. If this goes on, lower the profile's limits."
                if status == 429
                else "The server is busy or failing. Try again later."
            )
            wait = _retry_after(headers)
            return TransientError(
                f"{advice} {said}",
                _retry_delay(body) if wait is None else wait,
                fault="rate limit" if status == 429 else "server",
                # A gateway gave up on a model that may have been at work.
                maybe_charged=status in {504, 524},
            )
        fault, advice = self._advice(status, clues)
        return ProviderError(f"{advice} {said}", fault=fault)

    def timed_out(self) -> TransientError:
        return TransientError(
            f"{self.host} gave no whole answer within {self.settings.timeout_seconds:g} seconds. "
            "If the model is slow, raise the profile's timeout.",
            fault="time-out",
            maybe_charged=True,
        )

    def endless(self) -> ProviderError:
        return ProviderError(
            f"{self.host} sent more than {MOST_BYTES // 10**6} MB, which is no model's reply. "
            "Check that the base URL is the address of the API.",
            maybe_charged=True,
        )

    def cut(self, request: Request, reply: Reply) -> PromptCut:
        characters = len(request.system) + len(request.user)
        return PromptCut(
            f"The server has cut the {request.role}'s prompt: it counted only "
            f"{reply.prompt_tokens:,} tokens in {characters:,} characters. The reply was not used. "
            f"{_LARGER_CONTEXT}",
            reply,
        )

    def unreachable(self, error: Exception) -> TransientError:
        return TransientError(
            f"The connection to {self.host} failed. Check the base URL, the network and that "
            f"the server is running. Cause: {self._quote(str(error.__cause__ or error))}",
            fault="connection",
            # By name, as the SDKs use different HTTP libraries.
            maybe_charged=type(error.__cause__).__name__ != "ConnectError",
        )

    def not_a_reply(self, body: str) -> ProviderError:
        return ProviderError(
            f"{self.host} answered with something other than a model's reply. Check that the "
            f"base URL is the address of the API, not of a web page. It sent: {self._quote(body)}",
            maybe_charged=True,
        )

    def empty(self, body: str) -> TransientError:
        return TransientError(
            f"{self.host} answered without a reply. Try again later. "
            f"It sent: {self._quote(error_message(body))}",
            fault="server",
            maybe_charged=True,
        )

    def without_key(self, reply: Reply) -> Reply:
        """For a gateway that echoes its request. A short key is a stand-in, and may be a word."""
        if len(self.key) < _SHORTEST_REAL_KEY:
            return reply
        parts = (reply.text, reply.model, reply.problem)
        text, model, problem = (part.replace(self.key, "[key]") for part in parts)
        return replace(reply, text=text, model=model, problem=problem)

    def _size_advice(self, clues: str) -> str:
        model = self.settings.model_id
        if "per min" in clues or "(tpm)" in clues:
            return (
                f"This one request is more than the account may send to {model} in a minute, so "
                "waiting will not help. Move to a higher plan with the provider, or use another "
                "model. Or enter the limit as the profile's context tokens, so that cnstudy "
                "shortens what it can to fit."
            )
        return f"The server cannot take a prompt of this length for {model}. {_LARGER_CONTEXT}"

    def _advice(self, status: int, clues: str) -> tuple[Fault, str]:
        model = self.settings.model_id
        if "anthropic-workspace-id" in clues or (self.settings.workspace and "workspace" in clues):
            return "key", (
                "The key needs the id of a workspace that it may use. Copy the id from Anthropic's "
                "console, under Workspaces, and enter it as the profile's workspace."
            )
        if status == 404 or any(clue in clues for clue in _MISSING_MODEL):
            return "model", (
                f"The model {model} was not found, and may have been retired. "
                "Check the profile's model id and base URL."
            )
        if status in {401, 403} or any(clue in clues for clue in _BAD_KEY):
            return "key", self._key_advice()
        return "request", (
            f"The request was rejected. Check that {model} supports JSON schema output, "
            "the profile's settings and a prompt of this length."
        )

    def _key_advice(self) -> str:
        variable = self.settings.key_env
        check = f"Check that it is current and may use {self.settings.model_id}."
        paste = "A superuser can paste another under Models."
        if self.settings.key:
            return f"The pasted key was refused. {check} {paste}"
        if variable:
            return (
                f"The key in {variable} was refused. {check} {paste} "
                "Or change the variable, then restart cnstudy and its workers."
            )
        return (
            "The server wants a key. A superuser can paste one under Models, or name the "
            "environment variable that holds it."
        )

    def _quote(self, text: str) -> str:
        # Redact before cutting, which could leave a piece of the key too short to recognise.
        words = " ".join(redact(text, self.key).split())
        printable = "".join(filter(str.isprintable, words[:_MAX_QUOTED_CHARACTERS]))
        return printable + ("..." if len(words) > _MAX_QUOTED_CHARACTERS else "") or "(nothing)"


def _retry_delay(body: str) -> float | None:
    """Gemini gives the wait in the body."""
    found = re.search(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"', body)
    return float(found[1]) if found else None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) / per_second
        except ValueError:
            continue
        if 0 <= seconds < math.inf:
            return seconds
    try:
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
