"""The rule that says whether a panel can be trusted on one KPI."""

from typing import NamedTuple

from analysis.evaluation.calibration.intervals import Mean
from analysis.evaluation.calibration.terms import (
    CHANCE,
    FEWEST_PAIRS,
    FEWEST_SHARED,
    LEAST_BENCHMARK,
    MOST_ONE_SIDED,
    NOT_TRUSTED,
    TOO_LITTLE,
    TRUSTED,
)
from analysis.old_paths import keep_old_names


class PanelVerdict(NamedTuple):
    verdict: str
    # Which clause of the rule decided.
    reason: str
    # The agreement to be expected of one more person, and half of the way to it from chance.
    benchmark: float
    bar: float


def decide(agreement: Mean, people: Mean, left_chosen: Mean) -> PanelVerdict:
    """From the panel's agreement with people, theirs with each other, and its choices of side."""
    known = people.n_pairs >= FEWEST_SHARED
    benchmark = max(people.value, LEAST_BENCHMARK) if known else LEAST_BENCHMARK
    bar = (CHANCE + benchmark) / 2
    # A comparison with NaN is false, so a missing interval decides nothing.
    if agreement.n_pairs < FEWEST_PAIRS:
        found = TOO_LITTLE, "few_pairs"
    elif left_chosen.low > MOST_ONE_SIDED or left_chosen.high < 1 - MOST_ONE_SIDED:
        found = NOT_TRUSTED, "position"
    elif agreement.low >= bar:
        found = TRUSTED, "above_bar"
    elif agreement.value < bar and agreement.high < benchmark:
        found = NOT_TRUSTED, "below_people"
    else:
        found = TOO_LITTLE, "wide_interval"
    return PanelVerdict(*found, benchmark, bar)


keep_old_names(__name__)
