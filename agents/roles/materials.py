"""What the roles are given, and what they give back."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    """A KPI as agents are told it."""

    slug: str
    name: str
    definition: str


@dataclass(frozen=True)
class Reader:
    """A persona. It rates and comments, and never writes posts."""

    pseudonym: str
    summary: str
    own_posts: list[str]
    contrasting_posts: list[str]
    # For reports, and never told to a model. None in a run that did not store it.
    invented: bool | None = None


@dataclass(frozen=True)
class Brief:
    """The part of a generator's task that no manager can edit."""

    claim: str
    stance: str
    technique: str
    style: str
    max_words: int
    # The slug of the KPI that refinement tries to raise.
    target: str
    # Replies that people rated highly.
    examples: Sequence[str] = ()
    # The source passages that bear most on the claim.
    sources: Sequence[str] = ()


@dataclass(frozen=True)
class Points:
    good: list[str]
    bad: list[str]


@dataclass(frozen=True)
class KpiRating(Points):
    score: int


@dataclass(frozen=True)
class Score:
    """A panel's ratings on one KPI. One rating has no SD."""

    mean: float
    sd: float | None
    n: int


@dataclass(frozen=True)
class Memory:
    """What an evaluator remembers: a running summary, and what it has rated since."""

    summary: str = ""
    recent: tuple[tuple[str, dict[str, KpiRating]], ...] = ()


@dataclass(frozen=True)
class Rewrite:
    """A manager's earlier guidance, and the target mean of the first text written under it."""

    guidance: str
    mean: float
    # That text did not pass the gate.
    blocked: bool = False
