"""What the judgments say of one claim's texts, kept in memory until the data change."""

from dataclasses import dataclass
from typing import NamedTuple

from django.core.cache import cache

from agents.library.sources import Sources
from annotation.models import Claim
from annotation.studies.version import digest

KEPT_SECONDS = 24 * 3600


class Placing(NamedTuple):
    text_id: int
    # Texts that a chain of comparisons connects. Ranks and strengths hold only within one.
    group: int
    rank: int
    strength: float
    low: float
    high: float
    wins: int
    judgments: int
    annotators: int
    study_ids: tuple[int, ...]


@dataclass(frozen=True)
class Ranking:
    kpi_id: int
    question: str
    study_ids: tuple[int, ...]
    judgments: int
    annotators: int
    # Of every judged text, approved or not: by group, and best first.
    placings: tuple[Placing, ...]


@dataclass(frozen=True)
class Evidence:
    rankings: tuple[Ranking, ...]
    # How many judgments do not count, by reason.
    left_out: dict[str, int]


def kept_evidence(claim: Claim, sources: Sources) -> Evidence | None:
    return cache.get(_key(claim, sources))


def evidence_of(claim: Claim, sources: Sources) -> Evidence:
    from agents.library.fitting import fit_evidence

    if (evidence := kept_evidence(claim, sources)) is None:
        evidence = fit_evidence(claim, sources)
        cache.set(_key(claim, sources), evidence, KEPT_SECONDS)
    return evidence


def _key(claim: Claim, sources: Sources) -> str:
    """Of all the sources, which were read a moment after their data version."""
    return f"library/{claim.pk}/{digest(sources)}"
