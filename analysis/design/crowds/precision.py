"""How precise a comparison of systems, or a share of ready-made pairs, should be.

A vote follows the gap between two texts, each with its system's luck on that claim and the
annotator's tastes. Votes that share such a term covary, by Sheppard's formula for normal signs.
The margins are half a 95% interval, for systems that are evenly matched and never tie.
"""

import math
from dataclasses import dataclass

from scipy import special

from analysis.ranking.systems.spread import MANY_ANNOTATORS

# The normal curve that is nearest the logistic one has an SD of 1.702.
_NOISE = 1.702**2
_VOTE = 1 / 4


@dataclass(frozen=True)
class Variation:
    """True SDs in log odds. By default, about those of the paper's pilot."""

    # Of a system's quality, from claim to claim.
    claim: float = 0.9
    # Of an annotator's own liking for a system, and for a single text.
    taste: float = 0.37
    text_taste: float = 0.65

    def covariance(self, *shared: float) -> float:
        """Of two votes that share terms with these SDs."""
        total = 2 * (self.claim**2 + self.taste**2 + self.text_taste**2) + _NOISE
        return math.asin(sum(sd**2 for sd in shared) / total) / (2 * math.pi)


TYPICAL_VARIATION = Variation()


@dataclass(frozen=True)
class Margins:
    # Of the gap between two systems' strengths, and of one strength, in log odds.
    gap: float
    strength: float
    # Of the share of their own meetings that one of two systems wins.
    head_to_head: float


def system_margins(
    *,
    systems: int,
    claims: float,
    votes: int,
    annotators: int,
    readers: float,
    variation: Variation = TYPICAL_VARIATION,
) -> Margins:
    """A system answers `claims` claims, and `readers` people see each text. `votes` is of one KPI.

    As on the leaderboard, one claim or a few annotators are taken as given, and not as a sample.
    """
    if systems < 2 or min(claims, votes, annotators, readers) < 1:
        raise ValueError("A plan needs 2 systems, a claim, a vote and an annotator.")
    by_claim, taste, text_taste = (
        variation.covariance(sd) for sd in (variation.claim, variation.taste, variation.text_taste)
    )
    meetings = votes / math.comb(systems, 2)
    own = _VOTE - 2 * (by_claim + taste + text_taste)
    over_claims = 2 * by_claim / claims + 2 * text_taste / (claims * readers)
    # An annotator's taste for a system acts on each claim that they see, and across them.
    within = 2 * taste / (claims * readers)
    across = max(0, 2 * taste / annotators - within) if annotators >= MANY_ANNOTATORS else 0

    def margin(shared_by: float) -> float:
        """`shared_by` meetings' worth of votes bear on the estimate."""
        independent = _half_width(_VOTE / shared_by, math.inf)
        if claims < 2:
            return independent
        clustered = over_claims + within + own / shared_by
        noise = clustered**2 / (claims - 1) + across**2 / max(annotators - 1, 1)
        return max(_half_width(clustered + across, (clustered + across) ** 2 / noise), independent)

    # A win rate near a half moves by a quarter of the log odds.
    gap = 4 * margin(meetings * systems / 2)
    strength = gap * math.sqrt((systems - 1) / systems / 2)
    return Margins(gap, strength, _wilson(margin(meetings)))


def share_margin(pairs: int, judges: float, variation: Variation = TYPICAL_VARIATION) -> float:
    """Of a share of the votes on `pairs` unrelated pairs, such as those that a gold text wins."""
    if min(pairs, judges) < 1:
        raise ValueError("A plan needs a pair and an annotator.")
    alike = variation.covariance(variation.claim, variation.claim)
    variance = (_VOTE + (judges - 1) * alike) / (pairs * judges)
    return _wilson(_half_width(variance, max(pairs - 1, 1)))


def _wilson(margin: float) -> float:
    """Of a share near a half: the margin of Wilson's interval, which stays within 0 and 1."""
    return margin / math.sqrt(1 + 4 * margin**2)


def _half_width(variance: float, degrees_of_freedom: float) -> float:
    return float(special.stdtrit(degrees_of_freedom, 0.975)) * math.sqrt(variance)
