"""What the threads that call models hand to their run's clerk, and wait on."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from agents.providers.base import Reply


@dataclass(eq=False)
class Boarding:
    """Asks leave to send a request. It gets a flight's id, or the reply that is saved already."""

    key: str
    # Shared by the calls that one step makes together, such as a panel's ratings of a text.
    batch: str
    profile_id: int
    # The most that it can cost. None where the prices are unknown.
    reserve: float | None
    prompt_tokens: int
    result: Future[int | Reply] = field(default_factory=Future)
    # Whether it is known to have no reply, and none on its way to an earlier holder of the run.
    is_new: bool = False


@dataclass(eq=False)
class Landing:
    """A reply to save. It gets back the one that stands: of two, the first saved."""

    flight_id: int
    key: str
    fields: dict[str, Any]
    result: Future[Reply] = field(default_factory=Future)


@dataclass(eq=False)
class Mishap:
    """A request that ended with no reply."""

    flight_id: int
    profile_id: int
    fault: str
    maybe_charged: bool
    # How long the provider asked to be left alone.
    hold_seconds: float
    result: Future[None] = field(default_factory=Future)


@dataclass(eq=False)
class Rejection:
    key: str
    problem: str
    result: Future[None] = field(default_factory=Future)


@dataclass(eq=False)
class Amendment:
    """Notes in the run's copy of a model that its server rejects some of the settings."""

    role: str
    profile_id: int
    model_id: str
    rejected: set[str]
    result: Future[None] = field(default_factory=Future)


Record = Landing | Mishap | Rejection | Amendment
Ticket = Boarding | Record
