"""What a by-gap validation keeps from its launch: the pairs that it will make."""

from dataclasses import dataclass

from agents.kinds.refinement.inputs import FollowUpInputs


@dataclass(frozen=True)
class IterationPair:
    # The numbers of two iterations, by their scores.
    higher: int
    lower: int
    gap: float
    pair_type: str


@dataclass(frozen=True)
class GeneratorPairs:
    claim: str
    kpi: str
    pairs: list[IterationPair]
    # Why there are fewer than were asked for.
    reason: str


class GapInputs(FollowUpInputs):
    # Accept the texts unread, and open the study.
    approve: bool = False
    pairs_each: int
    # For each generator that it uses.
    designs: list[GeneratorPairs]
