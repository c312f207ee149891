"""Sorts an HTTP provider's faults into those worth a retry and those that need a person."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from agents.providers.base import Fault, ModelSettings, ProviderError, Reply, TransientError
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
    "specified api usage limits",
)
_MISSING_MODEL = ("model_not_found", "model_decommissioned")
_BAD_KEY = ("invalid_api_key", "api_key_invalid", "valid api key")
# Azure's and Anthropic's content filters answer 400, for one request only.
_FILTERED = ("content_filter", "content management policy", "content filtering policy")


class Filtered(ProviderError):
    """A content filter blocked this request. A run saves that as a refusal, and goes on."""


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
        said = f"{self.host} answered {status}: {self._quote(_error_message(body))}"
        clues = body.lower()
        if status == 402 or (status < 500 and any(clue in clues for clue in _SPENT_CREDIT)):
            return ProviderError(
                "The account's credit or spending limit is used up. "
                f"Add credit or raise the limit with the provider. {said}",
                fault="credit",
            )
        if status == 400 and any(clue in clues for clue in _FILTERED):
            return Filtered(f"A content filter blocked the request. {said}", fault="request")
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
            f"{self.host} did not answer within {self.settings.timeout_seconds:g} seconds. "
            "If the model is slow, raise the profile's timeout.",
            fault="time-out",
            maybe_charged=True,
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
            f"It sent: {self._quote(_error_message(body))}",
            fault="server",
            maybe_charged=True,
        )

    def without_key(self, reply: Reply) -> Reply:
        """For a gateway that echoes its request. A short key is a stand-in, and may be a word."""
        if len(self.key) < _SHORTEST_REAL_KEY:
            return reply
        text, model = (part.replace(self.key, "[key]") for part in (reply.text, reply.model))
        return replace(reply, text=text, model=model)

    def _advice(self, status: int, clues: str) -> tuple[Fault, str]:
        model, variable = self.settings.model_id, self.settings.key_env
        if status == 404 or any(clue in clues for clue in _MISSING_MODEL):
            return "model", (
                f"The model {model} was not found, and may have been retired. "
                "Check the profile's model id and base URL."
            )
        if status in {401, 403} or any(clue in clues for clue in _BAD_KEY):
            if not variable:
                return "key", (
                    "The server wants a key. Put it in an environment variable, "
                    "and name that variable in the profile."
                )
            return "key", (
                f"The key in {variable} was refused. Check that it is current and may use "
                f"{model}. After changing it, restart cnstudy and its workers."
            )
        return "request", (
            f"The request was rejected. Check that {model} supports JSON schema output, "
            "the profile's settings and a prompt of this length."
        )

    def _quote(self, text: str) -> str:
        # Redact before cutting, which could leave a piece of the key too short to recognise.
        words = " ".join(redact(text, self.key).split())
        printable = "".join(filter(str.isprintable, words[:_MAX_QUOTED_CHARACTERS]))
        return printable + ("..." if len(words) > _MAX_QUOTED_CHARACTERS else "") or "(nothing)"


def _error_message(body: str) -> str:
    try:
        content = json.loads(body)
        # Gemini wraps it in a list.
        return str((content[0] if isinstance(content, list) else content)["error"]["message"])
    except (ValueError, LookupError, TypeError):
        return body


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
