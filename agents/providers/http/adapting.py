"""Learning from a server's errors what it does not take, so that later requests do without it."""

import math
import re
import threading
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from agents.providers.base import ModelSettings, Request
from agents.providers.http.complaints import is_too_large, limit_in

# A reply's limit is lowered no further than this, which a rating needs.
FEWEST_REPLY_TOKENS = 512
# The profile's own choices among the adaptations, which a run's methods must not then claim.
SETTINGS = ("temperature", "reasoning_effort")
ADAPTATIONS = {
    "max_tokens": "The server wants max_completion_tokens in place of max_tokens, and gets that.",
    "seed": "The server takes no seed, so none is sent.",
    "temperature": "The model rejects this temperature, so it runs at its default.",
    "reasoning_effort": "The model rejects this reasoning effort, so it runs at its default.",
    "ranges": "The server takes no ranges in a JSON schema, so the model is told them in words, "
    "and cnstudy checks them.",
    "room": "The prompt and max tokens together are over the server's limit, so such a call asks "
    "for a shorter reply.",
}
_SIGNS = {
    "ranges": r"^(?=.*(schema|response_format|keyword)).*\b(minimum|maximum|m(in|ax)_?items)\b",
    "max_tokens": r"max_completion_tokens",
    "seed": r"\bseed\b",
    "temperature": r"\btemperature\b",
    "reasoning_effort": r"effort|\bthink(ing)?\b|\breasoning\b",
}
_RANGES = {
    "minimum": "At least {}.",
    "maximum": "At most {}.",
    "minItems": "No fewer items than {}.",
    "maxItems": "No more items than {}.",
}
_NUMBER = r"(\d{1,9})\b"
_REQUESTED = re.compile(rf"Requested {_NUMBER}|requested (?:about )?{_NUMBER} tokens")
_PROMPT = re.compile(
    rf"(?:request has |request \(|resulted in |too long: ){_NUMBER} (?:input )?tokens"
)
_MARGIN, _BLIND_MARGIN, _USUAL_TOKENS_A_BYTE = 1.1, 1.3, 0.25


@dataclass(frozen=True)
class Terms:
    """How one request is put."""

    schema: dict[str, Any]
    max_tokens: int
    # By name, those of "seed", "temperature" and "reasoning_effort" to send.
    options: dict[str, Any]
    # Keys of ADAPTATIONS.
    adapted: tuple[str, ...]


class Adapter:
    """One server's and model's. `optional` names the adaptations that its protocol allows."""

    def __init__(self, settings: ModelSettings, optional: Collection[str]) -> None:
        self._settings, self._optional = settings, optional
        self._rejected = frozenset(settings.rejected.split())
        # An error may name an option that is not its cause. So an adaptation is one request's
        # alone, until that request is answered.
        self._on_trial: dict[tuple[str, str, int], frozenset[str]] = {}
        # By role: the limit on a prompt and max tokens together, and a prompt's tokens a byte.
        self._room: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    def terms(self, request: Request) -> Terms:
        settings = self._settings
        rejected = self._rejected.union(self._on_trial.get(_identity(request), ()))
        wanted = {
            "seed": request.seed % 2**31,  # some servers hold it in 32 signed bits
            "temperature": settings.temperature,
            "reasoning_effort": settings.reasoning_effort or None,
        }
        options = {
            name: value
            for name, value in wanted.items()
            if value is not None and name in self._optional and name not in rejected
        }
        max_tokens = self._max_tokens(request)
        adapted = rejected | ({"room"} if max_tokens < settings.max_tokens else set())
        return Terms(
            _ranges_in_words(request.schema) if "ranges" in rejected else request.schema,
            max_tokens,
            options,
            tuple(name for name in ADAPTATIONS if name in adapted),
        )

    def learn(self, request: Request, sent: Terms, status: int, message: str) -> str | None:
        """The adaptation that answers this error, if one does."""
        if is_too_large(status, message):
            if self._make_room(request, sent, message):
                return "room"
            self.forget_room(request)
        elif status in {400, 422}:
            in_use = {*sent.options, "ranges", "max_tokens"}.intersection(self._optional)
            for name, sign in _SIGNS.items():
                if name in in_use - set(sent.adapted) and re.search(f"(?is){sign}", message):
                    self._on_trial[_identity(request)] = frozenset({*sent.adapted, name} - {"room"})
                    return name
        return None

    def end_trial(self, request: Request, answered: bool) -> None:
        tried = self._on_trial.pop(_identity(request), None)
        if tried and answered:
            with self._lock:
                self._rejected |= tried

    def forget_room(self, request: Request) -> None:
        """For when it has not helped. The server's limit may have been raised since."""
        self._room.pop(request.role, None)

    def _max_tokens(self, request: Request) -> int:
        if (room := self._room.get(request.role)) is None:
            return self._settings.max_tokens
        limit, tokens_a_byte = room
        left = limit - math.ceil(tokens_a_byte * _bytes_in(request))
        return min(self._settings.max_tokens, max(left, FEWEST_REPLY_TOKENS))

    def _make_room(self, request: Request, sent: Terms, message: str) -> bool:
        limit = limit_in(message) or self._settings.context_tokens
        if not limit:
            return False
        size = _bytes_in(request)
        if requested := _number(_REQUESTED, message):
            prompt = requested - sent.max_tokens
        else:
            prompt = _number(_PROMPT, message)
        if prompt > 0:
            tokens_a_byte = _MARGIN * prompt / size
        else:
            # All that is known is that it did not fit.
            prompt = limit - sent.max_tokens + 1
            tokens_a_byte = _BLIND_MARGIN * max(prompt / size, _USUAL_TOKENS_A_BYTE)
        if limit - prompt < FEWEST_REPLY_TOKENS:
            return False
        self._room[request.role] = limit, tokens_a_byte
        return self._max_tokens(request) < sent.max_tokens


def _number(pattern: re.Pattern[str], message: str) -> int:
    found = pattern.search(message)
    return int(next(filter(None, found.groups()))) if found else 0


def _identity(request: Request) -> tuple[str, str, int]:
    return request.system, request.user, request.seed


def _bytes_in(request: Request) -> int:
    return len(f"{request.system} {request.user}".encode())


def _ranges_in_words(schema: dict[str, Any]) -> dict[str, Any]:
    """A copy of an inlined schema, in which descriptions stand for ranges and item counts."""
    plain = {name: value for name, value in schema.items() if name not in _RANGES}
    if told := [words.format(schema[name]) for name, words in _RANGES.items() if name in schema]:
        plain["description"] = " ".join([schema.get("description", ""), *told]).strip()
    if "items" in schema:
        plain["items"] = _ranges_in_words(schema["items"])
    if "properties" in schema:
        parts = schema["properties"].items()
        plain["properties"] = {name: _ranges_in_words(part) for name, part in parts}
    return plain
