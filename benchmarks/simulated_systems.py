"""Simulated comparisons of systems, with their true strengths.

The true strengths are the population's: those that Bradley-Terry would give on endlessly many
claims and annotators, with systems meeting as often as in the design.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special


class Design(NamedTuple):
    claims: int = 10
    systems: int = 4
    annotators: int = 30
    # Votes on a claim, for each two systems.
    votes: float = 3
    # The SDs, in log odds: of the systems; of one from claim to claim, and from text to text
    # within a claim; and of an annotator's taste for a system, and habit of side.
    system_sd: float = 0.5
    claim_sd: float = 0.7
    text_sd: float = 0
    taste_sd: float = 0.3
    side_sd: float = 0.3
    texts: int = 1
    # A gap under this is a tie, but for the noise.
    tie_margin: float = 0.6
    # The SD of the logs of the claims', the annotators' and the systems' shares of the votes.
    uneven: float = 0


def simulated(design: Design, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    """Judgments, and each system's true strength."""
    size = design.systems
    quality = rng.normal(0, design.system_sd, size)
    first, second = np.triu_indices(size, 1)
    n = round(design.claims * len(first) * design.votes)
    by_system = _shares(size, design, rng)
    meets = by_system[first] * by_system[second]
    meets /= meets.sum()
    if design.uneven:
        claim = rng.choice(design.claims, n, p=_shares(design.claims, design, rng))
        pair = rng.choice(len(first), n, p=meets)
    else:
        pair, claim = np.divmod(np.arange(n) % (design.claims * len(first)), design.claims)
    who = rng.choice(design.annotators, n, p=_shares(design.annotators, design, rng))
    ends = rng.permuted(np.array([first[pair], second[pair]]), axis=0)
    text = rng.integers(design.texts, size=(2, n))
    worth = (
        quality[ends]
        + rng.normal(0, design.claim_sd, (design.claims, size))[claim, ends]
        + rng.normal(0, design.text_sd, (design.claims, size, design.texts))[claim, ends, text]
        + rng.normal(0, design.taste_sd, (design.annotators, size))[who, ends]
    )
    habit = rng.normal(0, design.side_sd, design.annotators)[who]
    gap = worth[0] - worth[1] + habit + rng.logistic(size=n)
    names = np.array([f"system {number + 1}" for number in range(size)], dtype=object)
    judgments = pd.DataFrame(
        {
            "annotator": who,
            "claim": claim,
            "kpi": "simulated",
            "left": ends[0] * design.texts + text[0],
            "right": ends[1] * design.texts + text[1],
            "left_condition": names[ends[0]],
            "right_condition": names[ends[1]],
            "left_chosen": np.where(abs(gap) < design.tie_margin, 0.5, gap > 0),
        }
    )
    return judgments, pd.Series(_true_strengths(quality, meets, design), names)


def _shares(n: int, design: Design, rng: np.random.Generator) -> np.ndarray:
    shares = rng.lognormal(0, design.uneven, n)
    return shares / shares.sum()


def _true_strengths(quality: np.ndarray, meets: np.ndarray, design: Design) -> np.ndarray:
    first, second = np.triu_indices(len(quality), 1)
    own = design.claim_sd**2 + design.text_sd**2 + design.taste_sd**2
    points, weights = np.polynomial.hermite_e.hermegauss(60)
    gaps = (quality[first] - quality[second])[:, None]
    gaps = gaps + np.sqrt(2 * own + design.side_sd**2) * points
    scores = special.expit(gaps - design.tie_margin) + special.expit(gaps + design.tie_margin)
    expected = scores / 2 @ weights / weights.sum()

    def excess(strengths: np.ndarray) -> np.ndarray:
        each = meets * (expected - special.expit(strengths[first] - strengths[second]))
        net = np.bincount(first, each, len(quality)) - np.bincount(second, each, len(quality))
        return net + strengths.mean()

    return optimize.root(excess, quality, tol=1e-10).x
