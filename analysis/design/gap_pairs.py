"""The by-gap validation design: pairs of one generator's texts, far apart or close in score."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from analysis.phrases import count

PAIRS_EACH = 3
MOST_USES = 2


@dataclass(frozen=True)
class GapPair:
    # Indices of the scores. In a tie, `higher` is the earlier one and no better.
    higher: int
    lower: int
    gap: float


@dataclass(frozen=True)
class GapDesign:
    high: tuple[GapPair, ...]
    low: tuple[GapPair, ...]
    # Why there are fewer pairs than were asked for, if so.
    shortfall: str


def gap_design(scores: Sequence[float], pairs_each: int = PAIRS_EACH) -> GapDesign:
    """High pairs have a gap at or above the median, and low ones at or below the 20th percentile.

    Each pool is taken largest gap first, the high one before the low. No text is used more than
    twice in all, and a tie is never a high pair.
    """
    pairs = [
        # Rounded, so that the last digits of two means cannot make a gap or break a tie.
        GapPair(*((b, a) if gap < 0 else (a, b)), abs(gap))
        for a, b in combinations(range(len(scores)), 2)
        for gap in [round(scores[a] - scores[b], 9)]
    ]
    pairs.sort(key=lambda pair: -pair.gap)
    median, fifth = _cuts([pair.gap for pair in pairs])
    high_pool = [pair for pair in pairs if pair.gap >= median and pair.gap > 0]
    low_pool = [pair for pair in pairs[len(high_pool) :] if pair.gap <= fifth]
    uses: Counter[int] = Counter()
    high, low = (_take(pool, pairs_each, uses) for pool in (high_pool, low_pool))

    if len(high) == len(low) == pairs_each:
        shortfall = ""
    elif len(scores) * MOST_USES < 4 * pairs_each:
        shortfall = (
            f"The run is too short: {count(len(scores), 'different text')}, where "
            f"{2 * pairs_each} pairs need {2 * pairs_each}"
        )
    elif not high_pool:
        shortfall = "All its scores are equal, so no pair has a high gap"
    else:
        shortfall = (
            f"The run is too short: its {len(scores)} different texts leave too few "
            f"{'low' if len(high) == pairs_each else 'high'}-gap pairs, at two uses a text"
        )
    return GapDesign(high, low, shortfall)


def _cuts(gaps: list[float]) -> tuple[float, float]:
    """The median and the 20th percentile, interpolated linearly."""
    if len(gaps) < 2:
        return sum(gaps), sum(gaps)
    deciles = statistics.quantiles(gaps, n=10, method="inclusive")
    return round(deciles[4], 10), round(deciles[1], 10)


def _take(pool: list[GapPair], wanted: int, uses: Counter[int]) -> tuple[GapPair, ...]:
    taken: list[GapPair] = []
    for pair in pool:
        if len(taken) < wanted and max(uses[pair.higher], uses[pair.lower]) < MOST_USES:
            taken.append(pair)
            uses.update((pair.higher, pair.lower))
    return tuple(taken)
