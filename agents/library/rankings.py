"""What the judgments say of one claim's texts."""

from dataclasses import dataclass
from typing import NamedTuple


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
    # They are among the judgments, and not among the wins.
    ties: int = 0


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
