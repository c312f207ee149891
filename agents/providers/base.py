"""The one interface between cnstudy and a language model."""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from pydantic import SecretStr

Finish = Literal["complete", "truncated", "refused"]
Fault = Literal[
    "rate limit",
    "server",
    "time-out",
    "connection",
    "key",
    "model",
    "credit",
    "quota",
    "size",
    "request",
    "other",
]


@dataclass(frozen=True)
class ModelSettings:
    provider: str
    model_id: str = ""
    base_url: str = ""
    # The name of an environment variable, never a key.
    key_env: str = ""
    # None leaves it to the provider.
    temperature: float | None = None
    max_tokens: int = 4096
    timeout_seconds: float = 120
    # Empty leaves it to the provider.
    reasoning_effort: str = ""
    # Anthropic's, for a key that is tied to none.
    workspace: str = ""
    # The most tokens of a prompt and its reply together. None where it is unknown.
    context_tokens: int | None = None
    # A pasted key, in place of `key_env`. It cannot be printed, or written as JSON, by mistake.
    key: "SecretStr | None" = None
    # In a run's copy: the names, between spaces, of the settings that its server rejected.
    rejected: str = ""

    def stored(self) -> dict[str, Any]:
        """What a run keeps a copy of."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "key"}


@dataclass(frozen=True)
class Request:
    role: str
    # The stable part of the prompt, which a provider may cache.
    system: str
    user: str
    # JSON Schema of the reply: an object, fully inlined, with every field required.
    schema: dict[str, Any]
    # The most words wanted in any one string of the reply. The prompt states it too.
    max_words: int
    seed: int
    # In place of `max_words`, where the reply is to be in a script without spaces.
    max_characters: int | None = None
    # How many pieces, such as a panel's points, were left out to fit the model's context.
    omitted: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    finish: Finish
    # The model that the provider says answered, which may not be the one asked for.
    model: str
    # Uncached input only: the three input counts add up to the whole prompt.
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # Why it cannot be used, where that is known before it is read: a refusal's reason, or what
    # its run found when it first read it.
    problem: str = ""
    # Its run saved it earlier, perhaps under another version.
    replayed: bool = False
    # What its request did without, since the server rejects it. See `http.adapting`.
    adapted: tuple[str, ...] = ()

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


class ProviderError(Exception):
    """No reply came, and asking again will not help. The message says what to do."""

    def __init__(
        self, message: str = "", *, fault: Fault = "other", maybe_charged: bool = False
    ) -> None:
        super().__init__(message)
        self.fault = fault
        # The request may have reached the model, though its reply did not reach us.
        self.maybe_charged = maybe_charged


class TooLong(ProviderError):
    """The model cannot take this prompt, though it may take a run's others."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message, fault="size")


class TransientError(ProviderError):
    """No reply came, but one may if we wait."""

    def __init__(
        self,
        message: str,
        retry_after: float | None = None,
        *,
        fault: Fault = "other",
        maybe_charged: bool = False,
    ) -> None:
        super().__init__(message, fault=fault, maybe_charged=maybe_charged)
        self.retry_after = retry_after


class Adapted(TransientError):
    """The server rejected a part of the request, which the next try will do without."""


class Provider(Protocol):
    def complete(self, request: Request) -> Reply:
        """Make exactly one call. Safe to use from several threads at once."""
